package sim

import "math"

// escapes is TERA (Cano et al., arXiv 2510.14730). The routers stand in the rows
// of a square, and the links within a row or a column are the service network.
// Package route/tera states the same relation for the verifier.
type escapes struct {
	*engine
	row, column []int32 // by router
	scratch     []laneID
}

func newEscapes(e *engine) *escapes {
	width := int32(math.Ceil(math.Sqrt(float64(e.routers))))
	r := &escapes{engine: e}
	for i := range e.routers {
		r.row, r.column = append(r.row, i/width), append(r.column, i%width)
	}
	return r
}

// service is the next router in dimension order: along the row and then the
// column, or the other way round where the last row is too short.
func (r *escapes) service(at, dst int32) int32 {
	if r.row[at] == r.row[dst] || r.column[at] == r.column[dst] {
		return dst
	}
	if corner := at - r.column[at] + r.column[dst]; corner < r.routers {
		return corner
	}
	return dst - r.column[dst] + r.column[at]
}

// options also serves at the source, where every link outside the service
// network is one.
func (r *escapes) options(buf []laneID, in laneID, f *flit) []laneID {
	at, dst := r.ends(in, f)
	if at == dst {
		return buf
	}
	first := r.meshLane(in, at, 0, 0)
	buf = append(buf, first+dst<<r.laneBits)
	if escape := r.service(at, dst); escape != dst {
		buf = append(buf, first+escape<<r.laneBits)
	}
	if in >= r.firstIn {
		for via := range r.routers {
			if via != dst && r.row[via] != r.row[at] && r.column[via] != r.column[at] {
				buf = append(buf, first+via<<r.laneBits)
			}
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
	atSource, penalty := in >= r.firstIn, (7*(int32(f.left)+1)+1)/2
	best, least := r.meshLane(in, at, dst, 0), int32(math.MaxInt32)
	if atSource || r.open(best, f) {
		if least = r.links[best>>r.laneBits].used - penalty; least <= 0 {
			return best, false
		}
	}
	r.scratch = r.options(r.scratch[:0], in, f)
	others := r.scratch[1:]
	// Starting anywhere spreads ties over the links.
	start := r.chance.below(int32(len(others)))
	for _, part := range [...][]laneID{others[start:], others[:start]} {
		for _, out := range part {
			if used := r.links[out>>r.laneBits].used; used < least && (atSource || r.open(out, f)) {
				best, least = out, used
			}
		}
	}
	return best, false
}
