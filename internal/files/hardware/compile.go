package hardware

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/route"
)

var (
	errConflict = errors.New("two packets need one entry")
	errTooLarge = fmt.Errorf("as memories the routes are larger than the limit of %d words of 64 bits", maxLookup)
)

// Compile finds the first of a few ways to address destinations under which r fits, and confirms the result against r.
// Without a Rewiring, the ports are those of the network.
func Compile(r *route.Design, ports *Rewiring) (*Lookup, error) {
	return compileFor(r, ports, r.HasRows)
}

// CompileReached is Compile without the rows that no packet of r meets. Dumps of such memories are still read.
func CompileReached(r *route.Design, ports *Rewiring) (*Lookup, error) {
	return compileFor(r, ports, false)
}

func compileFor(r *route.Design, ports *Rewiring, everyInput bool) (*Lookup, error) {
	if err := routefile.Spellable(r); err != nil {
		return nil, err
	}
	if err := checkPlan(r.Plan); err != nil {
		return nil, err
	}
	if ports != nil {
		r = ports.Carry(r)
	}
	for _, s := range addressings(r.Fabric()) {
		for _, byInput := range []bool{false, true} {
			l, err := compile(r, s, byInput, everyInput)
			if err == errConflict {
				continue
			}
			if err != nil {
				return nil, err
			}
			first, count, err := l.differences(r, 1, everyInput)
			if count > 0 {
				return nil, fmt.Errorf("the memories would not do as the routes do: %s", first[0])
			}
			return l, err
		}
	}
	return nil, errors.New("the routes depend on more than a packet's destination, tag, port and lane")
}

// addressings ends with the terminals' numbers, which any routing fits.
func addressings(f *fabric.Fabric) (all []shape) {
	slots := 1
	for r := range f.Routers() {
		slots = max(slots, len(f.Attached(fabric.RouterID(r))))
	}
	add := func(fields []int, digits func(fabric.RouterID) []int) {
		s := shape{Fields: append(fields, slots), Addresses: make([]int, len(f.Terminals()))}
		for r := range fabric.RouterID(len(f.Routers())) {
			place := 0
			for i, digit := range digits(r) {
				place = place<<bitsFor(fields[i]) | digit
			}
			s.Places = append(s.Places, place<<bitsFor(slots))
			for slot, t := range f.Attached(r) {
				s.Addresses[t] = s.Places[r] | slot
			}
		}
		if s.addressBits() <= maxAddressBits {
			all = append(all, s)
		}
	}
	if coords := geometry.CoordsOf(f); coords != nil && !slices.Contains(f.Grid().Places, fabric.NoPlace) {
		reversed := func(list []int) []int {
			list = slices.Clone(list)
			slices.Reverse(list)
			return list
		}
		add(slices.Clone(coords.Shape), coords.Of)
		add(reversed(coords.Shape), func(r fabric.RouterID) []int { return reversed(coords.Of(r)) })
	}
	if slots > 1 {
		add([]int{len(f.Routers())}, func(r fabric.RouterID) []int { return []int{int(r)} })
	}
	flat := shape{Fields: []int{len(f.Terminals())}, Places: make([]int, len(f.Routers()))}
	for t := range f.Terminals() {
		flat.Addresses = append(flat.Addresses, t)
	}
	return append(all, flat)
}

const maxAddressBits = 30

// row has, by entry, a place in compiler.outputs, or 0 if no packet comes for it.
type row []int32

// absorb adds the entries of other, unless some differ.
func (r row) absorb(other row) bool {
	for i, o := range other {
		if o != 0 && r[i] != 0 && o != r[i] {
			return false
		}
	}
	for i, o := range other {
		r[i] = max(r[i], o)
	}
	return true
}

type compiler struct {
	*Lookup
	byInput bool
	rows    []map[int]row // by router, then input
	cells   int
	outputs [][]rules.Output
	placeOf map[[2]int32]int32 // by choice, and the port that delivers
}

