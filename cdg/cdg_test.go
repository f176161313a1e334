package cdg_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/boomgate/boomgate/cdg"
)

// twins is one random graph, for us and for gonum.
func twins(seed uint64) (*cdg.Sparse, *simple.DirectedGraph) {
	rng := rand.New(rand.NewPCG(seed, 0))
	n := 2 + rng.IntN(150)
	ours, theirs := cdg.NewSparse(n), simple.NewDirectedGraph()
	for v := range n {
		theirs.AddNode(simple.Node(v))
	}
	hidden, backward := rng.Perm(n), rng.IntN(4)*rng.IntN(8)
	for i := range rng.IntN(3*n) + backward {
		a, b := rng.IntN(n), rng.IntN(n)
		if a != b {
			from := hidden[min(a, b)]
			to := hidden[max(a, b)]
			if i < backward {
				from, to = to, from
			}
			ours.Add(from, to)
			theirs.SetEdge(simple.Edge{F: simple.Node(from), T: simple.Node(to)})
		}
	}
	return ours, theirs
}

func girth(g *simple.DirectedGraph) (shortest int) {
	paths := path.DijkstraAllPaths(g)
	for edges := g.Edges(); edges.Next(); {
		back := paths.Weight(edges.Edge().To().ID(), edges.Edge().From().ID())
		if back < 1e9 && (shortest == 0 || int(back)+1 < shortest) {
			shortest = int(back) + 1
		}
	}
	return shortest
}

func pointsForward(g *simple.DirectedGraph, order []int32) bool {
	for edges := g.Edges(); edges.Next(); {
		from := slices.Index(order, int32(edges.Edge().From().ID()))
		to := slices.Index(order, int32(edges.Edge().To().ID()))
		if from < 0 || from >= to {
			return false
		}
	}
	return true
}

func isCycle(g *simple.DirectedGraph, vertices []int32) bool {
	for i, v := range vertices {
		next := vertices[(i+1)%len(vertices)]
		if !g.HasEdgeFromTo(int64(v), int64(next)) {
			return false
		}
	}
	return true
}

func TestAgreesWithGonum(t *testing.T) {
	cyclic := 0
	for seed := range uint64(300) {
		ours, theirs := twins(seed)
		_, unorderable := topo.Sort(theirs)
		order, acyclic, err := cdg.Sort(t.Context(), ours)
		if err != nil || acyclic != (unorderable == nil) || ours.Edges() != theirs.Edges().Len() {
			t.Fatalf("seed %d: acyclic %v, %v; gonum says %v", seed, acyclic, err, unorderable)
		}
		if acyclic && !pointsForward(theirs, order) {
			t.Fatalf("seed %d: an edge points backwards in %v", seed, order)
		}
		tangles, _ := errors.AsType[topo.Unorderable](unorderable)
		cycle, err := cdg.ShortestCycle(t.Context(), ours, 1)
		if err != nil || !cycle.Shortest || len(cycle.Vertices) != girth(theirs) || cycle.Tangles != len(tangles) {
			t.Fatalf("seed %d: %+v, %v; want %d vertices and %d tangles", seed, cycle, err, girth(theirs), len(tangles))
		}
		if !isCycle(theirs, cycle.Vertices) {
			t.Fatalf("seed %d: %v is no cycle", seed, cycle.Vertices)
		}
		if !acyclic {
			cyclic++
		}
	}
	if cyclic < 50 || cyclic > 250 {
		t.Errorf("%d of 300 graphs had a cycle; the test needs both kinds", cyclic)
	}
}

// ring computes its edges.
type ring struct{ size, edges int }

func (r ring) Vertices() int { return r.size }

func (r ring) Successors(buf []cdg.Word, v int) []cdg.Word {
	if next := (v + 1) % r.size; v < r.edges {
		buf = append(buf, cdg.Word{Index: next / 64, Bits: 1 << (next % 64)})
	}
	return buf
}

func TestDepthNeedsNoRecursion(t *testing.T) {
	const size = 1 << 20
	if order, acyclic, _ := cdg.Sort(t.Context(), ring{size, size - 1}); !acyclic || !slices.IsSorted(order) {
		t.Error("a chain was not sorted")
	}
	if cycle, _ := cdg.ShortestCycle(t.Context(), ring{size, size}, 1); len(cycle.Vertices) != size || !cycle.Shortest {
		t.Errorf("a ring gave a cycle of %d vertices", len(cycle.Vertices))
	}
}

func TestSelfLoopIsACycle(t *testing.T) {
	if cycle, _ := cdg.ShortestCycle(t.Context(), ring{1, 1}, 1); len(cycle.Vertices) != 1 || cycle.Tangles != 1 {
		t.Errorf("got %+v", cycle)
	}
}

func TestCancelledSortProvesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, acyclic, err := cdg.Sort(ctx, ring{5, 5}); acyclic || !errors.Is(err, context.Canceled) {
		t.Errorf("acyclic %v, error %v", acyclic, err)
	}
}

func ExampleShortestCycle() {
	g := cdg.NewSparse(4)
	for _, edge := range [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 0}, {3, 1}} {
		g.Add(edge[0], edge[1])
	}
	cycle, _ := cdg.ShortestCycle(context.Background(), g, 1)
	fmt.Println(cycle.Vertices)
	// Output: [1 2 3]
}
