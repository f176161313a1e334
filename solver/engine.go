package solver

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/sat"
	"github.com/boomgate/boomgate/mesh"
)

// Name names a solver. An outside one is the program of that name on the PATH.
//
//	"auto" or ""             the best that is installed
//	"cadical", "z3", "cvc5"  the outside solvers, best first
//	"embedded"               the one in this module
type Name = enum.Solver

// outside lists the solvers that may be installed, best first.
var outside = []Name{enum.CaDiCaL, enum.Z3, enum.CVC5}

// choose resolves "auto", or "", to the best solver installed. For any other name it checks that the solver is there.
func choose(name Name, proof bool) (Name, error) {
	switch {
	case name == enum.AutoSolver || name == "":
		return bestInstalled(proof), nil
	case name == enum.Embedded:
		return name, nil
	case !slices.Contains(outside, name):
		return "", fmt.Errorf("unknown solver %q: use %s, %s, %s, %s or %s",
			name, enum.AutoSolver, enum.Z3, enum.CVC5, enum.CaDiCaL, enum.Embedded)
	case !installed(name):
		return "", fmt.Errorf("the solver %s is not installed, or not on the PATH; the solver %s needs no installing",
			name, enum.Embedded)
	}
	return name, nil
}

// bestInstalled is the best solver at hand, or with proof the best that writes proofs.
func bestInstalled(proof bool) Name {
	for _, candidate := range outside {
		suits := !proof || candidate == enum.CaDiCaL
		if suits && installed(candidate) {
			return candidate
		}
	}
	return enum.Embedded
}

func installed(name Name) bool {
	_, err := exec.LookPath(string(name))
	return err == nil
}

// engine is a solver together with the encoding that suits it.
type engine interface {
	name() Name
	// solve returns an error unless it has a model or a refutation. It has
	// stopped all its work when it returns.
	solve(ctx context.Context, t task) (outcome, error)
}

func engineOf(name Name) engine {
	switch name {
	case enum.Z3:
		return smtSolver{program: enum.Z3, args: []string{"-smt2", "-in"}}
	case enum.CVC5:
		return smtSolver{program: enum.CVC5, args: []string{"--lang=smt2"}}
	case enum.CaDiCaL:
		return cadical{}
	}
	return embedded{}
}

// task is one formula for an engine to solve.
type task struct {
	question Question
	encoding.Options
	// An engine may ignore these two.
	guess *mesh.Numbering
	proof bool
}

// outcome holds a numbering, or else says that the demands conflict.
type outcome struct {
	demands   []Demand
	numbering *mesh.Numbering
	formula   *encoding.CNF
	proof     *sat.Proof // nil unless asked for and written
}

// errGaveUp is the cause when a solver ends in good order without an answer.
var errGaveUp = errors.New("gave up")

// embedded is the solver in this program, with a budget of conflicts or 0.
type embedded struct{ budget int64 }

func (embedded) name() Name { return enum.Embedded }

func (e embedded) solve(ctx context.Context, t task) (outcome, error) {
	formula, err := encoding.NewCNF(ctx, t.question, t.Options)
	if err != nil {
		return outcome{}, err
	}

	out := outcome{formula: formula}
	if t.proof {
		out.proof = new(sat.Proof)
	}
	o := sat.Options{Conflicts: e.budget, Proof: out.proof}
	if t.guess != nil {
		o.Guess = out.formula.Guess(t.guess)
	}
	status, model := sat.Solve(ctx, formula.Variables(), formula.Literals(), o)
	switch status {
	case sat.Satisfiable:
		out.numbering, err = out.formula.Decode(model)
	case sat.Unknown:
		err = fmt.Errorf("%s %w", enum.Embedded, errGaveUp)
	}
	return out, err
}
