package sim

import (
	"math"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/route"
)

const (
	// ugalBias is by how many flits, in BookSim, the direct link's occupancy must exceed twice the detour's.
	ugalBias = 2
	// alwaysDetour is a bias that no occupancy outweighs.
	alwaysDetour = math.MinInt32 / 2
)

// classicRouter is MIN, Valiant and UGAL in one full mesh, as BookSim has them.
type classicRouter struct {
	*engine
	minimal bool
	bias    int32
}

func newClassicRouter(e *engine, s *setup) *classicRouter {
	return &classicRouter{engine: e, minimal: s.router == minimalKind, bias: detourBias(s)}
}

// detourBias makes Valiant a UGAL whose test always fails.
func detourBias(s *setup) int32 {
	if s.design.Selection == route.Valiant || s.Detour == enum.Always {
		return alwaysDetour
	}
	return ugalBias
}

// routeEntering tags flits from terminals with their first lane, for the case
// that they find their buffer empty. It runs before anything moves, because
// packets routed in the same step of a router see the same occupancy.
func (r *classicRouter) routeEntering(batch []flit) {
	e := r.engine
	links := e.links
	chance := e.chance
	for i := range batch {
		f := &batch[i]
		at := links[f.lane>>(e.laneBits&31)].to
		dst := e.routerOf[f.dst]
		row := at * e.routers // the first of the channels that leave here
		switch {
		case at == dst:
			f.tag = e.firstOut + f.dst<<(e.laneBits&31)
		case r.minimal:
			f.tag = (row + dst) << (e.laneBits & 31)
		default:
			via := chance.below(e.routers)
			f.tag = (row+dst)<<(e.laneBits&31) + 1
			if links[row+dst].used > 2*links[row+via].used+r.bias && via != at {
				f.tag = (row + via) << (e.laneBits & 31)
			}
		}
	}
	e.chance = chance
}

// options holds no choice: past its source a packet goes straight on, on the last lane.
func (r *classicRouter) options(buf []laneID, in laneID, f *flit) []laneID {
	at, dst := r.ends(in, f)
	if at == dst {
		return buf
	}
	return append(buf, r.meshLane(in, at, dst, r.classLanes-1))
}

func (r *classicRouter) choose(in laneID, f *flit) (laneID, bool) {
	at, dst := r.ends(in, f)
	switch {
	case at == dst:
		return r.exit(in, f)
	case in < r.firstIn:
		return r.meshLane(in, at, dst, r.classLanes-1), true
	}

	one := [1]flit{{lane: in, dst: f.dst}}
	r.routeEntering(one[:])
	return one[0].tag + r.classLane(in), true
}
