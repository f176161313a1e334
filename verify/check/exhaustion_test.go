package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
)

const (
	wormsBlock = "some worms can get into place, and then block each other"
	tooLarge   = "the network is too large to try every placing of worms"
)

func TestExhaustionCoversOnlyPlainTraffic(t *testing.T) {
	const uncovered = "exhaustion does not cover hashes, OFC, or messages that cause others"
	checkOffers(t, []offer{
		{
			name:   "a line",
			design: line,
			method: proofs.Exhaustion,
		},
		{
			name:     "a hash",
			design:   line.withHash(),
			method:   proofs.Exhaustion,
			rejected: uncovered,
		},
		{
			name:     "an OFC plan",
			design:   line.withPlan(leasing(5)),
			method:   proofs.Exhaustion,
			rejected: uncovered,
		},
		{
			name:     "replies",
			design:   oneAsks,
			method:   proofs.Exhaustion,
			rejected: uncovered,
		},
		{
			name:     "a multicast",
			design:   line.and("A>*: ab B"),
			method:   proofs.Exhaustion,
			rejected: "a packet for terminal -1 does not arrive, or is multicast",
		},
		{
			name:     "no traffic",
			design:   sketch{spare: "ab"},
			method:   proofs.Exhaustion,
			rejected: nothingToProve,
		},
	})
}

func TestExhaustionDeliversEveryPacket(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:     "dropped at its source",
			design:   line.and("B>C:"),
			method:   proofs.Exhaustion,
			rejected: "a packet for terminal 2 does not arrive, or is multicast",
		},
		{
			name:     "dropped on the way",
			design:   line.and("A>C: ab bd"),
			method:   proofs.Exhaustion,
			rejected: "a packet for terminal 2 does not arrive, or is multicast",
		},
		{
			name:     "handed to another host at its source",
			design:   line.and("A>C: A"),
			method:   proofs.Exhaustion,
			rejected: "a packet for terminal 2 does not arrive, or is multicast",
		},
		{
			name:     "handed to another host on the way",
			design:   line.and("A>C: ab B"),
			method:   proofs.Exhaustion,
			rejected: "a packet for terminal 2 does not arrive, or is multicast",
		},
		{
			name:     "circling with no way out",
			design:   line.and("A>C: ab bd de ed de"),
			method:   proofs.Exhaustion,
			rejected: "a packet for terminal 2 does not arrive, or is multicast",
		},
		{
			name:     "circling, where another header gets out",
			design:   ways("A>B: ad de ed db B", "A>C: ad de ed de"),
			method:   proofs.Exhaustion,
			rejected: "a packet for terminal 2 does not arrive, or is multicast",
		},
		{
			name:     "the first header is lost, and the second is not",
			design:   line.and("A>B: ab"),
			method:   proofs.Exhaustion,
			rejected: "a packet for terminal 1 does not arrive, or is multicast",
		},
		{
			name:   "far from its destination",
			design: ways("A>F: ab bc cd de ef F"),
			method: proofs.Exhaustion,
		},
	})
}

func TestExhaustionFindsWormsThatBlock(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:     "short packets",
			design:   triangle,
			method:   proofs.Exhaustion,
			rejected: wormsBlock,
		},
		{
			name:   "short packets with an escape",
			design: escapable,
			method: proofs.Exhaustion,
		},
		{
			name:     "short packets that fill the escape too",
			design:   knotted,
			method:   proofs.Exhaustion,
			rejected: wormsBlock,
		},
		{
			name:     "short packets, after another that waits elsewhere from the same buffer",
			design:   triangle.and("C>A#1: ca ab ba A"),
			method:   proofs.Exhaustion,
			rejected: wormsBlock,
		},
		{
			name:     "packets that must enter in one order",
			design:   square,
			method:   proofs.Exhaustion,
			rejected: wormsBlock,
		},
		{
			// Only one worm can have its tail in ed, so the others must have left it behind.
			name:     "packets that enter by one channel",
			design:   ways("E>C: ed da ab bc C", "E>A: ed db bc ca A", "E>B: ed dc ca ab B"),
			method:   proofs.Exhaustion,
			rejected: wormsBlock,
		},
		{
			name:     "a worm that waits for its own tail",
			design:   turningBack,
			method:   proofs.Exhaustion,
			rejected: wormsBlock,
		},
		{
			name:     "a worm that has passed its chance to arrive",
			design:   ways("A>B: ab B", "A>B: ab ba ab"),
			method:   proofs.Exhaustion,
			rejected: wormsBlock,
		},
		{
			name:   "a packet that can arrive is not blocked",
			design: triangle.and("C>B: ca B"),
			method: proofs.Exhaustion,
		},
		{
			name:   "a worm keeps its header",
			design: ways("A>C: ab bc C", "B>D: bc cd D", "C>A: cd da A", "D>B: da ab1 B"),
			method: proofs.Exhaustion,
		},
	})
}

