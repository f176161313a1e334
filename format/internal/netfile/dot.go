package netfile

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/boomgate/boomgate/internal/textio"
)

// The parser recurses, and holds the whole syntax tree.
const (
	maxDOTText  = 16 << 20
	maxDOTDepth = 256
	// Braces in strings and comments hide the depth until the text is parsed.
	maxDOTBraces = 1 << 18
)

var (
	dotStart      = regexp.MustCompile(`(?is)^(?:\s+|/\*.*?\*/|(?://|#)[^\n]*\n)*(?:strict\s+)?(?:di)?graph\b\s*(?:"[^"]*"|[^\s{]*)\s*\{`)
	dotErrorPlace = regexp.MustCompile(`^(?:.*?:)?(\d+):\d+: error: `)
)

// IsDOT reports whether head, the start of a file, opens a Graphviz graph.
func IsDOT(head []byte) bool { return dotStart.Match(head) }

// ReadDOT reads a topology in Graphviz's DOT.
func ReadDOT(name string, r io.Reader) (*Topology, error) {
	text, err := textio.ReadAll(name, r, maxDOTText)
	if err != nil {
		return nil, err
	}
	if err := checkDOTSize(name, text); err != nil {
		return nil, err
	}
	file, err := dot.ParseBytes(append(text, '\n'))
	if err != nil {
		line, cause := 0, err.Error()
		if m := dotErrorPlace.FindStringSubmatch(cause); m != nil {
			line, _ = strconv.Atoi(m[1])
			cause = cause[len(m[0]):]
		}
		return nil, textio.Errorf(name, line, "not valid DOT, or cut off: %.200s", cause)
	}
	if len(file.Graphs) != 1 {
		return nil, textio.Errorf(name, 0, "the file holds %d graphs, and a topology is one", len(file.Graphs))
	}
	reader := &dotReader{sketch: newSketch(name, r), graph: file.Graphs[0], rest: text, line: 1, seen: map[[2]int]bool{}}
	if _, err := reader.statements(reader.graph.Stmts, dotDefaults{}); err != nil {
		return nil, err
	}
	reader.pairUp(false)
	return reader.fabric()
}

func checkDOTSize(name string, text []byte) error {
	if bytes.Count(text, []byte("{")) > maxDOTBraces {
		return textio.Errorf(name, 0, "more than the limit of %d subgraphs", maxDOTBraces)
	}
	if bytes.Count(text, []byte("--"))+bytes.Count(text, []byte("->")) > maxLinks {
		return textio.Errorf(name, 0, "more than the limit of %d links", maxLinks)
	}
	return nil
}

type dotReader struct {
	*sketch
	graph *ast.Graph
	seen  map[[2]int]bool // the edges of a strict graph
	// The syntax tree has no positions, so names are found again in the text.
	rest []byte
	line int

	depth int // of subgraphs
}

type dotDefaults struct{ node, edge []*ast.Attr }

// dotEnd is a node at one end of an edge.
type dotEnd struct {
	node int
	port string
}

func (d *dotReader) passName(id string) {
	if at := bytes.Index(d.rest, []byte(id)); at >= 0 {
		d.line += bytes.Count(d.rest[:at+len(id)], []byte("\n"))
		d.rest = d.rest[at+len(id):]
	}
}

// statements reads a graph or a subgraph, and returns the nodes that it names.
func (d *dotReader) statements(list []ast.Stmt, defaults dotDefaults) (named []dotEnd, err error) {
	for _, statement := range list {
		var ends []dotEnd
		switch s := statement.(type) {
		case *ast.AttrStmt:
			if s.Kind == ast.NodeKind {
				defaults.node = overridden(defaults.node, s.Attrs)
			} else if s.Kind == ast.EdgeKind {
				defaults.edge = overridden(defaults.edge, s.Attrs)
			}
		case *ast.NodeStmt:
			if ends, err = d.vertex(s.Node, defaults); err == nil {
				err = d.describe(ends[0].node, s.Attrs)
			}
		case *ast.Subgraph:
			ends, err = d.vertex(s, defaults)
		case *ast.EdgeStmt:
			ends, err = d.edges(s, defaults)
		}
		if err != nil {
			return nil, err
		}
		named = append(named, ends...)
	}
	return named, nil
}

