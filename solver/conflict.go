package solver

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/sat"
)

// narrowingBudget is the conflicts spent on showing that some demands are
// needless. A refutation that takes longer leaves them in.
const narrowingBudget = 10000

// refuted completes the answer Impossible: it narrows the conflict, then proves it.
func (s *search) refuted(ctx context.Context, q Question, out outcome) (*Result, error) {
	out = s.narrow(ctx, q, out)
	r := &Result{Answer: Impossible, Method: BySolver, Conflict: out.demands}
	if !s.Proof {
		return r, nil
	}
	if out.proof == nil {
		prover, err := Choose(Auto, true)
		if err != nil {
			return nil, err
		}
		s.progress("asking %s for a proof", prover)
		if out, err = s.ask(ctx, engineOf(prover), q, out.demands); err != nil {
			return nil, err
		}
		if out.numbering != nil {
			return nil, fmt.Errorf("%s answered impossible, but %s found a numbering", s.Solver, prover)
		}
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

// narrow leaves out ever shorter runs of demands, and goes on without each run
// that the rest conflict without. Whenever it stops, what is left is a conflict.
func (s *search) narrow(ctx context.Context, q Question, out outcome) outcome {
	without := func(from, to int) bool {
		rest := slices.Concat(out.demands[:from], out.demands[to:])
		if len(rest) == 0 || ctx.Err() != nil {
			return false
		}
		s.progress("narrowing a conflict of %d demands", len(out.demands))
		trial, err := s.ask(ctx, embedded{narrowingBudget}, q, rest)
		if err != nil || trial.numbering != nil {
			return false
		}
		out = trial
		return true
	}
	// The guarantees make the formula large, so they are the first to go.
	if first := slices.IndexFunc(out.demands, encoding.Demand.Guarantee); first > 0 {
		without(first, len(out.demands))
	}
	for run := len(out.demands); run > 1; {
		run = (run + 1) / 2
		for from := 0; from < len(out.demands); {
			if !without(from, min(from+run, len(out.demands))) {
				from += run
			}
		}
	}
	return out
}
