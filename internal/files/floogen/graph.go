package floogen

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file builds floogen's graph. Its nodes and edges must come in floogen's order, since that numbers the
// ports, and decides between paths of the same length.

// graph has the routers first, and then for each endpointConfig its endpoints and their interfaces.
type graph struct {
	nodes  []*node
	byName map[string]*node
	// routers and interfaces are in the order of the fabric's routers and hosts.
	routers, interfaces []*node
	links               map[[2]*node]*link // by their two ends
}

// node is a router, an endpoint, or the network interface between an endpoint and its router.
type node struct {
	place
	name  string
	order int   // among all nodes
	id    int   // among the routers, or the interfaces
	index []int // in its array
	level int   // in its tree, or unstated

	router   *routerConfig   // of a router
	endpoint *endpointConfig // of the others
	// ownInterface is set for an endpoint, and hostName for an interface.
	ownInterface *node
	hostName     string

	// next and previous are the nodes that edges lead to, and come from.
	next, previous []*node
	links          []*link // that leave it
	ports          []*link // of a router: those links by port, with nil for an open one
}

// link is one direction of a connection.
type link struct {
	place
	from, to *node
	back     *link
	// stated is the port of from that the file gives it, or unstated. port is the one that it gets.
	stated, port int
}

func buildGraph(c *config) (*graph, error) {
	g := &graph{byName: map[string]*node{}, links: map[[2]*node]*link{}}
	for _, r := range c.routers {
		if err := g.addRouters(r); err != nil {
			return nil, err
		}
	}
	for _, e := range c.endpoints {
		if err := g.addEndpoints(e); err != nil {
			return nil, err
		}
	}
	if len(g.routers) == 0 || len(g.interfaces) == 0 {
		return nil, textio.Errorf(c.file, 0, "a network needs routers and endpoints")
	}

	for _, con := range c.connections {
		if err := g.connect(con); err != nil {
			return nil, err
		}
	}
	for _, n := range g.interfaces {
		if n.links == nil {
			return nil, n.errorf("no connection joins the endpoint %s to a router", n.hostName)
		}
	}
	return g, nil
}

func (g *graph) addNode(n *node) error {
	if other := g.byName[n.name]; other != nil {
		return n.errorf("the name %s is taken by line %d", n.name, other.line)
	}
	n.order = len(g.nodes)
	g.nodes = append(g.nodes, n)
	g.byName[n.name] = n
	return nil
}

func (g *graph) addRouter(r *routerConfig, name string) (*node, error) {
	if len(g.routers) == maxRouters {
		return nil, r.errorf("more than the limit of %d routers", maxRouters)
	}
	n := &node{place: r.place, name: name, id: len(g.routers), level: unstated, router: r}
	g.routers = append(g.routers, n)
	return n, g.addNode(n)
}

func (g *graph) addRouters(r *routerConfig) error {
	switch {
	case r.array != nil:
		return g.addMesh(r)
	case r.tree != nil:
		return g.addSubtrees(r, nil, r.name, 0)
	}
	_, err := g.addRouter(r, r.name)
	return err
}

// indexed is the name of an element of an array or a tree.
func indexed(name string, index ...int) string {
	for _, i := range index {
		name += fmt.Sprint("_", i)
	}
	return name
}

func (g *graph) addMesh(r *routerConfig) error {
	for x := range r.array[0] {
		for y := range r.array[1] {
			n, err := g.addRouter(r, indexed(r.name, x, y))
			if err != nil {
				return err
			}
			n.index = []int{x, y}
			if r.autoConnect && x > 0 {
				g.addLinks(r.place, n, west, g.byName[indexed(r.name, x-1, y)], east)
			}
			if r.autoConnect && y > 0 {
				g.addLinks(r.place, n, south, g.byName[indexed(r.name, x, y-1)], north)
			}
		}
	}
	return nil
}

// addSubtrees adds the routers of a level below one parent, each followed by all that is below it.
func (g *graph) addSubtrees(r *routerConfig, parent *node, prefix string, level int) error {
	if level == len(r.tree) {
		return nil
	}
	for i := range r.tree[level] {
		n, err := g.addRouter(r, indexed(prefix, i))
		if err != nil {
			return err
		}
		n.level = level
		if r.autoConnect && parent != nil {
			g.addLinks(r.place, parent, unstated, n, unstated)
		}
		if err := g.addSubtrees(r, n, n.name, level+1); err != nil {
			return err
		}
	}
	return nil
}

// indices lists the elements of an array, the last index changing fastest. With no dimensions there is one.
func indices(array []int) [][]int {
	all := [][]int{nil}
	for _, count := range array {
		var longer [][]int
		for _, index := range all {
			for i := range count {
				longer = append(longer, append(slices.Clone(index), i))
			}
		}
		all = longer
	}
	return all
}

func (g *graph) addEndpoints(e *endpointConfig) error {
	count := 1
	for _, size := range e.array {
		count *= size
	}
	if len(g.interfaces)+count > maxEndpoints {
		return e.errorf("more than the limit of %d endpoints", maxEndpoints)
	}

	var endpoints, interfaces []*node
	for _, index := range indices(e.array) {
		name := indexed(e.name, index...)
		ni := &node{place: e.place, name: indexed(e.name+"_ni", index...), level: unstated, endpoint: e, hostName: name}
		ni.index = index
		ni.id = len(g.interfaces) + len(interfaces)
		endpoint := &node{place: e.place, name: name, level: unstated, endpoint: e, ownInterface: ni}
		if e.serves != nil {
			addEdge(ni, endpoint)
		}
		if e.manages != nil {
			addEdge(endpoint, ni)
		}
		endpoints = append(endpoints, endpoint)
		interfaces = append(interfaces, ni)
	}

	g.interfaces = append(g.interfaces, interfaces...)
	for _, n := range slices.Concat(endpoints, interfaces) {
		if err := g.addNode(n); err != nil {
			return err
		}
	}
	return nil
}

func addEdge(from, to *node) {
	from.next = append(from.next, to)
	to.previous = append(to.previous, from)
}

// addLinks joins a port of a to a port of b, in both directions.
func (g *graph) addLinks(at place, a *node, portOfA int, b *node, portOfB int) {
	forth := &link{place: at, from: a, to: b, stated: portOfA}
	forth.back = &link{place: at, from: b, to: a, stated: portOfB, back: forth}
	for _, l := range []*link{forth, forth.back} {
		addEdge(l.from, l.to)
		l.from.links = append(l.from.links, l)
		g.links[[2]*node{l.from, l.to}] = l
	}
}
