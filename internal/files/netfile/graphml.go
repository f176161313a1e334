package netfile

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/ianaindex"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

var graphMLStart = regexp.MustCompile(`(?s)^\s*<(?:.*<)?(?:\w+:)?graphml\b`)

// IsGraphML reports whether head, the start of a file, opens a GraphML document.
func IsGraphML(head []byte) bool { return graphMLStart.Match(head) }

type graphMLKey struct {
	ID      string `xml:"id,attr"`
	For     string `xml:"for,attr"`
	Name    string `xml:"attr.name,attr"`
	Default string `xml:"default"`
}

// graphMLItem is a graph, a node or an edge that has not ended yet.
type graphMLItem struct {
	kind       string
	attributes map[string]string // of the element
	data       []graphMLData
	directed   bool // the default of its graph
	nodes      int  // how many there were before it
	line       int
}

type graphMLData struct {
	Key   string `xml:"key,attr"`
	Value string `xml:",chardata"`
	// Drawing is yEd's shape of a node or line of an edge.
	Drawing struct {
		Labels []string `xml:"NodeLabel"`
		Arrows *struct {
			Source string `xml:"source,attr"`
			Target string `xml:"target,attr"`
		} `xml:"Arrows"`
	} `xml:",any"`
}

// shallow refuses deep nesting, for which the decoder would take memory without bound.
type shallow struct {
	*xml.Decoder
	depth int
}

func (s *shallow) Token() (xml.Token, error) {
	token, err := s.Decoder.Token()
	switch token.(type) {
	case xml.StartElement:
		s.depth++
		if s.depth > maxDepth {
			return nil, fmt.Errorf("elements nest deeper than the limit of %d", maxDepth)
		}
	case xml.EndElement:
		s.depth--
	}
	return token, err
}

type graphMLReader struct {
	*sketch
	keyNames map[string]string
	defaults map[string]map[string]string // by kind of item, then name
	graphs   int
	open     []graphMLItem
	ids      map[string]int
	edges    []graphMLEdge
	labelled []graphMLNode
}

type graphMLNode struct {
	id, label  string
	attributes map[string]string
	line       int
}

type graphMLEdge struct {
	ends       [2]string
	oneWay     bool
	attributes map[string]string
	line       int
}

// ReadGraphML reads a topology in GraphML.
func ReadGraphML(name string, r io.Reader) (*Topology, error) {
	text, err := textio.ReadAll(name, r, maxText)
	if err != nil {
		return nil, err
	}
	g := &graphMLReader{
		sketch:   newSketch(name, r),
		keyNames: map[string]string{},
		ids:      map[string]int{},
		defaults: map[string]map[string]string{"node": {}, "edge": {}},
	}
	source := xml.NewDecoder(bytes.NewReader(text))
	source.CharsetReader = declaredCharset
	decoder := xml.NewTokenDecoder(&shallow{Decoder: source})
	for {
		token, err := decoder.Token()
		line, _ := source.InputPos()
		if start, ok := token.(xml.StartElement); ok {
			err = g.element(decoder, start, line)
		} else if end, ok := token.(xml.EndElement); ok {
			err = g.close(end.Name.Local)
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, textio.Errorf(name, syntax.Line, "not valid XML, or cut off: %s", syntax.Msg)
		}
		if _, worded := errors.AsType[*textio.Error](err); worded {
			return nil, err
		}
		if err == io.EOF {
			return g.finish()
		}
		if err != nil {
			return nil, textio.Errorf(name, line, "%w", err)
		}
	}
}

// declaredCharset leaves UTF-16 alone, as the text has been decoded already.
func declaredCharset(charset string, r io.Reader) (io.Reader, error) {
	if encoding, _ := ianaindex.IANA.Encoding(charset); encoding != nil && !strings.HasPrefix(strings.ToLower(charset), "utf") {
		return encoding.NewDecoder().Reader(r), nil
	}
	return r, nil
}

func (g *graphMLReader) element(decoder *xml.Decoder, start xml.StartElement, line int) error {
	item := graphMLItem{kind: start.Name.Local, attributes: map[string]string{}, nodes: len(g.labelled), line: line}
	var outer *graphMLItem
	if len(g.open) > 0 {
		outer = &g.open[len(g.open)-1]
		item.directed = outer.directed
	}
	for _, a := range start.Attr {
		item.attributes[a.Name.Local] = a.Value
	}
	switch item.kind {
	case "graph":
		if outer == nil {
			g.graphs++
		}
		if g.graphs > 1 || outer != nil && outer.kind != "node" {
			return errors.New("a second graph; a topology is one, though its nodes may form groups")
		}
		if stated := item.attributes["edgedefault"]; stated != "" {
			item.directed = strings.EqualFold(stated, "directed")
		}
		g.open = append(g.open, item)
	case "data":
		var data graphMLData
		err := decoder.DecodeElement(&data, &start)
		if outer != nil && outer.kind != "graph" {
			outer.data = append(outer.data, data)
			if len(outer.data) > maxValue {
				return fmt.Errorf("more than the limit of %d data in one element", maxValue)
			}
		}
		return err
	case "port":
		return decoder.Skip() // its data are not the node's
	case "hyperedge":
		return errors.New("a hyperedge is no cable")
	case "key":
		var key graphMLKey
		err := decoder.DecodeElement(&key, &start)
		name := strings.ToLower(cmp.Or(key.Name, key.ID))
		g.keyNames[key.ID] = name
		for kind, defaults := range g.defaults {
			if key.Default != "" && len(defaults) < 100 && (key.For == kind || key.For == "all" || key.For == "") {
				defaults[name] = key.Default
			}
		}
		return err
	case "node", "edge":
		g.open = append(g.open, item)
	}
	return nil
}

