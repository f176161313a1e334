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

// graphMLItem is a node or an edge.
type graphMLItem struct {
	ID         string `xml:"id,attr"`
	Source     string `xml:"source,attr"`
	Target     string `xml:"target,attr"`
	SourcePort string `xml:"sourceport,attr"`
	TargetPort string `xml:"targetport,attr"`
	Directed   string `xml:"directed,attr"`
	Data       []struct {
		Key   string `xml:"key,attr"`
		Value string `xml:",chardata"`
	} `xml:"data"`
	Nested *struct{} `xml:"graph"`

	line int
}

type graphMLReader struct {
	*sketch
	keyNames map[string]string
	defaults map[string]map[string]string // by kind of item, then name
	graphs   int
	directed bool
	ids      map[string]int
	edges    []graphMLItem
}

// ReadGraphML reads a topology in GraphML.
func ReadGraphML(name string, r io.Reader) (*Topology, error) {
	text, err := textio.ReadAll(name, r, maxText)
	if err != nil {
		return nil, err
	}
	g := &graphMLReader{sketch: newSketch(name, r), keyNames: map[string]string{}, ids: map[string]int{},
		defaults: map[string]map[string]string{"node": {}, "edge": {}}}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = declaredCharset
	for {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		if start, ok := token.(xml.StartElement); ok {
			err = g.element(decoder, start, line)
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, textio.Errorf(name, syntax.Line, "not valid XML, or cut off: %s", syntax.Msg)
		} else if _, worded := errors.AsType[*textio.Error](err); worded {
			return nil, err
		} else if err == io.EOF {
			return g.finish()
		} else if err != nil {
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
	switch start.Name.Local {
	case "graph":
		if g.graphs++; g.graphs > 1 {
			return errors.New("a second graph; a topology is one")
		}
		g.directed = slices.ContainsFunc(start.Attr, func(a xml.Attr) bool {
			return a.Name.Local == "edgedefault" && strings.EqualFold(a.Value, "directed")
		})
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
		item := graphMLItem{line: line}
		if err := decoder.DecodeElement(&item, &start); err != nil {
			return err
		}
		if item.Nested != nil {
			return errors.New("nested graphs are not read; ungroup the nodes")
		}
		if start.Name.Local == "node" {
			return g.addNode(item)
		}
		if item.Source == "" || item.Target == "" {
			return errors.New("an edge needs a source and a target")
		}
		if len(g.edges) == maxLinks {
			return fmt.Errorf("more than the limit of %d links", maxLinks)
		}
		g.edges = append(g.edges, item)
	}
	return nil
}

func (g *graphMLReader) attributes(kind string, item graphMLItem) map[string]string {
	attributes := maps.Clone(g.defaults[kind])
	for _, data := range item.Data {
		attributes[cmp.Or(g.keyNames[data.Key], data.Key)] = strings.TrimSpace(data.Value)
	}
	return attributes
}

func (g *graphMLReader) addNode(item graphMLItem) error {
	attributes, known := g.attributes("node", item), len(g.nodes)
	name := cmp.Or(attributes["name"], item.ID)
	i, err := g.node(name, item.line)
	if _, twice := g.ids[item.ID]; err == nil && (twice || i < known) {
		return textio.Errorf(g.file, item.line, "the node %q stands twice", name)
	}
	g.ids[item.ID] = i
	for _, key := range slices.Sorted(maps.Keys(attributes)) {
		if err == nil {
			err = g.describeNode(i, key, attributes[key], item.line)
		}
	}
	return err
}

// finish adds the edges, which may stand before their nodes.
func (g *graphMLReader) finish() (*Topology, error) {
	for _, edge := range g.edges {
		for _, id := range []string{edge.Source, edge.Target} {
			if _, known := g.ids[id]; !known {
				return nil, textio.Errorf(g.file, edge.line, "the edge ends at %q, which is no node", id)
			}
		}
		attributes := g.attributes("edge", edge)
		attributes["sourceport"] = cmp.Or(edge.SourcePort, attributes["sourceport"])
		attributes["targetport"] = cmp.Or(edge.TargetPort, attributes["targetport"])
		oneWay := g.directed
		if edge.Directed != "" {
			oneWay = strings.EqualFold(edge.Directed, "true") || edge.Directed == "1"
		}
		if err := g.connect(g.ids[edge.Source], g.ids[edge.Target], oneWay, attributes, edge.line); err != nil {
			return nil, err
		}
	}
	g.pairUp(false)
	return g.fabric()
}
