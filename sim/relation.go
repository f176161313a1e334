package sim

import (
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/route"
)

// maxDistances bounds the memory of the distances between routers.
const maxDistances = 1 << 26

// relation routes by asking a route.Routing at every hop.
type relation struct {
	*engine
	routing route.Routing
	source  sourceRouted // the routing again, if it is of that kind
	anyOpen bool
	inOrder bool // under anyOpen, it takes the first open hop
	hashed  bool
	salt    uint64 // of the hash

	headers   []route.Header
	hops      []route.Hop
	scratch   []laneID
	measure   func(dst fabric.RouterID) []uint16
	distances map[int32][]uint16 // by destination, then router
}

// sourceRouted is Valiant's routing or UGAL beyond one full mesh, where the source router writes the tag.
type sourceRouted interface {
	Scheme() string
	Tag(src, via, dst fabric.RouterID) int32
	Congested(src, via, dst fabric.RouterID, minimal, detour int32) bool
}

func newRelation(e *engine, c *Config) *relation {
	r := &relation{
		engine:    e,
		routing:   c.Routing,
		anyOpen:   c.Detour == Always,
		measure:   geometry.Distances(e.fabric),
		distances: map[int32][]uint16{},
	}
	r.hashed = designOf(c.Routing).IsHashed()
	r.salt = c.Seed
	if ordered, ok := designOf(c.Routing).Routing.(interface{ InOrder() bool }); ok {
		r.inOrder = ordered.InOrder()
	}
	r.source, _ = designOf(c.Routing).Routing.(sourceRouted)
	return r
}

// label draws one of the headers that src may put on a packet for dst. It
// reports false if src never sends there.
func (r *relation) label(src, dst int32) (tag int32, ok bool) {
	if src == dst || r.source != nil || r.signposts != nil {
		return 0, true
	}
	r.headers = r.routing.Headers(r.headers[:0], r.outside[src], r.outside[dst])
	if len(r.headers) == 0 {
		r.notef("packets are not sent between hosts that the routing has no header for")
		return 0, false
	}
	return r.headers[r.chance.below(int32(len(r.headers)))].Tag, true
}

// decide draws the router of a host, and tags the packet to pass it if the minimal path is congested.
func (r *relation) decide(in laneID, f *flit) {
	at, to := r.ends(in, f)
	src := fabric.RouterID(at)
	via := fabric.RouterID(r.routerOf[r.chance.below(r.hosts)])
	dst := fabric.RouterID(to)
	occupancy := func(tag int32) int32 {
		f.tag = tag
		r.scratch, _ = r.next(r.scratch[:0], in, f)
		if len(r.scratch) == 0 {
			return 0
		}
		return r.links[r.scratch[0]>>r.laneBits].used
	}
	f.tag = r.source.Tag(src, via, dst)
	if f.tag != 0 && r.source.Scheme() == string(UGAL) && !r.anyOpen {
		tag := f.tag
		if minimal := occupancy(0); !r.source.Congested(src, via, dst, minimal, occupancy(tag)) {
			f.tag = 0
		}
	}
}

// fullyBusy is the credits in use beyond which a link is congested: a round trip, or half of a small buffer.
func (e *engine) fullyBusy(id linkID) int32 { return min(2*e.links[id].delay, e.capacity/2) }

// cameBy is the hop that leads into lane in.
func (e *engine) cameBy(in laneID) route.Hop {
	id := in >> e.laneBits
	if in >= e.firstIn {
		return route.AtTerminal(e.outside[id-e.channels])
	}
	return route.Over(fabric.ChannelID(id), fabric.Lane(in-id<<e.laneBits-e.classLane(in)))
}

// next appends the lanes that the routing offers, and says whether it offers
// the packet's own terminal too, unless that has queues, which are lanes like any. Hops that lead elsewhere lose the packet, as
// does a count of hops that only a forwarding loop could reach.
func (r *relation) next(buf []laneID, in laneID, f *flit) (lanes []laneID, arrived bool) {
	id, class := in>>r.laneBits, r.classLane(in)
	if id == r.wayIn(f.dst) {
		return buf, true
	}
	if f.marks&hopCount == hopCount {
		return buf, false
	}
	at := fabric.RouterID(r.links[id].to)
	dst := r.outside[f.dst]
	first, end := r.fabric.Out(at)
	r.hops = r.routing.Next(r.hops[:0], at, r.cameBy(in), route.Header{Dest: dst, Tag: f.tag})
	for _, hop := range r.hops {
		if hop.Channel >= first && hop.Channel < end && int32(hop.Lane) < r.classLanes {
			buf = append(buf, int32(hop.Channel)<<r.laneBits+class+int32(hop.Lane))
		} else if hop.Terminal == dst && r.routerOf[f.dst] == int32(at) {
			arrived = r.queues == nil
			if !arrived && int32(hop.Lane) < r.classLanes {
				buf = append(buf, r.wayOut(f.dst)<<r.laneBits+class+int32(hop.Lane))
			}
		}
	}
	return buf, arrived
}

