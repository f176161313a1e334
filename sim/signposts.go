package sim

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// maxSignposts bounds the bytes of signposts.
const maxSignposts = 1 << 26

// signposts is forwarding tables in one byte an entry, by host and then router,
// so that the entries on a packet's way lie near each other.
type signposts struct {
	ways     []uint8  // 0 if no packet comes by, or else one more than the link's place among the router's
	firstOut []linkID // by router
}

const arrives = 255

// newSignposts is nil unless the routing is tables on one lane that deliver every packet.
func newSignposts(e *engine, routing route.Routing) *signposts {
	tables := route.ForwardingOf(routing)
	ok := tables != nil
	if !ok || tables.LaneMap != nil || e.listed != nil || e.allLanes > 1 || e.routers >= int32(hopCount) || int(e.routers)*int(e.hosts) > maxSignposts {
		return nil
	}
	s := &signposts{ways: make([]uint8, e.routers*e.hosts), firstOut: make([]linkID, e.routers)}
	for id := e.channels - 1; id >= 0; id-- {
		s.firstOut[e.channel(id).From] = id
	}
	for dst := range e.hosts {
		if !s.addHost(e, tables, dst) {
			return nil
		}
	}
	return s
}

// addHost follows the tables from each router that has hosts, until they join a way that is known to arrive.
func (s *signposts) addHost(e *engine, tables *route.Forwarding, dst int32) bool {
	host := &e.fabric.Terminals()[e.outside[dst]]
	ways := s.ways[dst*e.routers:][:e.routers]
	var path []int32
	for _, g := range e.groups {
		at := e.routerOf[g.first]
		for path = path[:0]; ways[at] == 0; {
			path = append(path, at)
			channel, terminal := e.fabric.AtPort(fabric.RouterID(at), tables.Port(fabric.RouterID(at), host.Address))
			if terminal == e.outside[dst] {
				ways[at] = arrives
				break
			}
			if channel == fabric.NoChannel || linkID(channel)-s.firstOut[at]+1 >= arrives {
				return false
			}
			ways[at] = uint8(linkID(channel) - s.firstOut[at] + 1)
			at = e.links[channel].to
		}
		if ways[at] != arrives && slices.Contains(path, at) {
			return false
		}
	}
	return host.LMC == 0
}

// signposted is the link by which a packet for the host dst leaves a router.
func (e *engine) signposted(at, dst int32) linkID {
	way := e.signposts.ways[dst*e.routers+at]
	if way == arrives {
		return e.wayOut(dst)
	}
	return e.signposts.firstOut[at] + linkID(way) - 1
}

// followSignposts tags flits with their next lane. Its loads do not wait for each other, which hides their latency.
func (e *engine) followSignposts(batch []flit, hops marks) {
	for i := range batch {
		f := &batch[i]
		f.marks, f.tag = f.marks+hops, e.signposted(e.links[f.lane].to, f.dst)
	}
}
