package verify

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// A packet on an illegal detour owns its place in the second buffer before it
// enters the first, so no edge of the graph joins the two. That needs the place to exist
// beside room for one ordinary packet, and needs that no stalled packet can hold the
// link, which cut-through ensures. It does not matter whether the place was reserved or lent.

// PlanFigures describes an OFC plan. Sizes are in flits.
type PlanFigures struct {
	Packet int `json:"packet"`
	Buffer int `json:"buffer"`
	// Detours counts the illegal detours that have CRI reserved for a whole packet.
	Detours int `json:"detours"`
	// Lease is set if CRI is lent instead, for every illegal detour.
	Lease *route.Lease `json:"lease,omitempty"`
	// MinCRL is the least that any buffer has left for ordinary traffic.
	MinCRL int `json:"min_crl"`
}

// budget is what a plan takes from the buffers.
type budget struct {
	*route.Plan
	PlanFigures
	reserved map[[2]uint16]int
	opens    bool
}

func newBudget(plan *route.Plan) *budget {
	b := &budget{
		Plan: plan,
		PlanFigures: PlanFigures{
			Packet: plan.Packet,
			Buffer: plan.Buffer,
			MinCRL: limits.Buffer,
		},
		reserved: map[[2]uint16]int{},
		opens:    plan.Leased(),
	}
	if plan.Leased() {
		b.PlanFigures.Lease = new(plan.Lease)
	}
	for _, cri := range plan.Reservations {
		b.reserved[[2]uint16{cri.Via, cri.Dst}] += int(cri.Credits)
		// CRI for less than the longest packet still opens a detour to shorter ones.
		b.opens = b.opens || cri.Credits > 0
		if int(cri.Credits) >= plan.Packet {
			b.Detours++
		}
	}
	return b
}

// shortage says why the buffer of a channel is too small, if it is.
func (b *budget) shortage(from, to int) string {
	size := b.BufferOf(from, to)
	cri := b.reserved[[2]uint16{uint16(from), uint16(to)}] + b.Plan.Lease.Cap
	packet := b.Plan.Packet
	b.MinCRL = min(b.MinCRL, size-cri)
	if size-cri >= packet {
		return ""
	}
	return fmt.Sprintf("the buffer of channel %d→%d has %d flits and needs %d: %d of CRI and one packet of %d", from, to, size, cri+packet, cri, packet)
}

// concludePlan extends a proof to OFC, or withdraws it.
func (r *Result) concludePlan(b *budget, flow route.FlowControl) {
	r.Plan = &b.PlanFigures
	r.Covers += ", and the illegal detours of the OFC plan"
	switch {
	case r.Verdict != DeadlockFree:
	case (b.FlowControl == route.Wormhole || flow == route.Wormhole) && b.Plan.Packet > 1 && b.opens:
		r.Verdict = Undecided
		r.Reason = "under wormhole a packet on an illegal detour can wait for a link that a blocked packet holds, so the OFC argument does not apply"
		r.Advice = append(r.Advice, `Use cut-through flow control, and set "flow_control" in the plan to say so.`)
	case b.Leased():
		r.Reason += ", and loans leave every buffer one packet of CRL"
	default:
		r.Reason += ", and every buffer covers its CRI and one packet of CRL"
	}
}

// judgePlan extends the verdict on a table to its plan. Its illegal detours start at a
// terminal and end at one, so they add no edge at all.
func (r *Result) judgePlan(t *route.Table, flow route.FlowControl) {
	if t.Plan() == nil {
		return
	}
	b, n := newBudget(t.Plan()), t.Routers()
	for link := range n * n {
		if from, to := link/n, link%n; t.Linked(from, to) {
			if why := b.shortage(from, to); why != "" {
				r.losePair(t, SmallBuffer, from, to, why)
			}
		}
	}
	r.concludePlan(b, flow)
	r.OFC = r.Plan
}

// judgePlanned is judgeRelation for a routing with a plan. Whatever comes before an illegal
// detour depends on both its buffers, and the second depends on whatever comes after.
func (r *Result) judgePlanned(ctx context.Context, routing *route.Design, opt Options) (*check.Certificate, error) {
	s, err := newSurvey(ctx, routing, true)
	if err != nil {
		return nil, err
	}
	r.noteSurvey(s)
	evidence, err := r.proveByOrder(ctx, s.graph)
	if err != nil {
		return nil, err
	}
	if evidence == nil || r.Undelivered > 0 {
		// Only what goes wrong without OFC is a refutation: credits may never come.
		if evidence, err = r.judgeRelation(ctx, routing, opt); err != nil {
			return nil, err
		}
		if r.Verdict == DeadlockFree {
			r.Verdict = Undecided
			r.Reason = "the routing is safe without OFC, but there is no order of its buffers that the illegal detours keep too"
		}
	}
	b := newBudget(routing.Plan)
	f := routing.Fabric()
	for _, c := range f.Channels() {
		if why := b.shortage(int(c.From), int(c.To)); why != "" && r.Verdict != Broken {
			r.Verdict = Broken
			r.Reason = "a buffer is too small for the OFC plan"
			entry := Entry{Router: f.Routers()[c.From].Name, Destination: f.Routers()[c.To].Name}
			r.Faults = []Fault{{Kind: SmallBuffer, Entry: entry, Source: entry.Router, Detail: why}}
			r.FaultCount = 1
			evidence = &check.Certificate{Method: proofs.Lost}
		}
	}
	r.concludePlan(b, opt.FlowControl)
	return evidence, nil
}
