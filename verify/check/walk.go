package check

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// position is where a packet is, and with which header.
// It has four fields, as Go keeps no struct with more in registers, and a walk would take twice as long.
type position struct {
	hop    route.Hop // by which it came
	header route.Header
	stage
	// held is the latest place in the order of a buffer that it may hold. It is 0 at the source.
	// Only a proof by an order of the buffers sets it, and wentRound.
	held int32
}

// stage is how a packet came to be at its position.
type stage struct {
	// sent is set while the packet is still at its source.
	sent bool
	// caused is set while it has yet to be sent, and a message in a receive queue waits for that.
	caused bool
	// wentRound says that it came from the buffer before in the same ring.
	wentRound bool
}

func sentBy(src fabric.TerminalID, h route.Header) position {
	return position{hop: route.AtTerminal(src), header: h, stage: stage{sent: true}}
}

func (p position) isMulticast() bool { return p.header.Dest == fabric.NoTerminal }

// hasArrived reports whether p is at a terminal, where its journey ends.
func (p position) hasArrived() bool { return p.hop.Channel == fabric.NoChannel && !p.sent && !p.caused }

// isMisdelivered reports whether p has arrived at a terminal that it is not meant for.
func (p position) isMisdelivered() bool {
	return p.hasArrived() && !p.isMulticast() && p.hop.Terminal != p.header.Dest
}

// isDelivered reports whether p is a unicast packet at its destination.
func (p position) isDelivered() bool { return p.hasArrived() && p.hop.Terminal == p.header.Dest }

// isDropped reports whether a packet with these moves ends short of any terminal. The copy of a multicast may.
func (p position) isDropped(next []position) bool {
	return len(next) == 0 && !p.hasArrived() && !p.isMulticast()
}

// walker follows packets through a design.
type walker struct {
	design  *route.Design
	fabric  *fabric.Fabric
	buffers route.Buffers

	// flat is set if the design is one, and so lists its senders.
	flat Flat
	// skipsNoSender keeps one sender from standing for all of its router.
	skipsNoSender bool

	// sent is empty until findSent has filled it.
	sent *outboxes

	// seen is, for each hop that a walk has taken, one more than the most that a packet held after it.
	seen marks

	// These are kept only to save allocations.
	hops       []route.Hop
	headers    []route.Header
	batches    []route.Batch
	todo, next []position
}

func newWalker(design *route.Design) *walker {
	f := design.Fabric()
	links := len(f.Channels()) + len(f.Terminals())
	return &walker{
		design:  design,
		fabric:  f,
		buffers: design.Buffers(),
		sent:    newOutboxes(),
		seen:    newMarks(links * design.Lanes()),
	}
}

// bufferOf is the buffer that a packet at p lies in. It reports false at the source, and at a terminal without a queue.
func (w *walker) bufferOf(p position) (route.Buffer, bool) {
	b, isBuffer := w.buffers.Behind(p.hop)
	return b, isBuffer && !p.sent
}

// number is that of the buffer at p. A terminal without a queue has the number that its queue would have.
func (w *walker) number(p position) route.Buffer {
	b, _ := w.buffers.Behind(p.hop)
	return b
}

// departure gives the router of a packet at p, and the hop that the routing takes it to have come by.
func (w *walker) departure(p position) (fabric.RouterID, route.Hop) {
	if p.hop.Channel != fabric.NoChannel {
		return w.fabric.Channels()[p.hop.Channel].To, p.hop
	}
	return w.fabric.Terminals()[p.hop.Terminal].Router, route.AtTerminal(p.hop.Terminal)
}

// moves appends where a packet at p can be next.
func (w *walker) moves(buf []position, p position) []position {
	if p.hasArrived() {
		return buf
	}

	at, from := w.departure(p)
	w.hops = w.design.Next(w.hops[:0], at, from, p.header)
	for _, hop := range w.hops {
		buf = append(buf, position{hop: hop, header: p.header})
	}
	return buf
}

// visitor is shown a position and its moves. It returns the positions from which the walk goes on: usually next.
type visitor func(p position, next []position) (onward []position, err error)

// walk shows visit every position that packets of one header can reach from starts, until visit fails. A position
// is shown again if a packet gets there holding more. The walk returns the packets that it saw enter a receive queue.
//
// The digest of a routing depends on the order of the visits, so that order is part of the certificate format.
func (w *walker) walk(starts []position, visit visitor) (queued []position, err error) {
	w.seen.clear()
	return w.walkOn(starts, visit)
}

// walkOn continues a walk from more starts, and passes over what that has seen.
func (w *walker) walkOn(starts []position, visit visitor) (queued []position, err error) {
	w.todo = append(w.todo[:0], starts...)
	for len(w.todo) > 0 {
		p := w.todo[len(w.todo)-1]
		w.todo = w.todo[:len(w.todo)-1]
		if w.design.Messages != nil && p.isDelivered() {
			queued = append(queued, p)
		}

		w.next = w.moves(w.next[:0], p)
		onward, err := visit(p, w.next)
		if err != nil {
			return nil, err
		}

		for _, q := range onward {
			if w.seen.raise(w.number(q), q.held+1) {
				w.todo = append(w.todo, q)
			}
		}
	}
	return queued, nil
}

// marks are numbers that start at 0, and can be cleared in the time that it took to raise them.
type marks struct {
	values []int32
	raised []int32 // indexes into values
}

func newMarks(count int) marks { return marks{values: make([]int32, count)} }

// raise lifts mark i to a value, and reports whether it was lower.
func (m *marks) raise(i, value int32) bool {
	if m.values[i] >= value {
		return false
	}
	m.values[i] = value
	m.raised = append(m.raised, i)
	return true
}

func (m *marks) clear() {
	for _, i := range m.raised {
		m.values[i] = 0
	}
	m.raised = m.raised[:0]
}
