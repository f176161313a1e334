package verify

import (
	"fmt"

	"github.com/boomgate/boomgate/route"
)

// PlanFigures describes an OFC plan. Sizes are in flits.
type PlanFigures struct {
	Packet int `json:"packet"`
	// Detours counts the illegal detours that have CRI for a whole packet.
	Detours int `json:"detours"`
	// MinCRL is the least that any buffer has left for ordinary traffic.
	MinCRL int `json:"min_crl"`
}

// judgePlan extends the proof to OFC. A packet on an illegal detour owns its
// place in the second buffer before it enters the first, so it adds no edge to
// the graph. That needs the place to exist beside room for one ordinary packet,
// and needs that no stalled packet can hold the link, which cut-through ensures.
func (r *Result) judgePlan(t *route.Table, flow route.FlowControl) {
	plan, n := t.Plan(), t.Routers()
	if plan == nil {
		return
	}
	r.OFC = &PlanFigures{Packet: plan.Packet, MinCRL: route.MaxBuffer}
	r.Covers += ", and the illegal detours of the OFC plan"
	// CRI for less than the longest packet still opens a detour to shorter ones.
	reserved, opened := make([]int, n*n), false
	for _, cri := range plan.Reservations {
		reserved[int(cri.Via)*n+int(cri.Dst)] += int(cri.Credits)
		opened = opened || cri.Credits > 0
		if int(cri.Credits) >= plan.Packet {
			r.OFC.Detours++
		}
	}
	for link, cri := range reserved {
		from, to := link/n, link%n
		if !t.Linked(from, to) {
			continue
		}
		size := plan.BufferOf(from, to)
		r.OFC.MinCRL = min(r.OFC.MinCRL, size-cri)
		if size-cri < plan.Packet {
			r.losePair(t, SmallBuffer, from, to, fmt.Sprintf("the buffer of channel %d→%d has %d flits and needs %d: %d of CRI and one packet of %d",
				from, to, size, cri+plan.Packet, cri, plan.Packet))
		}
	}
	switch {
	case r.Verdict != DeadlockFree:
	case (plan.FlowControl == route.Wormhole || flow == route.Wormhole) && plan.Packet > 1 && opened:
		r.Verdict = Undecided
		r.Reason = "under wormhole a packet on an illegal detour can wait for a link that a blocked packet holds, so the OFC argument does not apply"
		r.Advice = append(r.Advice, `Use cut-through flow control, and set "flow_control" in the plan to say so.`)
	default:
		r.Reason += ", and every buffer covers its CRI and one packet of CRL"
	}
}
