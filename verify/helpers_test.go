package verify

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

func mustVerify(t *testing.T, routing route.Routing, flow route.FlowControl) *Result {
	t.Helper()
	r, err := Routing(t.Context(), routing, Options{Certificate: true, FlowControl: flow})
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != Undecided {
		err := check.Routing(t.Context(), r.Certificate, routing)
		if err != nil || r.Certificate.Method.Verdict() != string(r.Verdict) {
			t.Fatalf("the certificate of %s, by %s: %v", r.Verdict, r.Certificate.Method, err)
		}
	}
	return r
}

// mustRejectProofs offers the checker an order as every kind of proof.
func mustRejectProofs(t *testing.T, routing route.Routing, order []route.Buffer, methods ...check.Method) {
	t.Helper()
	for _, method := range methods {
		forged := &check.Certificate{Method: method, Order: order}
		if err := forged.SealRouting(t.Context(), routing); err != nil {
			t.Fatal(err)
		}
		if err := check.Routing(t.Context(), forged, routing); !errors.Is(err, check.ErrRejected) {
			t.Fatalf("a forged proof by %s: %v", method, err)
		}
	}
}

// sameCounts compares what a fast path and the plain path must agree on.
func sameCounts(a, b *Result) bool {
	samePaths := a.Paths == b.Paths && a.Undelivered == b.Undelivered
	return a.Verdict == b.Verdict && samePaths && a.Dependencies == b.Dependencies
}

// relation is a routing given by a function, on a fabric whose terminal r sits
// on router r and whose port b leads to router b.
type relation struct {
	fabric *fabric.Fabric
	lanes  int
	next   nextMoves
}

func (r *relation) Fabric() *fabric.Fabric { return r.fabric }

func (r *relation) Lanes() int { return r.lanes }

func (r *relation) Headers(buf []route.Header, _, dst fabric.TerminalID) []route.Header {
	return append(buf, route.Header{Dest: dst})
}

func (r *relation) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	if int(at) == int(h.Dest) {
		return append(buf, route.AtTerminal(h.Dest))
	}
	for _, m := range r.next(int(at), int(h.Dest), from) {
		if channel, _ := r.fabric.AtPort(at, fabric.Port(m.to)); channel != fabric.NoChannel {
			buf = append(buf, route.Over(channel, fabric.Lane(m.lane)))
		} else {
			buf = append(buf, route.AtTerminal(fabric.TerminalID(at)))
		}
	}
	return buf
}

type move struct{ to, lane int }

type nextMoves func(at, dst int, from route.Hop) []move

func newRelation(t testing.TB, routers, lanes int, linked func(a, b int) bool, next nextMoves) *relation {
	f, err := fabric.PartialMesh(routers, 1, linked)
	if err != nil {
		t.Fatal(err)
	}
	return &relation{fabric: f, lanes: lanes, next: next}
}

func allLinked(a, b int) bool { return true }

func linkedInALine(a, b int) bool { return a-b == 1 || b-a == 1 }

func linkedOneWay(routers int) func(a, b int) bool {
	return func(a, b int) bool { return b == (a+1)%routers }
}

// adaptiveMesh takes any shortest way on lane 1. Lane 0 is an escape in
// dimension order, or as free as lane 1.
func adaptiveMesh(t testing.TB, side int, escape bool) *relation {
	linked := func(a, b int) bool { return a-b == side || b-a == side || a/side == b/side && (a-b == 1 || b-a == 1) }
	return newRelation(t, side*side, 2, linked, func(at, dst int, _ route.Hop) (moves []move) {
		for _, d := range [][3]int{{at % side, dst % side, 1}, {at / side, dst / side, side}} {
			if to := at + d[2]*min(max(d[1]-d[0], -1), 1); to != at {
				if !escape || len(moves) == 0 {
					moves = append(moves, move{to: to, lane: 0})
				}
				moves = append(moves, move{to: to, lane: 1})
			}
		}
		return moves
	})
}

// clockwise is a one-way ring on one lane. It has a cycle from three routers on.
func clockwise(t testing.TB, routers int) *relation {
	return newRelation(t, routers, 1, linkedOneWay(routers), func(at, _ int, _ route.Hop) []move {
		return []move{{to: (at + 1) % routers}}
	})
}

func droppingAll(t testing.TB) *relation {
	r := clockwise(t, 2)
	r.next = func(int, int, route.Hop) []move { return nil }
	return r
}

type withScope struct {
	route.Routing
	scope route.Scope
}

func (r withScope) Describe() route.Traits {
	return route.DesignOf(r.Routing).WithScope(r.scope).Traits
}

func withLanes(r *relation, lanes int) *relation {
	return &relation{fabric: r.fabric, lanes: lanes, next: r.next}
}

type hashed struct{ route.Routing }

func (hashed) Describe() route.Traits { return route.Traits{Hashing: route.Hashed} }

func named(t testing.TB, network, routing string, lanes int) route.Routing {
	built, err := topology.Build(network, topology.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := catalog.Build(t.Context(), routing, catalog.Request{Fabric: built.Fabric, Lanes: lanes})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// clockwiseTables is clockwise as forwarding tables.
func clockwiseTables(t testing.TB, routers int) *route.Forwarding {
	f := clockwise(t, routers).fabric
	tables := route.NewForwarding(f)
	for _, host := range f.Hosts() {
		for at := range routers {
			tables.SetPort(fabric.RouterID(at), host.Address, fabric.Port((at+1)%routers))
		}
		tables.SetPort(host.Router, host.Address, host.Port)
	}
	return tables
}

// withGroups has the first host send a copy to the second.
func withGroups(tables *route.Forwarding) *route.Forwarding {
	const group = 1000
	tables.SetGroup(0, group, []fabric.Port{1})
	tables.SetGroup(1, group, []fabric.Port{tables.Fabric().Hosts()[1].Port})
	return tables
}

// meshWithDetours allows the first so many of the detours 0→1→2, 1→2→0 and 2→0→1. All three make a cycle.
func meshWithDetours(t testing.TB, routers, detours int) *route.Table {
	t.Helper()
	table, err := route.FromDetours(routers, nil, allLinked, func(buf []int, src, dst int) []int {
		if src < detours && dst == (src+2)%3 {
			return append(buf, (src+1)%3)
		}
		return buf
	})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// greeting adds a group, by which the first host sends a copy over one channel.
type greeting struct{ route.Routing }

func (r greeting) Describe() route.Traits { return route.Traits{Groups: r.Groups} }

func (greeting) Groups(buf []route.Header, src fabric.TerminalID) []route.Header {
	if src == 0 {
		return append(buf, route.Header{Dest: fabric.NoTerminal})
	}
	return buf
}

func (r greeting) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	switch {
	case h.Dest != fabric.NoTerminal:
		return r.Routing.Next(buf, at, from, h)
	case at == 0:
		return append(buf, route.Over(0, 0), route.Over(0, fabric.Lane(r.Lanes()-1)))
	}
	return append(buf, route.AtTerminal(fabric.TerminalID(at)))
}

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// readFiles reads a design from the texts of its edge list, its next hops, and its flows or messages.
func readFiles(t testing.TB, edges, hops, traffic string) *route.Design {
	t.Helper()
	contents, err := assemble.Loader{}.Load(t.Context(), []string{
		testenv.File(t, "network.edges", edges),
		testenv.File(t, "hops.csv", hops),
		testenv.File(t, "traffic.csv", traffic),
	})
	if err != nil {
		t.Fatalf("%v\n%s%s%s", err, edges, hops, traffic)
	}
	return contents.Routes
}
