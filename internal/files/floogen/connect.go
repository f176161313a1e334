package floogen

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/suggest"
)

// connect adds the links of a connection. Where one end has fewer nodes, each takes a run of the other's.
func (g *graph) connect(c connection) error {
	sources, err := g.selected(c.src)
	if err != nil {
		return err
	}
	destinations, err := g.selected(c.dst)
	if err != nil {
		return err
	}

	count := max(len(sources), len(destinations))
	divides := count%len(sources) == 0 && count%len(destinations) == 0
	if len(sources) != len(destinations) && !(c.allowMulti && divides) {
		return c.errorf("src has %d nodes and dst has %d; they must be equal, or with allow_multi a multiple",
			len(sources), len(destinations))
	}

	for i := range count {
		src := sources[i*len(sources)/count]
		dst := destinations[i*len(destinations)/count]
		// A connection to an endpoint ends at its interface.
		src = cmp.Or(src.ownInterface, src)
		dst = cmp.Or(dst.ownInterface, dst)
		if err := g.checkLink(c, src, dst); err != nil {
			return err
		}
		g.addLinks(c.place, src, c.src.port, dst, c.dst.port)
	}
	return nil
}

// label is the name by which the user knows a router or an interface.
func (n *node) label() string { return cmp.Or(n.hostName, n.name) }

func (g *graph) checkLink(c connection, a, b *node) error {
	if earlier := g.links[[2]*node{a, b}]; earlier != nil {
		return c.errorf("line %d joins %s and %s already", earlier.line, a.label(), b.label())
	}
	switch {
	case a == b:
		return c.errorf("it joins %s to itself", a.label())
	case a.router == nil && b.router == nil:
		return c.errorf("it joins the endpoints %s and %s without a router, which is not modelled", a.label(), b.label())
	case len(g.links) >= 2*maxLinks:
		return c.errorf("more than the limit of %d links", maxLinks)
	}

	for _, end := range []*node{a, b} {
		if end.router == nil && end.links != nil {
			return c.errorf("line %d connects the endpoint %s already, and floogen wires only that link to it",
				end.links[0].line, end.label())
		}
	}
	return nil
}

// selected gives at least one node.
func (g *graph) selected(s selection) ([]*node, error) {
	if s.level != unstated {
		return g.onLevel(s)
	}
	return g.inSpans(nil, s, indexed(s.name, s.index...), s.spans)
}

// inSpans appends the nodes whose names are prefix and an index from each span. A span may run downwards.
func (g *graph) inSpans(nodes []*node, s selection, prefix string, spans [][2]int) ([]*node, error) {
	if len(spans) == 0 {
		n := g.byName[prefix]
		if n == nil {
			return nil, g.unknownNode(s, prefix)
		}
		return append(nodes, n), nil
	}

	first, last := spans[0][0], spans[0][1]
	for i := first; ; i += cmp.Compare(last, first) {
		var err error
		nodes, err = g.inSpans(nodes, s, indexed(prefix, i), spans[1:])
		if err != nil || i == last {
			return nodes, err
		}
	}
}

func (g *graph) unknownNode(s selection, name string) error {
	isElement := func(n *node) bool { return strings.HasPrefix(n.name, name+"_0") }
	if slices.ContainsFunc(g.nodes, isElement) {
		return s.errorf("%.60q is an array or a tree; choose from it by an index, a range or a level", name)
	}
	hint := ""
	if name == s.name {
		hint = suggest.Hint(name, slices.Sorted(maps.Keys(g.byName)))
	}
	return s.errorf("no router or endpoint is called %.60q%s", name, hint)
}

// onLevel goes by the start of the names, as floogen does, and so may take routers of several trees.
func (g *graph) onLevel(s selection) ([]*node, error) {
	var nodes []*node
	for _, n := range g.nodes {
		if !strings.HasPrefix(n.name, s.name) {
			continue
		}
		if n.level == unstated {
			return nil, s.errorf("a level is taken of all whose names start with %.60q, and %s is in no tree", s.name, n.name)
		}
		if n.level == s.level {
			nodes = append(nodes, n)
		}
	}
	if nodes == nil {
		return nil, s.errorf("no tree called %.60q has a level %d", s.name, s.level)
	}
	return nodes, nil
}
