package netfile

import "cmp"

// This file keeps the edges of a DOT file as Graphviz does, where a later statement may change an earlier edge.

// join states an edge from each tail to each head.
func (d *dotReader) join(tails, heads []dotPort, defaults, stated dotAttributes, line int) {
	fresh := dotEdge{
		ends:       [2]dotPort{{port: defaults["tailport"]}, {port: defaults["headport"]}},
		attributes: defaults.with(stated),
		line:       line,
	}
	for _, tail := range tails {
		for _, head := range heads {
			if !d.spend() {
				return
			}
			d.stateEdge(tail, head, fresh, stated)
		}
	}
}

// stateEdge changes the edge that a statement names again, or else adds fresh between the two nodes.
// An edge is named by its key, or in a strict graph by its ends alone.
func (d *dotReader) stateEdge(tail, head dotPort, fresh dotEdge, stated dotAttributes) {
	key, hasKey := stated["key"]
	same := d.find(tail, head, key)
	switch {
	case same != nil && (hasKey || d.strict):
		same.attributes = same.attributes.with(stated)
		if same.ends[0].node != tail.node {
			tail, head = head, tail
		}
		same.setPorts(tail, head, stated)
	case d.strict && d.find(tail, head, "") != nil:
		// A strict graph has no second edge, even under another key.
	case len(d.edges) == maxLinks:
		d.fail("more than the limit of %d links", maxLinks)
	default:
		if hasKey {
			d.known[dotKey{tail: tail.node, head: head.node, key: key}] = len(d.edges)
		}
		if d.strict {
			d.known[dotKey{tail: tail.node, head: head.node}] = len(d.edges)
		}
		fresh.ends[0].node = tail.node
		fresh.ends[1].node = head.node
		fresh.setPorts(tail, head, stated)
		d.edges = append(d.edges, fresh)
	}
}

// setPorts prefers an attribute to a port behind a node's name, and that to what the edge had.
func (e *dotEdge) setPorts(tail, head dotPort, stated dotAttributes) {
	e.ends[0].port = cmp.Or(stated["tailport"], tail.port, e.ends[0].port)
	e.ends[1].port = cmp.Or(stated["headport"], head.port, e.ends[1].port)
}

// find is the earlier edge with these ends and this key, or nil.
func (d *dotReader) find(tail, head dotPort, key string) *dotEdge {
	at, exists := d.known[dotKey{tail: tail.node, head: head.node, key: key}]
	if !exists && !d.directed {
		at, exists = d.known[dotKey{tail: head.node, head: tail.node, key: key}]
	}
	if !exists {
		return nil
	}
	return &d.edges[at]
}

// addLink puts a finished edge into the sketch.
func (d *dotReader) addLink(e dotEdge) error {
	// Graphviz warns of a port that no label shows, so our own files have these attributes.
	from, to := e.ends[0], e.ends[1]
	from.port = cmp.Or(e.attributes["sourceport"], from.port)
	to.port = cmp.Or(e.attributes["targetport"], to.port)

	oneWay := d.directed
	switch e.attributes["dir"] {
	case "forward":
		oneWay = true
	case "back":
		oneWay = true
		from, to = to, from
	case "both", "none":
		oneWay = false
	}

	attributes := map[string]string{
		"sourceport": from.port,
		"targetport": to.port,
		"latency":    e.attributes["latency"],
		"width":      e.attributes["width"],
		"weight":     e.attributes["weight"],
	}
	return d.connect(from.node, to.node, oneWay, attributes, e.line)
}

type dotEdge struct {
	ends       [2]dotPort
	attributes dotAttributes
	line       int
}

type dotPort struct {
	node int
	port string
}

// dotKey is that by which a statement can name an edge again.
type dotKey struct {
	tail, head int
	key        string
}
