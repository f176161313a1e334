package netfile

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/ianaindex"

	"github.com/boomgate/boomgate/internal/textio"
)

var graphMLStart = textio.LazyRegexp(`(?s)^\s*<(?:.*<)?(?:\w+:)?graphml\b`)

// IsGraphML reports whether head, the start of a file, opens a GraphML document.
func IsGraphML(head []byte) bool { return graphMLStart().Match(head) }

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
