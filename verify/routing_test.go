package verify

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/routing/tera"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// relation is a routing given by a function, on a fabric whose terminal r sits
// on router r and whose port b leads to router b.
type relation struct {
	fabric *fabric.Fabric
	lanes  int
	next   func(at, dst int, from route.Hop) []move
}

type move struct{ to, lane int }

func newRelation(t testing.TB, routers, lanes int, linked func(a, b int) bool, next func(at, dst int, from route.Hop) []move) *relation {
	f, err := fabric.PartialMesh(routers, 1, linked)
	if err != nil {
		t.Fatal(err)
	}
	return &relation{f, lanes, next}
}

func (r *relation) Fabric() *fabric.Fabric { return r.fabric }
func (r *relation) Lanes() int             { return r.lanes }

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

func mustVerify(t *testing.T, routing route.Routing, flow route.FlowControl) *Result {
	t.Helper()
	r, err := Routing(t.Context(), routing, Options{Certificate: true, FlowControl: flow})
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != Undecided {
		if err := check.Routing(t.Context(), r.Certificate, routing); err != nil || r.Certificate.Method.Verdict() != string(r.Verdict) {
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

// oneWayRing has three routers and two lanes, and a random choice of lanes for
// each router, destination and input.
func oneWayRing(t *testing.T, rng *rand.Rand) *relation {
	const routers = 3
	var lanes [routers][routers][3]int
	for i := range routers * routers * 3 {
		lanes[i/9][i/3%3][i%3] = 1 + rng.IntN(3)
	}
	return newRelation(t, routers, 2, func(a, b int) bool { return b == (a+1)%routers }, func(at, dst int, from route.Hop) (moves []move) {
		input := int(from.Lane)
		if from.Channel == fabric.NoChannel {
			input = 2
		}
		for lane := range 2 {
			if lanes[at][dst][input]>>lane&1 != 0 {
				moves = append(moves, move{(at + 1) % routers, lane})
			}
		}
		return moves
	})
}

// wanderers has four routers, six channels, and packets that may go astray on the way.
func wanderers(t *testing.T, rng *rand.Rand) *relation {
	const routers = 4
	linked := func(a, b int) bool { return b == (a+1)%routers || a%2 == 0 && b == (a+2)%routers }
	var choices [routers][routers]int
	for i := range routers * routers {
		choices[i/routers][i%routers] = 1 + rng.IntN(3)
	}
	return newRelation(t, routers, 1, linked, func(at, dst int, _ route.Hop) (moves []move) {
		for step := 1; step <= 2; step++ {
			if to := (at + step) % routers; linked(at, to) && (at%2 == 1 || choices[at][dst]&step != 0) {
				moves = append(moves, move{to, 0})
			}
		}
		return moves
	})
}

func TestAdaptiveAgreesWithStateSearch(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(160) {
		rng := rand.New(rand.NewPCG(seed, 5))
		routing := []func(*testing.T, *rand.Rand) *relation{oneWayRing, wanderers}[seed%2](t, rng)
		for flow, longest := range map[route.FlowControl]int{route.CutThrough: 1, route.Wormhole: 2} {
			r := mustVerify(t, routing, flow)
			if r.Verdict == Broken {
				continue
			}
			outcome := string(r.Verdict)
			if r.Certificate != nil {
				outcome = string(r.Certificate.Method)
			}
			// A wormhole search costs far more, so a few of each outcome must do.
			seen[outcome+" "+string(flow)]++
			if longest > 1 && seen[outcome+" "+string(flow)] > 4 {
				continue
			}
			deadlocks := canDeadlock(routing, longest)
			if r.Verdict == DeadlockFree && deadlocks || r.Verdict == Deadlock && !deadlocks || r.Verdict == Undecided && longest == 1 && deadlocks {
				t.Fatalf("seed %d, %s: %s, but the state search says deadlock: %v", seed, flow, r.Verdict, deadlocks)
			}
			if deadlocks {
				methods := []check.Method{check.Order, proofs.Escape, proofs.Drain}
				order := make([]route.Buffer, route.DesignOf(routing).Buffers().Count())
				for i, b := range rng.Perm(len(order)) {
					order[i] = route.Buffer(b)
				}
				mustRejectProofs(t, routing, order, methods[:4-longest]...)
			}
		}
	}
	for _, kind := range []string{"order cut-through", "drain cut-through", "knot cut-through", "escape wormhole", "knot wormhole"} {
		if seen[kind] == 0 {
			t.Errorf("no routing came out as %s: %v", kind, seen)
		}
	}
}

// adaptiveMesh takes any shortest way on lane 1. Lane 0 is an escape in
// dimension order, or as free as lane 1.
func adaptiveMesh(t testing.TB, side int, escape bool) *relation {
	linked := func(a, b int) bool { return a-b == side || b-a == side || a/side == b/side && (a-b == 1 || b-a == 1) }
	return newRelation(t, side*side, 2, linked, func(at, dst int, _ route.Hop) (moves []move) {
		for _, d := range [][3]int{{at % side, dst % side, 1}, {at / side, dst / side, side}} {
			if to := at + d[2]*min(max(d[1]-d[0], -1), 1); to != at {
				if !escape || len(moves) == 0 {
					moves = append(moves, move{to, 0})
				}
				moves = append(moves, move{to, 1})
			}
		}
		return moves
	})
}

func TestEscapesAreProvedAndTheirAbsenceRefuted(t *testing.T) {
	pairs := map[string][2]route.Routing{"mesh": {adaptiveMesh(t, 5, true), adaptiveMesh(t, 5, false)}}
	for _, routers := range []int{9, 14, 16} {
		with, err1 := tera.New(routers, 2)
		without, err2 := tera.WithoutEscape(routers, 2)
		if err := errors.Join(err1, err2); err != nil {
			t.Fatal(err)
		}
		pairs["TERA "+strconv.Itoa(routers)] = [2]route.Routing{with, without}
	}
	for name, pair := range pairs {
		for flow, method := range map[route.FlowControl]check.Method{route.CutThrough: proofs.Drain, route.Wormhole: proofs.Escape, "": proofs.Escape} {
			proved := mustVerify(t, pair[0], flow)
			if proved.Verdict != DeadlockFree || proved.Certificate.Method != method || !strings.Contains(proved.Assumptions[0], "chooses again") {
				t.Fatalf("%s, %s: %s: %s", name, flow, proved.Verdict, proved.Reason)
			}
			mustRejectProofs(t, pair[0], proved.Certificate.Order, check.Order)
			mustRejectProofs(t, pair[1], proved.Certificate.Order, proofs.Drain, proofs.Escape)
			if r := mustVerify(t, pair[1], flow); r.Verdict != Deadlock || len(r.Cycle) < 3 {
				t.Errorf("%s without its escape, %s: %s: %s", name, flow, r.Verdict, r.Reason)
			}
		}
	}
}

// On a line 0-1-2, a packet from 0 for 2 may turn back at 1 on lane 1. Its one
// way on is then the buffer that its own tail can still hold.
func TestIndirectDependencyBlocksTheWormholeProof(t *testing.T) {
	routing := newRelation(t, 3, 2, func(a, b int) bool { return a-b == 1 || b-a == 1 }, func(at, dst int, _ route.Hop) []move {
		if at == 1 && dst == 2 {
			return []move{{2, 0}, {0, 1}}
		}
		return []move{{at + min(max(dst-at, -1), 1), 0}}
	})
	if canDeadlock(routing, 1) || !canDeadlock(routing, 2) {
		t.Fatal("the example should deadlock only under wormhole")
	}
	drains := mustVerify(t, routing, route.CutThrough)
	if drains.Verdict != DeadlockFree {
		t.Fatalf("cut-through: %s", drains.Verdict)
	}
	mustRejectProofs(t, routing, drains.Certificate.Order, proofs.Escape)
	for _, flow := range []route.FlowControl{route.Wormhole, ""} {
		if r := mustVerify(t, routing, flow); r.Method != proofs.Worms {
			t.Errorf("%q: %s", flow, r.Verdict)
		}
	}
}

func TestLostTrafficIsGroupedByEntry(t *testing.T) {
	// A line of five: nothing for 4 at router 2, a loop for 0 between 3 and 4, and 1 takes what is for 3.
	routing := newRelation(t, 5, 1, func(a, b int) bool { return a-b == 1 || b-a == 1 }, func(at, dst int, _ route.Hop) []move {
		if moves, planted := map[[2]int][]move{{2, 4}: nil, {3, 0}: {{4, 0}}, {1, 3}: {{1, 0}}}[[2]int{at, dst}]; planted {
			return moves
		}
		return []move{{at + min(max(dst-at, -1), 1), 0}}
	})
	r := mustVerify(t, routing, "")
	want := []Fault{
		{Kind: "black-hole", Entry: Entry{Router: "2", Destination: "4"}, Paths: 3, Source: "0"},
		{Kind: "wrong-host", Entry: Entry{Router: "1", Destination: "3"}, Paths: 2, Source: "0"},
		{Kind: "forwarding-loop", Entry: Entry{Router: "4", Destination: "0"}, Paths: 2, Source: "3"},
	}
	if r.Verdict != Broken || r.Paths != 20 || r.Undelivered != 7 || !slices.Equal(r.Faults, want) {
		t.Errorf("%s, %d of %d undelivered: %+v", r.Verdict, r.Undelivered, r.Paths, r.Faults)
	}
}

func TestCheckerRejectsForgedRefutations(t *testing.T) {
	sound, unsound := adaptiveMesh(t, 3, true), adaptiveMesh(t, 3, false)
	knot := mustVerify(t, unsound, "").Certificate.Packets
	rejects := func(name string, routing route.Routing, forged check.Certificate) {
		err := errors.Join(forged.SealRouting(t.Context(), routing), check.Routing(t.Context(), &forged, routing))
		if !errors.Is(err, check.ErrRejected) {
			t.Errorf("%s: %v", name, err)
		}
	}
	rejects("another routing's knot", sound, check.Certificate{Method: proofs.Knot, Packets: knot})
	rejects("a knot with a gap", unsound, check.Certificate{Method: proofs.Knot, Packets: knot[1:]})
	rejects("a buffer filled twice", unsound, check.Certificate{Method: proofs.Knot, Packets: append(slices.Clone(knot), knot[0])})
	rejects("choices called a cycle", unsound, check.Certificate{Method: proofs.Cycle, Packets: knot})
	rejects("no packets", unsound, check.Certificate{Method: proofs.Knot})
	rejects("a packet that arrives", unsound, check.Certificate{Method: proofs.Lost, Packets: knot[:1]})
	rejects("no such terminal", unsound, check.Certificate{Method: proofs.Lost, Packets: []check.Packet{{Source: 99}}})
}

func BenchmarkEscapeMesh16x16(b *testing.B) {
	routing := adaptiveMesh(b, 16, true)
	for b.Loop() {
		if r, _ := Routing(b.Context(), routing, Options{}); r.Verdict != DeadlockFree {
			b.Fatal(r.Reason)
		}
	}
}

func TestWithoutTheBlamedEntriesNoCycleIsLeft(t *testing.T) {
	const routers = 7
	dropped := map[[2]string]bool{}
	ring := newRelation(t, routers, 1, func(a, b int) bool { return (a+1)%routers == b || (b+1)%routers == a }, func(at, dst int, _ route.Hop) []move {
		if dropped[[2]string{strconv.Itoa(at), strconv.Itoa(dst)}] {
			return nil
		}
		if (dst-at+routers)%routers <= routers/2 {
			return []move{{(at + 1) % routers, 0}}
		}
		return []move{{(at + routers - 1) % routers, 0}}
	})
	before := mustVerify(t, ring, "")
	for _, entry := range before.Fixes {
		dropped[[2]string{entry.Router, entry.Destination}] = true
	}
	if after := mustVerify(t, ring, ""); before.Tangles != 2 || before.FixCount != 4 || len(after.Cycle) != 0 {
		t.Errorf("%d tangles and %d entries; without those, a cycle of %d", before.Tangles, before.FixCount, len(after.Cycle))
	}
}
