package verify

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// drawnMesh is a table in the plainest form, for oracles that use no masks.
type drawnMesh struct {
	n     int
	ranks []int32
	extra map[mesh.Detour]bool
}

// drawMesh has tied ranks, up to cut missing cables, and up to extra detours that do not climb.
func drawMesh(rng *rand.Rand, n, cut, extra int) drawnMesh {
	m := drawnMesh{n, make([]int32, n*n), map[mesh.Detour]bool{}}
	for i := range m.ranks {
		m.ranks[i] = rng.Int32N(int32(n * n))
		if i/n == i%n {
			m.ranks[i] = mesh.Absent
		}
	}
	for range cut {
		a, b := rng.IntN(n), rng.IntN(n)
		m.ranks[a*n+b], m.ranks[b*n+a] = mesh.Absent, mesh.Absent
	}
	for range extra {
		m.extra[mesh.Detour{Src: rng.IntN(n), Via: rng.IntN(n), Dst: rng.IntN(n)}] = true
	}
	return m
}

func (m drawnMesh) linked(a, b int) bool { return m.ranks[a*m.n+b] != mesh.Absent }

func (m drawnMesh) via(buf []int, src, dst int) []int {
	for via := range m.n {
		climbs := m.ranks[src*m.n+via] < m.ranks[via*m.n+dst]
		isExtra := m.extra[mesh.Detour{Src: src, Via: via, Dst: dst}]
		exists := src != dst && m.linked(src, via) && m.linked(via, dst)
		if exists && (climbs || isExtra) {
			buf = append(buf, via)
		}
	}
	return buf
}

func (m drawnMesh) table(t testing.TB) *route.Table {
	t.Helper()
	numbering, err := mesh.NewNumbering(m.n, m.ranks)
	if err != nil {
		t.Fatal(err)
	}
	table, err := route.FromNumbering(numbering, nil)
	if len(m.extra) > 0 {
		table, err = route.FromDetours(m.n, nil, m.linked, m.via)
	}
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// routes lists the channels of each route of a pair.
func (m drawnMesh) routes(src, dst int) (routes [][]int) {
	if m.linked(src, dst) {
		routes = append(routes, []int{src*m.n + dst})
	}
	for _, via := range m.via(nil, src, dst) {
		routes = append(routes, []int{src*m.n + via, via*m.n + dst})
	}
	return routes
}

func (m drawnMesh) gonumGraph() *simple.DirectedGraph {
	g := simple.NewDirectedGraph()
	for pair := range m.n * m.n {
		for _, r := range m.routes(pair/m.n, pair%m.n) {
			if len(r) == 2 {
				g.SetEdge(simple.Edge{F: simple.Node(r[0]), T: simple.Node(r[1])})
			}
		}
	}
	return g
}

func (m drawnMesh) stranded() (pairs int64) {
	for pair := range m.n * m.n {
		src, dst := pair/m.n, pair%m.n
		if src != dst && len(m.routes(src, dst)) == 0 {
			pairs++
		}
	}
	return pairs
}

func mustVerifyTable(t *testing.T, table *route.Table, opt Options) *Result {
	t.Helper()
	opt.Certificate = true
	r, err := Table(t.Context(), table, opt)
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != Undecided {
		err := check.Table(t.Context(), r.Certificate, table)
		if err != nil || r.Certificate.Method.Verdict() != string(r.Verdict) {
			t.Fatalf("the certificate of %s, by %s: %v", r.Verdict, r.Certificate.Method, err)
		}
	}
	return r
}

func TestTableAgreesWithOracle(t *testing.T) {
	seen := map[Verdict]int{}
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		n := 3 + rng.IntN(8)
		if seed%100 == 0 {
			n = 63 + int(seed/100) // around the end of a word
		}
		m := drawMesh(rng, n, rng.IntN(2)*rng.IntN(4), rng.IntN(2)*rng.IntN(12))
		graph, want := m.gonumGraph(), DeadlockFree
		if _, err := topo.Sort(graph); m.stranded() > 0 {
			want = Broken
		} else if err != nil {
			want = Deadlock
		}
		r := mustVerifyTable(t, m.table(t), Options{})
		if r.Verdict != want || r.Undelivered != m.stranded() || r.Dependencies != int64(graph.Edges().Len()) {
			t.Fatalf("seed %d: %s with %d undelivered and %d edges; want %s, %d, %d",
				seed, r.Verdict, r.Undelivered, r.Dependencies, want, m.stranded(), graph.Edges().Len())
		}
		perPair, perNode := n, math.Inf(1)
		for src := range n {
			total := 0
			for dst := range n {
				if detours := len(m.via(nil, src, dst)); src != dst {
					perPair, total = min(perPair, detours), total+detours
				}
			}
			perNode = min(perNode, float64(total)/float64(n-1))
		}
		if r.MinPerPair != perPair || r.MinPerNode != perNode {
			t.Fatalf("seed %d: weakest pair %d and node %g; want %d and %g", seed, r.MinPerPair, r.MinPerNode, perPair, perNode)
		}
		seen[want]++
	}
	if min(seen[DeadlockFree], seen[Deadlock], seen[Broken]) < 10 {
		t.Errorf("too few of some verdict: %v", seen)
	}
}

