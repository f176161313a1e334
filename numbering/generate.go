package numbering

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering/internal/anneal"
	"github.com/boomgate/boomgate/numbering/internal/demand"
)

// maxEffort is the largest Options.Effort.
const maxEffort = 10_000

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
	// Effort multiplies the fixed work of the search, by at most 10,000. 0 means 1.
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
	case !slices.Contains([]Scheme{BRINR, enum.RINR, enum.SRINR, enum.RandomRanks}, opt.Scheme):
		return fmt.Errorf("unknown scheme %q: use %s, %s, %s or %s",
			opt.Scheme, BRINR, enum.RINR, enum.SRINR, enum.RandomRanks)
	case opt.Goal != mesh.Node && opt.Goal != mesh.Pair:
		return fmt.Errorf("unknown goal %q: use %s or %s", opt.Goal, mesh.Node, mesh.Pair)
	case !searches && (opt.Goal == mesh.Pair || opt.From != nil):
		return fmt.Errorf("the scheme %s is a fixed rule; only %s searches for a goal or starts from a table",
			opt.Scheme, BRINR)
	case opt.From != nil && opt.From.Routers() != routers:
		return fmt.Errorf("the table to start from has %d routers, not %d", opt.From.Routers(), routers)
	case opt.Effort < 1 || opt.Effort > maxEffort:
		return fmt.Errorf("the effort is 1 to %d, not %d", maxEffort, opt.Effort)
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
	if err := spec.Check(); err != nil {
		return nil, err
	}
	if err := opt.check(spec.Routers); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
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
		improved := search(ctx, spec, opt, began, whole, ranks)
		ranks = anneal.Compact(improved)
	}
	return mesh.NewNumbering(spec.Routers, ranks)
}
