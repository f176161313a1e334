package sim

// trains is the fast path for packets of one length, under cut-through, on one lane
// that follows signposts. A packet then crosses every link in one piece, so between routers only
// its head and its tail exist. The flits between them are counted where they would
// take turns in a buffer. Nothing chooses by occupancy, so link.used is not kept. Results are those of the plain path, and a test holds them to that.
type trains struct {
	*engine
	length int32
	// A buffer has room for whole packets, and odd flits more. So a packet's credits are all
	// handed back at once, odd cycles before the last of them would arrive.
	odd      int32
	returned wheel[laneID]
	inputs   []trainInput
}

// trainInput is the packets in one buffer, or on their way through it.
type trainInput struct {
	crossed int32 // flits of the packet at the front; all but the tail, once the rest pass as they come
	packets int32 // whose head has come, and whose tail has not left
	came    cycle // the head of the packet at the front
	latest  cycle // the head of the last
}

func newTrains(e *engine, length int32) *trains {
	t := &trains{e, length, e.capacity % length, newWheel[laneID](int(2*e.capacity + length + e.longest + e.farthest)), make([]trainInput, e.firstOut)}
	for id := range e.firstOut {
		e.lanes[id].credits -= t.odd
	}
	return t
}

// step is returnCredits, deliver, inject and switchFlits.
func (t *trains) step() {
	e := t.engine
	for batch := range t.returned.due(e.now) {
		for _, id := range batch {
			e.lanes[id].credits += t.length
		}
	}
	t.returned.forget(e.now - t.odd)
	e.returnCredits()
	e.deliver()
	t.inject()
	blocked, served := e.busy[:0], e.served[:0]
	for _, in := range e.busy {
		if !t.takeTurn(in, e.now-1) {
			blocked = append(blocked, in)
		} else if t.holdsFlits(in) {
			served = append(served, in)
		}
	}
	e.busy, e.served = blocked, served
	t.arrive(&e.crossing, 1)
	t.arrive(&e.entering, 0)
	for _, in := range served {
		if t.takeTurn(in, e.now); t.holdsFlits(in) {
			e.busy = append(e.busy, in)
		}
	}
}

func (t *trains) inject() {
	e := t.engine
	for batch := range e.ready.due(e.now) {
		for _, id := range batch {
			s := &e.sources[id]
			if !s.begun || s.unsent == 1 {
				e.serve(id)
				continue
			}
			s.unsent, s.flits, e.injected = s.unsent-1, s.flits+1, e.injected+1
			e.lanes[s.lane].credits--
			*e.ready.add(e.now + 1) = id
		}
	}
	e.ready.forget(e.now)
}

func (t *trains) holdsFlits(in laneID) bool {
	return t.lanes[in].front != 0 || uint32(t.inputs[in].crossed-1) < uint32(t.length-2)
}

// arrive uses a head's message, which it has no need of, to keep the cycle in which it came.
func (t *trains) arrive(from *wheel[flit], hops marks) {
	for batch := range from.due(t.now) {
		t.followSignposts(batch, hops)
		for i := range batch {
			f := &batch[i]
			in, empty := f.lane, !t.holdsFlits(f.lane)
			input := &t.inputs[in]
			if f.left > 0 {
				f.message, input.latest, input.packets = t.now, t.now, input.packets+1
			}
			switch {
			case empty && f.left == 0:
				t.crossTail(in, f)
			case empty && t.crossHead(in, f):
				input.crossed = t.length - 1
			case empty:
				t.busy = append(t.busy, in)
				fallthrough
			default:
				t.enqueue(in, f)
			}
		}
	}
	from.forget(t.now)
}

// takeTurn moves up to turnFlits of the flits that had arrived by a cycle, and reports whether any left.
func (t *trains) takeTurn(in laneID, arrivedBy cycle) bool {
	l, input, b := &t.lanes[in], &t.inputs[in], &t.buffers[in]
	if input.crossed == 0 && !t.mayEnter(t.waiting[l.front].tag) {
		return false
	}
	b.peak, b.changed, b.count = max(b.peak, t.stored(in, arrivedBy)), t.now, 0
	for range turnFlits {
		switch f := &t.waiting[l.front]; input.crossed {
		case t.length - 1:
			t.crossTail(in, f)
			t.dequeue(l)
			return true
		case 0:
			t.crossHead(in, f)
			t.dequeue(l)
		}
		if input.crossed++; l.front == 0 && input.came+input.crossed > arrivedBy {
			input.crossed = t.length - 1
			break
		} else if l.front == 0 && input.crossed == t.length-1 {
			break
		}
	}
	return true
}

// mayEnter is the test of advance for a head.
func (t *trains) mayEnter(out laneID) bool {
	to := &t.lanes[out]
	if to.freeAt == held {
		to.freeAt = wanted
	}
	return to.freeAt <= t.now && to.credits >= t.length
}

// crossHead books the link and the credits of the whole packet, since its flits follow without a gap.
func (t *trains) crossHead(in laneID, f *flit) bool {
	out := f.tag
	if t.lanes[in].out = out; !t.mayEnter(out) {
		return false
	}
	to, onward, back := &t.lanes[out], &t.links[out], &t.links[in]
	to.freeAt, to.credits, t.inputs[in].came = held, to.credits-t.length, f.message
	arrival := onward.send(in, t.now)
	onward.sendAt, onward.flits = onward.sendAt+t.length-2, onward.flits+uint32(t.length-2)
	*t.returned.add(back.credit(t.now) + t.length - t.odd - 1) = in
	back.creditAt += t.length - 1
	sent := t.wayOf(out).add(arrival)
	*sent, sent.lane = *f, out
	for i := int32(1); out >= t.firstOut && i < t.length-1; i++ {
		middle := t.leaving.add(arrival + i)
		*middle = *sent
		middle.marks, middle.left = sent.marks&^head, sent.left-uint16(i)
	}
	return true
}

func (t *trains) crossTail(in laneID, f *flit) {
	out, input := f.tag, &t.inputs[in]
	t.lanes[in].out, input.crossed, input.packets = t.lanes[out].admit(out, f, t.now), 0, input.packets-1
	t.transmit(in, out, f)
}

// stored counts the flits in a buffer that holds some.
func (t *trains) stored(in laneID, arrivedBy cycle) uint16 {
	input := &t.inputs[in]
	return uint16(input.packets*t.length - input.crossed - max(input.latest+t.length-1-arrivedBy, 0))
}

// settle brings the buffers' counts up to date, between two cycles.
func (t *trains) settle() {
	last := t.now - 1
	for _, in := range t.busy {
		b := &t.buffers[in]
		b.count, b.changed = t.stored(in, last), max(b.changed, min(last, t.inputs[in].latest+t.length-1))
		b.peak = max(b.peak, b.count)
	}
}

// miscounted shows visit by how many flits the credits in use on a lane differ from those that it lacks.
func (t *trains) miscounted(visit func(id laneID, flits int32)) {
	last := t.now - 1
	for in, input := range t.inputs {
		if crossed := input.crossed; crossed > 0 {
			if !t.holdsFlits(laneID(in)) {
				crossed = min(last-input.came+1, t.length-1)
			}
			visit(t.lanes[in].out, crossed-t.length)
		}
	}
	for at := last - t.odd + 1; at <= last-t.odd+cycle(len(t.returned.slots)); at++ {
		away := min(at+t.odd-last, t.length)
		if at > last {
			away -= t.length
		}
		for batch := range t.returned.due(at) {
			for _, id := range batch {
				visit(id, away)
			}
		}
	}
}