// loads spreads one unit for each of the pairs evenly over its routes.
func (m drawnMesh) loads(sends func(src, dst int) bool) []float64 {
	loads := make([]float64, m.n*m.n)
	for pair := range loads {
		if routes := m.routes(pair/m.n, pair%m.n); sends(pair/m.n, pair%m.n) {
			for _, channel := range slices.Concat(routes...) {
				loads[channel] += 1 / float64(len(routes))
			}
		}
	}
	return loads
}

func permutations(n int) [][]int {
	if n == 0 {
		return [][]int{{}}
	}
	var all [][]int
	for _, shorter := range permutations(n - 1) {
		for at := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), at, n-1))
		}
	}
	return all
}

func TestWorthAgreesWithEnumeration(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 2))
		n := 4 + rng.IntN(2)
		m := drawMesh(rng, n, rng.IntN(2), rng.IntN(3))
		if m.stranded() > 0 {
			continue
		}
		w := mustVerifyTable(t, m.table(t), Options{Worth: true}).Worth
		worst := 0.0
		for _, p := range permutations(n) {
			worst = max(worst, slices.Max(m.loads(func(src, dst int) bool { return p[src] == dst })))
		}
		if math.Abs(w.PermutationThroughput-1/worst) > 1e-4 {
			t.Errorf("seed %d: throughput %g, want %g", seed, w.PermutationThroughput, 1/worst)
		}
		var critical []mesh.Cable
		for link := range n * n {
			a, b := link/n, link%n
			without := drawnMesh{n, slices.Clone(m.ranks), m.extra}
			without.ranks[a*n+b], without.ranks[b*n+a] = mesh.Absent, mesh.Absent
			if a < b && without.stranded() > 0 {
				critical = append(critical, mesh.Cable{A: a, B: b})
			}
		}
		if !slices.Equal(w.CriticalCables, critical) {
			t.Errorf("seed %d: critical cables %v, want %v", seed, w.CriticalCables, critical)
		}
	}
}

func TestChannelLoadsAgreeWithSums(t *testing.T) {
	numbered := drawMesh(rand.New(rand.NewPCG(1, 3)), 70, 9, 0)
	listed := drawMesh(rand.New(rand.NewPCG(2, 3)), 11, 2, 9)
	for _, m := range []drawnMesh{numbered, listed} {
		got := mustVerifyTable(t, m.table(t), Options{Worth: true}).Worth.ChannelLoads
		want := m.loads(func(int, int) bool { return true })
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("%d routers: the channel loads differ", m.n)
		}
	}
}

// upDown is RINR on four routers: 1→0→2 is illegal, and the pair 2→3 has no detour.
var upDown = drawnMesh{n: 4, ranks: []int32{-1, 0, 0, 0, 6, -1, 1, 1, 5, 5, -1, 2, 4, 4, 4, -1}}

func TestRequire(t *testing.T) {
	r := mustVerifyTable(t, upDown.table(t), Options{Require: mesh.Pair})
	if r.Holds() || r.Verdict != DeadlockFree || !strings.Contains(r.Shortfall, "2→3") {
		t.Errorf("pair: %s, %q", r.Verdict, r.Shortfall)
	}
	if r := mustVerifyTable(t, upDown.table(t), Options{Require: mesh.Node}); !r.Holds() {
		t.Errorf("node: %q", r.Shortfall)
	}
}

