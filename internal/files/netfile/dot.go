package netfile

import (
	"cmp"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

const (
	maxDOTSubgraphs = 1 << 18
	// maxDOTWork bounds the edges that are stated, and the nodes that subgraphs hold, each with repeats.
	maxDOTWork = 1 << 23
)

const dotGap = `(?:\s+|/\*.*?\*/|(?://|#)[^\n]*\n)*`

var dotStart = regexp.MustCompile(`(?is)^` + dotGap + `(?:strict\b` + dotGap + `)?(?:di)?graph\b` + dotGap + `(?:"(?:[^"\\]|\\.)*"|<[^{]*>|[^\s{]*)` + dotGap + `\{`)

// IsDOT reports whether head, the start of a file, opens a Graphviz graph.
func IsDOT(head []byte) bool { return dotStart.Match(head) }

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

func (a dotAttributes) with(later dotAttributes) dotAttributes {
	if len(a) == 0 || len(later) == 0 {
		return map[bool]dotAttributes{true: later, false: a}[len(a) == 0]
	}
	both := maps.Clone(a)
	maps.Copy(both, later)
	return both
}

type dotEdge struct {
	ends       [2]dotPort
	attributes dotAttributes
	line       int
}

type dotPort struct {
	node int
	port string
}

type dotKey struct {
	tail, head int
	key        string
}

// dotScope is a graph or a subgraph. One with a name can be opened again, and then has its nodes and its own defaults still.
type dotScope struct {
	parent     *dotScope
	depth      int
	named      map[string]*dotScope
	nodes      map[int]bool
	own, whole [2]dotAttributes // defaults of nodes and of edges, without and with those of the parents
}

// ReadDOT reads a topology in Graphviz's DOT.
func ReadDOT(name string, r io.Reader) (*Topology, error) {
	s, err := sketchDOT(name, r)
	if err != nil {
		return nil, err
	}
	s.pairUp(false)
	return s.fabric()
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
	for i := 0; i < len(d.edges) && d.err == nil; i++ {
		d.err = d.addLink(d.edges[i])
	}
	return d.sketch, d.err
}

func (d *dotReader) check(err error) {
	d.err = cmp.Or(d.err, err)
	if err != nil {
		d.fail("")
	}
}

func (d *dotReader) spend() bool {
	d.work++
	if d.work > maxDOTWork {
		d.fail("with repeats, the edges and the nodes of subgraphs are more than the limit of %d", maxDOTWork)
	}
	return d.err == nil
}

func (d *dotReader) body(scope *dotScope) {
	for d.expect("{"); d.kind != "}" && d.kind != dotEnd; d.accept(";") {
		switch kind := slices.Index([]string{"node", "edge", "graph"}, d.kind); {
		case kind < 0:
			d.statement(scope)
		default:
			d.next()
			if d.kind != "[" {
				d.expect("[")
			}
			if stated := d.attributes(); kind < len(scope.own) {
				delete(stated, "key")
				scope.own[kind], scope.whole[kind] = scope.own[kind].with(stated), scope.whole[kind].with(stated)
			}
		}
	}
	d.expect("}")
}

var (
	graphvizAttributes = []string{"tailport", "headport", "dir", "key"}
	ownAttributes      = []string{"type", "kind", "role", "function", "terminals", "hosts", "coord", "coords",
		"technology", "latency", "width", "sourceport", "targetport"}
)

func (d *dotReader) attributes() (all dotAttributes) {
	for d.accept("[") {
		for d.kind != dotEnd && d.kind != "]" {
			key := d.name()
			d.expect("=")
			value := d.name()
			if lower := strings.ToLower(key); slices.Contains(graphvizAttributes, key) || slices.Contains(ownAttributes, lower) {
				all = all.with(dotAttributes{lower: value})
				if len(value) > maxValue {
					d.fail(longValue, key, maxValue)
				}
			}
			_ = d.accept(",") || d.accept(";")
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

func (d *dotReader) statement(scope *dotScope) {
	line, first := d.line, ""
	hasName := d.atName()
	if hasName {
		first = d.name()
		if d.accept("=") {
			d.name()
			return
		}
	}
	operands := []dotOperand{d.operand(scope, first, hasName, line)}
	for d.kind == "--" || d.kind == "->" {
		if d.directed != (d.kind == "->") {
			d.fail("not valid DOT: a graph has edges with --, and a digraph with ->")
		}
		d.next()
		operands = append(operands, d.operand(scope, "", false, d.line))
	}
	stated := d.attributes()
	for i := 0; len(operands) == 1 && i < len(operands[0].nodes); i++ {
		d.describe(operands[0].nodes[i].node, stated, line)
	}
	for i := 1; i < len(operands) && d.err == nil; i++ {
		if !operands[i-1].isEmpty() && !operands[i].isEmpty() {
			d.join(operands[i-1].ports(), operands[i].ports(), scope.whole[1], stated, line)
		}
	}
}

// operand may start with a name that has been taken already.
func (d *dotReader) operand(scope *dotScope, name string, hasName bool, line int) (o dotOperand) {
	if !hasName && !d.atName() {
		return dotOperand{scope: d.subgraph(scope)}
	}
	for more := true; more && d.spend(); more, hasName = d.accept(","), false {
		if !hasName {
			line, name = d.line, d.name()
		}
		end := dotPort{node: d.mention(scope, name, line)}
		if d.accept(":") {
			end.port = d.name()
			if d.accept(":") {
				end.port += ":" + d.name()
			}
		}
		o.nodes = append(o.nodes, end)
	}
	return o
}

func (d *dotReader) mention(scope *dotScope, name string, line int) int {
	count := len(d.nodes)
	node, err := d.node(name, line)
	d.check(err)
	if node == count {
		d.describe(node, scope.whole[0], line)
	}
	for ; scope.parent != nil && !scope.nodes[node] && d.spend(); scope = scope.parent {
		scope.nodes[node] = true
	}
	return node
}

func (d *dotReader) describe(node int, attributes dotAttributes, line int) {
	for _, key := range ownAttributes {
		if value, stated := attributes[key]; stated && d.err == nil {
			d.check(d.describeNode(node, key, value, line))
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
	if scope.depth > maxDepth {
		d.fail("subgraphs nest deeper than the limit of %d", maxDepth)
	} else if d.subgraphs > maxDOTSubgraphs {
		d.fail("more than the limit of %d subgraphs", maxDOTSubgraphs)
	} else if d.kind != "{" {
		d.fail("not valid DOT, or cut off: %s stands where a node or a subgraph is due", d.kind)
	}
	for kind := range scope.whole {
		scope.whole[kind] = parent.whole[kind].with(scope.own[kind])
	}
	d.body(scope)
	return scope
}

func (d *dotReader) join(tails, heads []dotPort, defaults, stated dotAttributes, line int) {
	key, keyed := stated["key"]
	fresh := defaults.with(stated)
	for pair := 0; pair < len(tails)*len(heads) && d.spend(); pair++ {
		ends := [2]dotPort{tails[pair/len(heads)], heads[pair%len(heads)]}
		at, exists := d.find(ends, key)
		switch _, clashes := d.find(ends, ""); {
		case exists && (keyed || d.strict):
			d.edges[at].attributes = d.edges[at].attributes.with(stated)
			if d.edges[at].ends[0].node != ends[0].node {
				slices.Reverse(ends[:])
			}
		case d.strict && clashes:
			continue
		case len(d.edges) == maxLinks:
			d.fail("more than the limit of %d links", maxLinks)
			continue
		default:
			at = len(d.edges)
			d.edges = append(d.edges, dotEdge{
				ends:       [2]dotPort{{node: ends[0].node, port: defaults["tailport"]}, {node: ends[1].node, port: defaults["headport"]}},
				attributes: fresh,
				line:       line,
			})
			if keyed {
				d.known[dotKey{tail: ends[0].node, head: ends[1].node, key: key}] = at
			}
			if d.strict {
				d.known[dotKey{tail: ends[0].node, head: ends[1].node, key: ""}] = at
			}
		}
		for end, attribute := range []string{"tailport", "headport"} {
			port := &d.edges[at].ends[end].port
			*port = cmp.Or(stated[attribute], ends[end].port, *port)
		}
	}
}

func (d *dotReader) find(ends [2]dotPort, key string) (at int, exists bool) {
	at, exists = d.known[dotKey{tail: ends[0].node, head: ends[1].node, key: key}]
	if !exists && !d.directed {
		at, exists = d.known[dotKey{tail: ends[1].node, head: ends[0].node, key: key}]
	}
	return at, exists
}

func (d *dotReader) addLink(e dotEdge) error {
	// Graphviz warns of a port that no label shows, so our own files have these attributes.
	e.ends[0].port, e.ends[1].port = cmp.Or(e.attributes["sourceport"], e.ends[0].port), cmp.Or(e.attributes["targetport"], e.ends[1].port)
	dir := e.attributes["dir"]
	if dir == "back" {
		slices.Reverse(e.ends[:])
	}
	oneWay := dir == "forward" || dir == "back" || d.directed && dir != "both" && dir != "none"
	return d.connect(e.ends[0].node, e.ends[1].node, oneWay,
		map[string]string{"sourceport": e.ends[0].port, "targetport": e.ends[1].port, "latency": e.attributes["latency"], "width": e.attributes["width"]}, e.line)
}
