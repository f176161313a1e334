package netfile

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

const (
	maxDOTSubgraphs = 1 << 18
	// maxDOTWork bounds the edges that are stated, and the nodes that subgraphs hold, each with repeats.
	maxDOTWork = 1 << 23
)

// dotGap is any space and comments.
const dotGap = `(?:\s+|/\*.*?\*/|(?://|#)[^\n]*\n)*`

var dotStart = textio.LazyRegexp(`(?is)^` + dotGap + `(?:strict\b` + dotGap + `)?(?:di)?graph\b` + dotGap +
	`(?:"(?:[^"\\]|\\.)*"|<[^{]*>|[^\s{]*)` + dotGap + `\{`)

// IsDOT reports whether head, the start of a file, opens a Graphviz graph.
func IsDOT(head []byte) bool { return dotStart().Match(head) }

// dotReader gives a file the meaning that Graphviz does. It keeps no syntax tree.
type dotReader struct {
	*sketch
	dotScanner
	strict, directed bool
	edges            []dotEdge
	known            map[dotKey]int // the edges that a later statement can name again
	subgraphs, work  int
}

// dotAttributes are those that matter here. They are shared, and so never changed.
type dotAttributes map[string]string

// with is a, overridden by later.
func (a dotAttributes) with(later dotAttributes) dotAttributes {
	if len(a) == 0 {
		return later
	}
	if len(later) == 0 {
		return a
	}
	both := maps.Clone(a)
	maps.Copy(both, later)
	return both
}

// dotScope is a graph or a subgraph.
// One with a name can be opened again, and then still has its nodes and its own defaults.
type dotScope struct {
	parent *dotScope
	depth  int
	named  map[string]*dotScope
	nodes  map[int]bool
	// own has the defaults that the scope states, and whole those of its parents too.
	own, whole dotDefaults
}

type dotDefaults struct{ node, edge dotAttributes }

func (d dotDefaults) with(later dotDefaults) dotDefaults {
	return dotDefaults{node: d.node.with(later.node), edge: d.edge.with(later.edge)}
}

// ReadDOT reads a topology in Graphviz's DOT.
func ReadDOT(name string, r io.Reader) (*Topology, error) {
	s, err := sketchDOT(name, r)
	if err != nil {
		return nil, err
	}
	s.pairUp(false)
	return s.topology()
}

func sketchDOT(name string, r io.Reader) (*sketch, error) {
	text, err := textio.ReadAll(name, r, maxText)
	if err != nil {
		return nil, err
	}
	d := &dotReader{
		sketch:     newSketch(name, r),
		dotScanner: dotScanner{file: name, rest: text, line: 1},
		known:      map[dotKey]int{},
	}
	d.graph()
	if d.err != nil {
		return nil, d.err
	}

	for _, e := range d.edges {
		if err := d.addLink(e); err != nil {
			return nil, err
		}
	}
	return d.sketch, nil
}

// graph reads the whole file. It and the methods below follow DOT's grammar, and leave any error in d.err.
func (d *dotReader) graph() {
	d.next()
	d.strict = d.accept("strict")
	d.directed = d.accept("digraph")
	if !d.directed {
		d.expect("graph")
	}
	if d.atName() {
		d.name()
	}
	d.body(new(dotScope))
	if d.kind != dotEnd {
		d.fail("more follows the graph, and a topology is one graph")
	}
}

// spend counts one item toward maxDOTWork, and reports whether reading goes on.
func (d *dotReader) spend() bool {
	d.work++
	if d.work > maxDOTWork {
		d.fail("with repeats, the edges and the nodes of subgraphs are more than the limit of %d", maxDOTWork)
	}
	return d.err == nil
}

// body reads statements in braces.
func (d *dotReader) body(scope *dotScope) {
	d.expect("{")
	for d.kind != "}" && d.kind != dotEnd {
		switch d.kind {
		case "node", "edge", "graph":
			d.defaults(scope)
		default:
			d.statement(scope)
		}
		d.accept(";")
	}
	d.expect("}")
}

// defaults reads a statement such as node [type=host]. Those of a graph do not matter here.
func (d *dotReader) defaults(scope *dotScope) {
	kind := d.kind
	d.next()
	if d.kind != "[" {
		d.expect("[")
	}
	attributes := d.attributes()
	delete(attributes, "key")

	var stated dotDefaults
	switch kind {
	case "node":
		stated.node = attributes
	case "edge":
		stated.edge = attributes
	}
	scope.own = scope.own.with(stated)
	scope.whole = scope.whole.with(stated)
}

// graphvizAttributes are those of Graphviz's own that matter here. Unlike ours, they count only in lower case.
var graphvizAttributes = []string{"tailport", "headport", "dir", "key"}

