package traffic_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

var (
	chips     = flag.Int("chips", 100, "how many random chips of each kind to explore")
	maxStates = flag.Int("states", 2000, "the most states to explore in one chip")
)

// tally counts chips by the verifier's method, which is empty for undecided, and by the truth.
type tally map[check.Method]map[truth]int

func (t tally) add(method check.Method, found truth) {
	if t[method] == nil {
		t[method] = map[truth]int{}
	}
	t[method][found]++
}

func (c chip) design() design { return design{network: c.dot(), traffic: c.csv()} }

// wantNoForgedProof offers the checker the best order that there is for a design that gets stuck under wormhole.
func wantNoForgedProof(t *testing.T, d design) {
	t.Helper()
	whole := d.verified(t, route.CutThrough)
	if whole.Verdict != verify.DeadlockFree {
		return
	}
	routing, _ := d.load(t)
	for _, method := range []check.Method{proofs.Branches, proofs.Escape} {
		whole.Certificate.Method = method
		if check.Routing(t.Context(), whole.Certificate, routing) == nil {
			t.Fatalf("the checker takes %s for\n%s%s", method, d.network, d.traffic)
		}
	}
}

// regrouped is the chip with the classes that were suggested for it, or false if the oracle has no room for those.
func (c chip) regrouped(suggested *verify.Classes) (chip, bool) {
	if suggested == nil || len(suggested.Groups) > classes {
		return c, false
	}
	c.lanes = nil
	c.messages = append([]message(nil), c.messages...)
	for class, names := range suggested.Groups {
		for _, name := range names {
			var number int
			fmt.Sscanf(name, "m%d", &number)
			c.messages[number].class = class
		}
	}
	return c, true
}

func exploreChips(t *testing.T, stream uint64, h habits) tally {
	seen := tally{}
	count := *chips
	if h.isPair {
		count *= 5 // they are quick, and few of them need escapes
	}
	for seed := range uint64(count) {
		rng := rand.New(rand.NewPCG(seed, stream))
		c := randomChip(rng, h)
		flow := oneOf(rng, "", route.Wormhole, route.Wormhole, route.CutThrough)
		r := c.design().verified(t, flow)
		m := newMachine(c, flow == route.CutThrough)
		found := m.explore(*maxStates)
		seen.add(r.Method, found)

		switch {
		case r.Verdict == verify.Broken:
			t.Fatalf("seed %d: %s\n%s%s", seed, r.Reason, c.dot(), c.csv())
		case found == stuck && r.Verdict == verify.DeadlockFree:
			t.Fatalf("seed %d: proved by %s under %q, and stuck\n%s%s", seed, r.Method, flow, c.dot(), c.csv())
		case found == stuck && !m.isCutThrough:
			wantNoForgedProof(t, c.design())
		case found == neverStuck && r.Verdict == verify.Deadlock:
			t.Logf("seed %d: %s under %q, and never stuck\n%s%s", seed, r.Method, flow, c.dot(), c.csv())
		}

		var isSuggested bool
		m.chip, isSuggested = c.regrouped(r.Classes)
		if isSuggested && r.Verdict != verify.DeadlockFree && m.explore(*maxStates) == stuck {
			t.Fatalf("seed %d: stuck on the classes %v\n%s%s", seed, r.Classes.Groups, c.dot(), c.csv())
		}
	}
	t.Log(seen)
	return seen
}

// want demands that the oracle has borne each method out, so that the test cannot pass by trying too little.
func (t tally) want(test *testing.T, found truth, methods ...check.Method) {
	test.Helper()
	for _, method := range methods {
		if t[method][found] < 2 {
			test.Errorf("%s was found %s only %d times", method, found, t[method][found])
		}
	}
}

func TestQueuesAndSinksAgreeWithEveryRun(t *testing.T) {
	t.Parallel()
	seen := exploreChips(t, 1, habits{caused: 0.8, splitHost: 0.2})
	seen.want(t, neverStuck, proofs.Order)
	seen.want(t, stuck, proofs.Cycle)
}

func TestMulticastAgreesWithEveryRun(t *testing.T) {
	t.Parallel()
	seen := exploreChips(t, 2, habits{multicast: 0.7, caused: 0.2, splitHost: 0.1})
	seen.want(t, neverStuck, proofs.Order, proofs.Branches)
	seen.want(t, stuck, proofs.Stall)
}

func TestSharedLanesAgreeWithEveryRun(t *testing.T) {
	t.Parallel()
	seen := exploreChips(t, 3, habits{multicast: 0.2, caused: 0.7, sharedLanes: 1})
	seen.want(t, neverStuck, proofs.Order)
}

func TestEscapesOnSharedLanesAgreeWithEveryRun(t *testing.T) {
	t.Parallel()
	seen := exploreChips(t, 4, habits{caused: 0.9, sharedLanes: 1, isPair: true})
	seen.want(t, neverStuck, proofs.Escape)
	seen.want(t, stuck, proofs.Knot)
}
