package floogen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// coordinate is the ID of a router or an endpoint under XY and YX. port counts a router's endpoints from eject.
type coordinate struct{ x, y, port int }

func (c coordinate) plus(d coordinate) coordinate {
	return coordinate{x: c.x + d.x, y: c.y + d.y, port: c.port + d.port}
}

// steps lead from a router to what is at each of its named ports.
var steps = [...]coordinate{north: {y: 1}, east: {x: 1}, south: {y: -1}, west: {x: -1}, eject: {}}

var portNames = [...]string{north: "North", east: "East", south: "South", west: "West", eject: "Eject"}

// The Tag of a header. Only a mirrored routing gives responses their own.
const (
	requestTag = iota
	responseTag
)

// dimensionOrder compares coordinates as FlooNoC's router does. That knows nothing of the mesh's boundary, and so
// sends a packet out of it if its first dimension says so.
type dimensionOrder struct {
	network        *Network
	algorithm      algorithm
	routers, hosts []coordinate
}

func (n *Network) dimensionOrder() (*route.Design, error) {
	d := &dimensionOrder{network: n, algorithm: n.config.routing.algorithm}
	for _, r := range n.graph.routers {
		d.routers = append(d.routers, coordinate{x: r.index[0], y: r.index[1]}.plus(r.router.offset))
	}

	isOnBoundary := false
	for _, ni := range n.graph.interfaces {
		down := ni.links[0].back
		if down.stated == unstated || down.stated > eject {
			return nil, down.errorf("under %s, %s takes its coordinates from its router's port; "+
				"name that with dst_dir or src_dir, as North, East, South, West or Eject", d.algorithm, ni.hostName)
		}
		host := d.routers[down.from.id].plus(steps[down.stated]).plus(ni.endpoint.offset)
		if host.port != 0 && !n.config.routing.hasAddressMap {
			return nil, ni.errorf("a port_id is not modelled without use_id_table, as no address holds it")
		}
		d.hosts = append(d.hosts, host)
		isOnBoundary = isOnBoundary || down.stated != eject
	}
	d.fitToFields()

	design := route.DesignOf(d)
	design.NameEntry = d.nameEntry
	if d.algorithm.isMirrored() {
		// An exported table has both routings, and must say which is for what.
		design.Scope.Caveats = []route.Caveat{{
			OfRoutes: true,
			Assumed:  fmt.Sprintf("requests take the routes of tag %d, and responses those of tag %d", requestTag, responseTag),
		}}
	}
	if isOnBoundary {
		design.Scope.IfBroken = []string{"An endpoint on the mesh's boundary has coordinates outside it, so " +
			"dimension order may leave the mesh too early, or need a turn that the routers lack. " +
			"If such pairs never talk, list those that do in a file of flows. Otherwise use ID or SRC."}
	}
	return design, nil
}

// fitToFields counts from the lowest endpoint, in as many bits as the endpoints need. A router beyond them wraps round.
func (d *dimensionOrder) fitToFields() {
	byX := func(a, b coordinate) int { return cmp.Compare(a.x, b.x) }
	byY := func(a, b coordinate) int { return cmp.Compare(a.y, b.y) }
	lowX, lowY := slices.MinFunc(d.hosts, byX).x, slices.MinFunc(d.hosts, byY).y
	maskX := fieldMask(slices.MaxFunc(d.hosts, byX).x - lowX + 1)
	maskY := fieldMask(slices.MaxFunc(d.hosts, byY).y - lowY + 1)
	maskPort := 1<<d.network.config.routing.portBits - 1

	for _, all := range [][]coordinate{d.routers, d.hosts} {
		for i, c := range all {
			all[i] = coordinate{x: (c.x - lowX) & maskX, y: (c.y - lowY) & maskY, port: c.port & maskPort}
		}
	}
}

func (d *dimensionOrder) Fabric() *fabric.Fabric { return d.network.Fabric }
func (d *dimensionOrder) Lanes() int             { return 1 }

func (d *dimensionOrder) Headers(buf []route.Header, _, dst fabric.TerminalID) []route.Header {
	buf = append(buf, route.Header{Dest: dst, Tag: requestTag})
	if d.algorithm.isMirrored() {
		buf = append(buf, route.Header{Dest: dst, Tag: responseTag})
	}
	return buf
}

func (d *dimensionOrder) takesXFirst(h route.Header) bool {
	requestsDo := d.algorithm == xy || d.algorithm == xyMirrored
	return requestsDo == (h.Tag == requestTag)
}

// port is the one that a router selects. It may not exist.
func (d *dimensionOrder) port(at fabric.RouterID, h route.Header) int {
	here, there := d.routers[at], d.hosts[h.Dest]
	movesInX := here.x != there.x && (d.takesXFirst(h) || here.y == there.y)
	switch {
	case movesInX && there.x < here.x:
		return west
	case movesInX:
		return east
	case there.y < here.y:
		return south
	case there.y > here.y:
		return north
	}
	return eject + there.port
}

// isTiedOff reports whether the router's crossbar lacks a connection, by its NoLoopback and XYRouteOpt.
// floogen leaves both on. A packet that needs such a connection waits for ever.
func (d *dimensionOrder) isTiedOff(in, out int, h route.Header) bool {
	isInX := func(port int) bool { return port == east || port == west }
	isInY := func(port int) bool { return port == north || port == south }
	if d.takesXFirst(h) {
		return in == out || isInY(in) && isInX(out)
	}
	return in == out || isInX(in) && isInY(out)
}

func (d *dimensionOrder) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	out := d.port(at, h)
	if out >= len(d.network.graph.routers[at].ports) || d.isTiedOff(int(from.InPort(d.Fabric())), out, h) {
		return buf
	}
	return appendHop(buf, d.Fabric(), at, fabric.Port(out))
}

// nameEntry is route.Traits.NameEntry. It is not told a packet's input, so it looks for an endpoint that is cut off.
func (d *dimensionOrder) nameEntry(at fabric.RouterID, h route.Header) (entry, loss string) {
	ports := d.network.graph.routers[at].ports
	out := d.port(at, h)
	if out >= len(ports) || ports[out] == nil {
		return "", fmt.Sprintf("its coordinates select port %s, which leads nowhere", portName(out))
	}
	if next := ports[out].to; next.router == nil && next.id != int(h.Dest) {
		return "", fmt.Sprintf("its coordinates select port %s, which leads to %s", portName(out), next.hostName)
	}
	for in, l := range ports {
		if l != nil && l.to.router == nil && in != out && d.isTiedOff(in, out, h) {
			return "", fmt.Sprintf("the router has no turn from %s to %s", portName(in), portName(out))
		}
	}
	return "", ""
}

func portName(port int) string {
	if port < len(portNames) {
		return portNames[port]
	}
	return fmt.Sprint(port)
}
