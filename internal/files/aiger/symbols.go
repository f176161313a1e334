package aiger

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

var (
	symbolKey = textio.LazyRegexp(`^([io])(\d{1,7})$`)
	bitName   = textio.LazyRegexp(`^([^\[\]]+)(?:\[(\d{1,7})\])?$`)
)

// ports gathers the names of the inputs, or those of the outputs.
type ports struct {
	kind     string
	literals []literal
	named    []bool
	bits     map[string]map[int]literal // by name, and then by place in the bus
}

func newPorts(kind string, literals []literal) *ports {
	return &ports{
		kind:     kind,
		literals: literals,
		named:    make([]bool, len(literals)),
		bits:     map[string]map[int]literal{},
	}
}

// readSymbols joins names such as x[0] and x[1] into buses.
func (r *reader) readSymbols() error {
	inputs := newPorts("input", r.inputs)
	outputs := newPorts("output", r.outputs)
	for {
		words, terminated := r.words()
		isComment := len(words) > 0 && words[0] == "c"
		if len(words) == 0 || isComment {
			break
		}
		if err := addSymbol(inputs, outputs, words, terminated); err != nil {
			return r.errorf("%w", err)
		}
	}

	// Inputs are named first, so a file that is cut off lacks the name of an output.
	if i := slices.Index(outputs.named, false); i >= 0 {
		return textio.Errorf(r.name, 0, "output %d has no name: the file is cut off, or was written without -symbols", i)
	}
	for i, named := range inputs.named {
		if !named {
			r.circuit.free = append(r.circuit.free, r.inputs[i])
		}
	}

	var err error
	r.circuit.Inputs, err = inputs.buses(r.name)
	if err != nil {
		return err
	}
	r.circuit.Outputs, err = outputs.buses(r.name)
	return err
}

// addSymbol takes a line such as "i0 x[0]". Yosys lists an output under each name that it has.
func addSymbol(inputs, outputs *ports, words []string, terminated bool) error {
	key := symbolKey().FindStringSubmatch(words[0])
	names := words[1:]
	if key == nil || len(names) == 0 {
		return fmt.Errorf(`%.40q is no name of an input or output, as in "i0 x[0]"; is the header right?`,
			strings.Join(words, " "))
	}
	side := outputs
	if key[1] == "i" {
		side = inputs
	}

	index, _ := strconv.Atoi(key[2])
	if index >= len(side.named) || side.named[index] {
		return fmt.Errorf("%s %d does not exist, or is named twice", side.kind, index)
	}
	if side == inputs && len(names) > 1 {
		return fmt.Errorf("input %d has several names, which could be given different values", index)
	}

	side.named[index] = true
	for _, name := range names {
		if err := side.nameBit(side.literals[index], name, terminated); err != nil {
			return err
		}
	}
	return nil
}

// nameBit calls l by a word such as x or x[0].
func (p *ports) nameBit(l literal, word string, terminated bool) error {
	parts := bitName().FindStringSubmatch(word)
	if parts == nil {
		return fmt.Errorf("%.40q is neither a name nor a bit of one, as in x[0]", word)
	}
	name := parts[1]
	bit, _ := strconv.Atoi(parts[2]) // 0 if there is none

	mayBeCutOff := !terminated && parts[2] == ""
	if mayBeCutOff {
		if err := p.refuseStartOfName(name); err != nil {
			return err
		}
	}
	if _, twice := p.bits[name][bit]; twice {
		return fmt.Errorf("two %ss are called %s", p.kind, word)
	}

	if p.bits[name] == nil {
		p.bits[name] = map[int]literal{}
	}
	p.bits[name][bit] = l
	return nil
}

func (p *ports) refuseStartOfName(start string) error {
	for _, known := range slices.Sorted(maps.Keys(p.bits)) {
		if strings.HasPrefix(known, start) {
			return fmt.Errorf("the file ends in %q, the start of %q; if it is not cut off, end it with a newline",
				start, known)
		}
	}
	return nil
}

func (p *ports) buses(file string) (map[string]Bus, error) {
	all := map[string]Bus{}
	for _, name := range slices.Sorted(maps.Keys(p.bits)) {
		for bit := range len(p.bits[name]) {
			l, ok := p.bits[name][bit]
			if !ok {
				return nil, textio.Errorf(file, 0, "the %s %s lacks bit %d; number its bits from 0", p.kind, name, bit)
			}
			all[name] = append(all[name], l)
		}
	}
	return all, nil
}
