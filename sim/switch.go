package sim

import "slices"

// Values of lane.out.
const (
	unrouted laneID = -1
	nowhere  laneID = -2 // the packet is being dropped
)

// Values of lane.freeAt while a packet is crossing.
const (
	held   = forever - 1
	wanted = forever // and another head waits
)

// turnFlits is how many flits a buffer passes in one turn. A cycle has two
// turns, so at most four flits and two packets leave a buffer in it, for each flit of the widest channel.
const turnFlits = 2

// switchFlits moves flits across every router. Whoever has waited longest goes
// first, which shares a contended output as evenly as a round-robin arbiter.
func (e *engine) switchFlits() {
	if e.classic != nil {
		for batch := range e.entering.due(e.now) {
			e.classic.routeEntering(batch)
		}
		e.arbitrate()
	}
	blocked, served := e.busy[:0], e.served[:0]
	for _, in := range e.busy {
		switch out := e.lanes[in].out; {
		case out >= 0 && e.lanes[out].credits == 0 && e.ofc == nil, !e.takeTurn(in):
			blocked = append(blocked, in)
		case e.lanes[in].front != 0:
			served = append(served, in)
		}
	}
	e.busy, e.served = blocked, served
	e.arrive()
	for _, in := range served {
		e.takeTurn(in)
		if e.lanes[in].front != 0 {
			e.busy = append(e.busy, in)
		}
	}
}

// arrive takes the flits that are due at a router, and counts their hops.
func (e *engine) arrive() {
	for batch := range e.crossing.due(e.now) {
		if e.express {
			e.routeCrossing(batch)
			e.passThrough(batch)
			continue
		}
		for i := range batch {
			batch[i].marks++
			e.enter(&batch[i])
		}
	}
	for batch := range e.entering.due(e.now) {
		if e.express && e.signposts != nil {
			e.followSignposts(batch, 0)
		}
		if e.express && (e.signposts != nil || e.classic != nil) {
			e.passThrough(batch)
			continue
		}
		for i := range batch {
			e.enter(&batch[i])
		}
	}
	e.crossing.forget(e.now)
	e.entering.forget(e.now)
}

// enter lets a flit into its buffer. One that finds the buffer empty and its
// way open passes through without being stored.
func (e *engine) enter(f *flit) {
	in := f.lane
	if l := &e.lanes[in]; l.front == 0 {
		if e.classic != nil && in >= e.firstIn && f.marks&head != 0 && f.tag < e.firstOut {
			l.out = f.tag + e.classLane(in)
		}
		if e.advance(in, f) {
			return
		}
	}
	e.store(in, f)
}

func (e *engine) store(in laneID, f *flit) {
	b := &e.buffers[in]
	if b.count == 0 {
		e.busy = append(e.busy, in)
	}
	e.enqueue(in, f)
	b.count++
	b.changed = e.now
	b.peak = max(b.peak, b.count)
}

func (e *engine) enqueue(in laneID, f *flit) {
	at := e.spare
	if at == 0 {
		at = int32(len(e.waiting))
		if int(at) == cap(e.waiting) {
			// append grows long slices by a quarter, and would leave four times the garbage.
			e.waiting = slices.Grow(e.waiting, int(at))
		}
		e.waiting = append(e.waiting, flit{})
	}
	e.spare = e.waiting[at].lane
	e.waiting[at] = *f
	e.waiting[at].lane = 0
	if e.lanes[in].front == 0 {
		e.lanes[in].front = at
	} else {
		e.waiting[e.buffers[in].back].lane = at
	}
	e.buffers[in].back = at
}

func (e *engine) dequeue(l *lane) {
	at := l.front
	l.front = e.waiting[at].lane
	e.waiting[at].lane = e.spare
	e.spare = at
}

// takeTurn reports whether any flit left the buffer.
func (e *engine) takeTurn(in laneID) bool {
	l, b := &e.lanes[in], &e.buffers[in]
	packets := 0
	for moved := range turnFlits * e.widest {
		f := &e.waiting[l.front]
		if !e.advance(in, f) {
			return moved > 0
		}
		e.dequeue(l)
		b.count--
		b.changed = e.now
		if f.left == 0 {
			packets++
		}
		if packets == e.widest || l.front == 0 {
			break
		}
	}
	return true
}

