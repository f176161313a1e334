package solver

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/sat"
)

// Refutation is the evidence that a question has no answer: a counting argument,
// or a proof from the clauses of its formula.
type Refutation struct {
	question Question
	demands  []Demand
	argument *encoding.Argument
	noLemma  bool
	formula  *encoding.CNF
	steps    []sat.Step
}

// Write writes a refutation file, which docs/formats/refutation.md describes.
func (r *Refutation) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "{\"format\": %q, \"version\": %d", encoding.RefutationFormat, encoding.RefutationVersion)
	field := func(key string, value any) {
		// Numbers, strings and lists of them always marshal.
		text, _ := json.Marshal(value)
		fmt.Fprintf(out, ",\n %q: %s", key, text)
	}
	field("question", r.question)
	field("demands", r.demands)
	if r.argument != nil {
		field("argument", r.argument)
	} else {
		field("lemma", !r.noLemma)
		field("variables", r.formula.Variables())
		field("clauses", r.formula.Clauses())
		r.writeSteps(out)
	}
	out.WriteString("}\n")
	return out.Flush()
}

// writeSteps writes one line of LRAT for each step.
func (r *Refutation) writeSteps(out *bufio.Writer) {
	separator := ",\n \"steps\": ["
	for i, step := range r.steps {
		fmt.Fprintf(out, "%s\n\"%d", separator, r.formula.Clauses()+1+i)
		for _, numbers := range [][]int32{step.Clause, {0}, step.Hints, {0}} {
			for _, number := range numbers {
				out.WriteByte(' ')
				out.Write(strconv.AppendInt(out.AvailableBuffer(), int64(number), 10))
			}
		}
		out.WriteByte('"')
		separator = ","
	}
	out.WriteString("\n]")
}
