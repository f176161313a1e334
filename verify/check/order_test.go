package check_test

import (
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

const (
	nothingToProve    = "no host sends to another, so there is nothing to prove"
	hashesDoNotChoose = "a packet that a hash routes does not choose again, so every hop must go forward"
)

func TestAnOrderNamesEveryBufferOnce(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:   "all of them",
			design: line,
			method: check.Order,
			order:  "ab bc",
		},
		{
			name:     "a negative number",
			design:   line,
			method:   check.Order,
			order:    "ab bc -1",
			rejected: "the order names buffer -1, which does not exist",
		},
		{
			name:     "one past the last",
			design:   line,
			method:   check.Order,
			order:    "ab bc 2",
			rejected: "the order names buffer 2, which does not exist",
		},
		{
			name:     "the first again",
			design:   line,
			method:   check.Order,
			order:    "ab bc ab",
			rejected: "the order names buffer {ab} twice",
		},
		{
			name:     "one left out",
			design:   line,
			method:   check.Order,
			order:    "bc",
			rejected: "the order leaves out buffer {ab}",
		},
		{
			name:     "one left out that no packet uses",
			design:   line.withSpare("cb"),
			method:   check.Order,
			order:    "ab bc",
			rejected: "the order leaves out buffer {cb}",
		},
	})
}

func TestEveryHopOfAnOrderGoesForward(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:     "a line backwards",
			design:   line,
			method:   check.Order,
			order:    "bc ab",
			rejected: "a packet for terminal 2 in buffer {ab} goes backwards in the order",
		},
		{
			name:     "a cycle that closes at the first destination",
			design:   triangle,
			method:   check.Order,
			order:    "ca ab bc",
			rejected: "a packet for terminal 0 in buffer {bc} goes backwards in the order",
		},
		{
			name:     "a cycle that closes at the last destination",
			design:   triangle,
			method:   check.Order,
			order:    "bc ca ab",
			rejected: "a packet for terminal 2 in buffer {ab} goes backwards in the order",
		},
		{
			name:   "a dateline",
			design: ways("A>C: ab bc C", "B>A: bc ca A", "C>B: ca ab1 B"),
			method: check.Order,
			order:  "ab bc ca ab1 ...",
		},
		{
			name:     "one of two choices goes backwards",
			design:   escapable,
			method:   check.Order,
			order:    "ab bc ca ab1 ...",
			rejected: "a packet for terminal 1 in buffer {ca} goes backwards in the order",
		},
		{
			name:     "only a second tag goes backwards",
			design:   line.and("A>C#1: ad dc C"),
			method:   check.Order,
			order:    "ab bc dc ad",
			rejected: "a packet for terminal 2 in buffer {ad} goes backwards in the order",
		},
		{
			name:     "only a second sender goes backwards",
			design:   line.and("D>C: db bc C"),
			method:   check.Order,
			order:    "ab bc db",
			rejected: "a packet for terminal 2 in buffer {db} goes backwards in the order",
		},
		{
			name:   "a host is not asked what it sends to itself",
			design: line.and("A>A: ab ba A"),
			method: check.Order,
			order:  "ba ab bc",
		},
	})
}

func TestAProofDeliversEveryPacket(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:     "dropped at its source",
			design:   line.and("B>C:"),
			method:   check.Order,
			order:    "ab bc",
			rejected: "a packet for terminal 2 does not arrive",
		},
		{
			name:     "dropped on the way",
			design:   ways("A>C: ab"),
			method:   check.Order,
			order:    "ab",
			rejected: "a packet for terminal 2 does not arrive",
		},
		{
			name:     "handed to another host",
			design:   ways("A>C: ab B"),
			method:   check.Order,
			order:    "ab",
			rejected: "a packet for terminal 2 does not arrive",
		},
		{
			name:     "one of two choices is another host",
			design:   line.and("A>C: ab B"),
			method:   proofs.Drain,
			order:    "ab bc",
			rejected: "a packet for terminal 2 does not arrive",
		},
		{
			name:     "dropped after a hop that the argument does not need",
			design:   line.and("A>C: ab ba"),
			method:   proofs.Drain,
			order:    "ba ab bc",
			rejected: "a packet for terminal 2 does not arrive",
		},
		{
			name:     "nothing is sent",
			design:   sketch{spare: "ab"},
			method:   check.Order,
			order:    "ab",
			rejected: nothingToProve,
		},
		{
			name:     "only groups are sent to",
			design:   ways("A>*: ab B"),
			method:   check.Order,
			order:    "ab",
			rejected: nothingToProve,
		},
	})
}

