package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// noBuffer stands for a packet that still waits in its source.
const noBuffer route.Buffer = -1

// state is a place that a packet of one header can get to.
type state struct {
	buffer  route.Buffer
	parent  int32 // the state from which it was first reached, or −1 in a source
	first   int32 // its moves are journeys.moves[first:end]
	end     int32
	isReply bool
	exits   bool // a terminal will take it from here
	strays  bool // it may be handed to the wrong terminal
}

// journeys is the graph of all that packets with one header can do. Its first
// states are the sources, and the rest follow breadth first.
type journeys struct {
	header  route.Header
	sources []fabric.TerminalID
	states  []state
	moves   []int32
	// passes holds, for each illegal detour, the state where it starts and its first buffer.
	// Its move leads straight to the second, as the packet never waits in the first for room.
	passes [][2]int32
}

func (j *journeys) next(s int32) []int32 { return j.moves[j.states[s].first:j.states[s].end] }

func (j *journeys) multicast() bool { return j.header.Dest == fabric.NoTerminal }

// choices counts the ways out of state s, of which the packet takes one.
func (j *journeys) choices(s int32) int {
	if j.states[s].exits {
		return len(j.next(s)) + 1
	}
	return len(j.next(s))
}

// packet is a shortest way from a source to state s.
func (j *journeys) packet(s int32) check.Packet {
	path := []route.Buffer{}
	for ; j.states[s].parent >= 0; s = j.states[s].parent {
		path = append(path, j.states[s].buffer)
	}
	slices.Reverse(path)
	return check.Packet{Source: j.sources[s], Dest: j.header.Dest, Tag: j.header.Tag, Path: path}
}

// explorer unfolds a routing, one header at a time.
type explorer struct {
	routing  route.Routing
	fabric   *fabric.Fabric
	buffers  route.Buffers
	protocol route.Protocol      // nil if terminals do not reply
	opener   route.Opportunistic // nil unless illegal detours are followed too
	opened   [][2]route.Hop

	stateOf []int32 // by 2*buffer, plus 1 for a reply; 0 if not reached
	hops    []route.Hop
	current journeys
}

func newExplorer(r route.Routing) (*explorer, error) {
	if r.Lanes() < 1 || r.Lanes() > fabric.MaxLanes {
		return nil, fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, r.Lanes())
	}
	x := &explorer{routing: r, fabric: r.Fabric(), buffers: route.BuffersOf(r)}
	x.protocol, _ = r.(route.Protocol)
	x.stateOf = make([]int32, 2*x.buffers.Count())
	return x, nil
}

// each shows visit the journeys of every header, which are valid until it returns.
func (x *explorer) each(ctx context.Context, visit func(*journeys)) error {
	terminals := fabric.TerminalID(len(x.fabric.Terminals()))
	groups, hasGroups := x.routing.(route.Multicast)
	var headers []route.Header
	for dst := fabric.NoTerminal; dst < terminals; dst++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		sources := map[int32][]fabric.TerminalID{}
		for src := range terminals {
			switch headers = headers[:0]; {
			case dst == fabric.NoTerminal && hasGroups:
				headers = groups.Groups(headers, src)
			case dst != fabric.NoTerminal && dst != src:
				headers = x.routing.Headers(headers, src, dst)
			}
			for _, h := range headers {
				if h.Dest != dst {
					return fmt.Errorf("the routing gives a packet for terminal %d the header of terminal %d", dst, h.Dest)
				}
				sources[h.Tag] = append(sources[h.Tag], src)
			}
		}
		for _, tag := range slices.Sorted(maps.Keys(sources)) {
			j, err := x.unfold(route.Header{Dest: dst, Tag: tag}, sources[tag])
			if err != nil {
				return err
			}
			visit(j)
		}
	}
	return nil
}

func (x *explorer) unfold(h route.Header, sources []fabric.TerminalID) (*journeys, error) {
	j := &x.current
	for _, s := range j.states[len(j.sources):] {
		x.stateOf[stateKey(s.buffer, s.isReply)] = 0
	}
	*j = journeys{h, sources, j.states[:0], j.moves[:0], j.passes[:0]}
	for range sources {
		j.states = append(j.states, state{buffer: noBuffer, parent: -1})
	}
	for s := int32(0); int(s) < len(j.states); s++ {
		j.states[s].first = int32(len(j.moves))
		if err := x.expand(j, s); err != nil {
			return nil, err
		}
		j.states[s].end = int32(len(j.moves))
	}
	return j, nil
}

