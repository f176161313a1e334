package sim

import "fmt"

// sharedBuffers lets the lanes of a channel share one buffer. Each keeps a part for itself,
// without which one lane could block the others, and they would depend on each other.
type sharedBuffers struct {
	e           *engine
	own, common int32   // flits
	inUse       []int32 // by lane
}

// newSharedBuffers divides the buffer of each channel. The engine's capacity becomes the most that one lane can hold.
func newSharedBuffers(e *engine, packet int32) (*sharedBuffers, error) {
	// Two lanes do best with little of their own. Among more, the early ones would take all that is common.
	own := packet
	if e.allLanes > 2 {
		own = max(own, e.capacity/(2*e.allLanes))
	}
	common := e.capacity - own*e.allLanes
	if common < 0 {
		return nil, fmt.Errorf("a shared buffer needs room for a packet on each of %d lanes, and has %d flits",
			e.allLanes, e.capacity)
	}

	for id := range laneID(len(e.lanes)) {
		if id < e.firstIn {
			e.lanes[id].credits = own + common
		} else {
			e.lanes[id].credits = e.capacity / e.allLanes
		}
	}
	e.capacity = own + common
	return &sharedBuffers{e: e, own: own, common: common, inUse: make([]int32, e.firstIn)}, nil
}

// count notes that a lane has spent a credit, or got one back, and tells all lanes of its channel what is left.
func (s *sharedBuffers) count(id laneID, change int32) {
	e := s.e
	if id >= e.firstIn {
		return
	}
	s.inUse[id] += change

	first := id - e.placeOnLink(id)
	inUse := s.inUse[first:][:e.allLanes]
	free := s.common
	for _, flits := range inUse {
		free -= max(flits-s.own, 0)
	}
	for k, flits := range inUse {
		e.lanes[first+laneID(k)].credits = free + max(s.own-flits, 0)
	}
}

// pin adds the room that a buffer which never drains takes from the other lanes.
func (s *sharedBuffers) pin(pinned map[laneID]int32, in laneID) {
	e := s.e
	first := in - e.placeOnLink(in)
	for other := first; other < first+e.allLanes; other++ {
		if other != in {
			pinned[other] += max(int32(e.buffers[in].count)-s.own, 0)
		}
	}
}
