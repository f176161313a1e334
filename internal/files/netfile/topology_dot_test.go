package netfile

import (
	"cmp"
	"flag"
	"fmt"
	json "github.com/go-json-experiment/json/v1"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/testenv"
)

// dotWriter makes up graphs that use every part of the language.
type dotWriter struct {
	*rand.Rand
	arrow string
}

func (w dotWriter) pick(words ...string) string { return words[w.IntN(len(words))] }

func (w dotWriter) operand(depth int) string {
	if depth < 3 && w.IntN(4) == 0 {
		return w.pick("", "subgraph ", "subgraph s ", "SubGraph t ", `subgraph "s" `) + w.body(depth+1)
	}
	node := w.pick("a", `"a"`, "<a>", "b", "c", "d", `"c" + "d"`, "cd", "1", "-2.5", `"x\"y"`, `"node"`, "é",
		"\"long\\\nname\"") + w.pick("", "", "", ":p", `:"q":n`, ":sw")
	if w.IntN(5) == 0 {
		return node + ", " + w.pick("b", "c:p", "e")
	}
	return node
}

func (w dotWriter) attributes() string {
	return "[" + w.pick("dir=back", "dir=forward", "dir=none", `dir="both"`, "key=k", "key=l, latency=4",
		"latency=2; color=red", "latency=3][dir=back", "tailport=r", "") + "]"
}

func (w dotWriter) body(depth int) string {
	text := "{"
	for range w.IntN(7 - 2*depth) {
		switch w.IntN(8) {
		case 0:
			text += "edge " + w.attributes()
		case 1:
			text += w.pick("node", w.operand(3)) + " [terminals=" + w.pick("1", "2", "3") + "]"
		case 2:
			text += w.pick(w.operand(depth), "rank=same", "/* a -- z */ graph [a=b]")
		default:
			for text += w.operand(depth) + w.arrow + w.operand(depth); w.IntN(4) == 0; {
				text += w.arrow + w.operand(depth)
			}
			text += w.pick("", w.attributes())
		}
		text += w.pick(";", ";\n", "; // }\n")
	}
	return text + "}"
}

type drawnGraph struct {
	Directed  bool
	Subgraphs int `json:"_subgraph_cnt"`
	Objects   []struct{ Name, Terminals string }
	Edges     []struct {
		Tail, Head                       int
		Dir, Latency, Tailport, Headport string
	}
}

func (g drawnGraph) facts() (all []string) {
	for _, n := range g.Objects[g.Subgraphs:] {
		all = append(all, fmt.Sprint(n.Name, " has ", n.Terminals))
	}
	for _, e := range g.Edges {
		var ends [2]string
		for end, port := range []string{e.Tailport, e.Headport} {
			port, _, _ = strings.Cut(port, ":")
			ends[end] = g.Objects[[]int{e.Tail, e.Head}[end]].Name + ":" + strings.TrimSuffix(port, "sw")
		}
		if e.Dir == "back" {
			slices.Reverse(ends[:])
		}
		if e.Tail != e.Head {
			all = append(all, fmt.Sprint(ends, e.Dir == "back" || e.Dir == "forward" || e.Dir == "" && g.Directed,
				" ", e.Latency))
		}
	}
	slices.Sort(all)
	return all
}

func (s *sketch) facts() (all []string) {
	stated := func(value int) string { return strings.TrimLeft(fmt.Sprint(max(0, value)), "0") }
	for _, n := range s.nodes {
		all = append(all, fmt.Sprint(n.name, " has ", stated(n.terminals)))
	}
	for _, l := range s.links {
		all = append(all, fmt.Sprint([2]string{s.nodes[l.ends[0]].name + ":" + l.labels[0], s.nodes[l.ends[1]].name +
			":" + l.labels[1]}, l.oneWay, " ", stated(int(l.latency[0]))))
	}
	slices.Sort(all)
	return all
}

var graphs = flag.Int("graphs", 300, "how many random graphs to compare with Graphviz")

func TestDOTMeansWhatItMeansToGraphviz(t *testing.T) {
	program, compared := testenv.Program(t, "dot"), 0
	for seed := range uint64(*graphs) {
		w := dotWriter{rand.New(rand.NewPCG(seed, 0)), []string{" -- ", "->"}[seed%2]}
		text := []string{"graph ", "digraph g "}[seed%2] + w.body(0)
		if seed%3 == 0 {
			// With keys, Graphviz lets some second edges into a strict graph, against its own rule.
			text = "strict " + strings.ReplaceAll(text, "key=", "label=")
		}
		dot := exec.CommandContext(t.Context(), program, "-Tdot_json")
		dot.Stdin = strings.NewReader(text)
		out, err := dot.Output()
		if err != nil {
			continue // it aborts on a few
		}
		compared++
		var want drawnGraph
		s, err := sketchDOT("f", strings.NewReader(text))
		if err := cmp.Or(err, json.Unmarshal(out, &want)); err != nil {
			t.Fatalf("%s\n%v", text, err)
		} else if !slices.Equal(s.facts(), want.facts()) {
			t.Fatalf("%s\nhere: %q\ndot:  %q", text, s.facts(), want.facts())
		}
	}
	if compared < *graphs*9/10 {
		t.Errorf("dot has read only %d of %d graphs", compared, *graphs)
	}
}

func BenchmarkLargeDOT(b *testing.B) {
	var text strings.Builder
	for i := range maxLinks {
		fmt.Fprintf(&text, "\"sw%d\":%d -- \"sw%d\":%d;\n", i%(limits.Routers/2), 1+i>>15,
			(i+1+i>>15)%(limits.Routers/2), 20+i>>15)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := ReadDOT("f", strings.NewReader("graph {"+text.String()+"}")); err != nil {
			b.Fatal(err)
		}
	}
}
