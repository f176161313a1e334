package check_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

const onlyCutThrough = "OFC with packets of several flits is proved only for cut-through"

// leasing lends three flits of each buffer, beside packets of two.
func leasing(buffer int) route.Plan {
	return route.Plan{
		Packet:      2,
		Buffer:      buffer,
		FlowControl: route.CutThrough,
		Lease: route.Lease{
			Cap:    3,
			Window: 9,
			Idle:   9,
		},
	}
}

// reserving sets credits aside behind the channel b→c, for a detour from each of the routers d, e and so on.
func reserving(buffer int, credits ...uint16) route.Plan {
	plan := route.Plan{Packet: 2, Buffer: buffer, FlowControl: route.CutThrough}
	for i, each := range credits {
		plan.Reservations = append(plan.Reservations, route.Reservation{Src: uint16(3 + i), Via: 1, Dst: 2, Credits: each})
	}
	return plan
}

func underWormhole(plan route.Plan, packet int) route.Plan {
	plan.FlowControl = route.Wormhole
	plan.Packet = packet
	return plan
}

func withBuffer(plan route.Plan, buffer route.ChannelBuffer) route.Plan {
	plan.Buffers = []route.ChannelBuffer{buffer}
	return plan
}

func TestAPlanLeavesEveryBufferOnePacket(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:   "beside the loans",
			design: line.withPlan(leasing(5)),
			method: check.Order,
			order:  "ab bc",
		},
		{
			name:     "loans take one flit too many",
			design:   line.withPlan(leasing(4)),
			method:   check.Order,
			order:    "ab bc",
			rejected: "the buffer of channel 0→1 is 1 flits too small for the OFC plan",
		},
		{
			name:   "beside two reservations",
			design: line.withPlan(reserving(9, 3, 4)),
			method: check.Order,
			order:  "ab bc",
		},
		{
			name:     "two reservations together take too much",
			design:   line.withPlan(reserving(7, 3, 4)),
			method:   check.Order,
			order:    "ab bc",
			rejected: "the buffer of channel 1→2 is 2 flits too small for the OFC plan",
		},
		{
			name:     "one buffer is smaller than the others",
			design:   line.withPlan(withBuffer(leasing(5), route.ChannelBuffer{From: 1, To: 2, Flits: 4})),
			method:   check.Order,
			order:    "ab bc",
			rejected: "the buffer of channel 1→2 is 1 flits too small for the OFC plan",
		},
		{
			name:   "a small buffer shows that the design is broken",
			design: line.withPlan(leasing(4)),
			method: proofs.Lost,
		},
		{
			name:     "one that is large enough does not",
			design:   line.withPlan(leasing(5)),
			method:   proofs.Lost,
			rejected: "one lost packet is needed",
		},
		{
			name:     "a small buffer does not excuse a false packet",
			design:   line.withPlan(leasing(4)),
			method:   proofs.Lost,
			packets:  []string{"A>C:"},
			rejected: "the packet from terminal 0 can reach terminal 2",
		},
	})
}

func TestLongPacketsOpenDetoursOnlyUnderCutThrough(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:     "leases",
			design:   line.withPlan(underWormhole(leasing(9), 2)),
			method:   check.Order,
			order:    "ab bc",
			rejected: onlyCutThrough,
		},
		{
			name:     "one credit, before a detour with none",
			design:   line.withPlan(underWormhole(reserving(9, 1, 0), 2)),
			method:   check.Order,
			order:    "ab bc",
			rejected: onlyCutThrough,
		},
		{
			name:   "no credits",
			design: line.withPlan(underWormhole(reserving(9, 0), 2)),
			method: check.Order,
			order:  "ab bc",
		},
		{
			name:   "packets of one flit",
			design: line.withPlan(underWormhole(leasing(9), 1)),
			method: check.Order,
			order:  "ab bc",
		},
	})
}

func TestBothBuffersOfAnIllegalDetourLieAhead(t *testing.T) {
	detour := ways("A>E: ab be E", "A>E: ab bc+cd de E").withPlan(leasing(5))
	checkOffers(t, []offer{
		{
			name:   "the first before the second",
			design: detour,
			method: check.Order,
			order:  "ab bc cd de be",
		},
		{
			name:   "the second before the first",
			design: detour,
			method: check.Order,
			order:  "ab cd de bc be",
		},
		{
			name:     "the first lies behind",
			design:   detour,
			method:   check.Order,
			order:    "bc ab cd de be",
			rejected: "an illegal detour for terminal 4 starts backwards in the order",
		},
		{
			name:     "the first is the buffer that the packet is in",
			design:   ways("A>C: ab bc|ab+bc C").withPlan(leasing(5)),
			method:   check.Order,
			order:    "ab bc",
			rejected: "an illegal detour for terminal 2 starts backwards in the order",
		},
		{
			name:     "the second lies behind",
			design:   detour,
			method:   check.Order,
			order:    "cd ab bc de be",
			rejected: "a packet for terminal 4 in buffer {ab} goes backwards in the order",
		},
		{
			name:     "the hop after the second lies behind it",
			design:   detour,
			method:   check.Order,
			order:    "ab bc de cd be",
			rejected: "a packet for terminal 4 in buffer {cd} goes backwards in the order",
		},
		{
			name:     "the detour is the only way",
			design:   ways("A>D: ab bc+cd D").withPlan(leasing(5)),
			method:   check.Order,
			order:    "ab bc cd",
			rejected: "a packet for terminal 3 does not arrive",
		},
		{
			name:     "by drain",
			design:   detour,
			method:   proofs.Drain,
			order:    "ab bc cd de be",
			rejected: "only an order of all hops proves a routing with OFC",
		},
		{
			name:     "by escape",
			design:   detour,
			method:   proofs.Escape,
			order:    "ab bc cd de be",
			rejected: "only an order of all hops proves a routing with OFC",
		},
		{
			name:     "by bubble",
			design:   detour,
			method:   proofs.Bubble,
			order:    "ab bc cd de be",
			rejected: "only an order of all hops proves a routing with OFC",
		},
	})
}
