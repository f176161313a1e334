package check_test

import (
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/verify/check"
)

func TestRingsAreChannelsOfABubbleProof(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:   "bubble",
			design: triangle,
			method: proofs.Bubble,
			order:  "ab bc ca",
			rings:  []string{"ab bc ca"},
		},
		{
			name:   "bubble-drain",
			design: triangle,
			method: proofs.BubbleDrain,
			order:  "ab bc ca",
			rings:  []string{"ab bc ca"},
		},
		{
			name:     "order",
			design:   triangle,
			method:   check.Order,
			order:    "ab bc ca",
			rings:    []string{"ab bc ca"},
			rejected: "the method order has no rings",
		},
		{
			name:     "drain",
			design:   triangle,
			method:   proofs.Drain,
			order:    "ab bc ca",
			rings:    []string{"ab bc ca"},
			rejected: "the method drain has no rings",
		},
		{
			name:     "escape",
			design:   triangle,
			method:   proofs.Escape,
			order:    "ab bc ca",
			rings:    []string{"ab bc ca"},
			rejected: "the method escape has no rings",
		},
		{
			name:     "a negative number",
			design:   triangle,
			method:   proofs.Bubble,
			order:    "ab bc ca",
			rings:    []string{"ab bc ca", "-1"},
			rejected: "buffer -1 is no channel's, or is in the rings twice",
		},
		{
			name:     "one past the last",
			design:   triangle,
			method:   proofs.Bubble,
			order:    "ab bc ca",
			rings:    []string{"ab bc ca", "3"},
			rejected: "buffer 3 is no channel's, or is in the rings twice",
		},
		{
			name:     "a buffer twice in one ring",
			design:   triangle,
			method:   proofs.Bubble,
			order:    "ab bc ca",
			rings:    []string{"ab bc ca bc"},
			rejected: "buffer {bc} is no channel's, or is in the rings twice",
		},
		{
			name:     "a buffer in two rings",
			design:   twoCycles,
			method:   proofs.Bubble,
			order:    "ab bc ca bd da",
			rings:    []string{"ab bc ca", "ab bd da"},
			rejected: "buffer {ab} is no channel's, or is in the rings twice",
		},
		{
			name:     "a queue",
			design:   bothAsk,
			method:   proofs.Bubble,
			order:    "ab B ba A ...",
			rings:    []string{"ab B ba A"},
			rejected: "buffer {B} is no channel's, or is in the rings twice",
		},
	})
}

func TestOnlyAHopToTheNextBufferOfARingIsExcused(t *testing.T) {
	twoRings := triangle.and("A>B: ac cb B", "C>A: cb ba A", "B>C: ba ac C")
	leaving := triangle.and("B>D: bc cd D")
	checkOffers(t, []offer{
		{
			name:     "no ring",
			design:   triangle,
			method:   proofs.Bubble,
			order:    "ab bc ca",
			rejected: "a packet for terminal 1 in buffer {ca} goes backwards in the order",
		},
		{
			name:     "the ring the wrong way round",
			design:   triangle,
			method:   proofs.Bubble,
			order:    "ab bc ca",
			rings:    []string{"ca bc ab"},
			rejected: "a packet for terminal 0 in buffer {bc} goes backwards in the order",
		},
		{
			name:   "the ring in any order",
			design: triangle,
			method: proofs.Bubble,
			order:  "ca bc ab",
			rings:  []string{"bc ca ab"},
		},
		{
			name:   "a ring for each of two cycles",
			design: twoRings,
			method: proofs.Bubble,
			order:  "...",
			rings:  []string{"ab bc ca", "ac cb ba"},
		},
		{
			name:     "a ring for one of two cycles",
			design:   twoRings,
			method:   proofs.Bubble,
			order:    "ab bc ca ac cb ba",
			rings:    []string{"ac cb ba"},
			rejected: "a packet for terminal 1 in buffer {ca} goes backwards in the order",
		},
		{
			name:     "a second cycle passes through the ring",
			design:   twoCycles,
			method:   proofs.Bubble,
			order:    "ab bc ca bd da",
			rings:    []string{"ab bc ca"},
			rejected: "a packet for terminal 1 in buffer {da} goes backwards in the order",
		},
		{
			name:   "a way out that lies past the ring's first buffer",
			design: leaving,
			method: proofs.Bubble,
			order:  "ab cd bc ca",
			rings:  []string{"ab bc ca"},
		},
		{
			name:     "a way out that lies before it",
			design:   leaving,
			method:   proofs.Bubble,
			order:    "bc cd ab ca",
			rings:    []string{"ab bc ca"},
			rejected: "a packet for terminal 3 in buffer {bc} goes backwards in the order",
		},
		{
			name:   "a choice beside the ring under bubble-drain",
			design: knotted,
			method: proofs.BubbleDrain,
			order:  "ab1 ab bc ca ...",
			rings:  []string{"ab bc ca"},
		},
		{
			name:     "a choice beside the ring under bubble",
			design:   knotted,
			method:   proofs.Bubble,
			order:    "ab1 ab bc ca ...",
			rings:    []string{"ab bc ca"},
			rejected: "a packet for terminal 1 in buffer {ca} goes backwards in the order",
		},
		{
			name:     "a multicast follows the ring",
			design:   triangle.and("A>*: ab bc C"),
			method:   proofs.Bubble,
			order:    "ab bc ca",
			rings:    []string{"ab bc ca"},
			rejected: "a packet for terminal -1 in buffer {ab} goes backwards in the order",
		},
	})
}

func TestNoPacketGoesAllTheWayRoundItsRing(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:   "through every buffer once",
			design: ways("A>D: ab bc ca ad D"),
			method: proofs.Bubble,
			order:  "ab bc ca ad",
			rings:  []string{"ab bc ca"},
		},
		{
			name:     "and into the first again",
			design:   ways("A>D: ab bc ca ad D", ">D: ca ab"),
			method:   proofs.Bubble,
			order:    "ab bc ca ad",
			rings:    []string{"ab bc ca"},
			rejected: "a packet for terminal 3 can go round the ring of buffer {ca} for ever",
		},
		{
			name:     "round the longer of two rings",
			design:   ways("A>D: ab bc ca ad D", ">D: ca ab").withSpare("de ed"),
			method:   proofs.BubbleDrain,
			order:    "ab bc ca ...",
			rings:    []string{"de ed", "ab bc ca"},
			rejected: "a packet for terminal 3 can go round the ring of buffer {ca} for ever",
		},
		{
			name:   "along a part of each of two rings",
			design: ways("A>E: ab bc cd de E").withSpare("ca ec"),
			method: proofs.Bubble,
			order:  "ab bc ca cd de ec",
			rings:  []string{"ab bc ca", "cd de ec"},
		},
	})
}

func TestSwitchesThatAreBoughtKeepNoBubbleRule(t *testing.T) {
	for _, technology := range []fabric.Technology{fabric.InfiniBand, fabric.Ethernet} {
		ring := triangle.on(technology)
		const all = "ab bc ca"
		noRule := string(technology) + " switches keep no bubble rule"
		t.Run(string(technology), func(t *testing.T) {
			checkOffers(t, []offer{
				{name: "bubble", design: ring, method: proofs.Bubble, order: all, rings: []string{all}, rejected: noRule},
				{
					name:     "bubble-drain",
					design:   ring,
					method:   proofs.BubbleDrain,
					order:    all,
					rings:    []string{all},
					rejected: noRule,
				},
				{name: "an order needs no rule", design: line.on(technology), method: check.Order, order: "ab bc"},
			})
		})
	}
}
