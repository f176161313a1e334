package sim

import (
	"slices"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/route"
)

// caused is the flit.message of a packet that another has caused.
const caused = -1

// dawdleOdds lets a host send in one cycle of so many when detours are forced, as in a search
// for deadlock. Prompt hosts can keep step with each other for ever.
const dawdleOdds = 4

// terminalQueues are the terminals of a design with messages. Each lane to a terminal ends in a buffer, whose first
// packet stays until those that it causes have been sent. They have a lane into the router to themselves,
// so that they wait behind nothing but what the same queue has caused.
type terminalQueues struct {
	*engine
	messages *route.Messages
	dawdles  bool
	room     int32    // flits of a queue
	inside   []int32  // the engine's terminals, by fabric.TerminalID
	state    []queue  // by lane, from firstOut
	occupied []laneID // the queues that hold flits, least recently served first

	// Scratch.
	batches []route.Batch
	headers []route.Header
}

// queue is how far a terminal has got with the first packet in one of its buffers.
type queue struct {
	due    []route.Header // what the packet has yet to cause
	drawn  bool           // due has been filled for that packet
	since  cycle          // when it was
	sent   cycle          // when the head of due[0] left
	unsent uint16         // flits of due[0], if it has begun
}

func newTerminalQueues(e *engine, s *setup) *terminalQueues {
	q := &terminalQueues{
		engine:   e,
		messages: s.design.Messages,
		dawdles:  s.Detour == enum.Always,
		room:     e.lanes[e.firstOut].credits,
		inside:   make([]int32, e.terminals()),
		state:    make([]queue, len(e.lanes)-int(e.firstOut)),
	}
	for t, id := range e.outside {
		q.inside[id] = int32(t)
	}
	e.notef("the load is what hosts send of their own accord; the figures count the messages that this causes too")
	return q
}

// onward is the lane into the router for what a queue causes.
func (q *terminalQueues) onward(queue laneID) laneID {
	return queue - q.firstOut + q.firstIn + q.allLanes
}

func (q *terminalQueues) receive(f *flit) {
	b := &q.buffers[f.lane]
	if b.count == 0 {
		q.occupied = append(q.occupied, f.lane)
	}
	q.enqueue(f.lane, f)
	b.count++
	b.changed = q.now
}

// step serves each queue. Those that have sent go last in the next cycle.
func (q *terminalQueues) step() {
	waiting := q.occupied[:0]
	served := q.served[:0]
	for _, id := range q.occupied {
		sent := q.serveQueue(id)
		switch {
		case q.buffers[id].count == 0:
			// It is no longer occupied.
		case sent:
			served = append(served, id)
		default:
			waiting = append(waiting, id)
		}
	}
	q.occupied = append(waiting, served...)
	q.served = served
}

// serveQueue lets a queue send one flit and give up one. It reports whether it has sent.
func (q *terminalQueues) serveQueue(id laneID) (sent bool) {
	s := &q.state[id-q.firstOut]
	f := &q.waiting[q.lanes[id].front]
	if !s.drawn {
		s.drawn = true
		s.since = q.now
		s.due = q.drawCaused(s.due[:0], f)
	}

	if len(s.due) > 0 && (!q.dawdles || q.chance.below(dawdleOdds) == 0) {
		sent = q.sendFlit(id, s)
	}
	if len(s.due) == 0 {
		s.drawn = f.left > 0 // the rest of the packet causes nothing more
		q.dequeue(&q.lanes[id])
		q.buffers[id].count--
		q.buffers[id].changed = q.now
		q.sendCredit(id)
	}
	return sent
}

// drawCaused picks one packet of each kind that f causes.
func (q *terminalQueues) drawCaused(due []route.Header, f *flit) []route.Header {
	if q.sources[f.source].terminal == f.dst {
		return due
	}
	q.batches = q.messages.Causes(q.batches[:0], route.Header{Dest: q.outside[f.dst], Tag: f.tag})
	q.headers = q.headers[:0]
	for _, batch := range q.batches {
		q.headers = append(q.headers, batch.Headers...)
	}
	slices.SortStableFunc(q.headers, func(a, b route.Header) int { return q.messages.Kind(a) - q.messages.Kind(b) })

	for rest := q.headers; len(rest) > 0; {
		count := 1
		for count < len(rest) && q.messages.Kind(rest[count]) == q.messages.Kind(rest[0]) {
			count++
		}
		due = append(due, rest[q.chance.below(int32(count))])
		rest = rest[count:]
	}
	return due
}

// needed is the room for the next flit that a queue sends.
func (q *terminalQueues) needed(id laneID) int32 {
	if q.cutThrough && q.state[id-q.firstOut].unsent == 0 {
		return int32(q.classes[q.classLane(id)/q.classLanes].packet)
	}
	return 1
}

// sendFlit sends the next flit of s.due, and reports whether it could.
func (q *terminalQueues) sendFlit(id laneID, s *queue) bool {
	lane := q.onward(id)
	l := q.linkOf(lane)
	if l.sendAt > q.now || q.lanes[lane].credits < q.needed(id) {
		return false
	}
	l.sendAt = q.now + 1
	q.lanes[lane].credits--

	class := q.classLane(id) / q.classLanes
	terminal := lane>>q.laneBits - q.channels
	f := q.entering.add(q.now + l.delay)
	*f = flit{
		lane:    lane,
		source:  class*q.terminals() + terminal,
		dst:     q.inside[s.due[0].Dest],
		tag:     s.due[0].Tag,
		created: s.since,
		message: caused,
	}
	if s.unsent == 0 {
		s.unsent = q.classes[class].packet
		s.sent = q.now
		f.marks = head
		if q.measured(f) {
			q.awaited++
		}
	}
	s.unsent--
	f.sent = s.sent
	f.left = s.unsent

	q.sources[f.source].flits++
	q.injected++
	if s.unsent == 0 {
		s.due = slices.Delete(s.due, 0, 1)
	}
	return true
}

// blocked lists the queues whose first packet has no room for what it causes.
func (q *terminalQueues) blocked(suspects []laneID) []*stuck {
	var all []*stuck
	for _, id := range suspects {
		if id < q.firstOut || len(q.state[id-q.firstOut].due) == 0 {
			continue
		}
		onward := q.onward(id)
		if q.room-int32(q.buffers[onward].count) < q.needed(id) {
			all = append(all, &stuck{lane: id, waitsFor: []laneID{onward}})
		}
	}
	return all
}
