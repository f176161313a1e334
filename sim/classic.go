package sim

import (
	"math"
)

// meshLane is lane k, of the class of lane in, on the mesh's channel a→b.
func (e *engine) meshLane(in laneID, a, b, k int32) laneID {
	return (a*e.routers+b)<<(e.laneBits&31) + e.classLane(in) + k
}

// ends gives the router that a flit in lane in is at, and that of its destination.
func (e *engine) ends(in laneID, f *flit) (at, dst int32) {
	return e.links[in>>(e.laneBits&31)].to, e.routerOf[f.dst]
}

// classic is MIN, Valiant and UGAL as BookSim has them.
type classic struct {
	*engine
	minimal bool
	// threshold is by how much the direct link's occupancy must exceed twice the detour's.
	threshold int32
}

func newClassic(e *engine, c *Config) *classic {
	r := &classic{engine: e, minimal: c.Scheme == Minimal, threshold: 2}
	if c.Scheme == Valiant || c.Detour == Always {
		r.threshold = math.MinInt32 / 2
	}
	return r
}

// routeEntering tags flits from terminals with their first lane, for the case
// that they find their buffer empty. It runs before anything moves, because
// packets routed in the same step of a router see the same occupancy.
func (r *classic) routeEntering(batch []flit) {
	e := r.engine
	links, chance := e.links, e.chance
	for i := range batch {
		f := &batch[i]
		at := links[f.lane>>(e.laneBits&31)].to
		dst := e.routerOf[f.dst]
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

// options holds no choice: past its source a packet goes straight on, on the last lane.
func (r *classic) options(buf []laneID, in laneID, f *flit) []laneID {
	if at, dst := r.ends(in, f); at != dst {
		return append(buf, r.meshLane(in, at, dst, r.classLanes-1))
	}
	return buf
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
