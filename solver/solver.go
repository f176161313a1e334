// Package solver answers exact questions about numberings of a full mesh: is
// there one that gives every pair, or every source, so many legal detours, around
// these failures and with these detours allowed or forbidden?
//
// Counting arguments answer first. What they leave goes to Z3, cvc5 or CaDiCaL,
// run as a child process, or to the embedded solver. None of them is trusted:
// every model is recounted, and on request "impossible" comes with a refutation
// that boomgate.Check replays.
//
// Start at [Solve] and [Best]. search.go has the order in which things are
// tried, and engine.go what a solver must do.
package solver

import (
	"context"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
)

// Question asks for a numbering of a mesh. It has these fields:
//
//	mesh.Spec   // the mesh, its failures, and the allowed and forbidden detours
//	MinPair int // the legal detours that every pair must have
//	MinNode int // the mean over its destinations that every source must have
type Question = encoding.Question

// Demand is one thing that a question asks for. Its String method gives its
// name in files, such as "allow 0-1-2", and Explain words it for a person.
type Demand = encoding.Demand

// DemandKind is the type of Demand.Kind: "allow" or "forbid" with a Detour,
// "fail" with a Cable whose routers must keep a detour, and "pair" or "node" with a Min.
type DemandKind = encoding.Kind

// Answer is how a question came out.
type Answer string

// The answers.
const (
	Found      Answer = "found"
	Impossible Answer = "impossible"
	Unknown    Answer = "unknown"
)

// Method is what gave an answer. They are tried in this order:
//
//	"counting"       a counting argument
//	"heuristic"      Options.Start, or what local search made, was an answer
//	"neighbourhood"  parts of that numbering were solved again
//	"solver"         the solver took the whole formula
type Method = enum.SolverMethod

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
	Conflict []Demand
	// Reason words the counting argument, or why the answer is Unknown.
	Reason string
	// Refutation comes with Impossible when Options.Proof asks for it, and always from counting.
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