func TestSomeHopOfADrainGoesForward(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:   "by the escape",
			design: escapable,
			method: proofs.Drain,
			order:  "ab bc ca ab1 ...",
		},
		{
			name:     "the escape lies behind too",
			design:   escapable,
			method:   proofs.Drain,
			order:    "ab1 ab bc ca ...",
			rejected: "a packet for terminal 1 in buffer {ca} goes backwards in the order",
		},
		{
			name:     "there is no escape",
			design:   triangle,
			method:   proofs.Drain,
			order:    "ab bc ca",
			rejected: "a packet for terminal 1 in buffer {ca} goes backwards in the order",
		},
		{
			name:   "a packet that has turned back holds one buffer",
			design: turningBack,
			method: proofs.Drain,
			order:  "ba ab bc",
		},
		{
			name:     "a packet that has turned back needs a hop forward too",
			design:   line.and("A>C: ab bd dc C"),
			method:   proofs.Drain,
			order:    "dc bd ab bc",
			rejected: "a packet for terminal 2 in buffer {bd} goes backwards in the order",
		},
	})
}

func TestAnEscapeLeadsPastEveryBufferThatIsHeld(t *testing.T) {
	aside := line.and("A>C: ab bd dc C")
	checkOffers(t, []offer{
		{
			name:   "by a second lane",
			design: escapable,
			method: proofs.Escape,
			order:  "ab bc ca ab1 ...",
		},
		{
			name:     "there is no escape",
			design:   triangle,
			method:   proofs.Escape,
			order:    "ab bc ca",
			rejected: "a packet for terminal 1 in buffer {ca} goes backwards in the order",
		},
		{
			name:     "the way on is the packet's own tail",
			design:   turningBack,
			method:   proofs.Escape,
			order:    "ba ab bc",
			rejected: "a packet for terminal 2 in buffer {ba} goes backwards in the order",
		},
		{
			name:     "the buffer is first reached by a packet that holds less",
			design:   turningBack.and("B>C: ba ab"),
			method:   proofs.Escape,
			order:    "ba ab bc",
			rejected: "a packet for terminal 2 in buffer {ba} goes backwards in the order",
		},
		{
			name:   "past the head and the tail",
			design: aside,
			method: proofs.Escape,
			order:  "bd ab dc bc",
		},
		{
			name:     "past the head but not the tail",
			design:   aside,
			method:   proofs.Escape,
			order:    "bd dc ab bc",
			rejected: "a packet for terminal 2 in buffer {bd} goes backwards in the order",
		},
	})
}

func TestAHashLeavesNoChoice(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:   "order",
			design: line.withHash(),
			method: check.Order,
			order:  "ab bc",
		},
		{
			name:   "bubble",
			design: triangle.withHash(),
			method: proofs.Bubble,
			order:  "ab bc ca",
			rings:  []string{"ab bc ca"},
		},
		{
			name:     "drain",
			design:   escapable.withHash(),
			method:   proofs.Drain,
			order:    "ab bc ca ab1 ...",
			rejected: hashesDoNotChoose,
		},
		{
			name:     "escape",
			design:   escapable.withHash(),
			method:   proofs.Escape,
			order:    "ab bc ca ab1 ...",
			rejected: hashesDoNotChoose,
		},
		{
			name:     "bubble-drain",
			design:   escapable.withHash(),
			method:   proofs.BubbleDrain,
			order:    "ab bc ca ab1 ...",
			rejected: hashesDoNotChoose,
		},
	})
}

func TestEveryCopyOfAMulticastGoesForward(t *testing.T) {
	copied := line.and("A>*: ab B|bc|bd")
	checkOffers(t, []offer{
		{
			name:   "a tree, with a copy that goes nowhere",
			design: copied,
			method: check.Order,
			order:  "ab bc bd",
		},
		{
			name:     "one copy goes backwards under drain",
			design:   copied,
			method:   proofs.Drain,
			order:    "bd ab bc",
			rejected: "a packet for terminal -1 in buffer {ab} goes backwards in the order",
		},
		{
			name:     "one copy goes backwards under escape",
			design:   copied,
			method:   proofs.Escape,
			order:    "bd ab bc",
			rejected: "a packet for terminal -1 in buffer {ab} goes backwards in the order",
		},
	})
}