func TestPlan(t *testing.T) {
	cri := []route.Reservation{{Src: 1, Via: 0, Dst: 2, Credits: 4}, {Src: 3, Via: 0, Dst: 2, Credits: 2}}
	for name, tc := range map[string]struct {
		plan route.Plan
		want Verdict
	}{
		"just enough":    {route.Plan{Packet: 2, Buffer: 8, FlowControl: route.CutThrough}, DeadlockFree},
		"one flit short": {route.Plan{Packet: 2, Buffer: 7, FlowControl: route.CutThrough}, Broken},
		"one buffer short": {route.Plan{
			Packet:      2,
			Buffer:      8,
			FlowControl: route.CutThrough,
			Buffers: []route.ChannelBuffer{{
				From:  0,
				To:    2,
				Flits: 7,
			}},
		}, Broken},
		"wormhole":                             {route.Plan{Packet: 2, Buffer: 9, FlowControl: route.Wormhole}, Undecided},
		"wormhole, CRI for short packets only": {route.Plan{Packet: 9, Buffer: 20, FlowControl: route.Wormhole}, Undecided},
		"wormhole, one flit":                   {route.Plan{Packet: 1, Buffer: 7, FlowControl: route.Wormhole}, DeadlockFree},
	} {
		tc.plan.Reservations = cri
		table, err := upDown.table(t).WithPlan(&tc.plan)
		if err != nil {
			t.Fatal(err)
		}
		r := mustVerifyTable(t, table, Options{})
		const shortage = "channel 0→2 has 7 flits and needs 8"
		if r.Verdict != tc.want || tc.want == Broken && !strings.Contains(r.Faults[0].Detail, shortage) {
			t.Errorf("%s: %s, %v", name, r.Verdict, r.Faults)
		}
		forged := mustVerifyTable(t, upDown.table(t), Options{}).Certificate
		forged.SealTable(table)
		if err := check.Table(t.Context(), forged, table); errors.Is(err, check.ErrRejected) == (tc.want == DeadlockFree) {
			t.Errorf("%s: the checker says %v of a proof", name, err)
		}
	}
}

// Each forgery is sealed anew, so only the argument can give it away.
func TestCheckerRejectsForgedTableEvidence(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 4))
		sound := drawMesh(rng, 3+rng.IntN(6), 0, 0)
		proof := *mustVerifyTable(t, sound.table(t), Options{}).Certificate
		i, j := rng.IntN(len(proof.Order)), rng.IntN(len(proof.Order))
		proof.Order[i], proof.Order[j] = proof.Order[j], proof.Order[i]
		changed := drawnMesh{sound.n, sound.ranks, drawMesh(rng, sound.n, 0, rng.IntN(4)).extra}
		valid := true
		for edges := changed.gonumGraph().Edges(); edges.Next(); {
			from := slices.Index(proof.Order, int32(edges.Edge().From().ID()))
			to := slices.Index(proof.Order, int32(edges.Edge().To().ID()))
			valid = valid && from < to
		}
		proof.SealTable(changed.table(t))
		if err := check.Table(t.Context(), &proof, changed.table(t)); (err == nil) != valid {
			t.Fatalf("seed %d: the order is valid: %v, but the checker says %v", seed, valid, err)
		}
		for name, forged := range map[string]check.Certificate{
			"shortened": {Method: check.Order, Order: proof.Order[1:]},
			"repeated":  {Method: check.Order, Order: append(slices.Clone(proof.Order[1:]), proof.Order[1])},
			"cycle":     {Method: proofs.Cycle, Order: []int32{1, int32(sound.n + 2), int32(2 * sound.n)}},
			"no cycle":  {Method: proofs.Cycle},
			"lost":      {Method: proofs.Lost, Packets: []check.Packet{{Source: 0, Dest: 1}}},
			"drain":     {Method: proofs.Drain, Order: proof.Order},
		} {
			forged.SealTable(sound.table(t))
			if err := check.Table(t.Context(), &forged, sound.table(t)); !errors.Is(err, check.ErrRejected) {
				t.Fatalf("seed %d, %s: %v", seed, name, err)
			}
		}
	}
}

func TestAPlacedTableWithoutDetoursLoadsEachChannelWithThePairsOfItsHosts(t *testing.T) {
	f, err := fabric.FullMesh(3, 2)
	if err != nil {
		t.Fatal(err)
	}
	placed, err := meshWithDetours(t, 3, 0).On(f)
	if err != nil {
		t.Fatal(err)
	}
	if r := mustVerifyTable(t, placed, Options{}); r.LinkLoads == nil || r.MaxLinkLoad != 2*2 {
		t.Errorf("the loads are %+v", r.LinkLoads)
	}
}
