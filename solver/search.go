package solver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/sat"
)

// search holds what lasts from one question to the next, as Best raises a guarantee.
type search struct {
	Options
	engine engine
	enough int // the weakest pair at which local search stops, or 0
}

func newSearch(q Question, o Options) (*search, error) {
	if err := q.Check(); err != nil {
		return nil, err
	}
	if o.Start != nil && o.LocalSearch == "" {
		if err := sameMesh(q, o.Start); err != nil {
			return nil, fmt.Errorf("the numbering to start from %w", err)
		}
	}
	chosen, err := choose(o.Solver, o.Proof)
	if err != nil {
		return nil, err
	}
	o.Solver = chosen
	return &search{Options: o, engine: engineOf(chosen), enough: q.MinPair}, nil
}

func (s *search) progress(format string, args ...any) {
	if s.Progress != nil {
		s.Progress(fmt.Sprintf(format, args...))
	}
}

// answer is decide, with the limits that a search may meet turned into Unknown.
func (s *search) answer(ctx context.Context, q Question) (*Result, error) {
	r, err := s.decide(ctx, q)
	switch {
	case err == nil:
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		r = &Result{Answer: Unknown, Reason: "the time ran out"}
	case ctx.Err() != nil:
		r = &Result{Answer: Unknown, Reason: "the search was interrupted"}
	case errors.Is(err, encoding.ErrTooLarge), errors.Is(err, errGaveUp), errors.Is(err, sat.ErrLongProof):
		r = &Result{Answer: Unknown, Reason: err.Error()}
	default:
		return nil, err
	}
	r.Solver = s.Solver
	return r, nil
}

// decide tries the cheap ways before the dear ones. Each returns nil if it settles nothing.
func (s *search) decide(ctx context.Context, q Question) (*Result, error) {
	if r := s.argue(q); r != nil {
		return r, nil
	}

	// Small sets of demands that may be impossible by themselves.
	var parts [][]Demand
	if s.LocalSearch != "" {
		suspects, err := s.localSearch(ctx, q)
		if err != nil {
			return nil, err
		}
		// Its word is not taken: the solver is asked about the demands that it blames.
		if len(suspects) > 0 {
			parts = append(parts, suspects)
		}
	}

	demands := q.Demands()
	unmet := demands
	if s.Start != nil {
		r, err := s.fromStart(ctx, q, demands)
		if r != nil || err != nil {
			return r, err
		}
		unmet = unmetDemands(q, demands, s.Start)
	}

	parts = append(parts, easyParts(demands, unmet)...)
	r, err := s.refuteAPart(ctx, q, parts)
	if r != nil || err != nil {
		return r, err
	}
	return s.solveWhole(ctx, q, demands)
}

// refuteAPart returns Impossible if the solver refutes one of these sets of demands, and otherwise nil.
func (s *search) refuteAPart(ctx context.Context, q Question, parts [][]Demand) (*Result, error) {
	for _, part := range parts {
		out, err := s.ask(ctx, s.engine, q, part)
		if errors.Is(err, encoding.ErrTooLarge) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if out.numbering == nil {
			return s.refuted(ctx, q, out)
		}
	}
	return nil, nil
}

// solveWhole gives the solver all the demands of q.
func (s *search) solveWhole(ctx context.Context, q Question, demands []Demand) (*Result, error) {
	s.progress("asking %s: %v", s.Solver, q)
	out, err := s.ask(ctx, s.engine, q, demands)
	if err != nil {
		return nil, err
	}
	if out.numbering == nil {
		return s.refuted(ctx, q, out)
	}

	n, err := breakTies(q, out.numbering)
	if err != nil {
		return nil, err
	}
	return &Result{Answer: Found, Method: enum.BySolver, Numbering: n}, nil
}

// argue returns Impossible if a counting argument refutes q, and otherwise nil.
func (s *search) argue(q Question) *Result {
	if s.NoLemma {
		return nil
	}
	argument, ok := encoding.Argue(q)
	if !ok {
		return nil
	}

	conflict := []Demand{argument.Demand}
	return &Result{
		Answer:     Impossible,
		Method:     enum.ByCounting,
		Conflict:   conflict,
		Reason:     argument.Explain(),
		Refutation: &Refutation{question: q, demands: conflict, argument: &argument},
	}
}

// easyParts lists the subsets of demands whose formulas stay small on a large
// mesh: the named detours, then those with the failed cables. It leaves out a
// subset that is known to be met. Both lists are in the order of Question.Demands.
func easyParts(demands, unmet []Demand) [][]Demand {
	beyondNamed := func(d Demand) bool { return d.Guarantee() || d.Kind == encoding.Bypass }

	var parts [][]Demand
	taken := 0
	for _, harder := range []func(Demand) bool{beyondNamed, Demand.Guarantee} {
		end := slices.IndexFunc(demands, harder)
		if end > taken && !harder(unmet[0]) {
			parts = append(parts, demands[:end])
			taken = end
		}
	}
	return parts
}

// ask puts some demands of q to an engine, and recounts its model.
func (s *search) ask(ctx context.Context, e engine, q Question, demands []Demand) (outcome, error) {
	out, err := e.solve(ctx, task{
		question: q,
		Options:  encoding.Options{Demands: demands, NoLemma: s.NoLemma},
		guess:    s.Start,
		proof:    s.Proof,
	})
	out.demands = demands
	if err != nil || out.numbering == nil {
		return out, err
	}
	if unmet := unmetDemands(q, demands, out.numbering); len(unmet) > 0 {
		return out, fmt.Errorf("%s gave a false model: a recount does not find that %s", e.name(), unmet[0].Explain())
	}
	return out, nil
}
