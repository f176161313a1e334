package floogen

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// maxSearched bounds the routers and the endpoints under ID and SRC, where each pair takes a search of the graph.
const maxSearched = 1 << 10

// Routes are those of the generated hardware, with a gap for each way in which it departs from the model.
func (n *Network) Routes(ctx context.Context) (*route.Design, error) {
	routes, err := n.routesOfAlgorithm(ctx)
	if err != nil {
		return nil, err
	}
	if gap := n.graph.crossedPort(); gap != nil {
		routes.Scope.Caveats = append(routes.Scope.Caveats, *gap)
	}
	return routes, nil
}

// MeaningOfTags tells hardware that loads the Routes which tag a packet must have, as clauses.
func (n *Network) MeaningOfTags() []string {
	switch algorithm := n.config.routing.algorithm; {
	case algorithm.isMirrored():
		return []string{fmt.Sprintf("a request has the tag %d and a response the tag %d", requestTag, responseTag)}
	case !algorithm.hasCoordinates() && algorithm != byTable:
		return []string{"the tag of a packet is the number of its source among the endpoints"}
	}
	return nil
}

func (n *Network) routesOfAlgorithm(ctx context.Context) (*route.Design, error) {
	routing := n.config.routing
	if routing.algorithm.hasCoordinates() {
		return n.dimensionOrder()
	}
	if max(len(n.graph.routers), len(n.graph.interfaces)) > maxSearched {
		return nil, routing.errorf("under %s the limit is %d routers, and as many endpoints", routing.algorithm, maxSearched)
	}
	if routing.algorithm == byTable {
		return n.tables(ctx)
	}
	return n.sourceRoutes(ctx)
}

// fieldMask has the bits of a field that floogen sizes for so many values.
func fieldMask(values int) int {
	if values == 1 {
		return 0b11 // it declares logic[-1:0]
	}
	return 1<<bits.Len(uint(values-1)) - 1
}

// defaultPort is where a router's address decoder sends a packet that no rule matches.
const defaultPort = 0

// tables are the routers' tables under ID.
func (n *Network) tables(ctx context.Context) (*route.Design, error) {
	tables := route.NewForwarding(n.Fabric)
	search := newSearch(n.graph)
	for _, r := range n.graph.routers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, dst := range n.graph.interfaces {
			port := defaultPort
			if dst.endpoint.serves != nil {
				path, err := search.shortestPath(r, dst)
				if err != nil {
					return nil, err
				}
				port = n.graph.links[[2]*node{r, path[1]}].port
			}
			tables.SetPort(fabric.RouterID(r.id), n.Fabric.Hosts()[dst.id].Address, fabric.Port(port))
		}
	}

	tables.Stated.Caveats = n.truncatedPorts(tables)
	isUnlisted := func(ni *node) bool { return ni.endpoint.serves == nil }
	if i := slices.IndexFunc(n.graph.interfaces, isUnlisted); i >= 0 {
		tables.Stated.IfBroken = []string{fmt.Sprintf("floogen's tables list only subordinates, so every router sends "+
			"a response for %s to its port %d. Give each manager a sbr_port_protocol too, or use SRC.",
			n.graph.interfaces[i].hostName, defaultPort)}
	}
	return route.DesignOf(tables), nil
}

// truncatedPorts is a gap if a rule cannot hold its port. floogen gives that field the width of an endpoint's ID.
func (n *Network) truncatedPorts(tables *route.Forwarding) []route.Caveat {
	highest := fieldMask(len(n.graph.interfaces))
	for _, r := range n.graph.routers {
		for _, host := range n.Fabric.Hosts() {
			port := int(tables.Port(fabric.RouterID(r.id), host.Address))
			if port <= highest {
				continue
			}
			return []route.Caveat{{
				OfRoutes: true,
				Assumed:  "the routers' tables are wide enough for their ports",
				Missing: fmt.Sprintf("%s:%d gives %s a port %d, and with %d endpoints floogen's tables hold none above %d",
					r.file, r.line, r.name, port, len(n.graph.interfaces), highest),
				Supply: "Use lower ports, or another route_algo.",
			}}
		}
	}
	return nil
}

// sourceRouting is SRC: a packet carries the port for each router on its way. The Tag of its header is its source.
type sourceRouting struct {
	network *Network
	// ports has the route from each host to each, or nil.
	ports [][][]fabric.Port
}

func (n *Network) sourceRoutes(ctx context.Context) (*route.Design, error) {
	routing := &sourceRouting{network: n}
	search := newSearch(n.graph)
	for _, src := range n.graph.interfaces {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		routes := make([][]fabric.Port, len(n.graph.interfaces))
		for _, dst := range n.graph.interfaces {
			if src == dst || haveOneRole(src.endpoint, dst.endpoint) {
				continue
			}
			path, err := search.shortestPath(src, dst)
			if err != nil {
				return nil, err
			}
			routes[dst.id] = n.graph.portsAlong(path[1:])
		}
		routing.ports = append(routing.ports, routes)
	}
	return route.DesignOf(routing), nil
}

// haveOneRole reports whether both are only managers, or both only subordinates. floogen gives those no route.
func haveOneRole(a, b *endpointConfig) bool {
	onlyManages := func(e *endpointConfig) bool { return e.manages != nil && e.serves == nil }
	onlyServes := func(e *endpointConfig) bool { return e.serves != nil && e.manages == nil }
	return onlyManages(a) && onlyManages(b) || onlyServes(a) && onlyServes(b)
}

// portsAlong gives the port by which a path leaves each node but its last.
func (g *graph) portsAlong(path []*node) []fabric.Port {
	ports := make([]fabric.Port, len(path)-1)
	for i := range ports {
		ports[i] = fabric.Port(g.links[[2]*node{path[i], path[i+1]}].port)
	}
	return ports
}

func (s *sourceRouting) Fabric() *fabric.Fabric { return s.network.Fabric }
func (s *sourceRouting) Lanes() int             { return 1 }

func (s *sourceRouting) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if s.ports[src][dst] == nil {
		return buf
	}
	return append(buf, route.Header{Dest: dst, Tag: int32(src)})
}

// Next finds its place on the route by following it, since a shortest path meets no router twice.
func (s *sourceRouting) Next(buf []route.Hop, at fabric.RouterID, _ route.Hop, h route.Header) []route.Hop {
	if h.Tag < 0 || int(h.Tag) >= len(s.ports) {
		return buf
	}
	r := s.network.graph.interfaces[h.Tag].links[0].to
	for _, port := range s.ports[h.Tag][h.Dest] {
		if r.id == int(at) {
			return appendHop(buf, s.Fabric(), at, port)
		}
		r = r.ports[port].to
	}
	return buf
}

// appendHop appends the hop that leaves by a port, unless that is open.
func appendHop(buf []route.Hop, f *fabric.Fabric, at fabric.RouterID, port fabric.Port) []route.Hop {
	channel, terminal := f.AtPort(at, port)
	switch {
	case channel != fabric.NoChannel:
		return append(buf, route.Over(channel, 0))
	case terminal != fabric.NoTerminal:
		return append(buf, route.AtTerminal(terminal))
	}
	return buf
}
