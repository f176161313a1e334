package sim

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

const (
	noRouter int32 = -1
	// blindDraws is how often a source guesses at a usable detour before it lists them.
	blindDraws = 6
	// maxListed bounds the memory of those lists, in routers.
	maxListed = 1 << 22
)

// detours is BoomGate's choice wherever a packet starts to cross a full mesh: the direct
// link, or one detour drawn from those that the table allows or OFC has credits for.
type detours struct {
	*engine
	submeshes
	routing *route.Meshes // nil in a lone mesh
	minimal bool          // no mesh has a detour
	always  bool
	leased  bool
	lone    crossing // scratch
	// mostLimit keeps detours out of long queues, where a loan would lie for long. Static and dynamic OFC have no such bound.
	mostLimit int32
	pace      *pace           // or nil
	globals   [][]linkID      // by router, if packets may pass through a third group
	legal     map[int32][]int // by pair, for those with few detours
	listed    int
	usable    []int32 // scratch: reservations
	headers   []route.Header
	hops      []route.Hop
}

// crossing is a head that has a mesh to cross.
type crossing struct {
	*submesh
	here, goal       int32
	lane, detourLane int32 // within a link
	pressed          bool  // its pair may ask for loans
}

func newDetours(e *engine, c *Config) (r *detours, err error) {
	r = &detours{
		engine:    e,
		submeshes: loneMesh(&e.network),
		routing:   route.MeshesOf(c.Routing),
		always:    c.Detour == Always,
		legal:     map[int32][]int{},
	}
	r.lone.submesh = r.all[0]
	r.leased = c.OFC == Leased
	var shape route.Shape
	if r.routing != nil {
		shape, r.minimal = r.routing.Shape(), isMinimal(r.routing) && !c.usesOFC()
		if r.submeshes, err = submeshesOf(r.routing); err != nil {
			return nil, err
		}
	}
	if shape.GlobalDetours {
		r.globals = make([][]linkID, e.routers)
		for id, channel := range e.fabric.Channels() {
			if int(channel.From)/shape.GroupSize != int(channel.To)/shape.GroupSize {
				r.globals[channel.From] = append(r.globals[channel.From], linkID(id))
			}
		}
	}
	if c.Detour == Paced || (c.usesOFC() || shape.DetourLanes) && c.Detour != Unpaced {
		r.pace = newPace(r, c)
	}
	r.mostLimit = forever - 1
	if c.OFC == Leased && c.Plan().Leased() {
		r.mostLimit = 3 * int32(c.Plan().Lease.Window)
	} else if shape.DetourLanes {
		r.mostLimit = 3 * (2*r.longestLocal() + int32(c.LongestPacket()))
	}
	return r, nil
}

// longestLocal is the greatest delay of a link within a mesh.
func (r *detours) longestLocal() (longest cycle) {
	for _, m := range r.all {
		for pair := range m.size * m.size {
			if id := m.link(pair/m.size, pair%m.size); id != noLink {
				longest = max(longest, r.links[id].delay)
			}
		}
	}
	return longest
}

func (r *detours) choose(in laneID, f *flit) (laneID, bool) {
	if r.ofc != nil {
		r.ofc.passing[in].reservation = noReservation
	}
	at, dst := r.ends(in, f)
	switch x := &r.lone; {
	case at == dst:
		return r.exit(in, f)
	case r.routing != nil:
		return r.chooseLeg(in, f, at)
	case in < r.firstIn:
		return r.meshLane(in, at, dst, 0), true
	default:
		x.here, x.goal, x.lane, x.pressed = at, dst, r.classLane(in), false
		x.detourLane = x.lane
		if r.leased {
			return r.cross(in, f, x)
		}
		return r.pick(in, f, x)
	}
}

// chooseLeg is choose in a network of many meshes.
func (r *detours) chooseLeg(in laneID, f *flit, at int32) (laneID, bool) {
	class := r.classLane(in)
	leg := r.routing.Leg(fabric.RouterID(at), r.cameBy(in), r.header(in, f))
	x := crossing{goal: int32(leg.Goal), lane: class + int32(leg.Lane), detourLane: class + int32(leg.DetourLane)}
	direct := linkID(leg.Exit)
	if leg.Axis >= 0 {
		x.submesh = r.byAxis[leg.Axis][at]
		x.here = x.place(at)
		direct = x.link(x.here, x.goal)
	}
	roams := leg.Roams && f.marks&atVia == 0
	if roams && direct != noLink {
		if out := r.roam(in, f, direct, x.lane); out != nowhere {
			return out, false
		}
	}
	switch {
	case leg.Axis >= 0 && !leg.Begun && !r.minimal:
		return r.cross(in, f, &x)
	case direct == noLink:
		return nowhere, true
	}
	return direct<<r.laneBits + x.lane, !roams
}

// header picks by the packet itself among the ways around a failed global cable,
// since the tag of a flit is taken by OFC. Only routings with a lane for a third group have such ways.
func (r *detours) header(in laneID, f *flit) route.Header {
	h := route.Header{Dest: r.outside[f.dst]}
	if r.classLanes%3 == 0 {
		draw := random(uint64(f.source)<<32 | uint64(f.sent))
		r.headers = r.routing.Headers(r.headers[:0], r.outside[r.sources[f.source].terminal], h.Dest)
		h = r.headers[draw.below(int32(len(r.headers)))]
	}
	return h
}