// overridden keeps one attribute for each key that matters here, the later one.
func overridden(earlier, later []*ast.Attr) []*ast.Attr {
	byKey := map[string]*ast.Attr{}
	for _, a := range slices.Concat(earlier, later) {
		key := strings.ToLower(unquote(a.Key))
		if slices.Contains([]string{"type", "kind", "role", "terminals", "hosts", "coord", "coords", "latency", "width", "tailport", "headport", "dir"}, key) {
			byKey[key] = &ast.Attr{Key: key, Val: a.Val}
		}
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b *ast.Attr) int { return cmp.Compare(a.Key, b.Key) })
}

func (d *dotReader) vertex(v ast.Vertex, defaults dotDefaults) ([]dotEnd, error) {
	n, isNode := v.(*ast.Node)
	if !isNode {
		if d.depth++; d.depth > maxDOTDepth {
			return nil, textio.Errorf(d.file, d.line, "subgraphs nest deeper than the limit of %d", maxDOTDepth)
		}
		ends, err := d.statements(v.(*ast.Subgraph).Stmts, defaults)
		d.depth--
		seen := map[int]bool{}
		return slices.DeleteFunc(ends, func(e dotEnd) (again bool) { again, seen[e.node] = seen[e.node], true; return again }), err
	}
	d.passName(n.ID)
	known := len(d.nodes)
	i, err := d.node(unquote(n.ID), d.line)
	if err == nil && i == known {
		err = d.describe(i, defaults.node)
	}
	end := dotEnd{node: i}
	if n.Port != nil {
		end.port = unquote(n.Port.ID)
	}
	return []dotEnd{end}, err
}

func (d *dotReader) describe(node int, attrs []*ast.Attr) error {
	for _, a := range attrs {
		if err := d.describeNode(node, unquote(a.Key), unquote(a.Val), d.line); err != nil {
			return err
		}
	}
	return nil
}

func (d *dotReader) edges(s *ast.EdgeStmt, defaults dotDefaults) ([]dotEnd, error) {
	attributes := map[string]string{}
	for _, a := range overridden(defaults.edge, s.Attrs) {
		attributes[a.Key] = unquote(a.Val)
	}
	tails, err := d.vertex(s.From, defaults)
	named := slices.Clone(tails)
	for edge := s.To; edge != nil && err == nil; edge = edge.To {
		var heads []dotEnd
		if heads, err = d.vertex(edge.Vertex, defaults); err == nil {
			err = d.join(tails, heads, attributes)
		}
		tails, named = heads, append(named, heads...)
	}
	return named, err
}

func (d *dotReader) join(tails, heads []dotEnd, attributes map[string]string) error {
	oneWay := d.graph.Directed && attributes["dir"] != "both" && attributes["dir"] != "none"
	for _, tail := range tails {
		for _, head := range heads {
			if d.graph.Strict {
				if d.seen[[2]int{tail.node, head.node}] || !d.graph.Directed && d.seen[[2]int{head.node, tail.node}] {
					continue
				}
				d.seen[[2]int{tail.node, head.node}] = true
			}
			attributes["sourceport"], attributes["targetport"] = cmp.Or(tail.port, attributes["tailport"]), cmp.Or(head.port, attributes["headport"])
			if err := d.connect(tail.node, head.node, oneWay, attributes, d.line); err != nil {
				return err
			}
			if l := &d.links[len(d.links)-1]; oneWay && attributes["dir"] == "back" {
				slices.Reverse(l.ends[:])
				slices.Reverse(l.ports[:])
				slices.Reverse(l.labels[:])
			}
		}
	}
	return nil
}

var dotEscapes = strings.NewReplacer(`\"`, `"`, "\\\n", "")

func unquote(id string) string {
	if len(id) >= 2 && id[0] == '"' {
		return dotEscapes.Replace(id[1 : len(id)-1])
	}
	return id
}