func compile(r *route.Design, s shape, byInput, everyInput bool) (_ *Lookup, err error) {
	f := r.Fabric()
	s.TagCount, s.Classes = 1, 1
	c := &compiler{
		Lookup: &Lookup{
			Table: &rules.Table{Network: f, LaneCount: r.Lanes()},
			shape: s,
			plan:  r.Plan,
			ports: portsOf(f),
		},
		byInput: byInput,
		rows:    make([]map[int]row, len(f.Routers())),
		outputs: make([][]rules.Output, 1),
		placeOf: map[[2]int32]int32{},
	}
	if c.ports > MaxPorts {
		return nil, fmt.Errorf("a router has port %d, past the limit of %d; give a port map", c.ports-1, MaxPorts-1)
	}
	if c.Table, err = rules.Walk(withLoans(r), everyInput, c.add); err != nil {
		return nil, err
	}
	classes := make([][]row, len(c.rows))
	classOf := make([]map[int]int, len(c.rows))
	for router, rows := range c.rows {
		classOf[router] = map[int]int{}
		for _, input := range slices.Sorted(maps.Keys(rows)) {
			class := slices.IndexFunc(classes[router], func(known row) bool { return known.absorb(rows[input]) })
			if class < 0 {
				class = len(classes[router])
				classes[router] = append(classes[router], rows[input])
			}
			classOf[router][input] = class
			c.Classes = max(c.Classes, class+1)
		}
	}
	if err := c.allocate(); err != nil {
		return nil, err
	}
	for router, rows := range classes {
		for input, class := range classOf[router] {
			if class > 0 {
				c.word(router, input)[0] = uint64(class)
			}
		}
		for entry, place := range slices.Concat(rows...) {
			c.encode(c.word(router, c.inputs()+entry), c.outputs[place])
		}
	}
	return c.Lookup, nil
}

func (l *Lookup) allocate() error {
	if l.words() > maxLookup/l.Routers()/l.stride() {
		return errTooLarge
	}
	if l.wordBits() > 4*MaxPorts {
		return fmt.Errorf("a word would have %d bits, past the limit of %d", l.wordBits(), 4*MaxPorts)
	}
	l.limbs = make([]uint64, l.Routers()*l.words()*l.stride())
	return nil
}

func (c *compiler) add(h route.Header, rules []rules.Rule, choices [][]rules.Output) error {
	if h.Tag < 0 || h.Tag >= maxLookup {
		return fmt.Errorf("in hardware a tag is 0 to %d, not %d", maxLookup-1, h.Tag)
	}
	c.TagCount = max(c.TagCount, int(h.Tag)+1)
	for _, rule := range rules {
		input := 0
		if c.byInput {
			input = c.input(h.Tag, max(0, rule.Lane), rule.Port)
		}
		if c.rows[rule.Router] == nil {
			c.rows[rule.Router] = map[int]row{}
		}
		entries := c.rows[rule.Router][input]
		if entries == nil {
			c.cells += c.entries()
			if c.cells > 8*maxLookup {
				return errTooLarge
			}
			entries = make(row, c.entries())
			c.rows[rule.Router][input] = entries
		}
		entry := &entries[c.entry(fabric.RouterID(rule.Router), h.Dest)]
		place := c.place(rule, c.Network.Terminals()[h.Dest], choices)
		if *entry != 0 && *entry != place {
			return errConflict
		}
		*entry = place
	}
	return nil
}

// place numbers the outputs of a rule, with the port of the destination where they deliver.
func (c *compiler) place(rule rules.Rule, dst fabric.Terminal, choices [][]rules.Output) int32 {
	key := [2]int32{rule.Choice, rules.Deliver}
	if rule.Router == int32(dst.Router) {
		key[1] = int32(dst.Port)
	}
	place, known := c.placeOf[key]
	if !known {
		outputs := slices.Clone(choices[rule.Choice])
		for i := range outputs {
			if outputs[i][0] == rules.Deliver {
				outputs[i][0] = int32(dst.Port)
			}
		}
		place = int32(len(c.outputs))
		c.outputs = append(c.outputs, outputs)
		c.Masks = c.Masks || len(outputs) > 1
		c.placeOf[key] = place
	}
	return place
}

func (l *Lookup) encode(word mask, outputs []rules.Output) {
	outputs, loans := splitLoans(outputs, l.plan != nil)
	for _, out := range loans {
		word.set(l.loanBit() + l.input(0, out[1], out[0]))
	}
	for i, out := range outputs {
		if i == 0 {
			word[0] |= uint64(out[0]) | uint64(out[1])<<bitsFor(l.ports) | 1<<l.validBit()
		} else {
			word.set(l.validBit() + 1 + l.input(0, out[1], out[0]))
		}
	}
}
