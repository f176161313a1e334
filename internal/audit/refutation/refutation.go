// Package refutation confirms that a question about numberings has no answer.
// It rebuilds the formula from the question and replays the proof, or redoes the
// counting with arithmetic of its own. It imports no search: a sceptic has to
// read this, and the clauses of package encoding.
package refutation

import (
	"cmp"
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
	shown := new(Shown)
	if shown.Question, err = readQuestion(file); err != nil {
		return nil, err
	}
	if shown.Demands, err = readDemands(file, shown.Question); err != nil {
		return nil, err
	}
	if argument, counted := file.Get("argument"); counted {
		shown.Reason, err = shown.recount(argument)
	} else {
		shown.Reason, err = shown.replay(ctx, file)
	}
	if err != nil {
		return nil, err
	}
	return shown, nil
}

func readQuestion(file *textio.Object) (q encoding.Question, err error) {
	value, err := file.Field("question")
	if err != nil {
		return q, err
	}
	fields, err := value.Object()
	if err != nil {
		return q, err
	}
	// A misspelt key would quietly make it another question.
	err = cmp.Or(fields.Only("routers", "failed_cables", "failed_routers", "allow", "forbid", "min_per_pair", "min_per_node"), value.Decode(&q))
	if err != nil {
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
	demands := []encoding.Demand{}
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

func (s *Shown) recount(value textio.Value) (string, error) {
	var stated encoding.Argument
	if err := value.Decode(&stated); err != nil {
		return "", err
	}
	if len(s.Demands) != 1 {
		return "", reject("a counting argument refutes one demand, not %d", len(s.Demands))
	}
	switch counted, err := count(stated.Rule, s.Question, s.Demands[0]); {
	case err != nil:
		return "", reject("%v (%v)", err, s.Question)
	case counted != figures{needed: stated.Needed, available: stated.Available}:
		return "", reject("its figures are not those that counting gives for its question (%v)", s.Question)
	case counted.needed <= counted.available:
		return "", reject("it needs %d where %d are available, which refutes nothing", counted.needed, counted.available)
	}
	return stated.Explain(), nil
}

func (s *Shown) replay(ctx context.Context, file *textio.Object) (string, error) {
	var lemma bool
	var variables, clauses int
	steps, err := file.Field("steps")
	if err := cmp.Or(err, file.Need("lemma", &lemma), file.Need("variables", &variables), file.Need("clauses", &clauses)); err != nil {
		return "", err
	}
	formula, err := encoding.NewCNF(ctx, s.Question, encoding.Options{Demands: s.Demands, NoLemma: !lemma})
	if err != nil {
		return "", cmp.Or(ctx.Err(), file.Errorf("%w", err))
	}
	if variables != formula.Variables() || clauses != formula.Clauses() {
		return "", reject("it is a proof of another formula than that of its question (%v)", s.Question)
	}
	proof := newProof(variables, formula.Literals())
	err = steps.Each(func(_ int, item textio.Value) error {
		var line string
		if err := cmp.Or(ctx.Err(), item.Decode(&line)); err != nil {
			return err
		}
		if err := proof.step(line); err != nil {
			return reject("%v", item.Errorf("%w", err))
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if !proof.complete() {
		return "", reject("its steps do not end in a contradiction")
	}
	return fmt.Sprintf("replayed against the rebuilt formula (clauses: %d, steps: %d)", clauses, proof.last()-clauses), nil
}
