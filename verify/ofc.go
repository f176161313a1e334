package verify

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Under opportunistic flow control (OFC), a packet on an illegal detour owns its place in the second buffer before
// it enters the first, so no edge of the graph joins the two. That needs the place to exist beside room for one
// ordinary packet, and needs that no stalled packet can hold the link, which cut-through ensures.
// It does not matter whether the place was reserved or lent.
//
// CRI is a buffer's credits for illegal detours, and CRL those for legal traffic.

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

// decideWithPlan is the plain path for a design with an OFC plan. Whatever comes before an illegal
// detour depends on both its buffers, and the second depends on whatever comes after.
func (v *verifier) decideWithPlan(ctx context.Context) error {
	x := newExplorer(v.design)
	x.followsPlan = true
	s, err := scanAll(ctx, x)
	if err != nil {
		return err
	}
	v.noteScan(s)

	proved, err := v.proveByOrder(ctx, s.graph)
	if err != nil {
		return err
	}
	if !proved || v.Undelivered > 0 {
		// Only what goes wrong without OFC is a refutation: credits may never come.
		if err := v.decidePlain(ctx); err != nil {
			return err
		}
		if v.Verdict == DeadlockFree {
			v.withdraw("the routing is safe without OFC, " +
				"but there is no order of its buffers that the illegal detours keep too")
		}
	}

	budget := newBufferBudget(v.design.Plan)
	v.refuteBySmallBuffer(budget)
	v.qualifyByPlan(budget)
	return nil
}

// refuteBySmallBuffer measures every buffer. It shows the first that is too small, unless packets are lost anyway.
func (v *verifier) refuteBySmallBuffer(budget *bufferBudget) {
	f := v.design.Fabric()
	for _, c := range f.Channels() {
		shortage := budget.measure(int(c.From), int(c.To))
		if shortage == "" || v.Verdict == Broken {
			continue
		}
		v.conclude(Broken, "a buffer is too small for the OFC plan", &check.Certificate{Method: proofs.Lost})
		entry := Entry{Router: f.Routers()[c.From].Name, Destination: f.Routers()[c.To].Name}
		v.Faults = []Fault{{Kind: smallBuffer.String(), Entry: entry, Source: entry.Router, Detail: shortage}}
		v.FaultCount = 1
	}
}

// applyPlan extends the verdict on a full-mesh table to its plan.
// Its illegal detours start at a terminal and end at one, so they add no edge at all.
func (v *tableVerifier) applyPlan() {
	budget := newBufferBudget(v.table.Plan())
	for from := range v.table.Routers() {
		for to := range v.table.Routers() {
			if !v.table.Linked(from, to) {
				continue
			}
			if shortage := budget.measure(from, to); shortage != "" {
				v.losePair(smallBuffer, from, to, shortage)
			}
		}
	}
	v.qualifyByPlan(budget)
}

// qualifyByPlan extends a proof to OFC, or withdraws it. Every buffer must have been measured.
func (v *verifier) qualifyByPlan(budget *bufferBudget) {
	v.Plan = &budget.figures
	v.Covers += ", and the illegal detours of the OFC plan"
	if v.Verdict != DeadlockFree {
		return
	}

	plan := budget.plan
	wormhole := plan.FlowControl == route.Wormhole || v.opt.FlowControl == route.Wormhole
	switch {
	case wormhole && plan.Packet > 1 && budget.opensDetours:
		v.withdraw("under wormhole a packet on an illegal detour can wait for a link that a blocked packet holds, " +
			"so the OFC argument does not apply")
		v.advise(`Use cut-through flow control, and set "flow_control" in the plan to say so.`)
	case branchesMayStall(v.design, v.opt.FlowControl):
		v.withdraw("under wormhole a stalled branch of a multicast packet stalls its siblings, " +
			"and no proof with OFC covers that")
	case plan.Leased():
		v.Reason += ", and loans leave every buffer one packet of CRL"
	default:
		v.Reason += ", and every buffer covers its CRI and one packet of CRL"
	}
}

// bufferBudget is what a plan takes from the buffers.
type bufferBudget struct {
	plan    *route.Plan
	figures PlanFigures
	// reserved is the CRI of each channel, by the routers that it joins.
	reserved     map[[2]uint16]int
	opensDetours bool
}

func newBufferBudget(plan *route.Plan) *bufferBudget {
	b := &bufferBudget{
		plan:     plan,
		figures:  PlanFigures{Packet: plan.Packet, Buffer: plan.Buffer, MinCRL: limits.Buffer},
		reserved: map[[2]uint16]int{},
	}
	if plan.Leased() {
		b.figures.Lease = new(plan.Lease)
		b.opensDetours = true
	}

	for _, cri := range plan.Reservations {
		b.reserved[[2]uint16{cri.Via, cri.Dst}] += int(cri.Credits)
		// CRI for less than the longest packet still opens a detour to shorter ones.
		if cri.Credits > 0 {
			b.opensDetours = true
		}
		if int(cri.Credits) >= plan.Packet {
			b.figures.Detours++
		}
	}
	return b
}

// measure counts the buffer of a channel toward MinCRL. If it is too small, it says why.
func (b *bufferBudget) measure(from, to int) (shortage string) {
	size := b.plan.BufferOf(from, to)
	cri := b.reserved[[2]uint16{uint16(from), uint16(to)}] + b.plan.Lease.Cap
	crl := size - cri
	b.figures.MinCRL = min(b.figures.MinCRL, crl)

	packet := b.plan.Packet
	if crl >= packet {
		return ""
	}
	return fmt.Sprintf("the buffer of channel %d→%d has %d flits and needs %d: %d of CRI and one packet of %d",
		from, to, size, cri+packet, cri, packet)
}
