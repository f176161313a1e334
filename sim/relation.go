package sim

import (
	"math"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// relation routes by asking a route.Routing at every hop.
type relation struct {
	*engine
	routing route.Routing
	anyOpen bool
	// narrowed is set when only some pairs send. Packets from a terminal to
	// itself would then be most of the traffic.
	narrowed bool
	headers  []route.Header
	hops     []route.Hop
	scratch  []laneID
}

func newRelation(e *engine, c *Config) *relation {
	r := &relation{engine: e, routing: c.Routing, anyOpen: c.Detour == Always}
	// Where the first few hosts reach all others, little can be missing.
	hosts := fabric.TerminalID(len(c.Routing.Fabric().Hosts()))
	for src := range min(hosts, 16) {
		for dst := range hosts {
			if src != dst && !r.narrowed {
				r.headers = r.routing.Headers(r.headers[:0], src, dst)
				r.narrowed = len(r.headers) == 0
			}
		}
	}
	return r
}

// label draws one of the headers that src may put on a packet for dst. It
// reports false if src never sends there.
func (r *relation) label(src, dst int32) (tag int32, ok bool) {
	if src == dst {
		return 0, !r.narrowed
	}
	r.headers = r.routing.Headers(r.headers[:0], r.outside[src], r.outside[dst])
	if len(r.headers) == 0 {
		return 0, false
	}
	return r.headers[r.chance.below(int32(len(r.headers)))].Tag, true
}

// next appends the lanes that the routing offers, and says whether it offers
// the packet's own terminal too. Hops that lead elsewhere lose the packet, as
// does a count of hops that only a forwarding loop could reach.
func (r *relation) next(buf []laneID, in laneID, f *flit) (lanes []laneID, arrived bool) {
	id, class := in>>r.laneBits, r.classLane(in)
	from := route.Over(fabric.ChannelID(id), fabric.Lane(in-id<<r.laneBits-class))
	if in >= r.firstIn {
		if id == r.wayIn(f.dst) {
			return buf, true
		}
		from = route.AtTerminal(r.outside[id-r.channels])
	}
	if f.marks&hopCount == hopCount {
		return buf, false
	}
	at, dst := fabric.RouterID(r.links[id].to), r.outside[f.dst]
	first, end := r.fabric.Out(at)
	r.hops = r.routing.Next(r.hops[:0], at, from, route.Header{Dest: dst, Tag: f.tag})
	for _, hop := range r.hops {
		if hop.Channel >= first && hop.Channel < end && int32(hop.Lane) < r.classLanes {
			buf = append(buf, int32(hop.Channel)<<r.laneBits+class+int32(hop.Lane))
		} else if hop.Terminal == dst && r.routerOf[f.dst] == int32(at) {
			arrived = true
		}
	}
	return buf, arrived
}

func (r *relation) options(buf []laneID, in laneID, f *flit) []laneID {
	if lanes, arrived := r.next(buf, in, f); !arrived {
		return lanes
	}
	return buf
}

// choose takes the least occupied of the open hops, and of equals the one
// that the routing prefers.
func (r *relation) choose(in laneID, f *flit) (laneID, bool) {
	lanes, arrived := r.next(r.scratch[:0], in, f)
	r.scratch = lanes
	switch {
	case arrived:
		return r.exit(in, f)
	case len(lanes) == 0:
		return nowhere, true
	}
	best, least := lanes[0], int32(math.MaxInt32)
	for _, out := range lanes {
		weight := r.links[out>>r.laneBits].used
		if r.anyOpen {
			weight = r.chance.below(math.MaxInt32)
		}
		if weight < least && r.open(out, f) {
			best, least = out, weight
		}
	}
	return best, len(lanes) == 1
}
