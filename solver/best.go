package solver

import (
	"context"
	"fmt"
	"sort"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

// Optimum is the outcome of Best.
//
// The Answer is Found when Lower is proved to be the optimum; Method, Conflict,
// Reason and Refutation then speak of Lower+1. It is Unknown when the optimum
// was only narrowed to the interval, and Impossible when q itself is.
// Numbering is the best one found, whatever the answer.
type Optimum struct {
	Result
	// Lower is the guarantee of Numbering, if there is one. No numbering passes Upper.
	Lower, Upper int
}

// Best raises one guarantee of q as far as it goes, and holds all else that q
// asks. With mesh.Pair and q.MinNode at the bound, it finds the strongest weakest
// pair under the node guarantee. It stops as Solve does.
func Best(ctx context.Context, q Question, goal mesh.Goal, o Options) (*Optimum, error) {
	if goal != mesh.Pair && goal != mesh.Node {
		return nil, fmt.Errorf("unknown goal %q: use %s or %s", goal, mesh.Node, mesh.Pair)
	}
	s, err := newSearch(q, o)
	if err != nil {
		return nil, err
	}
	best := &Optimum{Upper: s.upperBound(q, goal)}
	if goal == mesh.Pair {
		s.enough = best.Upper
	}
	for {
		r, err := s.answer(ctx, q)
		if err != nil {
			return nil, err
		}
		if r.Answer != Found {
			best.end(r)
			return best, nil
		}
		s.Start = r.Numbering
		best.Numbering = r.Numbering
		best.Lower = guaranteed(q, numbering.Count(r.Numbering), goal)
		q = raised(q, goal, best.Lower+1)
	}
}

// upperBound is the highest guarantee that no counting argument refutes.
func (s *search) upperBound(q Question, goal mesh.Goal) int {
	detours := len(q.Working()) - 2 // of one pair
	return sort.Search(detours, func(least int) bool {
		return s.argue(raised(q, goal, least+1)) != nil
	})
}

// end takes the first result that is not Found. If that refutes one more than was reached, the optimum is proved.
func (best *Optimum) end(last *Result) {
	last.Numbering = best.Numbering
	best.Result = *last
	if last.Answer == Impossible && best.Numbering != nil {
		best.Answer = Found
		best.Upper = best.Lower
	}
}

// raised is q with another guarantee for goal.
func raised(q Question, goal mesh.Goal, least int) Question {
	if goal == mesh.Pair {
		q.MinPair = least
	} else {
		q.MinNode = least
	}
	return q
}
