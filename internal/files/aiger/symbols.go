package aiger

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

var (
	symbolKey = regexp.MustCompile(`^([io])(\d{1,7})$`)
	bitName   = regexp.MustCompile(`^([^\[\]]+)(?:\[(\d{1,7})\])?$`)
)

// ports gathers the names of the inputs, or those of the outputs.
type ports struct {
	kind     string
	literals []literal
	named    []bool
	bits     map[string]map[int]literal
}

func newPorts(kind string, literals []literal) *ports {
	return &ports{
		kind:     kind,
		literals: literals,
		named:    make([]bool, len(literals)),
		bits:     map[string]map[int]literal{},
	}
}

// readSymbols joins names such as x[0] and x[1] into buses. Yosys lists an output under each name that it has.
func (r *reader) readSymbols() (err error) {
	sides := map[string]*ports{"i": newPorts("input", r.inputs), "o": newPorts("output", r.outputs)}
	for {
		words, whole := r.words()
		if len(words) == 0 || words[0] == "c" {
			break
		}
		key := symbolKey.FindStringSubmatch(words[0])
		if key == nil || len(words) < 2 {
			return r.errorf("%.40q is no name of an input or output, as in \"i0 x[0]\"; is the header right?", strings.Join(words, " "))
		}
		side := sides[key[1]]
		index, _ := strconv.Atoi(key[2])
		if index >= len(side.named) || side.named[index] {
			return r.errorf("%s %d does not exist, or is named twice", side.kind, index)
		}
		side.named[index] = true
		if key[1] == "i" && len(words) > 2 {
			return r.errorf("input %d has several names, which could be given different values", index)
		}
		for _, word := range words[1:] {
			if err := r.nameBit(side, side.literals[index], word, whole); err != nil {
				return err
			}
		}
	}
	// Inputs are named first, so a file that is cut off lacks the name of an output.
	if i := slices.Index(sides["o"].named, false); i >= 0 {
		return textio.Errorf(r.name, 0, "output %d has no name: the file is cut off, or was written without -symbols", i)
	}
	for i, named := range sides["i"].named {
		if !named {
			r.circuit.free = append(r.circuit.free, r.inputs[i])
		}
	}
	r.circuit.Inputs, err = sides["i"].buses(r.name)
	if err == nil {
		r.circuit.Outputs, err = sides["o"].buses(r.name)
	}
	return err
}

func (r *reader) nameBit(side *ports, l literal, word string, whole bool) error {
	parts := bitName.FindStringSubmatch(word)
	if parts == nil {
		return r.errorf("%.40q is neither a name nor a bit of one, as in x[0]", word)
	}
	name := parts[1]
	bit, _ := strconv.Atoi(parts[2])
	for known := range side.bits {
		if whole || parts[2] != "" {
			break
		}
		if strings.HasPrefix(known, name) {
			return r.errorf("the file ends in %q, the start of %q; if it is not cut off, end it with a newline", name, known)
		}
	}
	if _, twice := side.bits[name][bit]; twice {
		return r.errorf("two %ss are called %s", side.kind, word)
	}
	if side.bits[name] == nil {
		side.bits[name] = map[int]literal{}
	}
	side.bits[name][bit] = l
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