// withChannels adds unused channels until there are so many. Those of the sketch come last in the numbering.
func withChannels(s sketch, used, channels int) sketch {
	var spare []string
	for pair := 0; used+len(spare) < channels; pair++ {
		from := 'a' + pair/20
		to := 'a' + pair%20
		if from != to {
			spare = append(spare, fmt.Sprintf("%c%c", from, to))
		}
	}
	return s.withSpare(strings.Join(spare, " "))
}

// afterHeaders puts harmless headers before all those of the sketch.
func afterHeaders(s sketch, headers int) sketch {
	for tag := range headers {
		s = s.and(fmt.Sprintf("D>A#%d: da A", tag))
	}
	return s
}

// ladder is a line on which a packet may take any lane at every hop, so that it has lanes to the power of hops ways.
func ladder(hops, lanes int) sketch {
	way := fmt.Sprintf("A>%c:", 'A'+hops)
	for hop := range hops {
		var choices []string
		for lane := range lanes {
			choices = append(choices, fmt.Sprintf("%c%c%d", 'a'+hop, 'b'+hop, lane))
		}
		way += " " + strings.Join(choices, "|")
	}
	return ways(fmt.Sprintf("%s %c", way, 'A'+hops))
}

func TestExhaustionUsesEveryWordOfItsSets(t *testing.T) {
	for _, size := range []int{64, 66, 128, 130, 192, 194, 256} {
		checkOffers(t, []offer{
			{
				name:     fmt.Sprint("a triangle in the last of ", size, " buffers"),
				design:   withChannels(lastTriangle, 3, size),
				method:   proofs.Exhaustion,
				rejected: wormsBlock,
			},
			{
				name:   fmt.Sprint("a line in the last of ", size, " buffers"),
				design: withChannels(ways("X>Z: xy yz Z"), 2, size),
				method: proofs.Exhaustion,
			},
			{
				name:     fmt.Sprint("a triangle of the last of ", size, " headers"),
				design:   afterHeaders(lastTriangle, size-3),
				method:   proofs.Exhaustion,
				rejected: wormsBlock,
			},
		})
	}
}

var lastTriangle = ways("X>Z: xy yz Z", "Y>X: yz zx X", "Z>Y: zx xy Y")

func TestExhaustionThatIsCutShortProvesNothing(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:     "one buffer too many",
			design:   withChannels(ways("X>Z: xy yz Z"), 2, 257),
			method:   proofs.Exhaustion,
			rejected: tooLarge,
		},
		{
			name:   "as many headers as fit",
			design: afterHeaders(line, 255),
			method: proofs.Exhaustion,
		},
		{
			name:     "one header too many",
			design:   afterHeaders(line, 256),
			method:   proofs.Exhaustion,
			rejected: tooLarge,
		},
		{
			name:     "a loss among too many headers is still named",
			design:   afterHeaders(line.and("B>A:"), 256),
			method:   proofs.Exhaustion,
			rejected: "a packet for terminal 0 does not arrive, or is multicast",
		},
		{
			name:   "few worms",
			design: ladder(4, 3),
			method: proofs.Exhaustion,
		},
		{
			name:     "too many worms",
			design:   ladder(9, 5),
			method:   proofs.Exhaustion,
			rejected: tooLarge,
		},
	})
}

// A worm in bc, cd and db would wait for its own tail.
// To lie there, its head must have gone from bc into cd while its tail was in cd.
func TestWormsThatCannotGetIntoPlaceBlockNothing(t *testing.T) {
	loop := ways("C>A: cd db bc ca A", ">A: bc cd")
	checkOffers(t, []offer{
		{name: "alone", design: loop, method: proofs.Exhaustion},
		{
			name:   "with others that could queue behind it",
			design: loop.and("A>C: ae ef fg gh ha ab bc C"),
			method: proofs.Exhaustion,
		},
	})
}
