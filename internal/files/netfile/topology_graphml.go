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

// graphMLKey declares a kind of data.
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
	keyNames map[string]string            // by ID
	defaults map[string]map[string]string // by kind of item, then name
	graphs   int
	open     []graphMLItem
	ids      map[string]int // places in the sketch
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
	if err := g.readElements(text); err != nil {
		return nil, err
	}
	return g.finish()
}

// readElements collects the nodes and edges of a document.
func (g *graphMLReader) readElements(text []byte) error {
	source := xml.NewDecoder(bytes.NewReader(text))
	source.CharsetReader = declaredCharset
	decoder := xml.NewTokenDecoder(&shallow{Decoder: source})
	for {
		token, err := decoder.Token()
		line, _ := source.InputPos()
		switch token := token.(type) {
		case xml.StartElement:
			err = g.element(decoder, token, line)
		case xml.EndElement:
			err = g.close(token.Name.Local)
		}

		if err == io.EOF {
			return nil
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return textio.Errorf(g.file, syntax.Line, "not valid XML, or cut off: %s", syntax.Msg)
		}
		if err != nil {
			return textio.Errorf(g.file, line, "%w", err)
		}
	}
}

// declaredCharset leaves UTF-16 alone, as the text has been decoded already.
func declaredCharset(charset string, r io.Reader) (io.Reader, error) {
	encoding, _ := ianaindex.IANA.Encoding(charset)
	if encoding == nil || strings.HasPrefix(strings.ToLower(charset), "utf") {
		return r, nil
	}
	return encoding.NewDecoder().Reader(r), nil
}

// element reads the start of an element, or the whole of one that holds no nodes.
func (g *graphMLReader) element(decoder *xml.Decoder, start xml.StartElement, line int) error {
	switch start.Name.Local {
	case "graph":
		return g.openGraph(g.newItem(start, line))
	case "node", "edge":
		g.open = append(g.open, g.newItem(start, line))
	case "data":
		return g.readData(decoder, start)
	case "key":
		return g.readKey(decoder, start)
	case "port":
		return decoder.Skip() // its data are not the node's
	case "hyperedge":
		return errors.New("a hyperedge is no cable")
	}
	return nil
}

// innermost is the last item that is open, or nil.
func (g *graphMLReader) innermost() *graphMLItem {
	if len(g.open) == 0 {
		return nil
	}
	return &g.open[len(g.open)-1]
}

func (g *graphMLReader) newItem(start xml.StartElement, line int) graphMLItem {
	item := graphMLItem{kind: start.Name.Local, attributes: map[string]string{}, nodes: len(g.labelled), line: line}
	if outer := g.innermost(); outer != nil {
		item.directed = outer.directed
	}
	for _, a := range start.Attr {
		item.attributes[a.Name.Local] = a.Value
	}
	return item
}

func (g *graphMLReader) openGraph(item graphMLItem) error {
	outer := g.innermost()
	if outer == nil {
		g.graphs++
	}
	isMisplaced := outer != nil && outer.kind != "node"
	if g.graphs > 1 || isMisplaced {
		return errors.New("a second graph; a topology is one, though its nodes may form groups")
	}

	if stated := item.attributes["edgedefault"]; stated != "" {
		item.directed = strings.EqualFold(stated, "directed")
	}
	g.open = append(g.open, item)
	return nil
}

// Every node and edge gets a copy of the defaults, and keeps its data until it ends. These bound both.
const (
	maxGraphMLDefaults = 100
	maxGraphMLData     = 1 << 10
)

func (g *graphMLReader) readData(decoder *xml.Decoder, start xml.StartElement) error {
	var data graphMLData
	err := decoder.DecodeElement(&data, &start)
	outer := g.innermost()
	if outer == nil || outer.kind == "graph" {
		return err
	}
	if len(outer.data) == maxGraphMLData {
		return fmt.Errorf("more than the limit of %d data in one element", maxGraphMLData)
	}
	outer.data = append(outer.data, data)
	return err
}

// readKey reads the name of some data, and their default.
func (g *graphMLReader) readKey(decoder *xml.Decoder, start xml.StartElement) error {
	var key graphMLKey
	if err := decoder.DecodeElement(&key, &start); err != nil {
		return err
	}
	name := strings.ToLower(cmp.Or(key.Name, key.ID))
	g.keyNames[key.ID] = name

	for kind, defaults := range g.defaults {
		applies := key.For == kind || key.For == "all" || key.For == ""
		if applies && key.Default != "" && len(defaults) < maxGraphMLDefaults {
			defaults[name] = key.Default
		}
	}
	return nil
}

