package verify

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/meshgraph"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// maxDOTEdges is the largest graph that WriteGraphDOT writes. Graphviz could not draw a larger one.
const maxDOTEdges = 1 << 20

var errNoGraph = errors.New("the result holds no dependency graph")

// drawing is the dependency graph behind a Result.
type drawing struct {
	graph cdg.Graph
	// label names a vertex, and vertexOf finds the vertex of a step.
	label    func(v int32) string
	vertexOf func(Step) int32
}

// tableDrawing is for the graph of a full-mesh table.
func tableDrawing(t *route.Table, g *meshgraph.Graph) drawing {
	label := func(v int32) string {
		from, to := g.Ends(v)
		return t.Name(from) + " → " + t.Name(to)
	}
	vertexOf := func(s Step) int32 { return int32(g.Vertex(int(s.From), int(s.To))) }
	return drawing{graph: g, label: label, vertexOf: vertexOf}
}

// bufferDrawing is for a graph whose vertices are the buffers of a design.
func bufferDrawing(design *route.Design, g cdg.Graph) drawing {
	f := design.Fabric()
	buffers := design.Buffers()
	label := func(v int32) string {
		hop := buffers.Hop(v)
		if hop.Channel == fabric.NoChannel {
			return fmt.Sprintf("%s, lane %d", nameAfter(f, hop), hop.Lane)
		}
		from, port := originOf(f, hop)
		return fmt.Sprintf("%s → %s, port %s lane %d",
			f.Routers()[from].Name, nameAfter(f, hop), f.PortText(from, port), hop.Lane)
	}
	vertexOf := func(s Step) int32 { return lastBuffer(s.Packet) }
	return drawing{graph: g, label: label, vertexOf: vertexOf}
}

// WriteGraphDOT writes the dependency graph in Graphviz's DOT, with any cycle in red.
// Channels that take part in no dependency are left out. It refuses a graph of over 2²⁰ edges.
func (r *Result) WriteGraphDOT(w io.Writer) error {
	d := r.drawing
	if d.graph == nil {
		return errNoGraph
	}
	if r.Dependencies > maxDOTEdges {
		return fmt.Errorf("the graph has %d edges, and DOT output is limited to %d", r.Dependencies, maxDOTEdges)
	}

	onCycle := map[[2]int32]bool{}
	for i, step := range r.Cycle {
		onCycle[[2]int32{d.vertexOf(step), d.vertexOf(after(r.Cycle, i))}] = true
	}

	out := bufio.NewWriter(w)
	declared := make([]bool, d.graph.Vertices())
	declare := func(v int32) {
		if !declared[v] {
			declared[v] = true
			fmt.Fprintf(out, "  c%d [label=%s];\n", v, quoteDOT(d.label(v)))
		}
	}

	out.WriteString("digraph dependencies {\n  node [shape=box];\n")
	for from := range int32(d.graph.Vertices()) {
		for _, to := range successors(d.graph, from) {
			declare(from)
			declare(to)
			style := ""
			if onCycle[[2]int32{from, to}] {
				style = " [color=red, penwidth=2]"
			}
			fmt.Fprintf(out, "  c%d -> c%d%s;\n", from, to, style)
		}
	}
	out.WriteString("}\n")
	return out.Flush()
}

// WriteCycleDOT writes the cycle in DOT, each edge with the traffic that makes it. Without a cycle the graph is empty.
func (r *Result) WriteCycleDOT(w io.Writer) error {
	d := r.drawing
	if len(r.Cycle) > 0 && d.graph == nil {
		return errNoGraph
	}

	out := bufio.NewWriter(w)
	out.WriteString("digraph cycle {\n  node [shape=box];\n")
	for i, step := range r.Cycle {
		next := (i + 1) % len(r.Cycle)
		traffic := step.Source + " to " + step.Destination
		fmt.Fprintf(out, "  c%d [label=%s];\n", i, quoteDOT(d.label(d.vertexOf(step))))
		fmt.Fprintf(out, "  c%d -> c%d [color=red, label=%s];\n", i, next, quoteDOT(traffic))
	}
	out.WriteString("}\n")
	return out.Flush()
}

// Graphviz reads backslash escapes and HTML entities even inside quotes.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func quoteDOT(text string) string { return `"` + dotEscapes.Replace(textio.Printable(text)) + `"` }
