package verify

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// spot is a route.Buffer, or the front of a send queue at one port. Those have negative numbers.
type spot = route.Buffer

// copyGraph is where the copies of one multicast packet can be. It is a tree, unless a branch has a choice of hops.
type copyGraph struct {
	source fabric.TerminalID
	// copies has each after all that it leads to, and so the one in the send queue last.
	copies []packetCopy
	// mayBeOvertaken says that another packet can be at the front of its send queue too, on another lane.
	mayBeOvertaken bool
	// hashMayPart says that a hash picks the hop of several destinations, and so may not keep them together.
	hashMayPart bool
}

// packetCopy is a multicast packet in one spot, on its way to some of its destinations.
type packetCopy struct {
	spot spot
	// branches each need the packet. A branch lists the copies of which it may become any one.
	branches [][]int32
	// header is that of one of those destinations, for evidence. It has NoTerminal if each
	// of them could be there only under a header that is not its first.
	header route.Header
}

// maxCopies bounds those of all the multicast packets of a design, to about 1 GiB.
const maxCopies = 1 << 23

var (
	errTooManyCopies = errors.New("its packets have too many copies to follow")
	errCopyCircles   = errors.New("a copy can go round in a circle")
)

// copier builds the copyGraph of one packet.
type copier struct {
	*explorer
	packet  route.Multicast
	isFirst []bool // by header: no earlier one leads to the same host
	graph   copyGraph
	known   map[string]int32 // by spot and headers
	room    int              // for copies
}

// unfinished marks a known copy whose branches are still being followed.
const unfinished = -1

// copiesOf follows a packet from its send queue. It gives up on one that has more copies than there is room for.
func (x *explorer) copiesOf(packet route.Multicast, sendQueue spot, room int) (*copyGraph, error) {
	c := &copier{explorer: x, packet: packet, known: map[string]int32{}, room: room}
	c.graph.source = packet.Source
	c.graph.mayBeOvertaken = x.design.Messages.Handling(packet.Headers[0]).MayOvertake

	var all []int32
	hasHeader := map[fabric.TerminalID]bool{}
	for i, h := range packet.Headers {
		all = append(all, int32(i))
		host := x.fabric.FirstPort(h.Dest)
		c.isFirst = append(c.isFirst, !hasHeader[host])
		hasHeader[host] = true
	}
	_, err := c.follow(sendQueue, route.AtTerminal(packet.Source), all)
	return &c.graph, err
}

// follow adds the copy that has come to a spot by a hop, with some of the packet's headers.
func (c *copier) follow(at spot, from route.Hop, headers []int32) (int32, error) {
	key := copyKey(at, headers)
	number, isKnown := c.known[key]
	switch {
	case isKnown && number == unfinished:
		return 0, errCopyCircles
	case isKnown:
		return number, nil
	case len(c.known) >= c.room:
		return 0, errTooManyCopies
	}
	c.known[key] = unfinished

	here := packetCopy{spot: at, header: route.Header{Dest: fabric.NoTerminal}}
	if i := slices.IndexFunc(headers, func(h int32) bool { return c.isFirst[h] }); i >= 0 {
		here.header = c.packet.Headers[headers[i]]
	}
	for _, group := range c.partAt(at, from, headers) {
		if c.design.IsHashed() && len(group.hops) > 1 && len(group.headers) > 1 {
			c.graph.hashMayPart = true
		}
		var choices []int32
		for _, hop := range group.hops {
			buffer, _ := c.buffers.Behind(hop)
			next, err := c.follow(buffer, hop, group.headers)
			if err != nil {
				return 0, err
			}
			choices = append(choices, next)
		}
		here.branches = append(here.branches, choices)
	}

	c.known[key] = int32(len(c.graph.copies))
	c.graph.copies = append(c.graph.copies, here)
	return c.known[key], nil
}

func copyKey(at spot, headers []int32) string {
	key := binary.AppendVarint(nil, int64(at))
	for _, h := range headers {
		key = binary.AppendUvarint(key, uint64(h))
	}
	return string(key)
}

// headerGroup is destinations that a router offers the same hops, and that so stay together.
type headerGroup struct {
	hops    []route.Hop
	headers []int32
}

// partAt divides the headers of a copy among its branches. One in a receive queue has none.
func (c *copier) partAt(at spot, from route.Hop, headers []int32) []headerGroup {
	if c.buffers.IsQueue(at) {
		return nil
	}
	var groups []headerGroup
	for _, h := range headers {
		c.hops = c.design.Next(c.hops[:0], from.Router(c.fabric), from, c.packet.Headers[h])
		i := slices.IndexFunc(groups, func(g headerGroup) bool { return slices.Equal(g.hops, c.hops) })
		if i < 0 {
			i = len(groups)
			groups = append(groups, headerGroup{hops: slices.Clone(c.hops)})
		}
		groups[i].headers = append(groups[i].headers, h)
	}
	return groups
}

// stall is a branch of a long multicast packet, with its head in one spot, that waits for a buffer.
type stall struct {
	at      spot
	awaited route.Buffer
}

// eachStall shows visit every stall of the packet, and whether its branch has that hop alone.
func (g *copyGraph) eachStall(visit func(s stall, hasNoChoice bool)) {
	for _, here := range slices.Backward(g.copies) {
		for _, choices := range here.branches {
			for _, next := range choices {
				visit(stall{at: here.spot, awaited: g.copies[next].spot}, len(choices) == 1)
			}
		}
	}
}

// noSpot is one that no copy has.
const noSpot spot = -1

// eachStallHolding shows visit the stalls under which a sibling can hold one of some buffers.
// The packet then holds every spot from their fork to both, so the spot taken by another must not be among those.
func (g *copyGraph) eachStallHolding(wanted []bool, taken spot, visit func(s stall, hasNoChoice bool)) {
	leadsToWanted := make([]bool, len(g.copies))
	leads := func(choices []int32) bool {
		return slices.ContainsFunc(choices, func(next int32) bool { return leadsToWanted[next] })
	}
	for i, here := range g.copies {
		isWanted := here.spot >= 0 && wanted[here.spot]
		leadsToWanted[i] = here.spot != taken && (isWanted || slices.ContainsFunc(here.branches, leads))
	}

	hasSibling := make([]bool, len(g.copies)) // one that has parted further up, and may hold a wanted buffer
	for i, here := range slices.Backward(g.copies) {
		if here.spot == taken {
			continue
		}
		leading := 0
		for _, choices := range here.branches {
			if leads(choices) {
				leading++
			}
		}
		for _, choices := range here.branches {
			anotherLeads := leading > 1 || leading == 1 && !leads(choices)
			if !hasSibling[i] && !anotherLeads {
				continue
			}
			for _, next := range choices {
				hasSibling[next] = true
				visit(stall{at: here.spot, awaited: g.copies[next].spot}, len(choices) == 1)
			}
		}
	}
}
