package sim

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/boomgate/boomgate/internal/sendable"
	"github.com/boomgate/boomgate/route"
)

const (
	// maxOutside bounds the packets in the rooms of all sinks together.
	maxOutside = 1 << 23
	// outsideBytes is for one of them, in a list that is copied as it grows.
	outsideBytes = 2 * int64(unsafe.Sizeof(outgoing{}))
)

// senders are the send queues of all hosts.
type senders struct {
	sending      []sendQueue // by source, and then by place in protocol.sendQueues
	active       []int32     // those that hold a packet, least recently served first
	moved        []int32     // scratch
	outsideCount int64
}

// sendQueue sends one packet after another, a flit in a cycle. It goes on in a buffer of its own in the router.
type sendQueue struct {
	line []outgoing
	// outside is what sinks have caused. Only the first of those is in the line, so they take turns with the others.
	outside     []outgoing
	hasFromSink bool

	// The first packet of the line has this flit to send next, once it is ready.
	next       flit
	isReady    bool
	restsUntil cycle
}

// outgoing is a packet that a host has yet to send.
type outgoing struct {
	header  route.Header
	source  int32 // of the class and the port that send it
	created cycle
	copies  int32 // its destinations
	flits   uint16

	// One of these says who waits for it.
	fromSink bool
	cause    laneID // a receive queue, or nobody
	feeder   int32  // a source, or nobody
}

const nobody = -1

// newPacket is awaited from now on, if it is measured.
func (q *hostQueues) newPacket(class int32, packet sendable.Packet, created cycle) outgoing {
	p := outgoing{
		header:  packet.Header,
		source:  class*q.terminals() + q.inside[packet.Source],
		created: created,
		copies:  q.copier.destinationsOf(packet),
		flits:   q.lengthOf(class, packet.Header),
		cause:   nobody,
		feeder:  nobody,
	}
	q.heaviest = max(q.heaviest, int(p.flits)*int(p.copies))
	if q.measured(&flit{created: created}) {
		q.awaited += int64(p.copies)
	}
	return p
}

// lengthOf is the flits of a packet.
func (q *hostQueues) lengthOf(class int32, h route.Header) uint16 {
	stated := q.messages.Flits(h)
	if stated == 0 || q.flowControl == route.Bubble {
		return q.classes[class].packet
	}
	return uint16(stated)
}

// placeOfQueue is that in protocol.sendQueues.
func (q *hostQueues) placeOfQueue(terminal int32, h route.Header) int32 {
	place, _ := slices.BinarySearch(q.sendQueues, q.design.SendQueue(q.outside[terminal], h))
	return int32(place)
}

// queueOf is the place in sending of the queue that takes p.
func (q *hostQueues) queueOf(p outgoing) int32 {
	terminal := q.sources[p.source].terminal
	host := p.source - terminal + q.firstPort[terminal]
	return host*int32(len(q.sendQueues)) + q.placeOfQueue(terminal, p.header)
}

// join puts a packet at the end of its send queue.
func (q *hostQueues) join(p outgoing) {
	id := q.queueOf(p)
	s := &q.sending[id]
	if len(s.line) == 0 {
		q.active = append(q.active, id)
	}
	s.line = append(s.line, p)
}

// putOutside is join for a packet that may wait in the room of a sink.
func (q *hostQueues) putOutside(p outgoing) {
	p.fromSink = true
	s := &q.sending[q.queueOf(p)]
	if s.hasFromSink {
		s.outside = append(s.outside, p)
		q.outsideCount++
		return
	}
	s.hasFromSink = true
	q.join(p)
}

func (q *hostQueues) checkSinks() error {
	if q.outsideCount > maxOutside || q.outsideCount*outsideBytes > q.flitMemory {
		return fmt.Errorf("sinks cause messages faster than their hosts can send them, and the %d that wait "+
			"are more than a run can hold: use less load or fewer cycles", q.outsideCount)
	}
	return nil
}

// sendFlits serves each send queue. Those that have sent go last in the next cycle.
func (q *hostQueues) sendFlits() {
	waiting := q.active[:0]
	moved := q.moved[:0]
	for _, id := range q.active {
		if !q.sendFlit(id) {
			waiting = append(waiting, id)
		} else if len(q.sending[id].line) > 0 {
			moved = append(moved, id)
		}
	}
	q.active = append(waiting, moved...)
	q.moved = moved
}

// sendFlit sends the next flit of a queue, and reports whether it could.
func (q *hostQueues) sendFlit(id int32) bool {
	s := &q.sending[id]
	p := &s.line[0]
	if !s.isReady {
		s.next = q.headOf(p, id%int32(len(q.sendQueues)))
		s.isReady = true
	}

	f := &s.next
	l := q.linkOf(f.lane)
	if max(l.sendAt, s.restsUntil) > q.now || q.lanes[f.lane].credits < q.need(f.lane, f.lane, f) {
		return false
	}

	l.sendAt = q.now + 1
	s.restsUntil = q.rest(queueRestOdds)
	q.lanes[f.lane].credits--
	if f.isHead() {
		f.sent = q.now
	}
	*q.entering.add(q.now + l.delay) = *f
	q.injected += int64(p.copies)
	if p.feeder != nobody {
		q.created[p.source] += int64(p.copies)
	}

	if f.left == 0 {
		q.finishFirst(s)
	} else {
		f.follow()
	}
	return true
}

// headOf is the first flit of a packet, in the send queue at a place in protocol.sendQueues.
func (q *hostQueues) headOf(p *outgoing, place int32) flit {
	source := &q.sources[p.source]
	link := q.wayIn(source.terminal) + q.planeTaken(source.terminal, p.header)*q.terminals()
	f := flit{
		lane:    link<<q.laneBits + q.sendLane(int32(source.class), place),
		source:  p.source,
		dst:     q.inside[p.header.Dest],
		tag:     p.header.Tag,
		created: p.created,
		message: unawaited,
		left:    p.flits - 1,
		marks:   head,
	}
	if p.feeder != nobody {
		f.message = q.sources[p.feeder].message
	}
	if p.copies > 1 {
		q.copier.address(&f, sendable.Packet{Source: q.outside[source.terminal], Header: p.header})
	}
	return f
}

// planeTaken is the plane of the first hop that a packet is offered.
func (q *hostQueues) planeTaken(terminal int32, h route.Header) int32 {
	if q.planes() == 1 {
		return 0
	}
	from := route.AtTerminal(q.outside[terminal])
	q.hops = q.design.Next(q.hops[:0], from.Router(q.fabric), from, h)
	if len(q.hops) == 0 || int32(q.hops[0].Lane) >= q.classLanes {
		return 0
	}
	return q.planeOf[q.hops[0].Lane]
}

// finishFirst takes a packet that has been sent out of its queue, and tells whoever waits for it.
func (q *hostQueues) finishFirst(s *sendQueue) {
	p := s.line[0]
	s.line = slices.Delete(s.line, 0, 1)
	s.isReady = false

	switch {
	case p.cause != nobody:
		q.receiving[p.cause-q.firstOut].unsent--
	case p.feeder != nobody:
		q.feedNext(p.feeder)
	case len(s.outside) > 0:
		s.line = append(s.line, s.outside[0])
		s.outside = s.outside[1:]
		q.outsideCount--
	default:
		s.hasFromSink = false
	}
}
