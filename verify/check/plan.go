package check

import (
	"iter"

	"github.com/boomgate/boomgate/route"
)

// budget counts what a plan may take from each buffer.
type budget struct {
	plan     *route.Plan
	reserved map[[2]int]int
}

func budgetOf(plan *route.Plan) budget {
	b := budget{plan: plan, reserved: map[[2]int]int{}}
	for _, r := range plan.Reservations {
		b.reserved[[2]int{int(r.Via), int(r.Dst)}] += int(r.Credits)
	}
	return b
}

// spare is what a buffer has left after its CRI, all that may be lent, and one packet of CRL.
func (b budget) spare(from, to int) int {
	return b.plan.BufferOf(from, to) - b.reserved[[2]int{from, to}] - b.plan.Lease.Cap - b.plan.Packet
}

// smallBuffer rejects a plan that leaves some channel no room for an ordinary packet.
func smallBuffer(r *route.Design) error {
	plan := r.Plan
	if plan == nil {
		return nil
	}
	b := budgetOf(plan)
	for from, to := range channels(r) {
		if spare := b.spare(from, to); spare < 0 {
			return reject("the buffer of channel %d→%d is %d flits too small for the OFC plan", from, to, -spare)
		}
	}
	return nil
}

// channels yields the two routers of each channel. A table need not spell out its network for that.
func channels(r *route.Design) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		if t := route.TableOf(r); t != nil {
			for b, n := 0, t.Routers(); b < n*n; b++ {
				if t.Linked(b/n, b%n) && !yield(b/n, b%n) {
					break
				}
			}
			return
		}
		for _, c := range r.Fabric().Channels() {
			if !yield(int(c.From), int(c.To)) {
				return
			}
		}
	}
}

func planIsSafe(r *route.Design) error {
	plan := r.Plan
	if plan == nil {
		return nil
	}
	opens := plan.Leased()
	for _, r := range plan.Reservations {
		opens = opens || r.Credits > 0
	}
	if opens && plan.FlowControl != route.CutThrough && plan.Packet > 1 {
		return reject("OFC with packets of several flits is proved only for cut-through")
	}
	return smallBuffer(r)
}

// addPlan takes the sizes of the buffers between the plan's other parts.
func (d *digest) addPlan(plan *route.Plan, buffers func()) {
	d.add(-2, plan.Packet)
	for _, letter := range plan.FlowControl {
		d.add(int(letter))
	}
	buffers()
	for _, r := range plan.Reservations {
		if r.Credits > 0 {
			d.add(int(r.Src), int(r.Via), int(r.Dst), int(r.Credits))
		}
	}
	if plan.Leased() {
		d.add(-3, plan.Lease.Cap)
	}
}
