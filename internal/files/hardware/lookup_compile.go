package hardware

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/route"
)

// maxCells bounds the entries that are gathered before inputs are merged into classes, to 1 GiB.
const maxCells = 8 * maxLookupLimbs

// errConflict says that a routing does not fit the addressing that is being tried.
var errConflict = errors.New("two packets need one entry")

// Compile makes the memories of a design, under the first way to address destinations that it fits,
// and confirms that they route as it does. Without a Rewiring, the ports are those of the network.
func Compile(design *route.Design, ports *Rewiring) (*Lookup, error) {
	return compile(design, ports, design.HasRows)
}

// CompileReached is Compile without the rows that no packet meets. Dumps of such memories are still read.
func CompileReached(design *route.Design, ports *Rewiring) (*Lookup, error) {
	return compile(design, ports, false)
}

func compile(design *route.Design, ports *Rewiring, everyInput bool) (*Lookup, error) {
	if err := routefile.Spellable(design); err != nil {
		return nil, err
	}
	if err := checkLookupPlan(design.Plan); err != nil {
		return nil, err
	}
	if ports != nil {
		design = ports.Carry(design)
	}

	l, err := firstThatFits(design, everyInput)
	if err != nil {
		return nil, err
	}
	first, count, err := l.differences(design, 1, everyInput)
	if count > 0 {
		return nil, fmt.Errorf("the memories would not do as the routes do: %s", first[0])
	}
	return l, err
}

// firstThatFits tries each addressing, first with one class for all inputs and then with several.
func firstThatFits(design *route.Design, everyInput bool) (*Lookup, error) {
	for _, addressing := range addressings(design.Fabric()) {
		for _, byInput := range []bool{false, true} {
			l, err := newCompiler(design, addressing, byInput).compile(design, everyInput)
			if err != errConflict {
				return l, err
			}
		}
	}
	return nil, errors.New("the routes depend on more than a packet's destination, tag, port and lane")
}

// compiler gathers a row of entries for each input of each router, merges rows into classes, and encodes those.
type compiler struct {
	*Lookup
	byInput bool          // if not, all inputs of a router share row 0
	rows    []map[int]row // by router, then input
	cells   int           // the entries in all rows

	// Entries are gathered as numbers of the few distinct lists of outputs. List 0 is empty.
	lists    [][]rules.Output
	numberOf map[listKey]int32
}

// listKey is one of the choices of the rules, and the port by which it would deliver.
type listKey struct{ choice, deliveryPort int32 }

// row has for each entry one of compiler.lists, or 0 if no packet comes for it.
type row []int32

// agrees reports whether two rows are the same wherever both have an entry.
func (r row) agrees(other row) bool {
	for i, list := range other {
		if list != 0 && r[i] != 0 && list != r[i] {
			return false
		}
	}
	return true
}

// absorb adds the entries of a row that agrees.
func (r row) absorb(other row) {
	for i, list := range other {
		if list != 0 {
			r[i] = list
		}
	}
}

func newCompiler(design *route.Design, addressing shape, byInput bool) *compiler {
	f := design.Fabric()
	l := &Lookup{
		Table: &rules.Table{Network: f, LaneCount: design.Lanes()},
		shape: addressing,
		plan:  design.Plan,
		ports: mostPorts(f),
	}
	l.TagCount = 1
	l.Classes = 1
	return &compiler{
		Lookup:   l,
		byInput:  byInput,
		rows:     make([]map[int]row, len(f.Routers())),
		lists:    [][]rules.Output{nil},
		numberOf: map[listKey]int32{},
	}
}

func (c *compiler) compile(design *route.Design, everyInput bool) (*Lookup, error) {
	if c.ports > MaxPorts {
		return nil, fmt.Errorf("a router has port %d, past the limit of %d; give a port map", c.ports-1, MaxPorts-1)
	}
	senders, err := rules.Walk(withLoans(design), everyInput, c.gather)
	if err != nil {
		return nil, err
	}
	c.Table = senders

	classes := make([]inputClasses, len(c.rows))
	for router, rows := range c.rows {
		classes[router] = classify(rows)
		c.Classes = max(c.Classes, len(classes[router].rows))
	}

	if err := c.allocate(); err != nil {
		return nil, err
	}
	for router, own := range classes {
		c.encodeRouter(router, own)
	}
	return c.Lookup, nil
}

