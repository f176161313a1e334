package check

import (
	"context"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
)

// Step confirms that two routings together keep an order of the buffers. It reports whether the second alone
// delivers everything, and adds the addresses whose packets may be lost meanwhile to paused, which must not be nil.
func Step(
	ctx context.Context, before, after route.Routing, buffers []route.Buffer, paused map[fabric.Address]bool,
) (delivers bool, err error) {
	mix := transition.Mix{Before: route.DesignOf(before), After: route.DesignOf(after)}
	if err := mix.Check(); err != nil {
		return false, reject("%v", err)
	}
	mixed, err := newOrdering(newWalker(route.DesignOf(mix)), buffers, order)
	if err != nil {
		return false, err
	}
	if err := mixed.needUnicast(ctx); err != nil {
		return false, err
	}

	s := &step{
		mix:      mix,
		mixed:    mixed,
		before:   newWalker(mix.Before),
		after:    newWalker(mix.After),
		paused:   paused,
		delivers: true,
	}
	if err := mixed.eachHeader(ctx, s.walkHeader); err != nil {
		return false, err
	}
	if s.backwards != nil {
		return s.delivers, s.backwards
	}
	proof := Certificate{Method: Order}
	return s.delivers, proof.Within(mix.Before.Scope.With(mix.After.Scope))
}

// step is the walk through one step of a change, and what it has found.
type step struct {
	mix           transition.Mix
	mixed         *ordering
	before, after *walker
	ownMoves      []position // kept to save allocations

	paused    map[fabric.Address]bool
	delivers  bool  // the routes after the step lose no packet
	backwards error // the last move that was seen to break the order
}

func (s *step) walkHeader(starts []position) ([]position, error) {
	if _, err := s.mixed.walk(starts, s.visitMixed); err != nil {
		return nil, err
	}
	// What the new routes lose alone, they also lose while they are mixed with the old.
	if !s.paused[s.mix.Address(starts[0].header)] {
		return nil, nil
	}
	return s.after.walk(starts, s.visitAfter)
}

func (s *step) visitMixed(p position, next []position) ([]position, error) {
	if err := s.mixed.applyRule(p, next); err != nil {
		s.backwards = err
	}

	// The mix lists the hops of both routings, and so hides that one of them has none.
	for _, side := range []*walker{s.before, s.after} {
		s.ownMoves = side.moves(s.ownMoves[:0], p)
		if canBeLost(p, s.ownMoves) {
			s.paused[s.mix.Address(p.header)] = true
		}
	}
	return next, nil
}

// visitAfter need not look for packets that circle, since every hop goes forward.
func (s *step) visitAfter(p position, next []position) ([]position, error) {
	if canBeLost(p, next) {
		s.delivers = false
	}
	return next, nil
}

func canBeLost(p position, next []position) bool {
	return p.isDropped(next) || some(next, position.isMisdelivered)
}
