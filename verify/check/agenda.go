package check

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// agenda is the caused packets that have yet to be walked.
type agenda struct {
	due startsByHeader
	// These have, for all that was ever added, one more than the most that its cause held.
	packets map[queuedPacket]int32
	batches map[queuedBatch]seenBatch

	// waits lists the receive queues that wait for a send queue, each with the packet there that holds most.
	waits     []sendWait
	waitIndex map[queueToQueue]int
}

// queuedPacket is one that a receive queue waits for, or that has left it for the room of a sink.
type queuedPacket struct {
	queue route.Buffer
	sentPacket
	outside bool
}

type queuedBatch struct {
	queue  route.Buffer
	source fabric.TerminalID
	number int32
}

type seenBatch struct {
	route.Batch
	held int32
}

type queueToQueue struct {
	receive route.Buffer
	send    sendQueue
}

type sendWait struct {
	queueToQueue
	cause position
}

// isSameBatch holds only for one and the same slice, which is quick to tell. A batch's number is not trusted.
func isSameBatch(a, b route.Batch) bool {
	if len(a.Headers) != len(b.Headers) || a.Outside != b.Outside {
		return false
	}
	return len(a.Headers) == 0 || &a.Headers[0] == &b.Headers[0]
}

func newAgenda() *agenda {
	return &agenda{
		due:       startsByHeader{},
		packets:   map[queuedPacket]int32{},
		batches:   map[queuedBatch]seenBatch{},
		waitIndex: map[queueToQueue]int{},
	}
}

// add takes what a packet at p causes, unless that was caused in the same queue before, by one that held as much.
func (a *agenda) add(w *walker, p position, batch route.Batch) error {
	queue := w.number(p)
	source := batch.Sender(w.fabric, p.header.Dest)
	if source == fabric.NoTerminal {
		return reject("the host of terminal %d has no port %d to send by", p.header.Dest, batch.Port)
	}
	if batch.Number != 0 {
		key := queuedBatch{queue: queue, source: source, number: batch.Number}
		if seen := a.batches[key]; seen.held > p.held && isSameBatch(seen.Batch, batch) {
			return nil
		}
		a.batches[key] = seenBatch{Batch: batch, held: p.held + 1}
	}

	for _, h := range batch.Headers {
		effect := sentPacket{source: source, header: h}
		key := queuedPacket{queue: queue, sentPacket: effect, outside: batch.Outside}
		if batch.Outside {
			a.addStart(key, sentBy(source, h))
		} else if a.addStart(key, p.awaiting(effect)) {
			a.noteWait(queueToQueue{receive: queue, send: w.sendQueueOf(effect)}, p)
		}
	}
	return nil
}

// addStart reports whether the start is new, or holds more than before.
func (a *agenda) addStart(key queuedPacket, start position) bool {
	if a.packets[key] > start.held {
		return false
	}
	a.packets[key] = start.held + 1
	a.due[start.header] = append(a.due[start.header], start)
	return true
}

func (a *agenda) noteWait(queues queueToQueue, cause position) {
	i, isKnown := a.waitIndex[queues]
	switch {
	case !isKnown:
		a.waitIndex[queues] = len(a.waits)
		a.waits = append(a.waits, sendWait{queueToQueue: queues, cause: cause})
	case cause.held > a.waits[i].cause.held:
		a.waits[i].cause = cause
	}
}

// addThoseAhead takes all that may stand in a send queue for which a receive queue waits.
// It reports whether anything is due.
func (a *agenda) addThoseAhead(sent *outboxes) bool {
	for _, wait := range a.waits {
		for _, p := range sent.contents[wait.send] {
			a.addStart(queuedPacket{queue: wait.receive, sentPacket: p}, wait.cause.awaiting(p))
		}
	}
	return len(a.due) > 0
}

func (a *agenda) takeDue() startsByHeader {
	due := a.due
	a.due = startsByHeader{}
	return due
}