// gather is the rules.Visitor that enters into the rows what becomes of the packets with one header.
func (c *compiler) gather(h route.Header, found []rules.Rule, choices [][]rules.Output) error {
	if h.Tag < 0 || h.Tag >= maxLookupLimbs {
		return fmt.Errorf("in hardware a tag is 0 to %d, not %d", maxLookupLimbs-1, h.Tag)
	}
	c.TagCount = max(c.TagCount, int(h.Tag)+1)

	dst := c.Network.Terminals()[h.Dest]
	for _, rule := range found {
		entries, err := c.rowFor(rule, h.Tag)
		if err != nil {
			return err
		}
		entry := c.entry(fabric.RouterID(rule.Router), h.Dest)
		list := c.listFor(rule, dst, choices)
		if entries[entry] != 0 && entries[entry] != list {
			return errConflict
		}
		entries[entry] = list
	}
	return nil
}

// rowFor finds or makes the row of a rule's input.
func (c *compiler) rowFor(rule rules.Rule, tag int32) (row, error) {
	input := 0
	if c.byInput {
		lane := max(0, rule.Lane) // a packet from a host has rules.Any, and comes on lane 0
		input = c.input(tag, lane, rule.Port)
	}
	if known := c.rows[rule.Router][input]; known != nil {
		return known, nil
	}

	c.cells += c.entries()
	if c.cells > maxCells {
		return nil, errTooLarge
	}
	if c.rows[rule.Router] == nil {
		c.rows[rule.Router] = map[int]row{}
	}
	entries := make(row, c.entries())
	c.rows[rule.Router][input] = entries
	return entries, nil
}

// listFor numbers the outputs of a rule, with the port of the destination in place of rules.Deliver.
func (c *compiler) listFor(rule rules.Rule, dst fabric.Terminal, choices [][]rules.Output) int32 {
	key := listKey{choice: rule.Choice, deliveryPort: rules.Deliver}
	if rule.Router == int32(dst.Router) {
		key.deliveryPort = int32(dst.Port)
	}
	if number, known := c.numberOf[key]; known {
		return number
	}

	outputs := slices.Clone(choices[rule.Choice])
	for i, out := range outputs {
		if out.Port() == rules.Deliver {
			outputs[i] = rules.Output{int32(dst.Port), out.Lane()}
		}
	}
	if len(outputs) > 1 {
		c.Masks = true
	}
	number := int32(len(c.lists))
	c.lists = append(c.lists, outputs)
	c.numberOf[key] = number
	return number
}

// inputClasses are the inputs of one router, merged.
type inputClasses struct {
	rows    []row       // by class
	classOf map[int]int // by input
}

// classify puts each input into the first class whose row agrees with its own. It changes the rows.
func classify(rows map[int]row) inputClasses {
	classes := inputClasses{classOf: map[int]int{}}
	for _, input := range slices.Sorted(maps.Keys(rows)) {
		own := rows[input]
		class := slices.IndexFunc(classes.rows, own.agrees)
		if class >= 0 {
			classes.rows[class].absorb(own)
		} else {
			class = len(classes.rows)
			classes.rows = append(classes.rows, own)
		}
		classes.classOf[input] = class
	}
	return classes
}

func (c *compiler) encodeRouter(router int, classes inputClasses) {
	for input, class := range classes.classOf {
		// Class 0 needs no writing, and if it is the only one it has no words.
		if class > 0 {
			c.word(router, input)[0] = uint64(class)
		}
	}
	for i, list := range slices.Concat(classes.rows...) {
		ways, loans := splitLoans(c.lists[list], c.plan != nil)
		c.encode(c.word(router, c.classWords()+i), ways, loans)
	}
}
