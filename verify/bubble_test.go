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
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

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

// jams is the oracle for cut-through. It plays out every run with buffers of so many packets, under the bubble
// rule in the given rings. Under a hash it is stuck as soon as every packet may have been given a full buffer.
func jams(r route.Routing, size int, rings [][]route.Buffer) bool {
	buffers, before := route.DesignOf(r).Buffers(), map[route.Buffer]route.Buffer{}
	for _, ring := range rings {
		for i, b := range ring {
			before[ring[(i+1)%len(ring)]] = b
		}
	}
	type network [8]string // the destinations in each buffer
	seen := map[network]bool{}
	for todo := []network{{}}; len(todo) > 0; {
		now, moves := todo[len(todo)-1], false
		todo = todo[:len(todo)-1]
		try := func(rest network, in route.Buffer, from route.Hop, dst byte) (mayMove, mayWait bool) {
			for _, hop := range r.Next(nil, from.Router(r.Fabric()), from, route.Header{Dest: fabric.TerminalID(dst)}) {
				after := rest
				if to, waits := buffers.Behind(hop); waits {
					need := 1
					if feeder, inRing := before[to]; inRing && feeder != in {
						need = 2
					}
					after[to] += string(rune(dst))
					if len(now[to])+need > size {
						mayWait = true
						continue
					}
				}
				mayMove = true
				if !seen[after] {
					seen[after], todo = true, append(todo, after)
				}
			}
			return mayMove, mayWait
		}
		for b, packets := range now {
			if rest := now; packets != "" {
				rest[b] = packets[1:]
				mayMove, mayWait := try(rest, route.Buffer(b), buffers.Hop(route.Buffer(b)), packets[0])
				moves = moves || mayMove && !(route.DesignOf(r).IsHashed() && mayWait)
			}
		}
		if !moves && now != (network{}) {
			return true
		}
		for pair := range len(r.Fabric().Hosts()) * len(r.Fabric().Hosts()) {
			if src, dst := pair/len(r.Fabric().Hosts()), pair%len(r.Fabric().Hosts()); src != dst {
				try(now, noBuffer, route.AtTerminal(fabric.TerminalID(src)), byte(dst))
			}
		}
	}
	return false
}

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
			if stuck := jams(routing, map[bool]int{true: 2, false: 1}[flow == route.Bubble], rings); stuck != (r.Verdict == Deadlock) {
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
		if without := mustVerify(t, design, route.CutThrough); r.Verdict != DeadlockFree || len(r.Rings) != 2*(5+6) || !onLane0 || without.Verdict != Deadlock {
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
	routing := newRelation(t, 4, 1, func(a, b int) bool { return a < 3 && b == (a+1)%3 || a+b == 5 }, func(at, dst int, _ route.Hop) []move {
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
	if err := errors.Join(forged.SealRouting(t.Context(), routing), check.Routing(t.Context(), forged, routing)); !errors.Is(err, check.ErrRejected) || !strings.Contains(err.Error(), "for ever") {
		t.Error(err)
	}
}

func TestAHashForfeitsTheEscape(t *testing.T) {
	routing := adaptiveMesh(t, 3, true)
	proof := mustVerify(t, routing, "").Certificate
	if r := mustVerify(t, hashed{routing}, ""); r.Method != proofs.Cycle {
		t.Errorf("%s", r.Reason)
	}
	mustRejectProofs(t, hashed{routing}, proof.Order, check.Order, proofs.Drain, proofs.Escape, proofs.BubbleDrain, proofs.Exhaustion)
}