func (r *relation) options(buf []laneID, in laneID, f *flit) []laneID {
	if r.signposts != nil {
		if out, _ := r.choose(in, f); out < r.firstOut {
			return append(buf, out)
		}
	} else if lanes, arrived := r.next(buf, in, f); !arrived {
		return lanes
	}
	return buf
}

func (r *relation) choose(in laneID, f *flit) (laneID, bool) {
	if r.signposts != nil {
		return r.signposted(r.links[in].to, f.dst), true
	}
	if r.source != nil && in >= r.firstIn {
		r.decide(in, f)
	}
	lanes, arrived := r.next(r.scratch[:0], in, f)
	r.scratch = lanes
	switch {
	case arrived:
		return r.exit(in, f)
	case len(lanes) == 0:
		return nowhere, true
	case len(lanes) == 1:
		return lanes[0], true
	case r.hashed:
		return lanes[r.hash(in, f, int32(len(lanes)))], true
	case r.anyOpen || slices.Max(lanes) >= r.firstOut:
		return r.lightest(in, lanes, f), false
	}
	return r.preferShort(in, f, lanes), false
}

// hash is the same for all packets between two terminals at one router. When detours are forced, each packet is a flow of its own.
func (r *relation) hash(in laneID, f *flit, choices int32) int32 {
	h := random(r.salt<<32 ^ uint64(r.links[in>>r.laneBits].to))
	h = random(h.Uint64() ^ uint64(f.source)<<32 ^ uint64(f.dst))
	if r.anyOpen {
		h = random(h.Uint64() ^ uint64(f.sent))
	}
	return h.below(choices)
}

// lightest is the least occupied of the open lanes, and of equals the first. If none is open it is the first of all.
func (r *relation) lightest(in laneID, lanes []laneID, f *flit) laneID {
	best := lanes[0]
	least := int32(math.MaxInt32)
	for _, out := range lanes {
		weight := r.links[out>>r.laneBits].used
		if r.inOrder {
			weight = 0
		} else if r.anyOpen {
			weight = r.chance.below(math.MaxInt32)
		}
		if weight < least && r.open(in, out, f) {
			best, least = out, weight
		}
	}
	return best
}

// preferShort takes a hop that comes nearest to the destination. Once those are congested it draws
// one other, and takes that by the rule of a full mesh. A head that has long stood still takes any
// open hop, since a proof may rest on an escape that is no shortest way.
func (r *relation) preferShort(in laneID, f *flit, lanes []laneID) laneID {
	distance := r.distancesTo(r.routerOf[f.dst])
	short := 0
	nearest := uint16(math.MaxUint16)
	for i, out := range lanes {
		d := distance[r.links[out>>r.laneBits].to]
		if d < nearest {
			short, nearest = 0, d
		}
		if d == nearest {
			lanes[short], lanes[i], short = out, lanes[short], short+1
		}
	}
	best := r.lightest(in, lanes[:short], f)
	l := &r.links[best>>r.laneBits]
	switch {
	case short == len(lanes):
	case r.lanes[in].front != 0 && r.now-r.buffers[in].changed > 4*l.delay && !r.open(in, best, f):
		return r.lightest(in, lanes, f)
	case l.used > r.fullyBusy(best>>r.laneBits):
		if other := lanes[short+int(r.chance.below(int32(len(lanes)-short)))]; 2*r.links[other>>r.laneBits].used < l.used && r.open(in, other, f) {
			return other
		}
	}
	return best
}

// distancesTo counts the fewest channels from each router to dst.
func (r *relation) distancesTo(dst int32) []uint16 {
	if known := r.distances[dst]; known != nil {
		return known
	}
	if len(r.distances)*int(r.routers) > maxDistances {
		clear(r.distances)
	}
	r.distances[dst] = r.measure(fabric.RouterID(dst))
	return r.distances[dst]
}
