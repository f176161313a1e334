package solver

import (
	"bufio"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/sat"
)

// cadical reads DIMACS on its standard input. Its DRAT proof comes back on its
// standard output, ahead of the answer, so there is no file to leave behind.
type cadical struct{}

func (cadical) name() Name { return enum.CaDiCaL }

func (cadical) solve(ctx context.Context, t task) (outcome, error) {
	formula, err := encoding.NewCNF(ctx, t.question, t.Options)
	if err != nil {
		return outcome{}, err
	}

	out := outcome{formula: formula}
	p := program{name: enum.CaDiCaL, args: []string{"-q"}}
	if t.proof {
		out.proof = new(sat.Proof)
		p.args = append(p.args, "--no-binary", "-", "-")
		// Newer versions may invent variables, which unit propagation cannot
		// justify. Older ones would refuse the flag, but ignore this.
		p.env = []string{"CADICAL_FACTOR=0"}
	}
	err = converse(ctx, p, formula.WriteDIMACS, func(lines *bufio.Scanner) error {
		model, err := readDIMACSAnswer(lines, formula.Variables(), out.proof)
		if model != nil {
			out.numbering, err = out.formula.Decode(model)
		}
		return err
	})
	return out, err
}

// readDIMACSAnswer returns a model, or nil for "unsatisfiable". It logs proof
// lines in proof, and takes them for nonsense if that is nil.
func readDIMACSAnswer(lines *bufio.Scanner, variables int, proof *sat.Proof) ([]bool, error) {
	for {
		line, err := nextDIMACSLine(lines)
		switch {
		case err != nil || line == "s UNSATISFIABLE":
			return nil, err
		case line == "s SATISFIABLE":
			return readModel(lines, variables)
		}
		text, drop := strings.CutPrefix(line, "d ")
		clause, ended, ok := parseLiterals(text, variables)
		switch {
		case !ok || !ended || proof == nil:
			return nil, nonsense("%.80q, where an answer should be", line)
		case drop:
			proof.Drop(clause)
		default:
			proof.Learn(clause)
		}
	}
}

// readModel reads the "v" lines that follow "satisfiable".
func readModel(lines *bufio.Scanner, variables int) ([]bool, error) {
	model := make([]bool, variables+1)
	for given := 0; given <= variables; {
		line, err := nextDIMACSLine(lines)
		if err != nil {
			return nil, err
		}
		text, isValues := strings.CutPrefix(line, "v ")
		literals, ended, ok := parseLiterals(text, variables)
		if !isValues || !ok {
			return nil, nonsense("%.80q, where a model should be", line)
		}
		for _, l := range literals {
			model[max(l, -l)] = l > 0
		}
		given += len(literals)
		if ended {
			return model, nil
		}
	}
	return nil, nonsense("a model with no end")
}

// nextDIMACSLine passes over comments, but for the one by which CaDiCaL gives up.
func nextDIMACSLine(lines *bufio.Scanner) (string, error) {
	for {
		line, err := nextLine(lines)
		switch {
		case line == "c UNKNOWN" || line == "s UNKNOWN":
			return "", fmt.Errorf("%s %w", enum.CaDiCaL, errGaveUp)
		case line != "c" && !strings.HasPrefix(line, "c "):
			return line, err
		}
	}
}

// parseLiterals also reports whether a 0 ended them.
func parseLiterals(text string, variables int) (literals []int32, ended, ok bool) {
	for word := range strings.FieldsSeq(text) {
		l, err := strconv.ParseInt(word, 10, 32)
		if err != nil || ended || max(l, -l) > int64(variables) {
			return nil, false, false
		}
		ended = l == 0
		if !ended {
			literals = append(literals, int32(l))
		}
	}
	return literals, ended, true
}
