package numbering

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering/internal/anneal"
	"github.com/boomgate/boomgate/numbering/internal/demand"
	"github.com/boomgate/boomgate/numbering/internal/peel"
	"github.com/boomgate/boomgate/numbering/internal/tally"
)

// MaxEffort is the largest Options.Effort.
const MaxEffort = 10_000

// Options says which numbering is wanted. The zero value asks for bRINR.
type Options struct {
	Scheme Scheme
	// Goal is mesh.Node by default. With mesh.Pair, BRINR gives up the per-node
	// guarantee for the strongest weakest pair, which on a whole mesh without
	// demands is never below SRINR's. The other schemes have no goal.
	Goal mesh.Goal
	Seed uint64
	// From is a numbering to start from. If it fits the spec, the result is no worse.
	From *mesh.Numbering
	// Effort multiplies the fixed work of the search. 0 means 1.
	Effort int
	// Time ends the search. For mesh.Pair it replaces the fixed work, so the
	// search uses all of it. A search that it ends is not reproducible.
	Time time.Duration
	// Enough, if positive, ends the search once the weakest pair has so many detours.
	Enough int
	// Progress, if set, is called during the search, by one goroutine at a time.
	Progress func(Progress)
}

// Progress describes a search under way.
type Progress struct {
	Done        float64 // the share of the work or the time, from 0 to 1
	WeakestPair int     // the best so far
}

func (opt Options) check(routers int) error {
	searches := opt.Scheme == BRINR
	switch {
	case !slices.Contains([]Scheme{BRINR, RINR, SRINR, Random}, opt.Scheme):
		return fmt.Errorf("unknown scheme %q: use %s, %s, %s or %s", opt.Scheme, BRINR, RINR, SRINR, Random)
	case opt.Goal != mesh.Node && opt.Goal != mesh.Pair:
		return fmt.Errorf("unknown goal %q: use %s or %s", opt.Goal, mesh.Node, mesh.Pair)
	case !searches && (opt.Goal == mesh.Pair || opt.From != nil):
		return fmt.Errorf("the scheme %s is a fixed rule; only %s searches for a goal or starts from a table", opt.Scheme, BRINR)
	case opt.From != nil && opt.From.Routers() != routers:
		return fmt.Errorf("the table to start from has %d routers, not %d", opt.From.Routers(), routers)
	case opt.Effort < 1 || opt.Effort > MaxEffort:
		return fmt.Errorf("the effort is 1 to %d, not %d", MaxEffort, opt.Effort)
	case opt.Enough < 0:
		return fmt.Errorf("%d detours cannot be enough", opt.Enough)
	case opt.Time < 0:
		return errors.New("the time is negative")
	}
	return nil
}

// Generate numbers the mesh of spec. The numbering has every allowed detour, no
// forbidden one, and a route for every pair; when there is none such, the errors
// are those of Feasible. How near it comes to the goal is for Count to say.
//
// When ctx ends during the search, Generate returns the best numbering so far
// and no error.
func Generate(ctx context.Context, spec mesh.Spec, opt Options) (*mesh.Numbering, error) {
	began := time.Now()
	opt.Scheme = cmp.Or(opt.Scheme, BRINR)
	opt.Goal = cmp.Or(opt.Goal, mesh.Node)
	opt.Effort = cmp.Or(opt.Effort, 1)
	if err := cmp.Or(spec.Check(), opt.check(spec.Routers), ctx.Err()); err != nil {
		return nil, err
	}
	whole, err := construct(ctx, spec, opt)
	if err != nil {
		return nil, err
	}
	if len(spec.Allow)+len(spec.Forbid) > 0 && opt.Scheme == BRINR {
		whole = demand.Relabel(spec, whole, opt.Seed)
	}
	ranks, err := meet(ctx, spec, whole)
	if err != nil {
		return nil, err
	}
	if opt.Scheme == BRINR {
		ranks = anneal.Compact(search(ctx, spec, opt, began, whole, ranks))
	}
	return mesh.NewNumbering(spec.Routers, ranks)
}

// construct numbers the working routers as a whole mesh, by rule. The channels
// of failed routers get the rank 0.
func construct(ctx context.Context, spec mesh.Spec, opt Options) (ranks []int32, err error) {
	working := spec.Working()
	k := len(working)
	switch {
	case opt.Scheme == RINR:
		ranks = upDown(k)
	case opt.Scheme == SRINR:
		ranks = byDistance(k)
	case opt.Scheme == Random:
		ranks = shuffled(k, opt.Seed)
	case opt.Goal == mesh.Pair:
		ranks = byDistanceUntied(k)
	default:
		if ranks, err = balanced(ctx, k, opt.Seed); err != nil {
			return nil, err
		}
	}
	place := slices.Repeat([]int{-1}, spec.Routers)
	for i, router := range working {
		place[router] = i
	}
	return tabulate(spec.Routers, func(a, b int) int {
		if place[a] < 0 || place[b] < 0 {
			return 0
		}
		return int(ranks[place[a]*k+place[b]])
	}), nil
}

// balanced numbers a whole mesh so that it meets the per-node bound, or as
// nearly as it can. The construction has too little room at 5, 11 and 14
// routers, but there a search finds its way from RINR.
func balanced(ctx context.Context, n int, seed uint64) ([]int32, error) {
	ranks, err := peel.Ranks(ctx, n, seed)
	if ranks != nil || err != nil {
		return ranks, err
	}
	const attempts = 64
	problem := anneal.NewProblem(mesh.Spec{Routers: n}, (n-1)*mesh.Bound(n), max(1, (n-2)/4))
	start := problem.Best(upDown(n))
	round := anneal.Round{
		Chains:     attempts,
		Sweeps:     sweepsFor(n, polishWork, maxPolishSweeps),
		Seed:       seed,
		AfterSweep: func(anneal.Score) {},
	}
	return anneal.Compact(problem.Improve(ctx, start, round).Ranks), ctx.Err()
}

// nodeFloor is the legal detours that every source should have. On a mesh with
// failed cables the bound is out of reach, so the floor lies halfway between
// the weakest source and the mean, once those cables are taken out of whole.
func nodeFloor(spec mesh.Spec, whole []int32) int {
	n, working := spec.Routers, spec.Working()
	bound := (len(working) - 1) * mesh.Bound(len(working))
	if len(spec.FailedCables) == 0 {
		return bound
	}
	ranks := slices.Clone(whole)
	for channel, exists := range spec.Links() {
		if !exists {
			ranks[channel] = mesh.Absent
		}
	}
	counts := Counts{routers: n, working: working, detours: tally.Detours(n, ranks)}
	weakest, total := bound, 0
	for _, src := range working {
		weakest, total = min(weakest, counts.Source(src)), total+counts.Source(src)
	}
	return min(bound, (weakest+total/len(working))/2)
}
