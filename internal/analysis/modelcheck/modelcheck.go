// Package modelcheck builds the small meshes that package model explores.
package modelcheck

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/model"
)

// Hardware is a small mesh in which every illegal detour has the same CRI
// and every buffer the same CRL. Sizes are in flits.
type Hardware struct {
	Routers, Packet, CRL, CRI int
	FlowControl               route.FlowControl
	// Leased makes CRI the cap on each buffer's loans.
	Leased bool
}

// Run explores every state of the OFC protocol on the bRINR table of a small mesh.
func Run(ctx context.Context, h Hardware, opt model.Options) (*model.Result, error) {
	switch {
	case h.Routers < 3 || h.Routers > limits.ModelRouters:
		return nil, fmt.Errorf("the model checker takes 3 or %d routers, not %d", limits.ModelRouters, h.Routers)
	case h.Packet < 1 || min(h.CRL, h.CRI) < h.Packet || max(h.CRL, h.CRI) > limits.ModelBuffer:
		return nil, fmt.Errorf("CRL and CRI must each cover a packet, and be at most %d: "+
			"the packet has %d flits, CRL %d and CRI %d", limits.ModelBuffer, h.Packet, h.CRL, h.CRI)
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

func (h Hardware) plan(t *route.Table) *route.Plan {
	if h.Leased {
		return h.leasedPlan()
	}
	plan := &route.Plan{Packet: h.Packet, Buffer: h.CRL, FlowControl: h.FlowControl}
	for via := range h.Routers {
		for dst := range h.Routers {
			if via != dst {
				h.reserveBehind(plan, t, via, dst)
			}
		}
	}
	return plan
}

func (h Hardware) leasedPlan() *route.Plan {
	plan := &route.Plan{
		Packet:      h.Packet,
		Buffer:      h.CRL + h.CRI,
		FlowControl: h.FlowControl,
		Lease:       route.Lease{Cap: h.CRI, Window: h.CRI, Idle: 1},
	}
	// More must be asked for than the cap allows. On three routers a channel has only one source to do that.
	if h.Routers == 3 {
		plan.Lease.Window = plan.Buffer
	}
	return plan
}

// reserveBehind opens every illegal detour that ends with the channel via→dst, and makes its buffer just large enough.
func (h Hardware) reserveBehind(plan *route.Plan, t *route.Table, via, dst int) {
	buffer := route.ChannelBuffer{From: uint16(via), To: uint16(dst), Flits: uint16(h.CRL)}
	for src := range h.Routers {
		if src == via || src == dst || t.Legal(src, via, dst) {
			continue
		}
		reservation := route.Reservation{Src: uint16(src), Via: buffer.From, Dst: buffer.To, Credits: uint16(h.CRI)}
		plan.Reservations = append(plan.Reservations, reservation)
		buffer.Flits += reservation.Credits
	}
	plan.Buffers = append(plan.Buffers, buffer)
}
