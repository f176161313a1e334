package sim

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// maxForwardingBytes bounds a forwardingTable.
const maxForwardingBytes = 1 << 26

// forwardingTable is a route.Forwarding in one byte an entry, by host and then router,
// so that the entries on a packet's way lie near each other.
type forwardingTable struct {
	exits     []uint8  // one more than the link's place among the router's, or noExit, or toHost
	firstLink []linkID // by router
}

// Values of forwardingTable.exits.
const (
	noExit = 0 // no packet comes by
	toHost = 255
)

// newForwardingTable is nil unless the run has one lane, and the tables deliver every packet.
func newForwardingTable(e *engine, s *setup) *forwardingTable {
	// Only a matrix can send from a router's own endpoint, or to one.
	betweenAllHosts := e.listed == nil && (s.Matrix == nil || e.hosts == e.terminals())
	oneLane := s.forwarding.LaneMap == nil && e.allLanes == 1 && e.shared == nil
	fits := e.routers < int32(hopCount) && int(e.routers)*int(e.hosts) <= maxForwardingBytes
	if !e.allowsFastPaths(s) || !betweenAllHosts || !oneLane || !fits {
		return nil
	}

	t := &forwardingTable{exits: make([]uint8, e.routers*e.hosts), firstLink: make([]linkID, e.routers)}
	for id := e.channels - 1; id >= 0; id-- {
		t.firstLink[e.channel(id).From] = id
	}
	for dst := range e.hosts {
		if !t.addHost(e, s.forwarding, dst) {
			return nil
		}
	}
	return t
}

// addHost follows the tables from each router that has hosts, until they join a way that is known to arrive.
// It reports false if they lose or loop a packet, or if one entry a router cannot say what they do.
func (t *forwardingTable) addHost(e *engine, tables *route.Forwarding, dst int32) bool {
	host := &e.fabric.Terminals()[e.outside[dst]]
	if host.LMC != 0 {
		return false
	}

	exits := t.exits[dst*e.routers:][:e.routers]
	var path []int32
	for _, g := range e.groups {
		at := e.routerOf[g.first]
		path = path[:0]
		for exits[at] == noExit {
			path = append(path, at)
			port := tables.Port(fabric.RouterID(at), host.Address)
			channel, terminal := e.fabric.AtPort(fabric.RouterID(at), port)
			if terminal == e.outside[dst] {
				exits[at] = toHost
				break
			}
			exit := linkID(channel) - t.firstLink[at] + 1
			if channel == fabric.NoChannel || exit >= toHost {
				return false
			}
			exits[at] = uint8(exit)
			at = e.links[channel].to
		}
		if exits[at] != toHost && slices.Contains(path, at) {
			return false
		}
	}
	return true
}

// forwardedLink is the link by which a packet for the host dst leaves a router. Its only lane has the same number.
func (e *engine) forwardedLink(at, dst int32) linkID {
	exit := e.forwarding.exits[dst*e.routers+at]
	if exit == toHost {
		return e.wayOut(dst)
	}
	return e.forwarding.firstLink[at] + linkID(exit) - 1
}

// tagForwarded adds hops to the count of each flit, and tags it with its next lane.
// Its loads do not wait for each other, which hides their latency.
func (e *engine) tagForwarded(batch []flit, hops marks) {
	for i := range batch {
		f := &batch[i]
		f.marks += hops
		f.tag = e.forwardedLink(e.links[f.lane].to, f.dst)
	}
}

// forwardingRouter follows the engine's forwardingTable.
type forwardingRouter struct{ *engine }

func (r forwardingRouter) choose(in laneID, f *flit) (laneID, bool) {
	return r.forwardedLink(r.links[in].to, f.dst), true
}

func (r forwardingRouter) options(buf []laneID, in laneID, f *flit) []laneID {
	out, _ := r.choose(in, f)
	if out >= r.firstOut {
		return buf
	}
	return append(buf, out)
}
