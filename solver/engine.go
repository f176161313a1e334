package solver

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/sat"
	"github.com/boomgate/boomgate/mesh"
)

// Name names a solver. An outside one is the program of that name on the PATH.
type Name string

const (
	Auto     Name = "auto"
	CaDiCaL  Name = "cadical"
	Z3       Name = "z3"
	CVC5     Name = "cvc5"
	Embedded Name = "embedded"
)

// outside lists the solvers that may be installed, best first.
var outside = []Name{CaDiCaL, Z3, CVC5}

// Choose resolves Auto, or "", to the best solver installed, and with proof to
// the best that writes proofs. For any other name it checks that the solver is there.
func Choose(name Name, proof bool) (Name, error) {
	switch {
	case name == Auto || name == "":
		for _, candidate := range outside {
			if _, err := exec.LookPath(string(candidate)); err == nil && (!proof || candidate == CaDiCaL) {
				return candidate, nil
			}
		}
		return Embedded, nil
	case name == Embedded:
		return name, nil
	case !slices.Contains(outside, name):
		return "", fmt.Errorf("unknown solver %q: use %s, %s, %s, %s or %s", name, Auto, Z3, CVC5, CaDiCaL, Embedded)
	}
	if _, err := exec.LookPath(string(name)); err != nil {
		return "", fmt.Errorf("the solver %s is not installed, or not on the PATH; the solver %s needs no installing", name, Embedded)
	}
	return name, nil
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
	case Z3:
		return smtSolver{program: Z3, args: []string{"-smt2", "-in"}}
	case CVC5:
		return smtSolver{program: CVC5, args: []string{"--lang=smt2"}}
	case CaDiCaL:
		return cadical{}
	}
	return embedded{}
}

type task struct {
	question Question
	encoding.Options
	// An engine may ignore these two.
	guess *mesh.Numbering
	proof bool
}

// outcome holds a numbering, or else says that the demands conflict.
type outcome struct {
	demands   []encoding.Demand
	numbering *mesh.Numbering
	formula   *encoding.CNF
	proof     *sat.Proof // nil unless asked for and written
}

// errGaveUp is the cause when a solver ends in good order without an answer.
var errGaveUp = errors.New("gave up")

// embedded is the solver in this program, with a budget of conflicts or 0.
type embedded struct{ budget int64 }

func (embedded) name() Name { return Embedded }

func (e embedded) solve(ctx context.Context, t task) (out outcome, err error) {
	if out.formula, err = encoding.NewCNF(ctx, t.question, t.Options); err != nil {
		return out, err
	}
	if t.proof {
		out.proof = new(sat.Proof)
	}
	o := sat.Options{Conflicts: e.budget, Proof: out.proof}
	if t.guess != nil {
		o.Guess = out.formula.Guess(t.guess)
	}
	status, model := sat.Solve(ctx, out.formula.Variables(), out.formula.Literals(), o)
	switch status {
	case sat.Satisfiable:
		out.numbering, err = out.formula.Decode(model)
	case sat.Unknown:
		err = fmt.Errorf("%s %w", Embedded, errGaveUp)
	}
	return out, err
}
