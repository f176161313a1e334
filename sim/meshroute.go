package sim

import (
	"math"

	"github.com/boomgate/boomgate/route"
)

// meshLane is lane k, of the class of lane in, on the mesh's channel a→b.
func (e *engine) meshLane(in laneID, a, b, k int32) laneID {
	return (a*e.routers+b)<<(e.laneBits&31) + e.classLane(in) + k
}

// ends gives the router that a flit in lane in is at, and that of its destination.
func (e *engine) ends(in laneID, f *flit) (at, dst int32) {
	return e.links[in>>(e.laneBits&31)].to, e.routerOf[f.dst]
}

// twoHops is the part of a mesh routing that is left after the source: a
// packet goes straight to its destination, on the last lane.
type twoHops struct{ *engine }

func (e twoHops) options(buf []laneID, in laneID, f *flit) []laneID {
	if at, dst := e.ends(in, f); at != dst {
		return append(buf, e.meshLane(in, at, dst, e.classLanes-1))
	}
	return buf
}

// classic is MIN, Valiant and UGAL as BookSim has them.
type classic struct {
	twoHops
	minimal bool
	// threshold is by how much the direct link's occupancy must exceed twice the detour's.
	threshold int32
}

func newClassic(e *engine, c *Config) *classic {
	r := &classic{twoHops{e}, c.Scheme == Minimal, 2}
	if c.Scheme == Valiant || c.Detour == Always {
		r.threshold = math.MinInt32 / 2
	}
	return r
}

func (r *classic) laneCount() int32 {
	if r.minimal {
		return 1
	}
	return 2
}

// routeEntering tags flits from terminals with their first lane, for the case
// that they find their buffer empty. It runs before anything moves, because
// packets routed in the same step of a router see the same occupancy.
func (r *classic) routeEntering(batch []flit) {
	e := r.engine
	links, chance := e.links, e.chance
	for i := range batch {
		f := &batch[i]
		at, dst := links[f.lane>>(e.laneBits&31)].to, e.routerOf[f.dst]
		switch row := at * e.routers; {
		case at == dst:
			f.tag = e.firstOut + f.dst<<(e.laneBits&31)
		case r.minimal:
			f.tag = (row + dst) << (e.laneBits & 31)
		default:
			via := chance.below(e.routers)
			f.tag = (row+dst)<<(e.laneBits&31) + 1
			if links[row+dst].used > 2*links[row+via].used+r.threshold && via != at {
				f.tag = (row + via) << (e.laneBits & 31)
			}
		}
	}
	e.chance = chance
}

func (r *classic) choose(in laneID, f *flit) (laneID, bool) {
	at, dst := r.ends(in, f)
	switch {
	case at == dst:
		return r.exit(in, f)
	case in < r.firstIn:
		return r.meshLane(in, at, dst, 1), true
	}
	var one [1]flit
	one[0].lane, one[0].dst = in, f.dst
	r.routeEntering(one[:])
	return one[0].tag + r.classLane(in), true
}

const (
	noRouter      int32 = -1
	noReservation int32 = -1
	// blindDraws is how often a source guesses at a usable detour before it lists them.
	blindDraws = 6
	// maxListed bounds the memory of those lists, in routers.
	maxListed = 1 << 22
)

// detours is BoomGate's routing on one lane: the direct link, or one detour
// drawn from those that the table allows or OFC has credits for.
type detours struct {
	twoHops
	table  *route.Table // nil allows every detour
	always bool
	pace   *pace            // or nil
	legal  map[linkID][]int // by pair, for those with few detours
	listed int
	usable []int32 // scratch: reservations
}

func newDetours(e *engine, c *Config) *detours {
	r := &detours{twoHops: twoHops{e}, table: c.Table, always: c.Detour == Always, legal: map[linkID][]int{}}
	if c.Detour == Paced || c.usesOFC() && c.Detour != Unpaced {
		r.pace = newPace(&e.network, cycle(2*c.LinkLatency+2*c.LongestPacket()))
	}
	return r
}

func (r *detours) choose(in laneID, f *flit) (laneID, bool) {
	at, dst := r.ends(in, f)
	if at == dst {
		return r.exit(in, f)
	}
	direct := r.meshLane(in, at, dst, 0)
	if in < r.firstIn {
		return direct, true
	}
	f.marks &^= illegal
	occupancy := r.links[at*r.routers+dst].used
	linked := r.table == nil || r.table.Linked(int(at), int(dst))
	forced := r.always || !linked
	if !forced && (occupancy == 0 || r.pace != nil && r.pace.exceeded(at, r.now)) {
		return direct, false
	}
	via, reservation := r.draw(in, f, at, dst)
	switch {
	case via == noRouter && !linked:
		return nowhere, true
	case via == noRouter, !forced && 2*r.links[at*r.routers+via].used >= occupancy:
		return direct, false
	case reservation != noReservation:
		f.marks |= illegal
		f.tag = reservation
	}
	out := r.meshLane(in, at, via, 0)
	if r.pace != nil && !forced && r.open(out, f) {
		r.pace.charge(at, r.now, int64(f.left)+1)
	}
	return out, false
}

// draw picks evenly among the usable detours. Most pairs have so many that a
// guess soon finds one, and a list for every pair would take routers³ entries.
func (r *detours) draw(in laneID, f *flit, src, dst int32) (via, reservation int32) {
	var first, count int32
	if r.ofc != nil {
		first, count = r.ofc.ofPair(r.classLane(in), src*r.routers+dst)
	}
	for range blindDraws {
		pick := r.chance.below(r.routers + count)
		if pick < r.routers {
			if r.allows(src, pick, dst) {
				return pick, noReservation
			}
		} else if i := first + pick - r.routers; r.ofc.covers(i, f) {
			return r.ofc.via(i), i
		}
	}
	r.usable = r.usable[:0]
	for i := first; i < first+count; i++ {
		if r.ofc.covers(i, f) {
			r.usable = append(r.usable, i)
		}
	}
	legal := r.list(src, dst)
	switch pick := int(r.chance.below(int32(len(legal) + len(r.usable)))); {
	case pick < len(legal):
		return int32(legal[pick]), noReservation
	case len(r.usable) > 0:
		i := r.usable[pick-len(legal)]
		return r.ofc.via(i), i
	}
	return noRouter, noReservation
}

func (r *detours) allows(src, via, dst int32) bool {
	if r.table == nil {
		return via != src && via != dst
	}
	return r.table.Legal(int(src), int(via), int(dst))
}

func (r *detours) list(src, dst int32) []int {
	legal, known := r.legal[src*r.routers+dst]
	if known {
		return legal
	}
	for via := range r.routers {
		if r.allows(src, via, dst) {
			legal = append(legal, int(via))
		}
	}
	if r.listed += len(legal); r.listed > maxListed {
		clear(r.legal)
		r.listed = len(legal)
	}
	r.legal[src*r.routers+dst] = legal
	return legal
}