// close takes a node that holds others for a group, and no router.
func (g *graphMLReader) close(kind string) error {
	if kind != "graph" && kind != "node" && kind != "edge" {
		return nil
	}
	item := g.open[len(g.open)-1]
	g.open = g.open[:len(g.open)-1]
	switch {
	case kind == "edge":
		return g.addEdge(item)
	case kind == "node" && item.nodes == len(g.labelled):
		return g.addNode(item)
	}
	return nil
}

// attributes keeps only those that matter here.
func (g *graphMLReader) attributes(kind string, item graphMLItem) map[string]string {
	attributes := maps.Clone(g.defaults[kind])
	for _, data := range item.data {
		attributes[cmp.Or(g.keyNames[data.Key], data.Key)] = strings.TrimSpace(data.Value)
	}
	maps.DeleteFunc(attributes, func(key, _ string) bool {
		return !slices.Contains(ownAttributes, key) && key != "name" && key != "label"
	})
	return attributes
}

func (g *graphMLReader) addNode(item graphMLItem) error {
	if len(g.labelled) == limits.Routers {
		return fmt.Errorf("more than the limit of %d nodes", limits.Routers)
	}
	n := graphMLNode{id: item.attributes["id"], attributes: g.attributes("node", item), line: item.line}
	for _, data := range item.data {
		n.label = cmp.Or(n.label, strings.Join(strings.Fields(strings.Join(data.Drawing.Labels, " ")), " "))
	}
	g.labelled = append(g.labelled, n)
	return nil
}

func (g *graphMLReader) addEdge(item graphMLItem) error {
	if item.attributes["source"] == "" || item.attributes["target"] == "" {
		return errors.New("an edge needs a source and a target")
	}
	if len(g.edges) == maxLinks {
		return fmt.Errorf("more than the limit of %d links", maxLinks)
	}
	e := graphMLEdge{
		ends:       [2]string{item.attributes["source"], item.attributes["target"]},
		oneWay:     item.directed,
		attributes: g.attributes("edge", item),
		line:       item.line,
	}
	ports := [2]string{cmp.Or(item.attributes["sourceport"], e.attributes["sourceport"]), cmp.Or(item.attributes["targetport"], e.attributes["targetport"])}
	if item.attributes["directed"] != "" {
		e.oneWay = strings.EqualFold(item.attributes["directed"], "true") || item.attributes["directed"] == "1"
	}
	// To yEd every edge is directed, and only its arrows say what the user meant.
	for _, data := range item.data {
		if arrows := data.Drawing.Arrows; arrows != nil {
			atSource := cmp.Or(arrows.Source, "none") != "none"
			atTarget := cmp.Or(arrows.Target, "none") != "none"
			e.oneWay = e.oneWay && atSource != atTarget
			if e.oneWay && atSource {
				slices.Reverse(e.ends[:])
				slices.Reverse(ports[:])
			}
		}
	}
	e.attributes["sourceport"] = ports[0]
	e.attributes["targetport"] = ports[1]
	g.edges = append(g.edges, e)
	return nil
}

// addNodes takes yEd's labels for names if they tell the nodes apart, and none is another's ID. The IDs then
// serve as further names, and so does the data "label" of a node if no other has the same.
func (g *graphMLReader) addNodes() (aliases map[string]string, err error) {
	labels := map[string]bool{"": true}
	aliases = map[string]string{}
	for _, n := range g.labelled {
		labels[n.label] = true
	}
	byLabel := len(labels) > len(g.labelled) && !slices.ContainsFunc(g.labelled, func(n graphMLNode) bool { return labels[n.id] && n.id != n.label })
	for _, n := range g.labelled {
		if !byLabel {
			n.label = ""
		}
		name := cmp.Or(n.attributes["name"], n.label, n.id)
		known := len(g.nodes)
		i, err := g.node(name, n.line)
		if _, twice := g.ids[n.id]; err == nil && (twice || i < known) {
			return nil, textio.Errorf(g.file, n.line, "the node %q stands twice", name)
		}
		for _, key := range slices.Sorted(maps.Keys(n.attributes)) {
			if err == nil {
				err = g.describeNode(i, key, n.attributes[key], n.line)
			}
		}
		g.ids[n.id] = i
		if err != nil {
			return nil, err
		}
		if name == n.label {
			aliases[n.id] = g.nodes[i].name
		} else if _, twice := aliases[n.attributes["label"]]; twice {
			aliases[n.attributes["label"]] = ""
		} else if n.attributes["label"] != "" {
			aliases[n.attributes["label"]] = g.nodes[i].name
		}
	}
	return aliases, nil
}

// finish adds the edges, which may stand before their nodes.
func (g *graphMLReader) finish() (*Topology, error) {
	aliases, err := g.addNodes()
	if err != nil {
		return nil, err
	}
	for _, edge := range g.edges {
		for _, id := range edge.ends {
			if _, known := g.ids[id]; !known {
				return nil, textio.Errorf(g.file, edge.line, "the edge ends at %q, which is no node, or is a group", id)
			}
		}
		if err := g.connect(g.ids[edge.ends[0]], g.ids[edge.ends[1]], edge.oneWay, edge.attributes, edge.line); err != nil {
			return nil, err
		}
	}
	g.pairUp(false)
	t, err := g.fabric()
	if err == nil {
		t.aliases = aliases
	}
	return t, err
}
