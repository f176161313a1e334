package aiger

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// The limits bound the memory that a file can take.
const (
	maxWires = 1 << 20
	maxBytes = 64 << 20
)

const binaryMagic = "aig "

// reader takes a file from its front. The gates of a binary one count as no line.
type reader struct {
	name   string
	rest   []byte
	line   int
	binary bool

	circuit         Circuit
	inputs, outputs []literal
	definedOn       []int // by wire: the line that drives it, or 0
}

// Read takes either form of AIGER. Every output needs a name, and an input without one is free.
func Read(name string, file io.Reader) (*Circuit, error) {
	r := &reader{name: name}
	if err := r.load(file); err != nil {
		return nil, err
	}
	h, err := r.readHeader()
	if err != nil {
		return nil, err
	}
	if err := r.readBody(h); err != nil {
		return nil, err
	}
	if err := r.readSymbols(); err != nil {
		return nil, err
	}
	if err := r.checkDriven(); err != nil {
		return nil, err
	}
	if err := r.sortGates(); err != nil {
		return nil, err
	}
	return &r.circuit, nil
}

// load takes the whole file into memory. A binary one must not be decoded as text.
func (r *reader) load(file io.Reader) error {
	raw := bufio.NewReader(file)
	magic, _ := raw.Peek(len(binaryMagic))
	r.binary = string(magic) == binaryMagic

	var err error
	if !r.binary {
		r.rest, err = textio.ReadAll(r.name, raw, maxBytes)
		return err
	}
	r.rest, err = io.ReadAll(io.LimitReader(raw, maxBytes+1))
	if len(r.rest) > maxBytes {
		return r.errorf("the file is larger than the limit of %d MiB", maxBytes>>20)
	}
	return err
}

func (r *reader) errorf(format string, args ...any) error {
	return textio.Errorf(r.name, r.line, format, args...)
}

// words reads the next line that has any, and reports whether a newline ends it. At the end there are none.
func (r *reader) words() (words []string, terminated bool) {
	for len(words) == 0 && len(r.rest) > 0 {
		var text []byte
		text, r.rest, terminated = bytes.Cut(r.rest, []byte("\n"))
		words = strings.Fields(string(text))
		r.line++
	}
	return words, terminated
}

// literals reads a line that must have so many of them.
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

// define records that the current line drives a wire.
func (r *reader) define(l literal) error {
	if l.isConstant() || l.isInverted() || r.definedOn[l.wire()] != 0 {
		return r.errorf("literal %d is a constant, is inverted, or is defined twice", l)
	}
	r.definedOn[l.wire()] = r.line
	return nil
}

// header is the five counts that start every file.
type header struct {
	highestWire, inputs, latches, outputs, gates int
}

func (r *reader) readHeader() (header, error) {
	// Four more counts may follow, of the properties that a model checker is to prove.
	const neededCounts, mostCounts = 5, 9
	words, _ := r.words()
	hasCounts := len(words) > neededCounts && len(words) <= 1+mostCounts
	if !hasCounts || words[0] != "aag" && !r.binary {
		return header{}, r.errorf("an AIGER file starts with aag or aig, and five counts; " +
			"Yosys writes one with write_aiger -symbols")
	}

	var counts [mostCounts]int
	for i, word := range words[1:] {
		count, err := textio.Int("a count in the header", word, 0, maxWires)
		if err != nil {
			return header{}, r.errorf("%w", err)
		}
		counts[i] = count
	}
	h := header{highestWire: counts[0], inputs: counts[1], latches: counts[2], outputs: counts[3], gates: counts[4]}

	defined := h.inputs + h.latches + h.gates
	switch {
	case slices.Max(counts[neededCounts:]) > 0:
		return h, r.errorf("the circuit has assertions or constraints, which would be ignored; " +
			"remove them, as Yosys does with chformal -remove")
	case defined > h.highestWire || r.binary && defined != h.highestWire:
		return h, r.errorf("the counts in the header do not add up")
	case h.latches > 0:
		return h, r.errorf("the circuit has latches (%s); only logic without state can be proved, "+
			"so cut it out between its registers", r.latchNames(h.latches))
	}
	return h, nil
}

var latchSymbol = textio.LazyRegexp(`(?m)l\d+ ([!-~]+)[ -~]*$`)

// latchNames finds a few names in the rest of the file, for an error message.
func (r *reader) latchNames(latches int) string {
	const mostNamed = 8
	var names []string
	for _, found := range latchSymbol().FindAllSubmatch(r.rest, mostNamed) {
		names = append(names, string(found[1]))
	}
	if names == nil {
		return fmt.Sprint(latches, " without a name")
	}
	return strings.Join(names, ", ")
}

// readBody reads the inputs, the outputs and the gates.
// A binary file does not list the wires of inputs and gates, but numbers them in that order from 1.
func (r *reader) readBody(h header) error {
	r.circuit.wires = h.highestWire + 1
	r.definedOn = make([]int, r.circuit.wires)

	for i := range h.inputs {
		if err := r.readInput(literalOf(1 + i)); err != nil {
			return err
		}
	}
	for range h.outputs {
		output, err := r.literals("an output", 1)
		if err != nil {
			return err
		}
		r.outputs = append(r.outputs, output[0])
	}
	for i := range h.gates {
		g, err := r.readGate(literalOf(1 + h.inputs + i))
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

func (r *reader) readInput(implied literal) error {
	input := implied
	if !r.binary {
		stated, err := r.literals("an input", 1)
		if err != nil {
			return err
		}
		input = stated[0]
	}
	r.inputs = append(r.inputs, input)
	return r.define(input)
}

func (r *reader) readGate(implied literal) (gate, error) {
	if r.binary {
		return r.readBinaryGate(implied)
	}
	stated, err := r.literals("a gate", 3)
	if err != nil {
		return gate{}, err
	}
	return gate{out: stated[0], a: stated[1], b: stated[2]}, nil
}

func (r *reader) readBinaryGate(out literal) (gate, error) {
	a, err := r.readBelow(out)
	if err != nil {
		return gate{}, err
	}
	b, err := r.readBelow(a)
	return gate{out: out, a: a, b: b}, err
}

// readBelow reads a literal that a binary file gives by its distance below the one before.
func (r *reader) readBelow(before literal) (literal, error) {
	distance, size := binary.Uvarint(r.rest)
	if size <= 0 || distance > uint64(before) {
		return 0, r.errorf("the gates after this line are damaged or cut off")
	}
	r.rest = r.rest[size:]
	return before - literal(distance), nil
}
