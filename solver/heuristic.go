package solver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

// holdingEffort multiplies the light work that local search spends on the
// weakest pair under the node guarantee, when that pair is what is asked about.
const holdingEffort = 20

// localSearch replaces s.Start, and stops once the weakest pair has s.enough.
// If it finds instead that the named demands conflict, it returns those.
func (s *search) localSearch(ctx context.Context, q Question) (suspects []encoding.Demand, err error) {
	o := numbering.Options{Goal: s.LocalSearch, Seed: s.Seed, From: s.Start, Enough: s.enough}
	if o.Goal == mesh.Node && s.enough > 0 {
		o.Effort = holdingEffort
	}
	if deadline, ok := ctx.Deadline(); ok && s.enough > 0 {
		o.Time = share(q, max(0, time.Until(deadline)))
	}
	o.Progress = func(p numbering.Progress) { s.progress("local search: the weakest pair has %d", p.WeakestPair) }
	s.LocalSearch = ""
	s.Start, err = numbering.Generate(ctx, q.Spec, o)
	if conflict, ok := errors.AsType[*numbering.ConflictError](err); ok {
		named := Question{Spec: conflict.Demands}.Demands()
		return slices.DeleteFunc(q.Demands(), func(d encoding.Demand) bool { return !slices.Contains(named, d) }), nil
	}
	if errors.Is(err, numbering.ErrUndecided) {
		return nil, nil
	}
	return nil, err
}

// share is the part of the time that local search gets, or 0 for its fixed work.
func share(q Question, left time.Duration) time.Duration {
	switch {
	case len(q.Working()) > encoding.MaxGuaranteed: // no solver can follow
		return left
	case q.Whole() && len(q.Allow)+len(q.Forbid) == 0: // no quick refutation is to be expected
		return left / 2
	}
	return 0
}

// fromStart returns Found if s.Start answers q, or can be mended to, and otherwise nil.
func (s *search) fromStart(ctx context.Context, q Question, demands []encoding.Demand) (*Result, error) {
	unmet := unmetDemands(q, demands, s.Start)
	if len(unmet) == 0 {
		return &Result{Answer: Found, Method: ByHeuristic, Numbering: s.Start}, nil
	}
	// The pair guarantee is the last demand, so it is first only if it is alone.
	if unmet[0].Kind != encoding.PerPair || len(q.Working()) > encoding.MaxGuaranteed || len(weakPairs(q, numbering.Count(s.Start))) > resolveMissing {
		return nil, nil
	}
	n, err := s.resolve(ctx, q, s.Start)
	if err != nil {
		return nil, err
	}
	s.Start = n
	if len(unmetDemands(q, demands, n)) > 0 {
		return nil, nil
	}
	return &Result{Answer: Found, Method: ByNeighbourhood, Numbering: n}, nil
}
