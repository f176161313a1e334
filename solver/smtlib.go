package solver

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/encoding"
)

// smtSolver is a program that reads SMT-LIB 2 on its standard input.
type smtSolver struct {
	program Name
	args    []string
}

func (s smtSolver) name() Name { return s.program }

func (s smtSolver) solve(ctx context.Context, t task) (out outcome, err error) {
	script, err := encoding.NewSMT(t.question, t.Options)
	if err != nil {
		return out, err
	}
	constants := script.Constants()
	send := func(w io.Writer) error {
		// After "unsat" the solver objects to get-value, but nobody is listening.
		err := script.WriteScript(w)
		if err == nil && len(constants) > 0 {
			_, err = fmt.Fprintf(w, "(get-value (%s))\n", strings.Join(constants, " "))
		}
		return err
	}
	err = converse(ctx, program{name: s.program, args: s.args}, send, func(lines *bufio.Scanner) error {
		verdict, err := nextLine(lines)
		switch {
		case err != nil || verdict == "unsat":
			return err
		case verdict == "unknown" || verdict == "timeout":
			return fmt.Errorf("%s %w", s.program, errGaveUp)
		case verdict != "sat" && exhausted.MatchString(verdict):
			return fmt.Errorf("%s %w; it said %.80q", s.program, errGaveUp, verdict)
		case verdict != "sat":
			return nonsense("%.80q, where sat, unsat or unknown should be", verdict)
		}
		values, err := readValues(lines, len(constants))
		if err != nil {
			return err
		}
		if out.numbering, err = script.Decode(values); err != nil {
			return nonsense("%v", err)
		}
		return nil
	})
	return out, err
}

// binding matches (r_0_1 5) and (r_0_1 (- 5)).
var binding = regexp.MustCompile(`\(\s*(\w+)\s+(?:(\d+)|\(\s*-\s*(\d+)\s*\))\s*\)`)

// maxBinding is ample room for the text of one binding.
const maxBinding = 200

// readValues reads the reply to get-value.
func readValues(lines *bufio.Scanner, count int) (map[string]int64, error) {
	var reply strings.Builder
	for depth := 0; count > 0 && (depth > 0 || reply.Len() == 0); {
		line, err := nextLine(lines)
		if err != nil {
			return nil, err
		}
		depth += strings.Count(line, "(") - strings.Count(line, ")")
		reply.WriteString(line + " ")
		if reply.Len() > count*maxBinding {
			return nil, nonsense("a model with no end")
		}
	}
	values := map[string]int64{}
	for _, match := range binding.FindAllStringSubmatch(reply.String(), -1) {
		number := match[2]
		if number == "" {
			number = "-" + match[3]
		}
		value, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return nil, nonsense("%.80q, where a rank should be", number)
		}
		values[match[1]] = value
	}
	if len(values) == 0 && count > 0 {
		return nil, nonsense("%.80q, where a model should be", strings.TrimSpace(reply.String()))
	}
	return values, nil
}
