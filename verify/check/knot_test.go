package check_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
)

func TestAKnotFillsEveryChoice(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:    "both lanes",
			design:  knotted,
			method:  proofs.Knot,
			packets: []string{"A>C: ab", "B>A: bc", "C>B: ca", "A>C: ab1"},
		},
		{
			name:     "one lane of two",
			design:   knotted,
			method:   proofs.Knot,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			rejected: "the packet for buffer {ca} does not get there, or is not held by the others",
		},
		{
			name:     "no packets",
			design:   knotted,
			method:   proofs.Knot,
			rejected: "there are no packets",
		},
		{
			name:     "two packets in one buffer",
			design:   triangle,
			method:   proofs.Knot,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca", "A>C: ab"},
			rejected: "the way through buffer {ab} is already full",
		},
	})
}

func TestAWormTakesAPathThatTheRoutingAllows(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:     "a turn that no packet makes",
			design:   line.withSpare("ba"),
			method:   proofs.Worms,
			packets:  []string{"A>C: ab ba; holds 2"},
			rejected: "the packet from terminal 0 to 2 cannot enter buffer {ba}",
		},
		{name: "no worms", design: line, method: proofs.Worms, rejected: "there are no packets"},
	})
}

func TestThePacketsOfAKnotGetIntoPlace(t *testing.T) {
	fed := triangle.and("D>B: da ab B")
	checkOffers(t, []offer{
		{
			name:    "one after another",
			design:  square,
			method:  proofs.Knot,
			packets: []string{"A>D: ab bc", "A>D: ab", "C>B: cd da", "C>B: cd"},
		},
		{
			name:     "one would have to overtake",
			design:   square,
			method:   proofs.Knot,
			packets:  []string{"A>D: ab", "A>D: ab bc", "C>B: cd da", "C>B: cd"},
			rejected: "the way through buffer {ab} is already full",
		},
		{
			name:    "in the order of the moves",
			design:  square,
			method:  proofs.Knot,
			packets: []string{"A>D: ab", "A>D: ab bc", "C>B: cd da", "C>B: cd"},
			moves:   []int{1, 2, 1, 2, 0, 3},
		},
		{
			name:     "a move of a negative packet",
			design:   triangle,
			method:   proofs.Knot,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			moves:    []int{0, 1, 2, -1},
			rejected: "packet -1 has no such move",
		},
		{
			name:     "a move of one past the last",
			design:   triangle,
			method:   proofs.Knot,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			moves:    []int{0, 1, 2, 3},
			rejected: "packet 3 has no such move",
		},
		{
			name:     "a move past the end of a path",
			design:   triangle,
			method:   proofs.Knot,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca"},
			moves:    []int{0, 1, 2, 1},
			rejected: "packet 1 has no such move",
		},
		{
			name:    "one more packet, which is held where it ends",
			design:  fed,
			method:  proofs.Knot,
			packets: []string{"A>C: ab", "B>A: bc", "C>B: ca", "D>B: da"},
			moves:   []int{0, 1, 2, 3},
		},
		{
			name:     "one more packet, which never sets out",
			design:   fed,
			method:   proofs.Knot,
			packets:  []string{"A>C: ab", "B>A: bc", "C>B: ca", "D>B: da"},
			moves:    []int{0, 1, 2},
			rejected: "the packet for buffer {da} does not get there, or is not held by the others",
		},
	})
}

func TestAWormHoldsTheBuffersThatItIsLongEnoughFor(t *testing.T) {
	longer := square.and("E>D: ea ab")
	checkOffers(t, []offer{
		{
			name:    "two worms fill a square",
			design:  square,
			method:  proofs.Worms,
			packets: []string{"A>D: ab bc; holds 2", "C>B: cd da; holds 2"},
		},
		{
			name:     "they are called a knot",
			design:   square,
			method:   proofs.Knot,
			packets:  []string{"A>D: ab bc; holds 2", "C>B: cd da; holds 2"},
			rejected: "a packet of a knot holds one buffer",
		},
		{
			name:    "a knot may state that each holds one",
			design:  triangle,
			method:  proofs.Knot,
			packets: []string{"A>C: ab; holds 1", "B>A: bc", "C>B: ca"},
		},
		{
			name:     "one is too short",
			design:   square,
			method:   proofs.Worms,
			packets:  []string{"A>D: ab bc", "C>B: cd da; holds 2"},
			rejected: "the packet for buffer {da} does not get there, or is not held by the others",
		},
		{
			name:    "one is longer than its path",
			design:  square,
			method:  proofs.Worms,
			packets: []string{"A>D: ab bc; holds 3", "C>B: cd da; holds 2"},
		},
		{
			name:    "one leaves the start of its path",
			design:  longer,
			method:  proofs.Worms,
			packets: []string{"E>D: ea ab bc; holds 2", "C>B: cd da; holds 2", "E>D: ea"},
		},
		{
			name:     "one keeps the start of its path",
			design:   longer,
			method:   proofs.Worms,
			packets:  []string{"E>D: ea ab bc; holds 3", "C>B: cd da; holds 2", "E>D: ea"},
			rejected: "the way through buffer {ea} is already full",
		},
		{
			name:    "one pauses once it has entered",
			design:  longer,
			method:  proofs.Worms,
			packets: []string{"E>D: ea ab bc; holds 2", "C>B: cd da; holds 2"},
			moves:   []int{0, 0, 1, 1, 0},
		},
		{
			name:     "the first pauses as it enters",
			design:   square,
			method:   proofs.Worms,
			packets:  []string{"A>D: ab bc; holds 2", "C>B: cd da; holds 2"},
			moves:    []int{0, 1, 1, 0},
			rejected: "packet 1 has no such move",
		},
		{
			name:     "the second pauses as it enters",
			design:   square,
			method:   proofs.Worms,
			packets:  []string{"A>D: ab bc; holds 2", "C>B: cd da; holds 2"},
			moves:    []int{1, 0, 0, 1},
			rejected: "packet 0 has no such move",
		},
		{
			name:    "one waits for its own tail",
			design:  turningBack,
			method:  proofs.Worms,
			packets: []string{"A>C: ab ba; holds 2"},
		},
		{
			name:    "queues and channels are filled apart",
			design:  bothAsk,
			method:  proofs.Worms,
			packets: []string{"A>B: ab B; holds 2", "B>A: ba A; holds 2", "A>B: ab", "B>A: ba"},
		},
		{
			name:     "a queue takes a worm whole",
			design:   bothAsk,
			method:   proofs.Worms,
			packets:  []string{"A>B: ab B; holds 2", "B>A: ba A; holds 2"},
			rejected: "the packet for buffer {B} does not get there, or is not held by the others",
		},
	})
}
