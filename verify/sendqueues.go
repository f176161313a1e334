package verify

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// A send queue is no buffer of the graph. Only receive queues wait for it, and it waits only for the first hops of
// its packets. So each such receive queue waits for all of those packets directly.

// sendQueue is one of a host, which goes by its first port.
type sendQueue struct {
	host   fabric.TerminalID
	number int
}

func sendQueueOf(design *route.Design, p sentPacket) sendQueue {
	return sendQueue{host: design.Fabric().FirstPort(p.terminal), number: design.SendQueue(p.terminal, p.header)}
}

// sendQueues learns what may stand in each send queue, and which receive queues wait for it.
type sendQueues struct {
	of       *route.Design
	contents map[sendQueue][]sentPacket // some perhaps twice
	waits    []sendWait
	isWait   map[queueToQueue]bool
}

// queueToQueue says that a receive queue waits for a send queue to take a kind of message.
type queueToQueue struct {
	receiveQueue route.Buffer
	sendQueue    sendQueue
	kind         int
}

// sendWait is such a wait, with a packet in the receive queue that has it.
type sendWait struct {
	queueToQueue
	cause *check.Packet
}

func newSendQueues(design *route.Design) sendQueues {
	return sendQueues{of: design, contents: map[sendQueue][]sentPacket{}, isWait: map[queueToQueue]bool{}}
}

func (q *sendQueues) enqueue(p sentPacket) {
	queue := sendQueueOf(q.of, p)
	q.contents[queue] = append(q.contents[queue], p)
}

// noteWait takes a cause, whose path ends in a receive queue, and an effect that it waits for.
func (q *sendQueues) noteWait(cause *check.Packet, effect sentPacket) {
	wait := queueToQueue{
		receiveQueue: lastBuffer(*cause),
		sendQueue:    sendQueueOf(q.of, effect),
		kind:         q.of.Messages.Kind(effect.header),
	}
	if !q.isWait[wait] {
		q.isWait[wait] = true
		q.waits = append(q.waits, sendWait{queueToQueue: wait, cause: cause})
	}
}
