package verify

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// MaxDOTEdges is the largest graph that WriteGraphDOT writes.
const MaxDOTEdges = 1 << 20

// drawing is the dependency graph behind a Result.
type drawing struct {
	graph cdg.Graph
	// label names a vertex, and vertexOf finds the vertex of a step.
	label    func(v int) string
	vertexOf func(Step) int
}

func tableDrawing(g *meshGraph) drawing {
	return drawing{graph: g,
		label: func(v int) string {
			from, to := g.ends(int32(v))
			return g.table.Name(from) + " → " + g.table.Name(to)
		},
		vertexOf: func(s Step) int { return int(s.From)*g.stride + int(s.To) }}
}

// bufferDrawing is for a graph whose vertices are the buffers of a routing.
func bufferDrawing(routing *route.Design, g cdg.Graph) drawing {
	f := routing.Fabric()
	buffers := routing.Buffers()
	label := func(v int) string {
		hop := buffers.Hop(route.Buffer(v))
		if hop.Channel == fabric.NoChannel {
			return fmt.Sprintf("%s, lane %d", nameAfter(f, hop), hop.Lane)
		}
		c := f.Channels()[hop.Channel]
		return fmt.Sprintf("%s → %s, port %s lane %d", f.Routers()[c.From].Name, nameAfter(f, hop), f.PortText(c.From, c.FromPort), hop.Lane)
	}
	return drawing{
		graph:    g,
		label:    label,
		vertexOf: func(s Step) int { return int(s.Packet.Path[len(s.Packet.Path)-1]) },
	}
}

var errNoGraph = errors.New("the result holds no dependency graph")

// WriteGraphDOT writes the dependency graph in Graphviz's DOT, with any cycle
// in red. Channels that take part in no dependency are left out.
func (r *Result) WriteGraphDOT(w io.Writer) error {
	d := r.drawing
	if d.graph == nil {
		return errNoGraph
	}
	if r.Dependencies > MaxDOTEdges {
		return fmt.Errorf("the graph has %d edges, and DOT output is limited to %d", r.Dependencies, MaxDOTEdges)
	}
	onCycle := map[[2]int]bool{}
	for i, step := range r.Cycle {
		onCycle[[2]int{d.vertexOf(step), d.vertexOf(r.Cycle[(i+1)%len(r.Cycle)])}] = true
	}
	out := bufio.NewWriter(w)
	out.WriteString("digraph dependencies {\n  node [shape=box];\n")
	declared := make([]bool, d.graph.Vertices())
	for from := range declared {
		for _, to := range successors(d.graph, from) {
			edge, style := [2]int{from, int(to)}, ""
			for _, v := range edge {
				if !declared[v] {
					declared[v] = true
					fmt.Fprintf(out, "  c%d [label=%s];\n", v, quoteDOT(d.label(v)))
				}
			}
			if onCycle[edge] {
				style = " [color=red, penwidth=2]"
			}
			fmt.Fprintf(out, "  c%d -> c%d%s;\n", edge[0], edge[1], style)
		}
	}
	out.WriteString("}\n")
	return out.Flush()
}

// WriteCycleDOT writes the cycle in DOT, each edge with the traffic that makes
// it. Without a cycle the graph is empty.
func (r *Result) WriteCycleDOT(w io.Writer) error {
	if len(r.Cycle) > 0 && r.drawing.graph == nil {
		return errNoGraph
	}
	out := bufio.NewWriter(w)
	out.WriteString("digraph cycle {\n  node [shape=box];\n")
	for i, step := range r.Cycle {
		fmt.Fprintf(out, "  c%d [label=%s];\n", i, quoteDOT(r.drawing.label(r.drawing.vertexOf(step))))
		fmt.Fprintf(out, "  c%d -> c%d [color=red, label=%s];\n", i, (i+1)%len(r.Cycle), quoteDOT(step.Source+" to "+step.Destination))
	}
	out.WriteString("}\n")
	return out.Flush()
}

// Graphviz reads backslash escapes and HTML entities even inside quotes.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func quoteDOT(text string) string { return `"` + dotEscapes.Replace(textio.Printable(text)) + `"` }
