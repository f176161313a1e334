package check_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// readsAndWrites has b read from a, and write what it gets to c. Its arguments end the rows of the read and the write.
func readsAndWrites(column, read, write string) protocol {
	return protocol{traffic: "message,src,dst,causes," + column + "\nread,b,a,data," + read +
		"\ndata,a,b,write,\nwrite,b,c,," + write + "\n"}
}

// withoutHandling leaves it to the lanes of delivery to tell the send queues apart, as a design in Go may.
func withoutHandling(d *route.Design) route.Routing {
	bare := *d
	bare.Messages = new(*d.Messages)
	bare.Messages.HandlingOf = nil
	return &bare
}

func TestAQueueWaitsForAllThatSharesASendQueue(t *testing.T) {
	const (
		order    = "ba A ab B bc C ..."
		backward = "a packet for terminal 0 in buffer {B} goes backwards in the order"
	)
	inGo := readsAndWrites("queue", "", "w")
	inGo.wrap = withoutHandling

	checkOffers(t, []offer{
		{name: "one queue", design: readsAndWrites("queue", "", ""), method: check.Order, order: order, rejected: backward},
		{name: "escapes", design: readsAndWrites("queue", "", ""), method: proofs.Escape, order: order, rejected: backward},
		{name: "a queue of its own", design: readsAndWrites("queue", "", "w"), method: check.Order, order: order},
		{name: "one for each class by default", design: inGo, method: check.Order, order: order, rejected: backward},
		{name: "a sink", design: readsAndWrites("sink", "yes", ""), method: check.Order, order: "ab B ba A bc C ..."},
		{
			name:     "what a sink causes must move on too",
			design:   readsAndWrites("sink", "yes", ""),
			method:   check.Order,
			order:    "B ab ba A bc C ...",
			rejected: "a packet for terminal 1 in buffer {ab} goes backwards in the order",
		},
		{
			name:     "a sink waits for nothing",
			design:   readsAndWrites("sink", "yes", ""),
			method:   proofs.Cycle,
			packets:  []string{"B>A: ba A; then B"},
			rejected: "the packet from terminal 1 causes no such packet for terminal 1",
		},
	})
}
