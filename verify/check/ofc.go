package check

import (
	"iter"

	"github.com/boomgate/boomgate/route"
)

// This file has the three conditions under which an order proves routes with opportunistic flow control (OFC).

// illegalDetours appends to next the detours that the plan opens at p. A packet takes the second buffer of one as it
// enters the first, so both must lie ahead. The first is tested here. The packet goes on from the second alone.
func (o *ordering) illegalDetours(next []position, p position) ([]position, error) {
	at, from := o.departure(p)
	for _, hops := range o.design.Opened(nil, at, from, p.header) {
		first := position{hop: hops[0], header: p.header}
		second := position{hop: hops[1], header: p.header}
		if o.placeOf(first) <= p.held {
			return nil, reject("an illegal detour for terminal %d starts backwards in the order", p.header.Dest)
		}
		next = append(next, second)
	}
	return next, nil
}

// planIsSafe confirms the conditions that do not depend on the order. A design without a plan meets them.
func planIsSafe(design *route.Design) error {
	if design.Plan == nil {
		return nil
	}
	if err := packetsMoveWhole(design.Plan); err != nil {
		return err
	}
	return buffersHaveRoom(design)
}

// packetsMoveWhole rejects a plan under which an illegal detour could wait for a link that a blocked packet holds.
func packetsMoveWhole(plan *route.Plan) error {
	movesWhole := plan.FlowControl == route.CutThrough || plan.Packet <= 1
	if opensDetours(plan) && !movesWhole {
		return reject("OFC with packets of several flits is proved only for cut-through")
	}
	return nil
}

func opensDetours(plan *route.Plan) bool {
	for _, r := range plan.Reservations {
		if r.Credits > 0 {
			return true
		}
	}
	return plan.Leased()
}

// buffersHaveRoom rejects a plan that leaves some channel no room for an ordinary packet.
func buffersHaveRoom(design *route.Design) error {
	budget := budgetOf(design.Plan)
	for from, to := range channelEnds(design) {
		spare := budget.spare(from, to)
		if spare < 0 {
			return reject("the buffer of channel %d→%d is %d flits too small for the OFC plan", from, to, -spare)
		}
	}
	return nil
}

// budget counts what a plan may take from each buffer.
type budget struct {
	plan     *route.Plan
	reserved map[[2]int]int // credits, by the ends of a channel
}

func budgetOf(plan *route.Plan) budget {
	reserved := map[[2]int]int{}
	for _, r := range plan.Reservations {
		reserved[[2]int{int(r.Via), int(r.Dst)}] += int(r.Credits)
	}
	return budget{plan: plan, reserved: reserved}
}

// spare is the flits that a buffer has beyond its reserved credits, all that may be lent, and one ordinary packet.
func (b budget) spare(from, to int) int {
	return b.plan.BufferOf(from, to) - b.reserved[[2]int{from, to}] - b.plan.Lease.Cap - b.plan.Packet
}

// channelEnds yields the two routers of each channel. It does not make a table spell out its network.
func channelEnds(design *route.Design) iter.Seq2[int, int] {
	if table := route.TableOf(design); table != nil {
		return tableChannelEnds(table)
	}
	return func(yield func(from, to int) bool) {
		for _, c := range design.Fabric().Channels() {
			if !yield(int(c.From), int(c.To)) {
				return
			}
		}
	}
}

func tableChannelEnds(t *route.Table) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := range t.Routers() {
			for to := range t.Routers() {
				if t.Linked(from, to) && !yield(from, to) {
					return
				}
			}
		}
	}
}
