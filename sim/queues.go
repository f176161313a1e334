package sim

import (
	"slices"

	"github.com/boomgate/boomgate/route"
)

// caused is the flit.message of a packet that another has caused.
const caused = -1

// queues are the terminals of a protocol. Each lane to a terminal ends in a buffer, whose first packet
// stays until those that it causes have been sent. They have a lane into the router to themselves,
// so that they wait behind nothing but what the same queue has caused.
type queues struct {
	*engine
	messages *route.Messages
	batches  []route.Batch
	room     int32
	inside   []int32 // by fabric.TerminalID
	state    []queue // by lane, from firstOut
	occupied []laneID
	headers  []route.Header
}

type queue struct {
	due    []route.Header // what the first packet has yet to cause
	asked  bool           // due has been filled for that packet
	since  cycle
	sent   cycle
	unsent uint16 // flits of due[0], if it has begun
}

// newQueues is nil if terminals take whatever comes.
func newQueues(e *engine, design *route.Design) *queues {
	if design.Messages == nil {
		return nil
	}
	q := &queues{engine: e, messages: design.Messages}
	q.room, q.inside, q.state = e.lanes[e.firstOut].credits, make([]int32, e.terminals()), make([]queue, len(e.lanes)-int(e.firstOut))
	for t, id := range e.outside {
		q.inside[id] = int32(t)
	}
	e.notef("the load is what hosts send of their own accord; the figures count the messages that this causes too")
	return q
}

// onward is the lane into the router for what a queue causes.
func (q *queues) onward(queue laneID) laneID { return queue - q.firstOut + q.firstIn + q.allLanes }

func (q *queues) receive(f *flit) {
	b := &q.buffers[f.lane]
	if b.count == 0 {
		q.occupied = append(q.occupied, f.lane)
	}
	q.enqueue(f.lane, f)
	b.count, b.changed = b.count+1, q.now
}

// step lets each queue send one flit and give up one. Those that have sent go last in the next cycle.
func (q *queues) step() {
	waiting := q.occupied[:0]
	served := q.served[:0]
	for _, id := range q.occupied {
		s := &q.state[id-q.firstOut]
		f := &q.waiting[q.lanes[id].front]
		if !s.asked {
			s.asked, s.since, s.due = true, q.now, q.draw(s.due[:0], f)
		}
		// Prompt hosts can keep step with each other for ever, so in a search for deadlock they dawdle.
		sent := len(s.due) > 0 && (!q.relation.anyOpen || q.chance.below(4) == 0) && q.sendFlit(id, s)
		if len(s.due) == 0 {
			s.asked = f.left > 0
			q.dequeue(&q.lanes[id])
			q.buffers[id].count = q.buffers[id].count - 1
			q.buffers[id].changed = q.now
			q.sendCredit(id)
		}
		if q.buffers[id].count > 0 && sent {
			served = append(served, id)
		} else if q.buffers[id].count > 0 {
			waiting = append(waiting, id)
		}
	}
	q.occupied = append(waiting, served...)
	q.served = served
}

// draw picks one packet of each kind that f causes.
func (q *queues) draw(due []route.Header, f *flit) []route.Header {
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
func (q *queues) needed(id laneID) int32 {
	if q.cutThrough && q.state[id-q.firstOut].unsent == 0 {
		return int32(q.classes[q.classLane(id)/q.classLanes].packet)
	}
	return 1
}

func (q *queues) sendFlit(id laneID, s *queue) bool {
	lane := q.onward(id)
	class := q.classLane(id) / q.classLanes
	l := &q.links[lane>>q.laneBits]
	if l.sendAt > q.now || q.lanes[lane].credits < q.needed(id) {
		return false
	}
	f := q.entering.add(q.now + l.delay)
	*f = flit{
		lane:    lane,
		source:  class*q.terminals() + lane>>q.laneBits - q.channels,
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
	l.sendAt = q.now + 1
	q.lanes[lane].credits--
	q.sources[f.source].flits++
	q.injected++
	if s.unsent == 0 {
		s.due = s.due[:copy(s.due, s.due[1:])]
	}
	return true
}

// blocked lists the queues whose first packet has no room for what it causes.
func (q *queues) blocked(suspects []laneID) (all []*stuck) {
	for _, id := range suspects {
		if id >= q.firstOut && len(q.state[id-q.firstOut].due) > 0 && q.room-int32(q.buffers[q.onward(id)].count) < q.needed(id) {
			all = append(all, &stuck{lane: id, waitsFor: []laneID{q.onward(id)}})
		}
	}
	return all
}
