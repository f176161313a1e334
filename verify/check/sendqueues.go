package check

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// A caused packet takes its turn in a send queue. So its cause waits for every packet that may stand in that queue.

// sendQueue is one of a host, which goes by its first port.
type sendQueue struct {
	host   fabric.TerminalID
	number int
}

// sentPacket is a header at the terminal that sends it.
type sentPacket struct {
	source fabric.TerminalID
	header route.Header
}

// sentAt is the packet at a start.
func sentAt(p position) sentPacket { return sentPacket{source: p.hop.Terminal, header: p.header} }

func (w *walker) sendQueueOf(p sentPacket) sendQueue {
	return sendQueue{host: w.fabric.FirstPort(p.source), number: w.design.SendQueue(p.source, p.header)}
}

// outboxes has the packets that may stand in each send queue.
type outboxes struct {
	contents map[sendQueue][]sentPacket
	isSent   map[sentPacket]bool
	// isFree has those that may be sent while no message waits for them: unprompted, or from the room of a sink.
	isFree map[sentPacket]bool
}

func newOutboxes() *outboxes {
	return &outboxes{
		contents: map[sendQueue][]sentPacket{},
		isSent:   map[sentPacket]bool{},
		isFree:   map[sentPacket]bool{},
	}
}

// findSent lists in w.sent every packet of a design with messages, for the replay of a counterexample.
func (w *walker) findSent(ctx context.Context) error {
	if w.design.Messages == nil {
		return nil
	}
	goOn := func(_ position, next []position) ([]position, error) { return next, nil }
	return w.eachSentHeader(ctx, newAgenda(), func(starts []position) ([]position, error) {
		w.sent.add(w, starts)
		return w.walk(starts, goOn)
	})
}

func (o *outboxes) add(w *walker, starts []position) {
	for _, start := range starts {
		p := sentAt(start)
		if start.sent {
			o.isFree[p] = true
		}
		if !o.isSent[p] {
			o.isSent[p] = true
			queue := w.sendQueueOf(p)
			o.contents[queue] = append(o.contents[queue], p)
		}
	}
}

// waitsToSend reports whether a packet in the receive queue at p may have to wait until another has been sent.
func (w *walker) waitsToSend(p position, other sentPacket) bool {
	if !w.sent.isSent[other] {
		return false
	}
	queue := w.sendQueueOf(other)
	for _, batch := range w.causedAt(p) {
		source := batch.Sender(w.fabric, p.header.Dest)
		isBehind := func(h route.Header) bool { return w.sendQueueOf(sentPacket{source: source, header: h}) == queue }
		if !batch.Outside && source != fabric.NoTerminal && slices.ContainsFunc(batch.Headers, isBehind) {
			return true
		}
	}
	return false
}
