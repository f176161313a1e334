package boomgate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/boomgate/boomgate/internal/audit/refutation"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/solver"
	"github.com/boomgate/boomgate/verify"
)

// SearchOptions is a question about numberings, and how to search for its answer.
type SearchOptions struct {
	mesh.Spec
	// Goal, if empty, is mesh.Node, or mesh.Pair with Best or HoldNode.
	Goal mesh.Goal
	// Min is the guarantee wanted for Goal. If nil it is the bound; on a damaged
	// mesh, for which no bound is stated, it is whatever can readily be reached.
	Min *int
	// Best asks for the highest guarantee instead.
	Best bool
	// HoldNode also demands the node guarantee of the working routers.
	HoldNode bool

	Solver solver.Name
	// Time limits the search, unless it is 0.
	Time time.Duration
	// Proof asks for a refutation with the answer "impossible".
	Proof bool
	// Certificate asks for the evidence of the proof of a table that is found, as in verify.Options.
	Certificate bool
	// NoLemma leaves counting arguments out, and NoHeuristic local search.
	NoLemma, NoHeuristic bool
	// Start is a table to begin from, as in GenerateOptions.
	Start *route.Table
	// Seed steers the local search.
	Seed uint64
	// Progress, unless nil, is told each stage as it begins.
	Progress func(stage string)
}

func (opt SearchOptions) goal() mesh.Goal {
	switch {
	case opt.Goal != "":
		return opt.Goal
	case opt.Best || opt.HoldNode:
		return mesh.Pair
	}
	return mesh.Node
}

// openEnded reports whether more is wanted than the question demands.
func (opt SearchOptions) openEnded() bool { return opt.Best || opt.Min == nil && !opt.Whole() }

// solverAlone is the largest mesh on which every solver settles the bound at
// once. Up to there, questions go straight to it.
var solverAlone = map[mesh.Goal]int{mesh.Pair: 9, mesh.Node: 7}

// localSearch is the goal of the local search that goes first, if one does.
func (opt SearchOptions) localSearch() mesh.Goal {
	goal := opt.goal()
	if opt.HoldNode {
		goal = mesh.Node
	}
	isEasy := opt.Routers <= solverAlone[goal] && !opt.openEnded() && opt.Start == nil
	if opt.NoHeuristic || isEasy {
		return ""
	}
	return goal
}

// Question is what Search would put to a solver.
func (opt SearchOptions) Question() (solver.Question, error) {
	q := solver.Question{Spec: opt.Spec}
	if opt.Best && opt.Min != nil {
		return q, errors.New("ask for a minimum or for the best, not both")
	}
	if opt.Time < 0 {
		return q, fmt.Errorf("the time limit %v is negative", opt.Time)
	}
	least := mesh.Bound(q.Routers)
	if opt.Min != nil {
		least = *opt.Min
	} else if opt.openEnded() {
		least = 0
	}
	switch opt.goal() {
	case mesh.Pair:
		q.MinPair = least
	case mesh.Node:
		q.MinNode = least
	default:
		return q, fmt.Errorf("unknown goal %q: use %s or %s", opt.Goal, mesh.Node, mesh.Pair)
	}
	if err := q.Check(); err != nil {
		return q, err
	}
	if opt.HoldNode {
		q.MinNode = max(q.MinNode, mesh.Bound(len(q.Working())))
	}
	return q, nil
}

// Searched is the outcome of Search.
type Searched struct {
	Answer solver.Answer `json:"result"`
	// Solver is the one chosen; DecidedBy says whether it was needed.
	Solver    solver.Name     `json:"solver"`
	DecidedBy solver.Method   `json:"decided_by,omitempty"`
	Goal      mesh.Goal       `json:"goal"`
	Question  solver.Question `json:"question"`
	// Best is set when it was asked for and a numbering was found.
	Best *Interval `json:"best,omitempty"`
	// Conflict lists demands that cannot all be met: those that make the question
	// impossible, or those that rule out anything better than the best.
	Conflict []solver.Demand `json:"conflict,omitempty"`
	// Why words a counting argument, or the cause of "unknown".
	Why string `json:"why,omitempty"`
	// Refuted says that there is a refutation, which has passed its checker.
	Refuted bool `json:"refutation"`

	// Verification is of the table found. It is nil if there is none.
	*Verification

	refutation []byte
}

