package boomgate

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/model"
)

// ModelHardware is a small mesh in which every illegal detour has the same CRI
// and every buffer the same CRL. Sizes are in flits.
type ModelHardware struct {
	Routers, Packet, CRL, CRI int
	FlowControl               route.FlowControl
	// Leased makes CRI the cap on each buffer's loans.
	Leased bool
}

// ModelCheck explores every state of the OFC protocol on the bRINR table of a small mesh.
func ModelCheck(ctx context.Context, h ModelHardware, opt model.Options) (*model.Result, error) {
	switch {
	case h.Routers < 3 || h.Routers > limits.ModelRouters:
		return nil, fmt.Errorf("the model checker takes 3 or %d routers, not %d", limits.ModelRouters, h.Routers)
	case h.Packet < 1 || min(h.CRL, h.CRI) < h.Packet || max(h.CRL, h.CRI) > limits.ModelBuffer:
		return nil, fmt.Errorf("CRL and CRI must each cover a packet, and be at most %d: the packet has %d flits, CRL %d and CRI %d", limits.ModelBuffer, h.Packet, h.CRL, h.CRI)
	}
	ranks, err := numbering.Build(ctx, numbering.BRINR, h.Routers, 1)
	if err != nil {
		return nil, err
	}
	table, err := route.FromNumbering(ranks, nil)
	if err == nil {
		table, err = table.WithPlan(h.plan(table))
	}
	if err != nil {
		return nil, err
	}
	return model.Explore(ctx, table, opt)
}

func (h ModelHardware) plan(t *route.Table) *route.Plan {
	n := h.Routers
	plan := &route.Plan{Packet: h.Packet, Buffer: h.CRL, FlowControl: h.FlowControl}
	if h.Leased {
		// More must be asked for than the cap allows. On three routers a channel has only one source to do that.
		plan.Buffer = h.CRL + h.CRI
		plan.Lease = route.Lease{Cap: h.CRI, Window: h.CRI, Idle: 1}
		if n == 3 {
			plan.Lease.Window = plan.Buffer
		}
		return plan
	}
	for link := range n * n {
		buffer := route.ChannelBuffer{From: uint16(link / n), To: uint16(link % n), Flits: uint16(h.CRL)}
		for src := range n {
			if d := (mesh.Detour{Src: src, Via: link / n, Dst: link % n}); d.Check(n) == nil && !t.Legal(d.Src, d.Via, d.Dst) {
				plan.Reservations = append(plan.Reservations, route.Reservation{
					Src:     uint16(src),
					Via:     buffer.From,
					Dst:     buffer.To,
					Credits: uint16(h.CRI),
				})
				buffer.Flits += uint16(h.CRI)
			}
		}
		if buffer.From != buffer.To {
			plan.Buffers = append(plan.Buffers, buffer)
		}
	}
	return plan
}
