package check_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
)

// twoCycles part after ab, and no packet has a choice.
var twoCycles = triangle.and("A>D: ab bd D", "B>A#1: bd da A", "D>B: da ab B")

func TestAPacketIsSentAndGoesWhereItIsSaidTo(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:    "the three packets of a triangle",
			design:  triangle,
			method:  proofs.Cycle,
			packets: []string{"A>C: ab", "B>A: bc", "C>B: ca"},
		},
		{
			name:     "none",
			design:   triangle,
			method:   proofs.Cycle,
			rejected: "there are no packets",
		},
		{
			name:     "a negative source",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"*>C: ab"},
			rejected: "terminal -1 sends no such packet to terminal 2",
		},
		{
			name:     "a source past the last",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"D>C: ab"},
			rejected: "terminal 3 sends no such packet to terminal 2",
		},
		{
			name:     "a negative destination",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"A>?: ab"},
			rejected: "terminal 0 sends no such packet to terminal -2",
		},
		{
			name:     "a destination past the last",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"A>D: ab"},
			rejected: "terminal 0 sends no such packet to terminal 3",
		},
		{
			name:     "a pair without traffic",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"A>B: ab"},
			rejected: "terminal 0 sends no such packet to terminal 1",
		},
		{
			name:     "a tag that is not used",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"A>C#1: ab"},
			rejected: "terminal 0 sends no such packet to terminal 2",
		},
		{
			name:     "a group that the source is not in",
			design:   groups,
			method:   proofs.Cycle,
			packets:  []string{"A>*#2: ab"},
			rejected: "terminal 0 sends no such packet to terminal -1",
		},
		{
			name:     "to the source itself",
			design:   triangle.and("A>A: ab bc ca A"),
			method:   proofs.Cycle,
			packets:  []string{"A>A: ab", "B>A: bc", "C>B: ca"},
			rejected: "terminal 0 sends no such packet to terminal 0",
		},
		{
			name:     "a hop is skipped",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"A>C: bc"},
			rejected: "the packet from terminal 0 to 2 cannot enter buffer {bc}",
		},
		{
			name:     "into a queue that the host lacks",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"A>C: ab bc C"},
			rejected: "the packet from terminal 0 to 2 cannot enter buffer {C}",
		},
		{
			name:     "one more that is still in its source",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca", "B>A:"},
			rejected: "the packet from terminal 1 lies in no buffer",
		},
	})
}

func TestEachPacketOfACycleIsHeldWithoutAChoice(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:     "two in one buffer",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca", "A>C: ab"},
			rejected: "two packets lie in buffer {ab}",
		},
		{
			name:     "one is missing",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"A>C: ab", "B>A: bc"},
			rejected: "the packet in buffer {bc} is not held by the others",
		},
		{
			name:     "one is about to arrive",
			design:   triangle,
			method:   proofs.Cycle,
			packets:  []string{"A>C: ab", "B>A: bc", "B>A: bc ca"},
			rejected: "the packet in buffer {ca} is not held by the others",
		},
		{
			name:     "one is about to be dropped",
			design:   triangle.and("C>A#1: ca"),
			method:   proofs.Cycle,
			packets:  []string{"A>C: ab", "B>A: bc", "C>A#1: ca"},
			rejected: "the packet in buffer {ca} is not held by the others",
		},
		{
			name:     "one has a free choice",
			design:   escapable,
			method:   proofs.Cycle,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			rejected: "the packet in buffer {ca} is not held by the others",
		},
		{
			name:     "one may also arrive",
			design:   triangle.and("C>B: ca B"),
			method:   proofs.Cycle,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			rejected: "the packet in buffer {ca} is not held by the others",
		},
		{
			name:     "one has two choices that are full",
			design:   knotted,
			method:   proofs.Cycle,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca", "A>C: ab1"},
			rejected: "the packet in buffer {ca} is not held by the others",
		},
		{
			name:    "a hash takes the choice away",
			design:  escapable.withHash(),
			method:  proofs.Cycle,
			packets: []string{"A>C: ab", "B>A: bc", "C>B: ca"},
		},
		{
			name:     "a hash has only free buffers to pick from",
			design:   escapable.withHash(),
			method:   proofs.Cycle,
			packets:  []string{"B>A: bc", "C>B: ca"},
			rejected: "the packet in buffer {ca} is not held by the others",
		},
		{
			name:    "a multicast waits for all of its copies",
			design:  groups,
			method:  proofs.Cycle,
			packets: []string{"A>*#1: ab", "B>*#2: bc", "C>*#3: ca"},
		},
		{
			name:     "a multicast has room for all of its copies",
			design:   groups,
			method:   proofs.Cycle,
			packets:  []string{"A>*#1: ab", "B>*#2: bc"},
			rejected: "the packet in buffer {bc} is not held by the others",
		},
	})
}