func TestAnOrderCoversTheQueuesOfAProtocol(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:   "a request and its reply",
			design: oneAsks,
			method: check.Order,
			order:  "ab B ba A ...",
		},
		{
			name:     "the queue comes before the request",
			design:   oneAsks,
			method:   check.Order,
			order:    "B ab ba A ...",
			rejected: "a packet for terminal 1 in buffer {ab} goes backwards in the order",
		},
		{
			name:     "the reply comes before the queue",
			design:   oneAsks,
			method:   check.Order,
			order:    "ab ba B A ...",
			rejected: "a packet for terminal 0 in buffer {B} goes backwards in the order",
		},
		{
			name:     "the queues are left out",
			design:   oneAsks,
			method:   check.Order,
			order:    "ab ba bc cb",
			rejected: "the order leaves out buffer {A}",
		},
		{
			name:     "requests wait for each other's replies",
			design:   bothAsk,
			method:   proofs.Escape,
			order:    "ab B ba A ...",
			rejected: "a packet for terminal 1 in buffer {A} goes backwards in the order",
		},
		{
			name:     "the reply is dropped",
			design:   unanswered,
			method:   check.Order,
			order:    "ab B ba A ...",
			rejected: "a packet for terminal 0 does not arrive",
		},
		{
			name:   "a chain of three messages",
			design: relayed,
			method: check.Order,
			order:  "ab B bc C cb ba A",
		},
		{
			name:     "the last of the chain goes backwards",
			design:   relayed,
			method:   check.Order,
			order:    "ab B bc C ba cb A",
			rejected: "a packet for terminal 0 in buffer {cb} goes backwards in the order",
		},
		{
			name:   "one message causes two",
			design: forked,
			method: check.Order,
			order:  "ab B ba bc ...",
		},
		{
			name:     "the first of the two goes backwards",
			design:   forked,
			method:   check.Order,
			order:    "ab ba B bc ...",
			rejected: "a packet for terminal 0 in buffer {B} goes backwards in the order",
		},
		{
			name:     "the second of the two goes backwards",
			design:   forked,
			method:   check.Order,
			order:    "ab bc B ba ...",
			rejected: "a packet for terminal 2 in buffer {B} goes backwards in the order",
		},
	})
}

var (
	unanswered = protocol{traffic: oneAsks.traffic, hops: "router,destination,next\na,*,b\nb,c,c\nc,*,b\n"}
	forked     = protocol{traffic: messagesHeader + "ask,a,b,one,answer tell\nanswer,b,a,one,\ntell,b,c,one,\n"}
)

// eitherQueue gives every host a second queue, and lets a packet that has crossed a channel enter either.
type eitherQueue struct{ *route.Design }

func withEitherQueue(r *route.Design) route.Routing { return eitherQueue{Design: r} }

func (eitherQueue) Lanes() int { return 2 }

func (r eitherQueue) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	buf = r.Design.Next(buf, at, from, h)
	if last := buf[len(buf)-1]; last.Channel == fabric.NoChannel {
		last.Lane = 1
		buf = append(buf, last)
	}
	return buf
}

func TestEachQueueThatAMessageMayEnterIsFollowed(t *testing.T) {
	twoQueues := protocol{traffic: relayed.traffic, wrap: withEitherQueue}
	checkOffers(t, []offer{
		{
			name:   "both lead on",
			design: twoQueues,
			method: check.Order,
			order:  "... ab B B1 bc C C1 cb ba A A1",
		},
		{
			name:     "one lies behind",
			design:   twoQueues,
			method:   check.Order,
			order:    "... B1 ab B bc C C1 cb ba A A1",
			rejected: "a packet for terminal 1 in buffer {ab} goes backwards in the order",
		},
		{
			name:     "one lies past what it causes",
			design:   twoQueues,
			method:   proofs.Escape,
			order:    "... ab B bc B1 C C1 cb ba A A1",
			rejected: "a packet for terminal 2 in buffer {B1} goes backwards in the order",
		},
	})
}