// advance takes f, the first flit of lane in, across the switch if it can go.
func (e *engine) advance(in laneID, f *flit) bool {
	from := &e.lanes[in]
	out, stands := from.out, true
	if out == unrouted {
		out, stands = e.router.choose(in, f)
	}
	if out == nowhere {
		e.drop(in, f)
		return true
	}
	to := &e.lanes[out]
	prepaid := e.ofc != nil && e.ofc.prepaid(in, out, f)
	if f.marks&head != 0 && to.freeAt > e.now || to.credits < e.need(in, out, f) && !prepaid {
		if f.marks&head != 0 && to.freeAt == held {
			to.freeAt = wanted
		}
		if e.ofc != nil && e.ofc.leases != nil && !prepaid && to.credits < e.need(in, out, f) {
			e.ofc.leases.keepFor(out)
		}
		if stands {
			from.out = out
		}
		return false
	}
	from.out = to.admit(out, f, e.now)
	if !prepaid {
		to.credits--
	}
	if e.pool != nil {
		e.pool.count(out, 1)
	}
	sent := e.transmit(in, out, f)
	if e.ofc == nil || !e.ofc.account(in, sent, prepaid) {
		e.sendCredit(in)
	}
	return true
}

// admit holds lane id from a packet's head to its tail. It returns where the
// flit behind f is to go.
func (l *lane) admit(id laneID, f *flit, now cycle) laneID {
	if f.left > 0 {
		l.freeAt = max(l.freeAt, held)
		return id
	}
	// A lane that was wanted rests until the next cycle, so that the head which
	// has waited is not overtaken by one that is served later in this.
	if l.freeAt == wanted {
		l.freeAt = now + 1
	} else {
		l.freeAt = 0
	}
	return unrouted
}

// need is the credits without which f cannot cross.
func (e *engine) need(in, out laneID, f *flit) int32 {
	if e.entry != nil && f.marks&head != 0 && out < e.firstIn {
		return e.entry.need(in, out, f)
	}
	if e.cutThrough {
		return int32(f.left) + 1
	}
	return 1
}

// open reports whether the head f could enter a lane now.
func (e *engine) open(in, out laneID, f *flit) bool {
	return e.lanes[out].freeAt <= e.now && e.lanes[out].credits >= e.need(in, out, f)
}

// transmit puts a copy of f in the output queue of a lane, and returns the copy.
func (e *engine) transmit(in, out laneID, f *flit) *flit {
	sent := e.wayOf(out).add(e.links[out>>(e.laneBits&31)].send(in>>(e.laneBits&31), e.now))
	*sent = *f
	sent.lane = out
	return sent
}

func (e *engine) wayOf(out laneID) *wheel[flit] {
	if out < e.firstOut {
		return &e.crossing
	}
	return &e.leaving
}

// send joins the output queue, and returns when the flit will arrive.
func (l *link) send(from linkID, now cycle) cycle {
	l.served = from
	leaves := l.take(&l.sendAt, &l.sent, now)
	l.used++
	l.flits++
	return leaves + l.delay
}

// credit is send for a credit, which travels the other way.
func (l *link) credit(now cycle) cycle {
	return l.take(&l.creditAt, &l.credited, now) + l.delay
}

// take gives the first cycle that has a place left.
func (l *link) take(next *cycle, taken *uint8, now cycle) cycle {
	leaves := later(*next, now)
	if l.further == 0 {
		*next = leaves + 1
		return leaves
	}
	if leaves > *next {
		*next, *taken = leaves, 0
	}
	*taken++
	if *taken > l.further {
		*next, *taken = leaves+1, 0
	}
	return leaves
}

func (e *engine) sendCredit(in laneID) {
	*e.credits.add(e.links[in>>(e.laneBits&31)].credit(e.now)) = in
}

func (e *engine) drop(in laneID, f *flit) {
	e.lanes[in].out = nowhere
	if f.left == 0 {
		e.lanes[in].out = unrouted
		if e.measured(f) {
			e.awaited--
		}
	}
	if e.work != nil && int(f.source) < len(e.work.queues) {
		e.work.lose(f)
	}
	e.dropped++
	e.sources[f.source].flits--
	e.sendCredit(in)
}

// classLane is the first lane of the class that lane in belongs to, on any link.
func (e *engine) classLane(in laneID) int32 {
	if e.allLanes == e.classLanes {
		return 0
	}
	k := in & (1<<(e.laneBits&31) - 1)
	if k >= e.allLanes {
		k -= e.allLanes // a lane for what a queue has caused
	}
	return k - k%e.classLanes
}

// exit is the lane by which a head leaves the network: any of its class that is open.
func (e *engine) exit(in laneID, f *flit) (out laneID, stands bool) {
	first := e.wayOut(f.dst)<<(e.laneBits&31) + e.classLane(in)
	for out := first; out < first+e.classLanes; out++ {
		if e.open(in, out, f) {
			return out, false
		}
		if e.lanes[out].freeAt == held {
			e.lanes[out].freeAt = wanted
		}
	}
	return first, e.classLanes == 1
}