// close ends an element. A node that holds others is a group, and no router.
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
		words := strings.Fields(strings.Join(data.Drawing.Labels, " "))
		n.label = cmp.Or(n.label, strings.Join(words, " "))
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
	for _, key := range portAttributes {
		e.attributes[key] = cmp.Or(item.attributes[key], e.attributes[key])
	}
	if stated := item.attributes["directed"]; stated != "" {
		e.oneWay = strings.EqualFold(stated, "true") || stated == "1"
	}

	// To yEd every edge is directed, and only its arrows say what the user meant.
	for _, data := range item.data {
		arrows := data.Drawing.Arrows
		if arrows == nil {
			continue
		}
		atSource := cmp.Or(arrows.Source, "none") != "none"
		atTarget := cmp.Or(arrows.Target, "none") != "none"
		e.oneWay = e.oneWay && atSource != atTarget
		if e.oneWay && atSource {
			e.reverse()
		}
	}
	g.edges = append(g.edges, e)
	return nil
}

func (e *graphMLEdge) reverse() {
	slices.Reverse(e.ends[:])
	sourcePort := e.attributes["sourceport"]
	e.attributes["sourceport"] = e.attributes["targetport"]
	e.attributes["targetport"] = sourcePort
}

// labelsAreNames reports whether yEd's labels tell the nodes apart, and none is another's ID.
func (g *graphMLReader) labelsAreNames() bool {
	labels := map[string]bool{"": true}
	for _, n := range g.labelled {
		if labels[n.label] {
			return false
		}
		labels[n.label] = true
	}
	return !slices.ContainsFunc(g.labelled, func(n graphMLNode) bool { return labels[n.id] && n.id != n.label })
}

// sketchNodes puts the nodes into the sketch, and gives their further names. Those are the IDs of nodes that
// go by yEd's labels, and else the data "label" of a node if no other has the same.
func (g *graphMLReader) sketchNodes() (map[string]string, error) {
	byLabel := g.labelsAreNames()
	aliases := map[string]string{}
	for _, n := range g.labelled {
		if !byLabel {
			n.label = ""
		}
		name := cmp.Or(n.attributes["name"], n.label, n.id)
		i, err := g.sketchNode(n, name)
		if err != nil {
			return nil, err
		}

		alias := n.attributes["label"]
		_, isTaken := aliases[alias]
		switch {
		case name == n.label:
			aliases[n.id] = g.nodes[i].name
		case isTaken:
			aliases[alias] = ""
		case alias != "":
			aliases[alias] = g.nodes[i].name
		}
	}
	return aliases, nil
}

func (g *graphMLReader) sketchNode(n graphMLNode, name string) (int, error) {
	count := len(g.nodes)
	i, err := g.node(name, n.line)
	if err != nil {
		return 0, err
	}
	_, isIDTaken := g.ids[n.id]
	if isIDTaken || i < count {
		return 0, textio.Errorf(g.file, n.line, "the node %q stands twice", name)
	}
	g.ids[n.id] = i

	for _, key := range slices.Sorted(maps.Keys(n.attributes)) {
		if err := g.describeNode(i, key, n.attributes[key], n.line); err != nil {
			return 0, err
		}
	}
	return i, nil
}

// finish adds the edges last, as they may stand before their nodes.
func (g *graphMLReader) finish() (*Topology, error) {
	aliases, err := g.sketchNodes()
	if err != nil {
		return nil, err
	}
	for _, edge := range g.edges {
		for _, id := range edge.ends {
			if _, known := g.ids[id]; !known {
				return nil, textio.Errorf(g.file, edge.line, "the edge ends at %q, which is no node, or is a group", id)
			}
		}
		from, to := g.ids[edge.ends[0]], g.ids[edge.ends[1]]
		if err := g.connect(from, to, edge.oneWay, edge.attributes, edge.line); err != nil {
			return nil, err
		}
	}

	g.pairUp(false)
	t, err := g.topology()
	if err != nil {
		return nil, err
	}
	t.aliases = aliases
	return t, nil
}
