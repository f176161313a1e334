// Package solver answers exact questions about numberings of a full mesh: is
// there one that gives every pair, or every source, so many legal detours, around
// these failures and with these detours allowed or forbidden?
//
// Counting arguments answer first. What they leave goes to Z3, cvc5 or CaDiCaL,
// run as a child process, or to the embedded solver. None of them is trusted:
// every model is recounted, and on request "impossible" comes with a refutation
// that package verify/check/refutation replays.
package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/sat"
	"github.com/boomgate/boomgate/mesh"
)

// Question asks for a numbering.
type Question = encoding.Question

// Answer is how a question came out.
type Answer string

const (
	Found      Answer = "found"
	Impossible Answer = "impossible"
	Unknown    Answer = "unknown"
)

// Method is what gave an answer.
type Method string

const (
	ByCounting      Method = "counting"      // a counting argument
	ByHeuristic     Method = "heuristic"     // Options.Start, or what local search made, was an answer
	ByNeighbourhood Method = "neighbourhood" // parts of that numbering were solved again
	BySolver        Method = "solver"        // the solver took the whole formula
)

// Options steer a search. The zero value uses the best solver installed.
type Options struct {
	Solver Name
	// Start, unless nil, is a good numbering of the same mesh to begin from.
	Start *mesh.Numbering
	// LocalSearch, unless empty, has package numbering search for that goal before
	// any solver is asked, with Seed. It fits Start to the mesh, if need be.
	LocalSearch mesh.Goal
	Seed        uint64
	// NoLemma leaves out the counting arguments and the facts that they add to a
	// formula, so that an answer of Impossible comes from search alone.
	NoLemma bool
	// Proof asks for a Refutation with Impossible. Where the solver writes no
	// proofs, one that does is asked again.
	Proof bool
	// Progress, unless nil, is told each stage as it begins.
	Progress func(stage string)
}

// Result is the outcome of a search.
type Result struct {
	Answer Answer
	// Solver is the one chosen; Method says whether it was needed.
	Solver Name
	Method Method
	// Numbering comes with Found, and has been recounted.
	Numbering *mesh.Numbering
	// Conflict comes with Impossible: demands that cannot all be met. Any that
	// a short search could show to be needless have been left out.
	Conflict []encoding.Demand
	// Reason words the counting argument, or why the answer is Unknown.
	Reason string
	// Refutation comes with Impossible when Options.Proof asks for it, and always with ByCounting.
	Refutation *Refutation
}

// Solve answers q. When ctx ends the answer is Unknown, and by the time Solve
// returns no process or goroutine of it is left. An error means a bad question,
// or a solver that is missing, died or gave a false model.
func Solve(ctx context.Context, q Question, o Options) (*Result, error) {
	s, err := newSearch(q, o)
	if err != nil {
		return nil, err
	}
	return s.answer(ctx, q)
}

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
	var err error
	if o.Solver, err = Choose(o.Solver, o.Proof); err != nil {
		return nil, err
	}
	return &search{Options: o, engine: engineOf(o.Solver), enough: q.MinPair}, nil
}

func (s *search) progress(format string, args ...any) {
	if s.Progress != nil {
		s.Progress(fmt.Sprintf(format, args...))
	}
}

// answer turns the limits that a search may meet into Unknown.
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

// decide tries the cheap ways before the dear ones.
func (s *search) decide(ctx context.Context, q Question) (*Result, error) {
	if r := s.argue(q); r != nil {
		return r, nil
	}
	demands := q.Demands()
	var parts [][]encoding.Demand
	if s.LocalSearch != "" {
		// Its word is not taken: the solver is asked about the demands that it blames.
		if suspects, err := s.localSearch(ctx, q); err != nil {
			return nil, err
		} else if len(suspects) > 0 {
			parts = append(parts, suspects)
		}
	}
	unmet := demands
	if s.Start != nil {
		if r, err := s.fromStart(ctx, q, demands); r != nil || err != nil {
			return r, err
		}
		unmet = unmetDemands(q, demands, s.Start)
	}
	for _, part := range append(parts, easyParts(demands, unmet)...) {
		out, err := s.ask(ctx, s.engine, q, part)
		if err == nil && out.numbering == nil {
			return s.refuted(ctx, q, out)
		}
		if err != nil && !errors.Is(err, encoding.ErrTooLarge) {
			return nil, err
		}
	}
	s.progress("asking %s: %v", s.Solver, q)
	out, err := s.ask(ctx, s.engine, q, demands)
	switch {
	case err != nil:
		return nil, err
	case out.numbering == nil:
		return s.refuted(ctx, q, out)
	}
	n, err := breakTies(q, out.numbering)
	return &Result{Answer: Found, Method: BySolver, Numbering: n}, err
}

func (s *search) argue(q Question) *Result {
	if s.NoLemma {
		return nil
	}
	a, ok := encoding.Argue(q)
	if !ok {
		return nil
	}
	r := &Result{Answer: Impossible, Method: ByCounting, Conflict: []encoding.Demand{a.Demand}, Reason: a.Explain()}
	r.Refutation = &Refutation{question: q, demands: r.Conflict, argument: &a}
	return r
}

// easyParts lists the subsets of demands whose formulas stay small on a large
// mesh: the named detours, then those with the failed cables. It leaves out a
// subset that is known to be met.
func easyParts(demands, unmet []encoding.Demand) [][]encoding.Demand {
	var parts [][]encoding.Demand
	for _, harder := range []func(encoding.Demand) bool{
		func(d encoding.Demand) bool { return d.Guarantee() || d.Kind == encoding.Bypass },
		encoding.Demand.Guarantee,
	} {
		end := slices.IndexFunc(demands, harder)
		if end > 0 && !harder(unmet[0]) && (parts == nil || end > len(parts[0])) {
			parts = append(parts, demands[:end])
		}
	}
	return parts
}

// ask puts some demands of q to an engine, and recounts its model.
func (s *search) ask(ctx context.Context, e engine, q Question, demands []encoding.Demand) (outcome, error) {
	t := task{question: q, guess: s.Start, proof: s.Proof}
	t.Demands, t.NoLemma = demands, s.NoLemma
	out, err := e.solve(ctx, t)
	out.demands = demands
	if err != nil || out.numbering == nil {
		return out, err
	}
	if unmet := unmetDemands(q, demands, out.numbering); len(unmet) > 0 {
		return out, fmt.Errorf("%s gave a false model: a recount does not find that %s", e.name(), unmet[0].Explain())
	}
	return out, nil
}

// breakTies ranks the channels 0, 1, 2 …, which loses no legal detour and may
// gain some. Channels of forbidden detours stay tied, as they may have to.
func breakTies(q Question, n *mesh.Numbering) (*mesh.Numbering, error) {
	ranks := n.Ranks()
	tiebreak := make([]int, len(ranks))
	var channels []int
	for e, rank := range ranks {
		if rank != mesh.Absent {
			channels = append(channels, e)
			tiebreak[e] = e
		}
	}
	for _, d := range q.Forbid {
		tiebreak[d.Src*q.Routers+d.Via] = 0
		tiebreak[d.Via*q.Routers+d.Dst] = 0
	}
	compare := func(e, f int) int { return cmp.Or(cmp.Compare(ranks[e], ranks[f]), tiebreak[e]-tiebreak[f]) }
	slices.SortFunc(channels, compare)
	untied, rank := n.Ranks(), int32(0)
	for i, e := range channels {
		if i > 0 && compare(channels[i-1], e) < 0 {
			rank++
		}
		untied[e] = rank
	}
	return mesh.NewNumbering(q.Routers, untied)
}
