package sim

import "slices"

// This file has the waits that only messages bring: those of receive queues, and of multicast packets.

// blockedQueues lists the suspects that are receive queues, once for each blocked send queue that they wait for.
func (q *hostQueues) blockedQueues(suspects []laneID) []*stuck {
	lacksRoomIn := map[laneID][]laneID{} // by receive queue
	for _, id := range q.active {
		s := &q.sending[id]
		wayIn := s.next.lane
		if !s.isReady || q.willHaveRoom(wayIn, wayIn, &s.next, nil) {
			continue
		}
		for _, p := range s.line {
			if p.cause != nobody {
				lacksRoomIn[p.cause] = append(lacksRoomIn[p.cause], wayIn)
			}
		}
	}

	var all []*stuck
	for _, id := range suspects {
		for _, wayIn := range lacksRoomIn[id] {
			all = append(all, &stuck{lane: id, waitsFor: []laneID{wayIn}, first: &q.waiting[q.lanes[id].front]})
		}
	}
	return all
}

// blockedBranches lists a buffer once for each branch of its multicast packet that has no way on.
func (c *copier) blockedBranches(all []*stuck, in laneID, lost *obstacles) []*stuck {
	k := c.forks[in]
	if k == nil {
		return all // it has only just come to the front
	}
	for i := range k.branches {
		b := &k.branches[i]
		if b.sent > k.gone || b.out == nowhere {
			continue
		}
		options := b.offered
		if b.out != unrouted {
			options = []laneID{b.out}
		}
		if s := c.blockedAmong(options, in, &b.next, lost); s != nil {
			all = append(all, s)
		}
	}
	return all
}

// stalledLanes gives, for each lane that has room and yet stays held until a multicast flit has left some buffer, that
// buffer. These are the lanes of its branches, and all that the heads which they have sent ahead have taken since.
func (c *copier) stalledLanes(suspects []laneID) map[laneID]laneID {
	if c.cutThrough {
		return nil // no branch waits for another
	}
	stalledBy := map[laneID]laneID{}
	for _, in := range suspects {
		if in >= c.firstOut || c.forks[in] == nil || c.waiting[c.lanes[in].front].left == 0 {
			continue
		}
		ahead := c.appendHeld(nil, in)
		for i := 0; i < len(ahead); i++ {
			lane := ahead[i]
			stalledBy[lane] = in
			if lane < c.firstOut && c.isEmpty(lane) {
				ahead = c.appendHeld(ahead, lane)
			}
		}
	}
	return stalledBy
}

// appendHeld appends the lanes of the packet that is passing through a buffer. That has a fork, or else is empty.
func (c *copier) appendHeld(lanes []laneID, in laneID) []laneID {
	k := c.forks[in]
	if k == nil {
		if out := c.lanes[in].out; out >= 0 {
			return append(lanes, out)
		}
		return lanes
	}
	for _, b := range k.branches {
		if b.sent > 0 && b.out != nowhere && !slices.Contains(lanes, b.out) {
			lanes = append(lanes, b.out)
		}
	}
	return lanes
}

// isEmpty reports whether a lane has all its credits, so that no flit is in its buffer or on the way there.
func (e *engine) isEmpty(id laneID) bool {
	if e.shared != nil {
		return e.shared.inUse[id] == 0
	}
	return e.lanes[id].credits == e.capacity
}

// describeMessage fills in what describeWaiter leaves to the queues.
func (q *hostQueues) describeMessage(waiter *Waiter, s *stuck) {
	waiter.Link, waiter.Lane = q.describeLane(s.lane, s.first.dst)
	waiter.Message = messageName(q.messages, q.headerOf(s.first))
	waiter.Multicast = q.waiting[q.lanes[s.lane].front].isMulticast()
	if s.isHeld {
		waiter.Held = new(HeldLane)
		waiter.Held.Link, waiter.Held.Lane = q.describeLane(s.held, s.first.dst)
	}
}

// describeLane names a lane as a packet for the terminal dst takes it.
func (q *hostQueues) describeLane(id laneID, dst int32) (Link, int) {
	link := id >> q.laneBits
	k := q.placeOnLink(id)
	if id >= q.firstOut {
		link += dst - q.firstPort[dst]
	} else if id >= q.firstIn {
		return q.describe(link), q.sendQueues[k/q.allLanes*q.classLanes+k%q.classLanes]
	}
	return q.describe(link), slices.Index(q.lanesOf(q.planeOfLink(link)), k)
}
