package sim

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// admission is a rule by which a head needs more room in a channel's buffer than its packet takes:
// one packet in a buffer, or the bubble rule.
type admission struct {
	whole  int32    // the credits of an empty buffer, if it holds one packet at a time
	before []laneID // under the bubble rule, by lane: the one before it in its ring, or unrouted
}

// newAdmission is nil if there is no such rule.
func newAdmission(e *engine, c *Config) (*admission, error) {
	if c.onePacket() {
		e.notef("a buffer takes a packet only when it is empty")
		return &admission{whole: e.capacity}, nil
	}
	if len(c.Rings) == 0 {
		return nil, nil
	}

	a := &admission{before: slices.Repeat([]laneID{unrouted}, int(e.firstIn))}
	links := e.linksByChannel()
	for _, ring := range c.Rings {
		lanes, err := e.lanesOfRing(ring, links)
		if err != nil {
			return nil, err
		}
		for i, lane := range lanes {
			next := lanes[(i+1)%len(lanes)]
			for class := int32(0); class < e.allLanes; class += e.classLanes {
				a.before[next+class] = lane + class
			}
		}
	}
	return a, nil
}

// lanesOfRing gives those of the first class.
func (e *engine) lanesOfRing(ring route.Ring, links []linkID) ([]laneID, error) {
	var lanes []laneID
	for _, hop := range ring {
		if uint(hop.Channel) >= uint(len(links)) || int32(hop.Lane) >= e.classLanes {
			return nil, fmt.Errorf("a ring has the buffer %+v, and the network does not", hop)
		}
		lanes = append(lanes, links[hop.Channel]<<e.laneBits+e.laneOver[hop.Lane])
	}
	return lanes, nil
}

// need is the credits without which the head f cannot go from one lane to another.
// It spells out f.length, so that engine.need stays small enough to be inlined.
func (a *admission) need(in, out laneID, f *flit) int32 {
	if a.before == nil {
		return a.whole
	}
	if a.before[out] != unrouted && a.before[out] != in {
		return 2 * (int32(f.left) + 1) // it enters a ring, and must leave a bubble there
	}
	return int32(f.left) + 1
}
