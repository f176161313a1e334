package verify

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

func TestBubblesAndHashesAgreeWithStateSearch(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(1500) {
		rng := rand.New(rand.NewPCG(seed, 11))
		var routing route.Routing = randomAdaptive(t, rng, 3+rng.IntN(2), 1, rng.IntN(3))
		if seed%3 == 0 {
			routing = oneWayRing(t, rng)
		}
		if seed%2 == 0 {
			routing = hashed{routing}
		}
		for _, flow := range []route.FlowControl{route.Bubble, route.CutThrough} {
			r := mustVerify(t, routing, flow)
			kind := fmt.Sprint(r.Method, " ", route.DesignOf(routing).IsHashed())
			seen[kind]++
			if seen[kind] > 4 || r.Verdict == Undecided {
				continue
			}
			rings := r.Certificate.Rings
			if r.Method == proofs.Overlap {
				// Even with the rule in the cycle that is shown, the other one jams.
				rings = [][]route.Buffer{nil}
				for _, p := range r.Certificate.Packets {
					rings[0] = append(rings[0], p.Path[len(p.Path)-1])
				}
			}
			size := 1
			if flow == route.Bubble {
				size = 2 // a ring's buffers must hold two packets
			}
			if stuck := jams(routing, size, rings); stuck != (r.Verdict == Deadlock) {
				t.Errorf("seed %d, %s: %s by %s, but the state search says deadlock: %v", seed, flow, r.Verdict, r.Method, stuck)
			}
		}
	}
	for _, kind := range []string{"bubble false", "bubble-drain false", "overlap true", "cycle true", "order true"} {
		if seen[kind] == 0 {
			t.Errorf("no routing came out as %s: %v", kind, seen)
		}
	}
}

func TestRingsOfATorus(t *testing.T) {
	for routing, lanes := range map[string]int{"dor": 1, "duato": 2} {
		design := named(t, "torus:5x6", routing, lanes)
		r := mustVerify(t, design, route.Bubble)
		onLane0 := !slices.ContainsFunc(slices.Concat(r.Rings...), func(b RingBuffer) bool { return b.Lane != 0 })
		without := mustVerify(t, design, route.CutThrough)
		if r.Verdict != DeadlockFree || len(r.Rings) != 2*(5+6) || !onLane0 || without.Verdict != Deadlock {
			t.Fatalf("%s: %s, with %d rings; without the rule %s", routing, r.Reason, len(r.Rings), without.Verdict)
		}
		for name, forge := range map[string]func(*check.Certificate){
			"a ring less": func(c *check.Certificate) { c.Rings = c.Rings[1:] },
			"a ring reversed": func(c *check.Certificate) {
				c.Rings[0] = slices.Clone(c.Rings[0])
				slices.Reverse(c.Rings[0])
			},
			"two rings as one": func(c *check.Certificate) {
				c.Rings = append(c.Rings[2:], slices.Concat(c.Rings[:2]...))
			},
			"a ring twice":   func(c *check.Certificate) { c.Rings = append(c.Rings, c.Rings[0]) },
			"no such buffer": func(c *check.Certificate) { c.Rings = append(c.Rings, []route.Buffer{-1}) },
			"no rule named":  func(c *check.Certificate) { c.Method = proofs.Drain },
		} {
			forged := *r.Certificate
			forged.Rings = slices.Clone(forged.Rings)
			forge(&forged)
			if err := check.Routing(t.Context(), &forged, design); !errors.Is(err, check.ErrRejected) {
				t.Errorf("%s, %s: %v", routing, name, err)
			}
		}
	}
	overlap := mustVerify(t, named(t, "torus:5x5", "ecmp", 0), route.Bubble).Certificate
	overlap.Others = overlap.Packets
	if check.Routing(t.Context(), overlap, named(t, "torus:5x5", "ecmp", 0)) == nil {
		t.Error("one cycle passes for two")
	}
}

func TestAPacketThatCanCircleItsRingIsNotProved(t *testing.T) {
	// Round the ring 0→1→2→0; at 2, packets for 3 may leave it or stay.
	linked := func(a, b int) bool { return a < 3 && b == (a+1)%3 || a+b == 5 }
	routing := newRelation(t, 4, 1, linked, func(at, dst int, _ route.Hop) []move {
		if at == 2 && dst == 3 {
			return []move{{3, 0}, {0, 0}}
		}
		return []move{{[]int{1, 2, 0, 2}[at], 0}}
	})
	if r := mustVerify(t, hashed{routing}, route.Bubble); r.Verdict != Undecided {
		t.Errorf("%s", r.Reason)
	}
	forged := &check.Certificate{
		Method: proofs.Bubble,
		Order:  []route.Buffer{4, 0, 1, 2, 3},
		Rings:  [][]route.Buffer{{0, 1, 2}},
	}
	err := errors.Join(forged.SealRouting(t.Context(), routing), check.Routing(t.Context(), forged, routing))
	if !errors.Is(err, check.ErrRejected) || !strings.Contains(err.Error(), "for ever") {
		t.Error(err)
	}
}

func TestAHashForfeitsTheEscape(t *testing.T) {
	routing := adaptiveMesh(t, 3, true)
	proof := mustVerify(t, routing, "").Certificate
	if r := mustVerify(t, hashed{routing}, ""); r.Method != proofs.Cycle {
		t.Errorf("%s", r.Reason)
	}
	mustRejectProofs(t, hashed{routing}, proof.Order,
		check.Order, proofs.Drain, proofs.Escape, proofs.BubbleDrain, proofs.Exhaustion)
}

func TestARingIsNamedWithEachChangeOfLane(t *testing.T) {
	ring := Ring{{From: "a", To: "b"}, {From: "b", To: "c", Lane: 1}, {From: "c", To: "a", Lane: 1}}
	const want = "lane 0: a → b → c (onto lane 1) → a"
	if got := ring.String(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Packets may make their last hop on a second lane.
// A proof by that choice would assume that blocked packets choose again.
func TestRingsAloneArePreferredToAProofByChoice(t *testing.T) {
	ring := withLanes(clockwise(t, 3), 2)
	ring.next = func(at, _ int, from route.Hop) []move {
		moves := []move{{to: (at + 1) % 3}}
		if from.Channel != fabric.NoChannel {
			moves = append(moves, move{to: (at + 1) % 3, lane: 1})
		}
		return moves
	}
	if r := mustVerify(t, ring, route.Bubble); r.Method != proofs.Bubble {
		t.Errorf("%s by %q", r.Verdict, r.Method)
	}
}
