package verify

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
)

// unreachedIn lists the addresses for which either routing may drop or misdeliver a packet that the two bring to it.
func unreachedIn(a *atlas, mix transition.Mix) []fabric.Address {
	unreached := map[fabric.Address]bool{}
	for s, o := range a.stops {
		at := s.from.Router(mix.Fabric())
		if o.strays || mix.Before.Next(nil, at, s.from, s.header) == nil || mix.After.Next(nil, at, s.from, s.header) == nil {
			unreached[mix.Address(s.header)] = true
		}
	}
	return slices.Sorted(maps.Keys(unreached))
}

func TestRandomMixesAgreeWithTheDefinitions(t *testing.T) {
	seen := map[Verdict]int{}
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 24))
		f := randomNetwork(t, rng, 3+rng.IntN(2), 1)
		h := habits{
			sends:  1,
			nearer: oneOf(rng, 0, 0, 1.0),
			astray: oneOf(rng, 0, 0, 0.1),
			faulty: oneOf(rng, 0, 0.05),
			tags:   1,
		}
		before := newRandomRouting(rng, f, h)
		after := newRandomRouting(rng, f, h)
		before.hashed = rng.IntN(3) == 0
		after.hashed = before.hashed
		mix := transition.Mix{Before: route.DesignOf(before), After: route.DesignOf(after)}
		m, err := Mix(t.Context(), mix.Before, mix.After)
		if err != nil {
			t.Fatal(err)
		}
		seen[m.Verdict]++
		a := newAtlas(mix)
		if want := unreachedIn(a, mix); !slices.Equal(m.Unreached, want) {
			t.Fatalf("seed %d: %v are unreached, want %v", seed, m.Unreached, want)
		}
		switch {
		case a.hasOrder():
			wantConfirmedStep(t, seed, m, mix)
		case m.Order != nil || len(m.Cycle) < 2:
			t.Fatalf("seed %d: there is a cycle, but %s: %s", seed, m.Verdict, m.Reason)
		case m.Verdict != verdictOfCycle(mix, m.Cycle):
			t.Fatalf("seed %d: %s, want %s", seed, m.Verdict, verdictOfCycle(mix, m.Cycle))
		}
	}
	if min(seen[DeadlockFree], seen[Deadlock], seen[Undecided]) < 20 {
		t.Errorf("too few of some kind: %v", seen)
	}
}

// wantConfirmedStep offers the order as a change of one stage. The checker may object only to what the new routes lose.
func wantConfirmedStep(t *testing.T, seed uint64, m *Mixed, mix transition.Mix) {
	t.Helper()
	change := changeplan.Evidence{Paused: len(m.Unreached), Stages: []changeplan.Stage{{Order: m.Order}}}
	err := change.Holds(t.Context(), mix.Before, func(int) (*route.Design, error) { return mix.After, nil })
	if m.Verdict != DeadlockFree || err != nil && !strings.Contains(err.Error(), "the last stage does not deliver") {
		t.Fatalf("seed %d: there is an order, but %s: %s; the checker says %v", seed, m.Verdict, m.Reason, err)
	}
}

// verdictOfCycle is a deadlock if each packet may meet a routing that leaves it no choice but the next buffer.
func verdictOfCycle(mix transition.Mix, cycle []Step) Verdict {
	lastHop := func(s Step) route.Hop { return route.DesignOf(mix).Buffers().Hop(s.Packet.Path[len(s.Packet.Path)-1]) }
	for i, step := range cycle {
		awaited := lastHop(cycle[(i+1)%len(cycle)])
		if !slices.ContainsFunc([]route.Routing{mix.Before, mix.After}, func(side route.Routing) bool {
			hops := side.Next(nil, step.To, lastHop(step), route.Header{Dest: step.Packet.Dest})
			return slices.Contains(hops, awaited) && (len(hops) == 1 || route.DesignOf(side).IsHashed())
		}) {
			return Undecided
		}
	}
	return Deadlock
}

// detouring sends packets straight to their destination in a triangle, but those from some routers go clockwise.
func detouring(t *testing.T, from ...int) *relation {
	return newRelation(t, 3, 1, allLinked, func(at, dst int, _ route.Hop) []move {
		if slices.Contains(from, at) {
			return []move{{to: (at + 1) % 3}}
		}
		return []move{{to: dst}}
	})
}

func TestAMixNamesTheEntriesThatMakeItsCycle(t *testing.T) {
	mix := transition.Mix{Before: route.DesignOf(detouring(t, 0, 1)), After: route.DesignOf(detouring(t, 2))}
	m, err := Mix(t.Context(), mix.Before, mix.After)
	if err != nil {
		t.Fatal(err)
	}
	var entries []string
	for _, e := range m.Entries {
		entries = append(entries, e.Router+" for "+e.Destination+" is "+e.Tables)
	}
	slices.Sort(entries)
	if m.Verdict != Deadlock || len(m.Cycle) != 3 {
		t.Fatalf("%s: %s", m.Verdict, m.Reason)
	}
	if want := []string{"0 for 2 is old", "1 for 0 is old", "2 for 1 is new"}; !slices.Equal(entries, want) {
		t.Errorf("the entries are %q, want %q", entries, want)
	}
	wantAllOrNothing(t, func(ctx context.Context) ([]Step, error) {
		m, err := Mix(ctx, mix.Before, mix.After)
		if err != nil {
			return nil, err
		}
		return m.Cycle, nil
	})
}

func TestAMixOfGroupsLosesNothingAndOneOfTwoNetworksIsRefused(t *testing.T) {
	tables := withGroups(clockwiseTables(t, 2))
	// The new tables have no groups, as those of a stage have none.
	m, err := Mix(t.Context(), tables, tables.Unicast())
	if err != nil || m.Unreached != nil || m.Paths != 2 {
		t.Errorf("got %+v, %v", m, err)
	}
	if m, err := Mix(t.Context(), clockwise(t, 3), detouring(t)); err == nil {
		t.Errorf("two networks are %s", m.Verdict)
	}
}