func TestAQueueWaitsForWhatItsMessageCauses(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:    "replies",
			design:  bothAsk,
			method:  proofs.Cycle,
			packets: []string{"A>B: ab", "A>B: ab B", "B>A: ba", "B>A: ba A"},
		},
		{
			name:     "replies on a class of their own",
			design:   protocol{traffic: flowsHeader + "a,b,one,two\nb,a,one,two\n"},
			method:   proofs.Cycle,
			packets:  []string{"A>B: ab", "A>B: ab B", "B>A: ba", "B>A: ba A"},
			rejected: "the packet in buffer {B} is not held by the others",
		},
		{
			name:    "replies that are named",
			design:  bothAsk,
			method:  proofs.Cycle,
			packets: []string{"A>B: ab", "A>B: ab B; then A", "B>A: ba", "B>A: ba A; then B"},
		},
		{
			name:    "messages",
			design:  bothTell,
			method:  proofs.Cycle,
			packets: []string{"A>B: ab", "A>B: ab B; then A", "B>A: ba", "B>A: ba A; then B"},
		},
		{
			name:     "a message that is not said to cause anything",
			design:   bothTell,
			method:   proofs.Cycle,
			packets:  []string{"A>B: ab", "A>B: ab B; then A", "B>A: ba", "B>A: ba A"},
			rejected: "the packet in buffer {A} is not held by the others",
		},
		{
			name:     "a message for a host that gets none",
			design:   bothTell,
			method:   proofs.Cycle,
			packets:  []string{"A>B: ab B; then C"},
			rejected: "the packet from terminal 0 causes no such packet for terminal 2",
		},
		{
			name:     "a message before its cause has arrived",
			design:   bothTell,
			method:   proofs.Cycle,
			packets:  []string{"A>B: ab; then A"},
			rejected: "the packet from terminal 0 causes no such packet for terminal 0",
		},
		{
			name:     "a path goes on from a queue without a message",
			design:   bothTell,
			method:   proofs.Cycle,
			packets:  []string{"A>B: ab B ba"},
			rejected: "the packet from terminal 0 to 1 cannot enter buffer {ba}",
		},
	})
}

func TestAnOverlapIsTwoCyclesThatPart(t *testing.T) {
	const notParting = "the two cycles do not part at their first buffer, so both could be rings"
	checkOffers(t, []offer{
		{
			name:    "at their first buffer",
			design:  twoCycles,
			method:  proofs.Overlap,
			packets: []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			others:  []string{"A>D: ab", "B>A#1: bd", "D>B: da"},
		},
		{
			name:     "one cycle twice",
			design:   twoCycles,
			method:   proofs.Overlap,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			others:   []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			rejected: notParting,
		},
		{
			name:     "one cycle from two starts",
			design:   twoCycles,
			method:   proofs.Overlap,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			others:   []string{"B>A: bc", "C>B: ca", "A>C: ab"},
			rejected: notParting,
		},
		{
			name:     "one cycle alone",
			design:   twoCycles,
			method:   proofs.Overlap,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			rejected: "there are no packets",
		},
		{
			name:     "the first is no cycle",
			design:   twoCycles,
			method:   proofs.Overlap,
			packets:  []string{"A>C: ab", "B>A: bc"},
			others:   []string{"A>D: ab", "B>A#1: bd", "D>B: da"},
			rejected: "the packet in buffer {bc} is not held by the others",
		},
		{
			name:     "the second is no cycle",
			design:   twoCycles,
			method:   proofs.Overlap,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			others:   []string{"A>D: ab", "B>A#1: bd"},
			rejected: "the packet in buffer {bd} is not held by the others",
		},
		{
			name:     "one cycle, listed in two orders",
			design:   triangle,
			method:   proofs.Overlap,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			others:   []string{"A>C: ab", "C>B: ca", "B>A: bc"},
			rejected: "the packet in buffer {ab} does not wait for the next",
		},
		{
			name:     "they part at their second buffer",
			design:   square.and("A>C#1: ab bc C", "B>A: bc ca A", "C>B#1: ca ab B"),
			method:   proofs.Overlap,
			packets:  []string{"A>D: ab", "A>D: ab bc", "C>B: cd", "C>B: cd da"},
			others:   []string{"A>C#1: ab", "B>A: bc", "C>B#1: ca"},
			rejected: notParting,
		},
		{
			name:    "one cycle through a queue needs no second",
			design:  bothAsk,
			method:  proofs.Overlap,
			packets: []string{"A>B: ab", "A>B: ab B", "B>A: ba", "B>A: ba A"},
		},
	})
}
