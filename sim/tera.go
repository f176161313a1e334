package sim

import (
	"math"

	"github.com/boomgate/boomgate/internal/routing/tera"
)

// escapes is TERA's way of choosing among the hops that package tera allows.
type escapes struct {
	*engine
	square  tera.Square
	scratch []int32
}

func newEscapes(e *engine) *escapes {
	return &escapes{engine: e, square: tera.NewSquare(int(e.routers))}
}

func (r *escapes) options(buf []laneID, in laneID, f *flit) []laneID {
	if at, dst := r.ends(in, f); at != dst {
		r.scratch = r.square.Next(r.scratch[:0], at, dst, in >= r.firstIn)
		for _, to := range r.scratch {
			buf = append(buf, r.meshLane(in, at, to, 0))
		}
	}
	return buf
}

// choose takes the least occupied link, with a penalty of three and a half
// packets on those that do not reach the destination. A source waits for that
// link, which leaves the last room in the others to packets in transit. Those
// look only at open links, so that they never miss their escape.
func (r *escapes) choose(in laneID, f *flit) (laneID, bool) {
	at, dst := r.ends(in, f)
	if at == dst {
		return r.exit(in, f)
	}
	atSource := in >= r.firstIn
	penalty := (7*(int32(f.left)+1) + 1) / 2
	best := r.meshLane(in, at, dst, 0)
	least := int32(math.MaxInt32)
	if atSource || r.open(in, best, f) {
		least = r.links[best>>r.laneBits].used - penalty
		if least <= 0 {
			return best, false
		}
	}
	r.scratch = r.square.Next(r.scratch[:0], at, dst, atSource)
	others := r.scratch[1:]
	first := r.meshLane(in, at, 0, 0)
	// Starting anywhere spreads ties over the links.
	start := r.chance.below(int32(len(others)))
	for _, part := range [...][]int32{others[start:], others[:start]} {
		for _, to := range part {
			out := first + to<<r.laneBits
			if used := r.links[out>>r.laneBits].used; used < least && (atSource || r.open(in, out, f)) {
				best, least = out, used
			}
		}
	}
	return best, false
}
