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

	"github.com/boomgate/boomgate/fabric"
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
		// Drawing is yEd's shape of a node or line of an edge.
		Drawing struct {
			Labels []string `xml:"NodeLabel"`
			Arrows *struct {
				Source string `xml:"source,attr"`
				Target string `xml:"target,attr"`
			} `xml:"Arrows"`
		} `xml:",any"`
	} `xml:"data"`
	// Nested is the inside of a group.
	Nested *struct {
		Nodes      []graphMLItem `xml:"node"`
		Edges      []graphMLItem `xml:"edge"`
		Hyperedges []struct{}    `xml:"hyperedge"`
	} `xml:"graph"`

	line int
}

type graphMLReader struct {
	*sketch
	keyNames map[string]string
	defaults map[string]map[string]string // by kind of item, then name
	graphs   int
	directed bool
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
		if start.Name.Local == "node" {
			return g.addNode(item)
		}
		return g.addEdge(item)
	}
	return nil
}

// attributes keeps only those that matter here.
func (g *graphMLReader) attributes(kind string, item graphMLItem) map[string]string {
	attributes := maps.Clone(g.defaults[kind])
	for _, data := range item.Data {
		attributes[cmp.Or(g.keyNames[data.Key], data.Key)] = strings.TrimSpace(data.Value)
	}
	maps.DeleteFunc(attributes, func(key, _ string) bool {
		return !slices.Contains(ownAttributes, key) && key != "name"
	})
	return attributes
}

// addNode takes a group for what it holds.
func (g *graphMLReader) addNode(item graphMLItem) (err error) {
	if group := item.Nested; group != nil {
		if group.Hyperedges != nil {
			return errors.New("a hyperedge is no cable")
		}
		for i, inner := range slices.Concat(group.Nodes, group.Edges) {
			if inner.line = item.line; i < len(group.Nodes) {
				err = cmp.Or(err, g.addNode(inner))
			} else {
				err = cmp.Or(err, g.addEdge(inner))
			}
		}
		return err
	} else if len(g.labelled) == fabric.MaxRouters {
		return fmt.Errorf("more than the limit of %d nodes", fabric.MaxRouters)
	}
	n := graphMLNode{id: item.ID, attributes: g.attributes("node", item), line: item.line}
	for _, data := range item.Data {
		n.label = cmp.Or(n.label, strings.Join(strings.Fields(strings.Join(data.Drawing.Labels, " ")), " "))
	}
	g.labelled = append(g.labelled, n)
	return nil
}

func (g *graphMLReader) addEdge(item graphMLItem) error {
	if item.Source == "" || item.Target == "" {
		return errors.New("an edge needs a source and a target")
	} else if len(g.edges) == maxLinks {
		return fmt.Errorf("more than the limit of %d links", maxLinks)
	}
	e := graphMLEdge{[2]string{item.Source, item.Target}, g.directed, g.attributes("edge", item), item.line}
	ports := [2]string{cmp.Or(item.SourcePort, e.attributes["sourceport"]), cmp.Or(item.TargetPort, e.attributes["targetport"])}
	if item.Directed != "" {
		e.oneWay = strings.EqualFold(item.Directed, "true") || item.Directed == "1"
	}
	// To yEd every edge is directed, and only its arrows say what the user meant.
	for _, data := range item.Data {
		if arrows := data.Drawing.Arrows; arrows != nil {
			atSource, atTarget := cmp.Or(arrows.Source, "none") != "none", cmp.Or(arrows.Target, "none") != "none"
			if e.oneWay = e.oneWay && atSource != atTarget; e.oneWay && atSource {
				slices.Reverse(e.ends[:])
				slices.Reverse(ports[:])
			}
		}
	}
	e.attributes["sourceport"], e.attributes["targetport"] = ports[0], ports[1]
	g.edges = append(g.edges, e)
	return nil
}

// addNodes takes yEd's labels for names if they tell the nodes apart. The IDs then serve as further names.
func (g *graphMLReader) addNodes() (aliases map[string]string, err error) {
	labels, aliases := map[string]bool{"": true}, map[string]string{}
	for _, n := range g.labelled {
		labels[n.label] = true
	}
	for _, n := range g.labelled {
		if len(labels) <= len(g.labelled) {
			n.label = ""
		}
		name, known := cmp.Or(n.attributes["name"], n.label, n.id), len(g.nodes)
		i, err := g.node(name, n.line)
		if _, twice := g.ids[n.id]; err == nil && (twice || i < known) {
			return nil, textio.Errorf(g.file, n.line, "the node %q stands twice", name)
		}
		for _, key := range slices.Sorted(maps.Keys(n.attributes)) {
			if err == nil {
				err = g.describeNode(i, key, n.attributes[key], n.line)
			}
		}
		if g.ids[n.id] = i; err != nil {
			return nil, err
		} else if name == n.label {
			aliases[n.id] = g.nodes[i].name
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
