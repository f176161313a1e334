package encoding

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/mesh"
)

func TestAnArgumentIsExplained(t *testing.T) {
	argument, _ := Argue(Question{Spec: mesh.Spec{Routers: 32}, MinPair: mesh.Bound(32)})
	const want = "with no slack every pair has exactly 20, but the pair opposite the lowest channel has 30"
	if got := argument.Explain(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhereCountingRefutesThePairBound(t *testing.T) {
	for n := 3; n <= limits.MeshRouters; n++ {
		want := n%3 == 2 || n%3 == 1 && n >= 49 || n >= 97
		if _, got := Argue(whole(n, mesh.Bound(n), 0)); got != want || got != (Ceiling(n, mesh.Pair) < mesh.Bound(n)) {
			t.Errorf("%d routers: refuted = %v, ceiling %d", n, got, Ceiling(n, mesh.Pair))
		}
		if _, refuted := Argue(whole(n, 0, mesh.Bound(n)+1)); !refuted || Ceiling(n, mesh.Node) != mesh.Bound(n) {
			t.Errorf("%d routers: the node ceiling is not the bound", n)
		}
	}
}

// middles counts, for each channel, the climbing triangles that it is the middle of.
func middles(n *mesh.Numbering) (counts []int) {
	for a := range n.Routers() {
		for b := range n.Routers() {
			if a != b {
				climbs := func(_, m, _ int) bool { return n.Legal(m, a, b) && n.Legal(a, b, m) }
				counts = append(counts, countLegal(n.Routers(), climbs, a, b))
			}
		}
	}
	return counts
}

// The rule Ends only bites at sizes past enumeration, so this tests the two
// inequalities that it joins, on numberings that are driven to strain the first.
func TestTheStepsOfTheEndsRule(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for routers := 4; routers <= 8; routers++ {
		for level := 1; 2*level <= routers; level++ {
			if fewest := fewestPoor(t, r, routers, level); fewest < level*(level+1) {
				t.Errorf("%d routers: only %d channels are the middle of fewer than %d triangles", routers, fewest, level)
			} else if level == 1 && routers == 4 && fewest > 8 {
				t.Errorf("the climb is too weak to test anything: %d", fewest)
			}
		}
	}
}

// fewestPoor climbs towards few channels with fewer than level middles, and
// checks on the way that no numbering wastes more than twice its slack.
func fewestPoor(t *testing.T, r *rand.Rand, routers, level int) int {
	ranks, fewest := make([]int32, routers*routers), routers*routers
	for e := range ranks {
		ranks[e] = r.Int32()
		if e%(routers+1) == 0 {
			ranks[e] = mesh.Absent
		}
	}
	for range 1500 {
		e := r.IntN(len(ranks))
		old := ranks[e]
		if old != mesh.Absent {
			ranks[e] = r.Int32()
		}
		n, _ := mesh.NewNumbering(routers, ranks)
		pair, _ := guarantees(mesh.Spec{Routers: routers}, n.Legal)
		poor, waste := 0, 0
		for _, count := range middles(n) {
			waste += routers - 2 - pair - count
			if count < level {
				poor++
			}
		}
		if slack := routers * (routers - 1) * (2*(routers-2) - 3*pair) / 3; waste > 2*slack {
			t.Fatalf("%v wastes %d with a slack of %d", ranks, waste, slack)
		}
		if poor > fewest {
			ranks[e] = old
		}
		fewest = min(fewest, poor)
	}
	return fewest
}

func TestFailedCablesLeaveTooFewPaths(t *testing.T) {
	cut := func(routers int, to ...int) (q Question) {
		q.Routers = routers
		for _, r := range to {
			q.FailedCables = append(q.FailedCables, mesh.Cable{A: r, B: 0})
		}
		return q
	}
	pair, node := cut(9, 1, 2, 3, 4, 5), cut(9, 1, 2, 3, 4, 5)
	pair.MinPair, node.MinNode = 3, 3
	for want, q := range map[string]Question{"fail 0-1 1 0": cut(4, 1, 2, 3), "pair 3 3 2": pair, "node 3 24 21": node} {
		if a, _ := Argue(q); a.Rule != Cables || fmt.Sprint(a.Demand, a.Needed, a.Available) != want {
			t.Errorf("%+v, want %s", a, want)
		}
	}
}
