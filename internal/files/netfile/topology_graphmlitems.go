package netfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file turns the elements of a GraphML document into the nodes and links of a sketch.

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
