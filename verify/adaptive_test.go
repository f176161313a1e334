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
	"github.com/boomgate/boomgate/internal/routing/tera/teratest"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// oneWayRing has three routers and two lanes, and a random choice of lanes for
// each router, destination and input.
func oneWayRing(t *testing.T, rng *rand.Rand) *relation {
	const routers = 3
	var lanes [routers][routers][3]int
	for i := range routers * routers * 3 {
		lanes[i/9][i/3%3][i%3] = 1 + rng.IntN(3)
	}
	return newRelation(t, routers, 2, linkedOneWay(routers), func(at, dst int, from route.Hop) (moves []move) {
		input := int(from.Lane)
		if from.Channel == fabric.NoChannel {
			input = 2
		}
		for lane := range 2 {
			if lanes[at][dst][input]>>lane&1 != 0 {
				moves = append(moves, move{to: (at + 1) % routers, lane: lane})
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
				moves = append(moves, move{to: to, lane: 0})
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
			if !agreesWithStateSearch(r.Verdict, deadlocks, flow) {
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
	kinds := []string{"order cut-through", "drain cut-through", "knot cut-through", "escape wormhole", "knot wormhole"}
	for _, kind := range kinds {
		if seen[kind] == 0 {
			t.Errorf("no routing came out as %s: %v", kind, seen)
		}
	}
}

func TestEscapesAreProvedAndTheirAbsenceRefuted(t *testing.T) {
	pairs := map[string][2]route.Routing{"mesh": {adaptiveMesh(t, 5, true), adaptiveMesh(t, 5, false)}}
	for _, routers := range []int{9, 14, 16} {
		with, err1 := teratest.New(routers, 2)
		without, err2 := teratest.WithoutEscape(routers, 2)
		if err := errors.Join(err1, err2); err != nil {
			t.Fatal(err)
		}
		pairs["TERA "+strconv.Itoa(routers)] = [2]route.Routing{with, without}
	}
	for name, pair := range pairs {
		methods := map[route.FlowControl]check.Method{
			route.CutThrough: proofs.Drain,
			route.Wormhole:   proofs.Escape,
			"":               proofs.Escape,
		}
		for flow, method := range methods {
			proved := mustVerify(t, pair[0], flow)
			provedAsExpected := proved.Verdict == DeadlockFree && proved.Certificate.Method == method
			if !provedAsExpected || !strings.Contains(proved.Assumptions[0], "chooses again") {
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
	routing := newRelation(t, 3, 2, linkedInALine, func(at, dst int, _ route.Hop) []move {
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
	filledTwice := append(slices.Clone(knot), knot[0])
	rejects("a buffer filled twice", unsound, check.Certificate{Method: proofs.Knot, Packets: filledTwice})
	rejects("choices called a cycle", unsound, check.Certificate{Method: proofs.Cycle, Packets: knot})
	rejects("no packets", unsound, check.Certificate{Method: proofs.Knot})
	rejects("a packet that arrives", unsound, check.Certificate{Method: proofs.Lost, Packets: knot[:1]})
	rejects("no such terminal", unsound, check.Certificate{Method: proofs.Lost, Packets: []check.Packet{{Source: 99}}})
}

// agreesWithStateSearch lets a deadlock go undecided only under wormhole.
func agreesWithStateSearch(verdict Verdict, deadlocks bool, flow route.FlowControl) bool {
	if verdict == Undecided {
		return !deadlocks || flow == route.Wormhole
	}
	return deadlocks == (verdict == Deadlock)
}
