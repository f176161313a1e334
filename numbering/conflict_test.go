package numbering

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
)

// ordering demands that the channel upper outranks lower by at least gap.
type ordering struct{ lower, upper, gap int }

// plainlyFeasible tries every choice of a detour for every cut pair.
func plainlyFeasible(spec mesh.Spec) bool {
	n, links := spec.Routers, spec.Links()
	exists := func(o ordering) bool { return links[o.lower] && links[o.upper] }
	var demanded []ordering
	for _, d := range spec.Allow {
		demanded = append(demanded, ordering{d.Src*n + d.Via, d.Via*n + d.Dst, 1})
		if !exists(demanded[len(demanded)-1]) {
			return false
		}
	}
	for _, d := range spec.Forbid {
		if o := (ordering{d.Via*n + d.Dst, d.Src*n + d.Via, 0}); exists(o) {
			demanded = append(demanded, o)
		}
	}
	var choose func(demanded []ordering, pairs [][2]int) bool
	choose = func(demanded []ordering, pairs [][2]int) bool {
		if ok := settles(n*n, demanded); !ok || len(pairs) == 0 {
			return ok
		}
		for via := range n {
			o := ordering{lower: pairs[0][0]*n + via, upper: via*n + pairs[0][1], gap: 1}
			if exists(o) && choose(append(demanded, o), pairs[1:]) {
				return true
			}
		}
		return false
	}
	return choose(demanded, cutPairs(spec))
}

// settles is Bellman and Ford's test for a cycle that climbs.
func settles(channels int, demanded []ordering) bool {
	ranks := make([]int, channels)
	for range len(demanded) + 1 {
		settled := true
		for _, o := range demanded {
			if ranks[o.upper] < ranks[o.lower]+o.gap {
				ranks[o.upper], settled = ranks[o.lower]+o.gap, false
			}
		}
		if settled {
			return true
		}
	}
	return false
}

func randomSpec(rng *rand.Rand) mesh.Spec {
	spec := whole(4 + rng.IntN(3))
	for range rng.IntN(spec.Routers + 1) {
		r := rng.Perm(spec.Routers)
		spec.FailedCables = append(spec.FailedCables, mesh.Cable{A: r[0], B: r[1]})
	}
	if rng.IntN(5) == 0 {
		spec.FailedRouters = []int{rng.IntN(spec.Routers)}
	}
	links := spec.Links()
	for range rng.IntN(5 * spec.Routers) {
		r := rng.Perm(spec.Routers)
		d := mesh.Detour{Src: r[0], Via: r[1], Dst: r[2]}
		// Keep the plainest contradictions rare, or they would hide all others.
		repeated := slices.Contains(spec.Allow, d) || slices.Contains(spec.Forbid, d)
		exists := links[r[0]*spec.Routers+r[1]] && links[r[1]*spec.Routers+r[2]]
		plain := repeated || !exists
		switch {
		case plain && rng.IntN(30) > 0:
		case rng.IntN(2) == 0:
			spec.Allow = append(spec.Allow, d)
		default:
			spec.Forbid = append(spec.Forbid, d)
		}
	}
	return spec
}

// withoutOne lists the specs that lack one entry of s.
func withoutOne(s mesh.Spec) (smaller []mesh.Spec) {
	add := func(entries int, drop func(less *mesh.Spec, i int)) {
		for i := range entries {
			less := s
			drop(&less, i)
			smaller = append(smaller, less)
		}
	}
	add(len(s.Allow), func(l *mesh.Spec, i int) { l.Allow = slices.Concat(s.Allow[:i], s.Allow[i+1:]) })
	add(len(s.Forbid), func(l *mesh.Spec, i int) { l.Forbid = slices.Concat(s.Forbid[:i], s.Forbid[i+1:]) })
	add(len(s.FailedCables), func(l *mesh.Spec, i int) {
		l.FailedCables = slices.Concat(s.FailedCables[:i], s.FailedCables[i+1:])
	})
	add(len(s.FailedRouters), func(l *mesh.Spec, i int) {
		l.FailedRouters = slices.Concat(s.FailedRouters[:i], s.FailedRouters[i+1:])
	})
	return smaller
}

func isPartOf(part, s mesh.Spec) bool {
	for _, c := range part.FailedCables {
		if !slices.Contains(s.FailedCables, c) && !slices.Contains(s.FailedCables, mesh.Cable{A: c.B, B: c.A}) {
			return false
		}
	}
	return subset(part.Allow, s.Allow) && subset(part.Forbid, s.Forbid) && subset(part.FailedRouters, s.FailedRouters)
}

func subset[T comparable](part, all []T) bool {
	return !slices.ContainsFunc(part, func(item T) bool { return !slices.Contains(all, item) })
}

func TestFeasibleAgreesWithEnumeration(t *testing.T) {
	const trials = 3000
	rng := rand.New(rand.NewPCG(5, 6))
	refuted := 0
	for trial := range trials {
		spec := randomSpec(rng)
		err := Feasible(t.Context(), spec)
		conflict, isConflict := errors.AsType[*ConflictError](err)
		if feasible := plainlyFeasible(spec); feasible != (err == nil) || feasible == isConflict {
			t.Fatalf("%+v: got %v, but enumeration says %v", spec, err, feasible)
		}
		if err == nil {
			generate(t, spec, Options{Scheme: enum.RandomRanks, Seed: uint64(trial)})
			if trial%100 == 0 {
				generate(t, spec, Options{})
				generate(t, spec, Options{Goal: mesh.Pair, Enough: 1, Time: 20 * time.Millisecond})
			}
			continue
		}
		refuted++
		if !isPartOf(conflict.Demands, spec) || plainlyFeasible(conflict.Demands) {
			t.Fatalf("%+v: %+v is no conflict of it", spec, conflict.Demands)
		}
		for _, smaller := range withoutOne(conflict.Demands) {
			if !plainlyFeasible(smaller) {
				t.Fatalf("%+v is a conflict, and smaller than %+v", smaller, conflict.Demands)
			}
		}
	}
	if refuted < trials/5 || refuted > trials*4/5 {
		t.Errorf("%d of %d specs were refuted, which leaves one answer hardly tested", refuted, trials)
	}
}

func TestAForbiddenTriangleSharesOneRank(t *testing.T) {
	spec := mesh.Spec{Routers: 9, Forbid: []mesh.Detour{
		{Src: 0, Via: 1, Dst: 2},
		{Src: 1, Via: 2, Dst: 0},
		{Src: 2, Via: 0, Dst: 1},
	}}
	n := generate(t, spec, Options{})
	if n.Rank(0, 1) != n.Rank(1, 2) || n.Rank(1, 2) != n.Rank(2, 0) || Count(n).MinPerNode() < float64(mesh.Bound(9)) {
		t.Errorf("ranks %v", n.Ranks())
	}
}