func (r *detours) options(buf []laneID, in laneID, f *flit) []laneID {
	at, dst := r.ends(in, f)
	if at == dst {
		return buf
	}
	if r.routing == nil {
		return append(buf, r.meshLane(in, at, dst, 0))
	}
	r.hops = r.routing.Next(r.hops[:0], fabric.RouterID(at), r.cameBy(in), r.header(in, f))
	for _, hop := range r.hops {
		buf = append(buf, linkID(hop.Channel)<<r.laneBits+r.classLane(in)+int32(hop.Lane))
	}
	return buf
}

// cross is pick, with the count of traffic that leases need.
func (r *detours) cross(in laneID, f *flit, x *crossing) (laneID, bool) {
	out, stands := r.pick(in, f, x)
	if r.leased && out != nowhere && r.open(in, out, f) {
		r.ofc.leases.count(x, int32(f.left)+1)
	}
	return out, stands
}

// pick applies the rule: a detour is taken if twice its first link's occupancy is below the direct link's.
func (r *detours) pick(in laneID, f *flit, x *crossing) (laneID, bool) {
	direct := x.known(x.here, x.goal)
	limit := int32(forever)
	out := direct<<(r.laneBits&31) + x.lane
	forced := r.always || direct == noLink
	if !forced {
		limit = r.links[direct].used
		if limit == 0 || r.pace != nil && x.buckets[x.here].exceeded(r.now) {
			return out, false
		}
		if r.leased && r.ofc.leases.pressed(x, limit) {
			// In a saturated mesh every link holds a packet more than a round trip, which must not bar it.
			x.pressed = true
			limit = limit + 2*r.ofc.leases.packet
		}
		limit = min(limit, r.mostLimit)
	}
	via, reservation := r.draw(f, x, limit)
	switch {
	case via == noRouter && direct == noLink:
		return nowhere, true
	case via == noRouter || 2*r.links[x.known(x.here, via)].used >= limit:
		return out, false
	case reservation != noReservation:
		r.ofc.passing[in].reservation = reservation
	}
	out = x.known(x.here, via)<<(r.laneBits&31) + x.detourLane
	if r.pace != nil && !forced && r.open(in, out, f) {
		x.buckets[x.here].charge(r.now-r.pace.burst, int64(f.left)+1)
	}
	return out, false
}

// roam is the same rule for a way through a third group. Global links may be much longer
// than local ones, so it compares what they hold beyond a round trip of flits. It gives nowhere if the packet stays.
func (r *detours) roam(in laneID, f *flit, direct linkID, lane int32) laneID {
	at, dst := r.ends(in, f)
	beyond := func(id linkID) int32 { return r.links[id].used - r.fullyBusy(id) }
	own := r.globals[at]
	if len(own) == 0 || !r.always && beyond(direct) <= 0 {
		return nowhere
	}
	abroad := own[r.chance.below(int32(len(own)))]
	out := abroad<<r.laneBits + lane
	if !r.routing.Abroad(fabric.ChannelID(abroad), fabric.RouterID(dst)) || !r.open(in, out, f) {
		return nowhere
	}
	// A packet that has come from another router yields to this one's own hosts, which have no other way out.
	if !r.always && (2*beyond(abroad) >= beyond(direct) || in < r.firstIn && 4*r.links[abroad].used > 3*r.fullyBusy(abroad)) {
		return nowhere
	}
	return out
}

// draw picks evenly among the usable detours. Most pairs have so many that a
// guess soon finds one, and a list for every pair would take routers³ entries.
// Under leases, a pair that is not pressed draws as it would without OFC.
func (r *detours) draw(f *flit, x *crossing, limit int32) (via, reservation int32) {
	var first, count int32
	draws := blindDraws
	if r.leased && (x.pressed || limit == forever) {
		via, reservation = r.ofc.leases.draw(f, x, limit)
		if via != noRouter || limit != forever {
			return via, reservation
		}
		draws = 0
	} else if r.ofc != nil && !r.leased {
		first, count = r.ofc.ofPair(x.lane, x.pair(x.here, x.goal))
	}
	for range draws {
		pick := r.chance.below(x.size + count)
		if pick < x.size {
			if x.allows(x.here, pick, x.goal) {
				return pick, noReservation
			}
		} else if i := first + pick - x.size; r.ofc.covers(i, f) {
			return r.ofc.via(i, x), i
		}
	}
	r.usable = r.usable[:0]
	for i := first; i < first+count; i++ {
		if r.ofc.covers(i, f) {
			r.usable = append(r.usable, i)
		}
	}
	legal := r.list(x)
	switch pick := int(r.chance.below(int32(len(legal) + len(r.usable)))); {
	case pick < len(legal):
		return int32(legal[pick]), noReservation
	case len(r.usable) > 0:
		i := r.usable[pick-len(legal)]
		return r.ofc.via(i, x), i
	}
	return noRouter, noReservation
}

func (r *detours) list(x *crossing) []int {
	legal, known := r.legal[x.pair(x.here, x.goal)]
	if known {
		return legal
	}
	for via := range x.size {
		if x.allows(x.here, via, x.goal) {
			legal = append(legal, int(via))
		}
	}
	r.listed += len(legal)
	if r.listed > maxListed {
		clear(r.legal)
		r.listed = len(legal)
	}
	r.legal[x.pair(x.here, x.goal)] = legal
	return legal
}

// wentAround reports whether a delivered packet took more hops than the minimal path has, or found that broken.
func (r *detours) wentAround(f *flit) bool {
	at := r.routerOf[r.sources[f.source].terminal]
	dst := r.routerOf[f.dst]
	hops := f.marks & hopCount
	for ; at != dst && hops > 0; hops-- {
		c := r.routing.Minimal(fabric.RouterID(at), fabric.RouterID(dst))
		if c == fabric.NoChannel {
			return true
		}
		at = r.links[c].to
	}
	return hops > 0 || at != dst
}
