package solver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

// holdingEffort multiplies the light work that local search spends on the
// weakest pair under the node guarantee, when that pair is what is asked about.
const holdingEffort = 20

// localSearch replaces s.Start, and stops once the weakest pair has s.enough.
// If it finds instead that the named demands conflict, it returns those.
func (s *search) localSearch(ctx context.Context, q Question) ([]Demand, error) {
	o := numbering.Options{Goal: s.LocalSearch, Seed: s.Seed, From: s.Start, Enough: s.enough}
	if o.Goal == mesh.Node && s.enough > 0 {
		o.Effort = holdingEffort
	}
	if deadline, ok := ctx.Deadline(); ok && s.enough > 0 {
		o.Time = localSearchTime(q, max(0, time.Until(deadline)))
	}
	o.Progress = func(p numbering.Progress) { s.progress("local search: the weakest pair has %d", p.WeakestPair) }
	s.LocalSearch = "" // it runs once, however many questions Best asks

	found, err := numbering.Generate(ctx, q.Spec, o)
	s.Start = found
	if conflict, ok := errors.AsType[*numbering.ConflictError](err); ok {
		blamed := Question{Spec: conflict.Demands}.Demands()
		return slices.DeleteFunc(q.Demands(), func(d Demand) bool { return !slices.Contains(blamed, d) }), nil
	}
	if errors.Is(err, numbering.ErrUndecided) {
		return nil, nil
	}
	return nil, err
}

// localSearchTime is the part of the time left that local search gets, or 0 for its fixed work.
func localSearchTime(q Question, left time.Duration) time.Duration {
	switch {
	case len(q.Working()) > encoding.MaxGuaranteed: // no solver can follow
		return left
	case q.Whole() && len(q.Allow)+len(q.Forbid) == 0: // no quick refutation is to be expected
		return left / 2
	}
	return 0
}

// fromStart returns Found if s.Start answers q, or can be mended to, and otherwise nil.
func (s *search) fromStart(ctx context.Context, q Question, demands []Demand) (*Result, error) {
	unmet := unmetDemands(q, demands, s.Start)
	if len(unmet) == 0 {
		return &Result{Answer: Found, Method: enum.ByHeuristic, Numbering: s.Start}, nil
	}
	if !nearMiss(q, s.Start, unmet) {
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
	return &Result{Answer: Found, Method: enum.ByNeighbourhood, Numbering: n}, nil
}

// nearMiss reports whether n lacks only a few detours of the pair guarantee, on a mesh that a solver can take.
func nearMiss(q Question, n *mesh.Numbering, unmet []Demand) bool {
	// The pair guarantee is the last demand, so it is first only if it is alone.
	if unmet[0].Kind != encoding.PerPair || len(q.Working()) > encoding.MaxGuaranteed {
		return false
	}
	return len(weakPairs(q, numbering.Count(n))) <= resolveMissing
}
