package sim

import (
	"fmt"
	"slices"
)

// entry is a rule by which a head needs more room in a channel's buffer than its packet takes.
type entry struct {
	whole  int32    // the credits of an empty buffer, if it holds one packet at a time
	before []laneID // by lane: the one before it in its ring, or unrouted
}

// newEntry is nil if there is no such rule.
func newEntry(e *engine, c *Config) (*entry, error) {
	if c.onePacket() {
		e.notef("a buffer takes a packet only when it is empty")
		return &entry{whole: e.capacity}, nil
	}
	if len(c.Rings) == 0 {
		return nil, nil
	}
	links := e.linksOf()
	r := &entry{before: slices.Repeat([]laneID{unrouted}, int(e.firstIn))}
	for _, ring := range c.Rings {
		var lanes []laneID
		for _, hop := range ring {
			if uint(hop.Channel) >= uint(len(links)) || int32(hop.Lane) >= e.classLanes {
				return nil, fmt.Errorf("a ring has the buffer %+v, and the network does not", hop)
			}
			lanes = append(lanes, links[hop.Channel]<<e.laneBits+int32(hop.Lane))
		}
		for i, lane := range lanes {
			for class := int32(0); class < e.allLanes; class += e.classLanes {
				r.before[lanes[(i+1)%len(lanes)]+class] = lane + class
			}
		}
	}
	return r, nil
}

// linksOf gives the link of each channel, which on a mesh are numbered with gaps.
func (e *engine) linksOf() (links []linkID) {
	for id := range e.channels {
		if e.exists(id) {
			links = append(links, id)
		}
	}
	for _, id := range slices.Clone(links) {
		if e.direct != nil {
			links[e.direct[id]] = id
		}
	}
	return links
}

func (r *entry) need(in, out laneID, f *flit) int32 {
	switch flits := int32(f.left) + 1; {
	case r.before == nil:
		return r.whole
	case r.before[out] != unrouted && r.before[out] != in:
		return 2 * flits
	default:
		return flits
	}
}