// Interval holds an optimum: Lower has been reached, and nothing passes Upper.
type Interval struct {
	Lower   int  `json:"lower"`
	Upper   int  `json:"upper"`
	Optimal bool `json:"optimal"`
}

// Search puts a question about numberings to a solver. The table that it finds
// has passed the verifier, and its refutation the checker. When ctx or the time
// ends, the answer is unknown, and Best gives the best so far.
func Search(ctx context.Context, opt SearchOptions) (*Searched, error) {
	from := GenerateOptions{Spec: opt.Spec, Start: opt.Start}
	if err := from.takeStart(ctx); err != nil {
		return nil, err
	}
	opt.Spec = from.Spec
	q, err := opt.Question()
	if err != nil {
		return nil, err
	}
	s := &Searched{Goal: opt.goal(), Question: q}
	r, err := s.solve(ctx, opt, from.From)
	if err != nil {
		return nil, err
	}
	s.Answer = r.Answer
	s.Solver = r.Solver
	s.DecidedBy = r.Method
	s.Conflict = r.Conflict
	s.Why = r.Reason
	if r.Refutation != nil {
		if err := s.checkRefutation(ctx, r.Refutation, opt.Proof); err != nil {
			return nil, err
		}
	}
	if r.Numbering != nil {
		// What was found before an interrupt is still worth verifying.
		if err := s.keepTable(context.WithoutCancel(ctx), r.Numbering, opt.Certificate); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Searched) keepTable(ctx context.Context, n *mesh.Numbering, certificate bool) error {
	table, err := route.FromNumbering(n, s.Question.FailedRouters)
	if err != nil {
		return err
	}
	if err := checkDemands(table, s.Question.Spec); err != nil {
		return fmt.Errorf("the table that was found is wrong: %w", err)
	}
	s.Verification, err = Verify(ctx, DesignOf(table), verify.Options{Certificate: certificate})
	if err == nil && !s.Holds() {
		err = fmt.Errorf("the verifier rejects the table that was found: %s", s.Reason)
	}
	return err
}

func (s *Searched) solve(ctx context.Context, opt SearchOptions, start *mesh.Numbering) (*solver.Result, error) {
	if opt.Time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, opt.Time)
		defer cancel()
	}
	o := solver.Options{
		Solver:      opt.Solver,
		NoLemma:     opt.NoLemma,
		Proof:       opt.Proof,
		Progress:    opt.Progress,
		Start:       start,
		LocalSearch: opt.localSearch(),
		Seed:        opt.Seed,
	}
	if !opt.Best {
		return solver.Solve(ctx, s.Question, o)
	}
	best, err := solver.Best(ctx, s.Question, s.Goal, o)
	if err != nil {
		return nil, err
	}
	if best.Numbering != nil {
		s.Best = &Interval{Lower: best.Lower, Upper: best.Upper, Optimal: best.Answer == solver.Found}
	}
	return &best.Result, nil
}

func (s *Searched) checkRefutation(ctx context.Context, r *solver.Refutation, keep bool) error {
	var file bytes.Buffer
	if err := r.Write(&file); err != nil {
		return err
	}
	if _, err := refutation.Check(ctx, "the refutation", bytes.NewReader(file.Bytes())); err != nil {
		return notConfirmed(ctx, "the search, so there is no answer", err)
	}
	if keep {
		s.refutation = file.Bytes()
		s.Refuted = true
	}
	return nil
}

// SaveRefutation writes the refutation, whole or not at all. The path "-" is standard output.
func (s *Searched) SaveRefutation(ctx context.Context, path string) error {
	if s.refutation == nil {
		return errors.New("the search made no refutation")
	}
	return safefile.Write(ctx, path, func(w io.Writer) error {
		_, err := w.Write(s.refutation)
		return err
	})
}
