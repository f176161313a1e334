package sim

import "fmt"

// pool lets the lanes of a channel share one buffer. Each keeps a part for itself,
// without which one lane could block the others, and they would depend on each other.
type pool struct {
	e           *engine
	own, common int32
	inUse       []int32 // by lane
}

func newPool(e *engine, c *Config) (*pool, error) {
	// Two lanes do best with little of their own. Among more, the early ones would take all that is common.
	own := int32(c.LongestPacket())
	if e.allLanes > 2 {
		own = max(own, e.capacity/(2*e.allLanes))
	}
	p := &pool{e: e, own: own, common: e.capacity - own*e.allLanes, inUse: make([]int32, e.firstIn)}
	if p.common < 0 {
		return nil, fmt.Errorf("a shared buffer needs room for a packet on each of %d lanes, and has %d flits", e.allLanes, e.capacity)
	}
	for id := range e.lanes {
		e.lanes[id].credits = own + p.common
		if laneID(id) >= e.firstIn {
			e.lanes[id].credits = e.capacity / e.allLanes
		}
	}
	e.capacity = own + p.common
	return p, nil
}

// count notes that a lane has spent a credit, or got one back, and tells all lanes of its channel what is left.
func (p *pool) count(id laneID, change int32) {
	if id >= p.e.firstIn {
		return
	}
	p.inUse[id] += change
	first := id >> p.e.laneBits << p.e.laneBits
	free := p.common
	inUse := p.inUse[first:][:p.e.allLanes]
	for _, flits := range inUse {
		free -= max(flits-p.own, 0)
	}
	for k, flits := range inUse {
		p.e.lanes[first+laneID(k)].credits = free + max(p.own-flits, 0)
	}
}

// pin adds the room that a buffer which never drains takes from the other lanes.
func (p *pool) pin(pinned map[laneID]int32, in laneID) {
	first := in >> p.e.laneBits << p.e.laneBits
	for other := first; other < first+p.e.allLanes; other++ {
		if other != in {
			pinned[other] += max(int32(p.e.buffers[in].count)-p.own, 0)
		}
	}
}
