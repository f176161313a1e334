package floogen

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/traffic"
	"github.com/boomgate/boomgate/route"
)

// This file has the messages that FlooNoC's network interfaces make of AXI.

// channel is an AXI channel as a message. A write's AW and W beats are one packet, called aw.
type channel struct {
	message string
	bus     bus
	// plane is the physical link. class and queue are as in a traffic.Row.
	plane, class, queue string
	// response is the message that answers a request, and "" for a response.
	response string
	flits    int
	isWrite  bool
}

// channels lists each request, followed by its response.
func (c *config) channels() []channel {
	if !c.isSplit {
		return narrowChannels("")
	}

	write := channel{message: "wide_aw", bus: wide, plane: "wide", response: "wide_b", isWrite: true}
	readData := channel{message: "wide_r", bus: wide, plane: "wide"}
	switch c.routing.decoupling {
	case byLanes:
		write.class = "write"
		readData.class = "read"
		// The interface has one arbiter for both lanes, which a blocked write holds.
		write.queue = "wide"
		readData.queue = "wide"
	case byPlanes:
		write.plane = "wide_write"
		readData.plane = "wide_read"
	}
	return append(narrowChannels("narrow_"),
		write,
		channel{message: "wide_b", bus: wide, plane: "rsp", flits: 1},
		channel{message: "wide_ar", bus: wide, plane: "req", response: "wide_r", flits: 1},
		readData,
	)
}

func narrowChannels(prefix string) []channel {
	return []channel{
		{message: prefix + "aw", plane: "req", response: prefix + "b", isWrite: true},
		{message: prefix + "b", plane: "rsp", flits: 1},
		{message: prefix + "ar", plane: "req", response: prefix + "r", flits: 1},
		{message: prefix + "r", plane: "rsp"},
	}
}

// Traffic puts routes on what is left of the network under AXI: each manager reads and writes each subordinate
// on its bus, and a subordinate takes a request only as it sends the response.
// A named list of flows narrows that. One of messages takes its place, on the same planes and lanes.
func (n *Network) Traffic(ctx context.Context, named *traffic.List, routes traffic.Network) (*route.Design, error) {
	list, err := n.listUnder(named, routes)
	if err != nil {
		return nil, err
	}
	if countFlows(list) > traffic.MaxFlows {
		return nil, textio.Errorf(list.File, 0, "its managers' requests are %w", traffic.ErrTooManyFlows)
	}
	design, err := traffic.Protocol(ctx, list, routes)
	if err != nil {
		return nil, err
	}

	design.Messages.WithClasses = nil // the hardware has its classes, so no others are suggested
	design.OnlyWormhole = true

	scope := design.Scope
	endpoints := n.config.assumedOfEndpoints()
	switch {
	case named == nil:
		scope.Only = "the configuration's AXI"
		scope.Covers = "AXI from every manager to every subordinate, with its responses, on the planes " + planesOf(list)
	case !named.HasMessages():
		scope.Only = "the listed flows"
		scope.Covers = "only the listed flows, as AXI from managers to subordinates, with its responses, on the planes " +
			planesOf(list)
	default:
		for i := range endpoints {
			endpoints[i].Assumed = "but for the waits that the listed messages state, " + endpoints[i].Assumed
		}
	}
	scope.Caveats = slices.Concat(scope.Caveats, endpoints, n.config.gaps())
	if gap := n.graph.crossedPort(); gap != nil {
		scope = scope.With(route.Scope{Caveats: []route.Caveat{*gap}}) // other routes run on the same wires
	}
	if lanes := routes.Lanes(); lanes > 1 {
		scope.Only += " (on other hardware than floogen's)"
		scope.Assume("the routers are not those that floogen generates, as they have up to %d lanes where those have one",
			lanes)
	}
	return design.WithScope(scope), nil
}

// listUnder gives the messages that the hardware carries under a named list, which may be nil.
func (n *Network) listUnder(named *traffic.List, routes traffic.Network) (*traffic.List, error) {
	switch {
	case named == nil:
		return n.axi(routes.Fabric()), nil
	case named.HasMessages():
		return n.config.fitted(named, routes.Lanes())
	}
	return n.narrowed(named, routes.Fabric())
}

// axi is all traffic on what is left of the network. A response follows its requests.
func (n *Network) axi(left *fabric.Fabric) *traffic.List {
	list := &traffic.List{File: n.config.file, IsDamaged: left != n.Fabric}
	for _, ch := range n.config.channels() {
		list.Rows = append(list.Rows, n.rowsOf(ch, left)...)
	}
	return list
}

