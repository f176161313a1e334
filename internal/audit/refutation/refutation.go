// Package refutation confirms that a question about numberings has no answer.
// It rebuilds the formula from the question and replays the proof, or redoes the
// counting with arithmetic of its own. It imports no search: a sceptic has to
// read this, and the clauses of package encoding.
//
// Start at [Check], with docs/formats/refutation.md beside it. counting.go has
// the counting arguments, and proof.go the steps of a proof.
package refutation

import (
	"context"
	"fmt"
	"io"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/verify/check"
)

// Shown is what a refutation that holds has proved.
type Shown struct {
	// Question has no answer, because these of its Demands cannot all be met.
	Question encoding.Question
	Demands  []encoding.Demand
	// Reason words the argument, or gives the size of the proof.
	Reason string
}

func reject(format string, args ...any) error {
	return fmt.Errorf("%w: %s", check.ErrRejected, fmt.Sprintf(format, args...))
}

// Check reads a refutation file, calling it name in errors. The error wraps
// check.ErrRejected if the file is well formed and proves nothing.
func Check(ctx context.Context, name string, r io.Reader) (*Shown, error) {
	file, err := textio.ReadObject(name, r, encoding.RefutationFormat, encoding.RefutationVersion)
	if err != nil {
		return nil, err
	}
	question, err := readQuestion(file)
	if err != nil {
		return nil, err
	}
	demands, err := readDemands(file, question)
	if err != nil {
		return nil, err
	}

	var reason string
	if argument, counted := file.Get("argument"); counted {
		reason, err = checkArgument(argument, question, demands)
	} else {
		reason, err = checkProof(ctx, file, question, demands)
	}
	if err != nil {
		return nil, err
	}
	return &Shown{Question: question, Demands: demands, Reason: reason}, nil
}

func readQuestion(file *textio.Object) (encoding.Question, error) {
	var q encoding.Question
	value, err := file.Field("question")
	if err != nil {
		return q, err
	}
	fields, err := value.Object()
	if err != nil {
		return q, err
	}

	// A misspelt key would quietly make it another question.
	err = fields.Only("routers", "failed_cables", "failed_routers", "allow", "forbid", "min_per_pair", "min_per_node")
	if err != nil {
		return q, err
	}
	if err := value.Decode(&q); err != nil {
		return q, err
	}
	if err := q.Check(); err != nil {
		return q, value.Errorf("%w", err)
	}
	return q, nil
}

// readDemands looks each name up among the demands of q.
func readDemands(file *textio.Object, q encoding.Question) ([]encoding.Demand, error) {
	var names []string
	if err := file.Need("demands", &names); err != nil {
		return nil, err
	}
	asked := map[string]encoding.Demand{}
	for _, d := range q.Demands() {
		asked[d.String()] = d
	}
	demands := []encoding.Demand{} // not nil, which would encode every demand of q
	for _, name := range names {
		d, ok := asked[name]
		if !ok {
			return nil, reject("it rests on the demand %.40q, which its question does not make", name)
		}
		delete(asked, name)
		demands = append(demands, d)
	}
	return demands, nil
}

// checkArgument repeats the arithmetic of a counting argument, and words the argument if it holds.
func checkArgument(value textio.Value, q encoding.Question, demands []encoding.Demand) (string, error) {
	var stated encoding.Argument
	if err := value.Decode(&stated); err != nil {
		return "", err
	}
	if len(demands) != 1 {
		return "", reject("a counting argument refutes one demand, not %d", len(demands))
	}

	counted, err := count(stated.Rule, q, demands[0])
	switch {
	case err != nil:
		return "", reject("%v (%v)", err, q)
	case counted != figures{needed: stated.Needed, available: stated.Available}:
		return "", reject("its figures are not those that counting gives for its question (%v)", q)
	case counted.needed <= counted.available:
		return "", reject("it needs %d where %d are available, which refutes nothing", counted.needed, counted.available)
	}
	return stated.Explain(), nil
}

// checkProof replays the steps against the formula of the demands, and gives the size of the proof if it holds.
func checkProof(
	ctx context.Context, file *textio.Object, q encoding.Question, demands []encoding.Demand,
) (string, error) {
	steps, err := file.Field("steps")
	if err != nil {
		return "", err
	}
	formula, err := rebuildFormula(ctx, file, q, demands)
	if err != nil {
		return "", err
	}

	p := newProof(formula.Variables(), formula.Literals())
	if err := replay(ctx, p, steps); err != nil {
		return "", err
	}
	if !p.complete() {
		return "", reject("its steps do not end in a contradiction")
	}

	given := formula.Clauses()
	return fmt.Sprintf("replayed against the rebuilt formula (clauses: %d, steps: %d)", given, p.last()-given), nil
}

// rebuildFormula encodes the demands afresh. The file gives only the formula's size, which must agree.
func rebuildFormula(
	ctx context.Context, file *textio.Object, q encoding.Question, demands []encoding.Demand,
) (*encoding.CNF, error) {
	var lemma bool
	if err := file.Need("lemma", &lemma); err != nil {
		return nil, err
	}
	var variables, clauses int
	if err := file.Need("variables", &variables); err != nil {
		return nil, err
	}
	if err := file.Need("clauses", &clauses); err != nil {
		return nil, err
	}

	formula, err := encoding.NewCNF(ctx, q, encoding.Options{Demands: demands, NoLemma: !lemma})
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, file.Errorf("%w", err)
	}
	if variables != formula.Variables() || clauses != formula.Clauses() {
		return nil, reject("it is a proof of another formula than that of its question (%v)", q)
	}
	return formula, nil
}

// replay adds each step to p, and rejects the first that does not follow.
func replay(ctx context.Context, p *proof, steps textio.Value) error {
	return steps.Each(func(_ int, item textio.Value) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		var line string
		if err := item.Decode(&line); err != nil {
			return err
		}
		if err := p.add(line); err != nil {
			return reject("%v", item.Errorf("%w", err))
		}
		return nil
	})
}