// attributes reads any lists in square brackets.
func (d *dotReader) attributes() dotAttributes {
	var all dotAttributes
	for d.accept("[") {
		for d.kind != dotEnd && d.kind != "]" {
			key := d.name()
			d.expect("=")
			value := d.name()

			lower := strings.ToLower(key)
			if slices.Contains(graphvizAttributes, key) || slices.Contains(ownAttributes, lower) {
				all = all.with(dotAttributes{lower: value})
				if len(value) > maxValue {
					d.fail(longValue, key, maxValue)
				}
			}
			if !d.accept(",") {
				d.accept(";")
			}
		}
		d.expect("]")
	}
	return all
}

// dotOperand is a list of nodes, or a subgraph.
type dotOperand struct {
	nodes []dotPort
	scope *dotScope
}

func (o dotOperand) isEmpty() bool { return o.scope != nil && len(o.scope.nodes) == 0 }

func (o dotOperand) ports() []dotPort {
	if o.scope == nil {
		return o.nodes
	}
	var ports []dotPort
	for _, node := range slices.Sorted(maps.Keys(o.scope.nodes)) {
		ports = append(ports, dotPort{node: node})
	}
	return ports
}

// statement reads a list of nodes, a subgraph, a chain of edges between such, or an attribute of the graph.
func (d *dotReader) statement(scope *dotScope) {
	line := d.line
	var first dotOperand
	if d.atName() {
		name := d.name()
		if d.accept("=") {
			d.name()
			return
		}
		first.nodes = d.nodeList(scope, name, line)
	} else {
		first.scope = d.subgraph(scope)
	}

	operands := []dotOperand{first}
	for d.kind == "--" || d.kind == "->" {
		if d.directed != (d.kind == "->") {
			d.fail("not valid DOT: a graph has edges with --, and a digraph with ->")
		}
		d.next()
		operands = append(operands, d.operand(scope))
	}
	stated := d.attributes()

	if len(operands) == 1 {
		for _, end := range first.nodes {
			d.describe(end.node, stated, line)
		}
	}
	for i := 1; i < len(operands) && d.err == nil; i++ {
		tails, heads := operands[i-1], operands[i]
		if !tails.isEmpty() && !heads.isEmpty() {
			d.join(tails.ports(), heads.ports(), scope.whole.edge, stated, line)
		}
	}
}

// operand reads what follows an arrow.
func (d *dotReader) operand(scope *dotScope) dotOperand {
	if !d.atName() {
		return dotOperand{scope: d.subgraph(scope)}
	}
	name := d.name()
	return dotOperand{nodes: d.nodeList(scope, name, d.line)}
}

// nodeList reads nodes with their ports, between commas. The first name has been taken already.
func (d *dotReader) nodeList(scope *dotScope, name string, line int) []dotPort {
	var ends []dotPort
	for d.spend() {
		end := dotPort{node: d.mention(scope, name, line)}
		if d.accept(":") {
			end.port = d.name()
			if d.accept(":") {
				end.port += ":" + d.name()
			}
		}
		ends = append(ends, end)

		if !d.accept(",") {
			break
		}
		name = d.name()
		line = d.line
	}
	return ends
}

// mention finds or adds a node, and puts it into the scope and the subgraphs around that.
func (d *dotReader) mention(scope *dotScope, name string, line int) int {
	count := len(d.nodes)
	node, err := d.node(name, line)
	if err != nil {
		d.stop(err)
		return 0
	}
	isNew := node == count
	if isNew {
		d.describe(node, scope.whole.node, line)
	}

	for scope.parent != nil && !scope.nodes[node] && d.spend() {
		scope.nodes[node] = true
		scope = scope.parent
	}
	return node
}

func (d *dotReader) describe(node int, attributes dotAttributes, line int) {
	for _, key := range ownAttributes {
		value, isStated := attributes[key]
		if !isStated || d.err != nil {
			continue
		}
		if err := d.describeNode(node, key, value, line); err != nil {
			d.stop(err)
		}
	}
}

func (d *dotReader) subgraph(parent *dotScope) *dotScope {
	scope := &dotScope{parent: parent, depth: parent.depth + 1, nodes: map[int]bool{}}
	if d.accept("subgraph") && d.atName() {
		if parent.named == nil {
			parent.named = map[string]*dotScope{}
		}
		name := d.name()
		scope = cmp.Or(parent.named[name], scope)
		parent.named[name] = scope
	}

	d.subgraphs++
	switch {
	case scope.depth > maxDepth:
		d.fail("subgraphs nest deeper than the limit of %d", maxDepth)
	case d.subgraphs > maxDOTSubgraphs:
		d.fail("more than the limit of %d subgraphs", maxDOTSubgraphs)
	case d.kind != "{":
		d.fail("not valid DOT, or cut off: %s stands where a node or a subgraph is due", d.kind)
	}

	scope.whole = parent.whole.with(scope.own)
	d.body(scope)
	return scope
}
