package solver

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/sat"
)

// narrowingBudget is the conflicts spent on showing that some demands are
// needless. A refutation that takes longer leaves them in.
const narrowingBudget = 10000

// refuted completes the answer Impossible: it narrows the conflict, then proves it.
func (s *search) refuted(ctx context.Context, q Question, out outcome) (*Result, error) {
	out = s.narrow(ctx, q, out)
	r := &Result{Answer: Impossible, Method: enum.BySolver, Conflict: out.demands}
	if !s.Proof {
		return r, nil
	}
	if out.proof == nil {
		prover := bestInstalled(true)
		s.progress("asking %s for a proof", prover)
		proved, err := s.ask(ctx, engineOf(prover), q, out.demands)
		if err != nil {
			return nil, err
		}
		if proved.numbering != nil {
			return nil, fmt.Errorf("%s answered impossible, but %s found a numbering", s.Solver, prover)
		}
		out = proved
	}
	s.progress("trimming the proof")
	steps, err := sat.Trim(ctx, out.formula.Variables(), out.formula.Literals(), out.proof)
	if err != nil {
		return nil, fmt.Errorf("%s answered impossible, but %w", s.Solver, err)
	}
	r.Refutation = &Refutation{
		question: q,
		demands:  out.demands,
		noLemma:  s.NoLemma,
		formula:  out.formula,
		steps:    steps,
	}
	return r, nil
}

// narrow makes a conflict smaller. It tries to drop runs of demands, ever shorter
// ones, down to single demands. Whenever it stops, what is left is a conflict.
func (s *search) narrow(ctx context.Context, q Question, out outcome) outcome {
	// The guarantees make the formula large, so they are the first to go.
	if first := slices.IndexFunc(out.demands, Demand.Guarantee); first > 0 {
		out, _ = s.drop(ctx, q, out, first, len(out.demands))
	}

	for run := len(out.demands); run > 1; {
		run = (run + 1) / 2
		for from := 0; from < len(out.demands); {
			var dropped bool
			out, dropped = s.drop(ctx, q, out, from, min(from+run, len(out.demands)))
			if !dropped {
				from += run
			}
		}
	}
	return out
}

// drop returns the conflict without demands[from:to], if a short search refutes the rest, and otherwise as it was.
func (s *search) drop(ctx context.Context, q Question, conflict outcome, from, to int) (outcome, bool) {
	rest := slices.Concat(conflict.demands[:from], conflict.demands[to:])
	if len(rest) == 0 || ctx.Err() != nil {
		return conflict, false
	}

	s.progress("narrowing a conflict of %d demands", len(conflict.demands))
	smaller, err := s.ask(ctx, embedded{budget: narrowingBudget}, q, rest)
	if err != nil || smaller.numbering != nil {
		return conflict, false
	}
	return smaller, true
}
