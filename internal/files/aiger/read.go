package aiger

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

const (
	maxWires = 1 << 20
	maxBytes = 64 << 20
)

// reader takes a file from its front. The gates of a binary one count as no line.
type reader struct {
	name   string
	rest   []byte
	line   int
	binary bool

	circuit         Circuit
	inputs, outputs []literal
	latches         int
	definedOn       []int // by wire: its line, or 0
}

// Read takes either form of AIGER. Every output needs a name, and an input without one is free.
func Read(name string, file io.Reader) (*Circuit, error) {
	raw := bufio.NewReader(file)
	magic, _ := raw.Peek(4)
	r := &reader{name: name, binary: string(magic) == "aig "}
	var err error
	if !r.binary {
		r.rest, err = textio.ReadAll(name, raw, maxBytes)
	} else if r.rest, err = io.ReadAll(io.LimitReader(raw, maxBytes+1)); len(r.rest) > maxBytes {
		err = r.errorf("the file is larger than the limit of %d MiB", maxBytes>>20)
	}
	for _, step := range []func() error{r.readBody, r.readSymbols, r.sortGates} {
		if err == nil {
			err = step()
		}
	}
	if err != nil {
		return nil, err
	}
	return &r.circuit, nil
}

func (r *reader) errorf(format string, args ...any) error {
	return textio.Errorf(r.name, r.line, format, args...)
}

// words are those of the next line that has any. They are nil at the end.
func (r *reader) words() (words []string, whole bool) {
	for len(words) == 0 && len(r.rest) > 0 {
		var text []byte
		text, r.rest, whole = bytes.Cut(r.rest, []byte("\n"))
		words = strings.Fields(string(text))
		r.line = r.line + 1
	}
	return words, whole
}

// literals reads a line of so many.
func (r *reader) literals(what string, count int) ([]literal, error) {
	words, _ := r.words()
	if len(words) == 0 {
		return nil, r.errorf("the file ends where %s should be: it is cut off", what)
	}
	if len(words) != count {
		return nil, r.errorf("%s has %d numbers, and this line %d; is the header right?", what, count, len(words))
	}
	all := make([]literal, count)
	for i, word := range words {
		value, err := textio.Int("a literal", word, 0, 2*r.circuit.wires-1)
		if err != nil {
			return nil, r.errorf("%w", err)
		}
		all[i] = literal(value)
	}
	return all, nil
}

func (r *reader) define(l literal) error {
	if l < 2 || l&1 != 0 || r.definedOn[l/2] != 0 {
		return r.errorf("literal %d is a constant, is inverted, or is defined twice", l)
	}
	r.definedOn[l/2] = r.line
	return nil
}

func (r *reader) readHeader() (counts [9]int, err error) {
	words, _ := r.words()
	if len(words) < 6 || len(words) > 10 || words[0] != "aag" && !r.binary {
		return counts, r.errorf("an AIGER file starts with aag or aig, and five counts; Yosys writes one with write_aiger -symbols")
	}
	for i, word := range words[1:] {
		if counts[i], err = textio.Int("a count in the header", word, 0, maxWires); err != nil {
			return counts, r.errorf("%w", err)
		}
	}
	switch defined := counts[1] + counts[2] + counts[4]; {
	case slices.Max(counts[5:]) > 0:
		return counts, r.errorf("the circuit has assertions or constraints, which would be ignored; remove them, as Yosys does with chformal -remove")
	case defined > counts[0] || r.binary && defined != counts[0]:
		return counts, r.errorf("the counts in the header do not add up")
	}
	return counts, nil
}

func (r *reader) readBody() error {
	counts, err := r.readHeader()
	if err != nil {
		return err
	}
	inputs := counts[1]
	outputs := counts[3]
	gates := counts[4]
	r.latches = counts[2]
	if r.latches > 0 {
		return r.errorf("the circuit has latches (%s); only logic without state can be proved, so cut it out between its registers", r.latchNames())
	}
	r.circuit.wires = counts[0] + 1
	r.definedOn = make([]int, counts[0]+1)
	for i := range inputs {
		input := []literal{literal(2 * (i + 1))}
		if !r.binary {
			if input, err = r.literals("an input", 1); err != nil {
				return err
			}
		}
		if err := r.define(input[0]); err != nil {
			return err
		}
		r.inputs = append(r.inputs, input[0])
	}
	for range outputs {
		output, err := r.literals("an output", 1)
		if err != nil {
			return err
		}
		r.outputs = append(r.outputs, output[0])
	}
	for i := range gates {
		g, err := r.readGate(literal(2 * (inputs + i + 1)))
		if err != nil {
			return err
		}
		if err := r.define(g.out); err != nil {
			return err
		}
		r.circuit.gates = append(r.circuit.gates, g)
	}
	return nil
}

// readGate reads a line, or the two differences from the output that a binary file has.
func (r *reader) readGate(out literal) (gate, error) {
	if !r.binary {
		all, err := r.literals("a gate", 3)
		if err != nil {
			return gate{}, err
		}
		return gate{out: all[0], a: all[1], b: all[2]}, nil
	}
	all := [3]literal{out}
	for i := range 2 {
		less, size := binary.Uvarint(r.rest)
		if size <= 0 || less > uint64(all[i]) {
			return gate{}, r.errorf("the gates after this line are damaged or cut off")
		}
		all[i+1] = all[i] - literal(less)
		r.rest = r.rest[size:]
	}
	return gate{out: all[0], a: all[1], b: all[2]}, nil
}

var latchSymbol = regexp.MustCompile(`(?m)l\d+ ([!-~]+)[ -~]*$`)

func (r *reader) latchNames() string {
	var names []string
	for _, found := range latchSymbol.FindAllSubmatch(r.rest, 8) {
		names = append(names, string(found[1]))
	}
	if names == nil {
		return fmt.Sprint(r.latches, " without a name")
	}
	return strings.Join(names, ", ")
}

// sortGates puts each gate after those that feed it, which a text file need not do.
func (r *reader) sortGates() error {
	c := &r.circuit
	feeds := make([][]int32, c.wires)
	unsettled := make([]uint8, len(c.gates))
	for i, g := range c.gates {
		for _, l := range []literal{g.a, g.b} {
			feeds[l/2] = append(feeds[l/2], int32(i))
			r.line = r.definedOn[g.out/2]
			if l > 1 && r.definedOn[l/2] == 0 {
				return r.errorf("nothing drives literal %d", l)
			}
		}
		unsettled[i] = 2
	}
	if i := slices.IndexFunc(r.outputs, func(l literal) bool { return l > 1 && r.definedOn[l/2] == 0 }); i >= 0 {
		return textio.Errorf(r.name, 0, "nothing drives output %d", i)
	}
	var sorted []gate
	for settled := append([]literal{0}, r.inputs...); len(settled) > 0; settled = settled[1:] {
		for _, i := range feeds[settled[0]/2] {
			unsettled[i]--
			if unsettled[i] == 0 {
				sorted = append(sorted, c.gates[i])
				settled = append(settled, c.gates[i].out)
			}
		}
	}
	if i := slices.IndexFunc(unsettled, func(inputs uint8) bool { return inputs > 0 }); i >= 0 {
		r.line = r.definedOn[c.gates[i].out/2]
		return r.errorf("this gate depends on a loop of gates")
	}
	c.gates = sorted
	return nil
}