func stateKey(b route.Buffer, isReply bool) int {
	if isReply {
		return 2*int(b) + 1
	}
	return 2 * int(b)
}

// departure says how the packet in state s goes on: from which hop, under which
// header, and whether as a reply. It reports false where a terminal consumes it.
func (x *explorer) departure(j *journeys, s int32) (from route.Hop, h route.Header, isReply, goesOn bool) {
	here := j.states[s]
	if here.buffer == noBuffer {
		return route.AtTerminal(j.sources[s]), j.header, false, true
	}
	from, h = x.buffers.Hop(here.buffer), j.header
	inQueue := from.Channel == fabric.NoChannel
	switch {
	case inQueue && (here.isReply || j.multicast()):
		return from, h, true, false
	case inQueue:
		h, goesOn = x.protocol.Reply(h)
		return route.AtTerminal(from.Terminal), h, true, goesOn
	case here.isReply:
		h, _ = x.protocol.Reply(h)
	}
	return from, h, here.isReply, true
}

// routerAfter is the router that a packet is at once it has come by hop.
func routerAfter(f *fabric.Fabric, hop route.Hop) fabric.RouterID {
	if hop.Channel == fabric.NoChannel {
		return f.Terminals()[hop.Terminal].Router
	}
	return f.Channels()[hop.Channel].To
}

func (x *explorer) expand(j *journeys, s int32) error {
	from, h, isReply, goesOn := x.departure(j, s)
	if !goesOn {
		j.states[s].exits = true
		return nil
	}
	at := routerAfter(x.fabric, from)
	x.hops = x.routing.Next(x.hops[:0], at, from, h)
	for _, hop := range x.hops {
		if !x.leaves(hop, at) {
			return fmt.Errorf("the routing offers the hop %+v, which router %q does not have", hop, x.fabric.Routers()[at].Name)
		}
		buffer, waits := x.buffers.Behind(hop)
		switch {
		case hop.Channel == fabric.NoChannel && hop.Terminal != h.Dest && !j.multicast():
			j.states[s].strays = true
		case !waits:
			j.states[s].exits = true
		default:
			x.move(j, s, buffer, isReply)
		}
	}
	// Credits may never come, so they are no way out for a packet that has no other.
	if x.opener == nil || len(x.hops) == 0 {
		return nil
	}
	x.opened = x.opener.Opened(x.opened[:0], at, from, h)
	for _, hops := range x.opened {
		if min(hops[0].Channel, hops[1].Channel) < 0 || !x.leaves(hops[0], at) || !x.leaves(hops[1], routerAfter(x.fabric, hops[0])) {
			return fmt.Errorf("the routing opens the detour %+v, which does not start at router %q", hops, x.fabric.Routers()[at].Name)
		}
		first, _ := x.buffers.Behind(hops[0])
		second, _ := x.buffers.Behind(hops[1])
		j.passes = append(j.passes, [2]int32{s, first})
		x.move(j, s, second, isReply)
	}
	return nil
}

func (x *explorer) move(j *journeys, s int32, buffer route.Buffer, isReply bool) {
	known := &x.stateOf[stateKey(buffer, isReply)]
	if *known == 0 {
		*known = int32(len(j.states))
		j.states = append(j.states, state{buffer: buffer, parent: s, isReply: isReply})
	}
	j.moves = append(j.moves, *known)
}

func (x *explorer) leaves(hop route.Hop, at fabric.RouterID) bool {
	if int(hop.Lane) >= x.routing.Lanes() {
		return false
	}
	if hop.Channel == fabric.NoChannel {
		return uint(hop.Terminal) < uint(len(x.fabric.Terminals())) && x.fabric.Terminals()[hop.Terminal].Router == at
	}
	first, end := x.fabric.Out(at)
	return first <= hop.Channel && hop.Channel < end
}