// rowsOf gives none if the channel's bus lacks managers or subordinates.
func (n *Network) rowsOf(ch channel, left *fabric.Fabric) []traffic.Row {
	isManager := func(ni *node) bool { return slices.Contains(ni.endpoint.manages, ch.bus) }
	isSubordinate := func(ni *node) bool { return slices.Contains(ni.endpoint.serves, ch.bus) }
	managers := n.hostsThat(isManager, left)
	subordinates := n.hostsThat(isSubordinate, left)
	if managers == nil || subordinates == nil {
		return nil
	}

	row := traffic.Row{Message: ch.message, Plane: ch.plane, Class: ch.class, Queue: ch.queue, Flits: ch.flits}
	if ch.response == "" {
		row.Src = subordinates
		return []traffic.Row{row}
	}
	row.Src = managers
	row.Dst = subordinates
	row.Causes = []string{ch.response}
	rows := []traffic.Row{row}

	canMulticast := ch.isWrite && n.config.isSplit && slices.Contains(n.config.routing.multicasts, ch.bus)
	if !canMulticast {
		return rows
	}
	row.Message += multicastSuffix
	row.Multicast = true
	row.Loopback = true
	row.Src = n.hostsThat(func(ni *node) bool { return isManager(ni) && ni.endpoint.isCollective() }, left)
	for _, e := range n.config.endpoints {
		isMember := func(ni *node) bool { return ni.endpoint == e && isSubordinate(ni) && ni.isInWidestMask() }
		row.Dst = n.hostsThat(isMember, left)
		if row.Src != nil && len(row.Dst) > 1 {
			rows = append(rows, row)
		}
	}
	return rows
}

const multicastSuffix = "_multicast"

func (e *endpointConfig) isCollective() bool {
	return slices.ContainsFunc(e.ranges, func(r addressRange) bool { return r.isCollective })
}

// isInWidestMask reports whether an interface belongs to the largest group of its array that a multicast can reach.
// A mask frees bits of the coordinates, so each side of that group is a power of two.
func (ni *node) isInWidestMask() bool {
	for dimension, size := range ni.endpoint.array {
		side := 1 << (bits.Len(uint(size)) - 1)
		if ni.index[dimension] >= side {
			return false
		}
	}
	return ni.endpoint.isCollective()
}

// hostsThat lists, in rising order, the hosts that are left of the chosen interfaces.
func (n *Network) hostsThat(isChosen func(*node) bool, left *fabric.Fabric) []fabric.TerminalID {
	var hosts []fabric.TerminalID
	for _, ni := range n.graph.interfaces {
		host := left.Same(n.Fabric.Hosts()[ni.id])
		if isChosen(ni) && host != fabric.NoTerminal && int(host) < len(left.Hosts()) {
			hosts = append(hosts, host)
		}
	}
	slices.Sort(hosts)
	return hosts
}

// planesOf lists the planes with their messages, as in "req (aw, ar), rsp (b, r)".
func planesOf(list *traffic.List) string {
	var planes []string
	messages := map[string][]string{}
	for _, row := range list.Rows {
		if messages[row.Plane] == nil {
			planes = append(planes, row.Plane)
		}
		message := row.Message
		if row.Class != "" {
			message += " on the " + row.Class + " lane"
		}
		messages[row.Plane] = append(messages[row.Plane], message)
	}

	for i, plane := range planes {
		planes[i] = fmt.Sprintf("%s (%s)", plane, strings.Join(slices.Compact(messages[plane]), ", "))
	}
	return strings.Join(planes, ", ")
}

func countFlows(list *traffic.List) int {
	flows := 0
	for _, row := range list.Rows {
		flows += len(row.Src) * len(row.Dst)
	}
	return flows
}

// assumedOfEndpoints is what the traffic asks of them, since no configuration shows their insides.
func (c *config) assumedOfEndpoints() []route.Caveat {
	all := []route.Caveat{
		{Assumed: "a manager takes responses, and finishes a write that it has begun, without waiting for the network; " +
			"it addresses only the subordinates of its bus, and never itself"},
		{Assumed: "a subordinate holds up a request only to send responses"},
	}
	if c.isSplit && c.routing.decoupling != byPlanes {
		all = append(all, route.Caveat{Assumed: "a wide subordinate takes writes while its read data waits, " +
			"since both use one link"})
	}
	return all
}

// gaps are what any traffic leaves out.
func (c *config) gaps() []route.Caveat {
	r := c.routing
	if r.collectives == nil {
		return nil
	}
	return []route.Caveat{{
		Assumed: "no packet waits in a router to be merged with others",
		Missing: fmt.Sprintf("%s:%d has %s, whose merging of responses and operands is not modelled",
			c.file, r.collectivePlace.line, strings.Join(r.collectives, ", ")),
		Supply: "Take collective out of the configuration to prove the rest.",
	}}
}
