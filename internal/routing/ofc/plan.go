// Package ofc designs plans for opportunistic flow control, under which a
// packet may take an illegal detour of a full mesh if it holds reserved credits
// (CRI) for the buffer at the far end.
//
// A plan first leaves each channel the ordinary credits (CRL) that keep it busy.
// What is left of the buffers goes to the pairs with the fewest detours.
package ofc

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/route"
)

// mostReservations keeps the plan of a large mesh a file of some 30 MB. The
// weakest pairs are served first, and the strong ones gain little anyway.
const mostReservations = limits.Reservations / 8

// quota is the CRI that a detour is opened with: enough for a quarter of a link
// under dynamic OFC. Many shallow detours serve a weak pair better than a few deep ones.
func quota(h route.Hardware) int { return wholePackets(h, h.RoundTrip()/4+h.Packet) }

func wholePackets(h route.Hardware, flits int) int { return flits - flits%h.Packet }

// Plan is the default plan for a table. It reserves nothing if the buffers are
// so small that a reservation would slow down ordinary traffic.
func Plan(ctx context.Context, table *route.Table, h route.Hardware) (*route.Plan, error) {
	if h.Leased {
		return h.LeasedPlan()
	}
	if err := h.Check(); err != nil {
		return nil, err
	}
	plan := &route.Plan{Packet: h.Packet, Buffer: h.Buffer, FlowControl: route.CutThrough}
	if h.Buffer < h.Least() {
		return plan, nil
	}
	paths, err := table.Paths(ctx)
	if err != nil {
		return nil, err
	}
	n := table.Routers()
	for dst := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		plan.Reservations = append(plan.Reservations, newSharing(table, h, dst).run(paths[dst*n:][:n])...)
	}
	// The lists are in order but for Via, so a stable sort by it is a counting sort.
	byVia := make([][]route.Reservation, n)
	for _, r := range plan.Reservations {
		byVia[r.Via] = append(byVia[r.Via], r)
	}
	plan.Reservations = slices.Concat(byVia...)
	return plan, nil
}

// Planned is the design of a table, or of a network of full meshes, with the default plan in each mesh.
func Planned(ctx context.Context, d *route.Design, h route.Hardware) (*route.Design, error) {
	plan, err := planFor(ctx, d, h)
	if err != nil {
		return nil, err
	}
	return d.WithPlan(plan)
}

func planFor(ctx context.Context, d *route.Design, h route.Hardware) (*route.Plan, error) {
	if h.Leased {
		return h.LeasedPlan()
	}
	if meshes := multimesh.Of(d); meshes != nil {
		return planOfMeshes(ctx, meshes, h)
	}
	if table := route.TableOf(d); table != nil {
		return Plan(ctx, table, h)
	}
	return nil, route.ErrNoMeshes
}

func planOfMeshes(ctx context.Context, meshes *multimesh.Routing, h route.Hardware) (*route.Plan, error) {
	if err := h.Check(); err != nil {
		return nil, err
	}
	plan := &route.Plan{Packet: h.Packet, Buffer: h.Buffer, FlowControl: route.CutThrough}
	for _, m := range meshes.Submeshes() {
		var err error
		if plan.Reservations, err = reserve(ctx, plan.Reservations, m, h); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// reserve appends the plan of one mesh, in the network's numbers.
func reserve(
	ctx context.Context,
	all []route.Reservation,
	m multimesh.Submesh,
	h route.Hardware,
) ([]route.Reservation, error) {
	table, err := m.Table()
	if err != nil {
		return nil, err
	}
	own, err := Plan(ctx, table, h)
	if err != nil || len(all) > limits.Reservations {
		return all, err
	}
	router := func(place uint16) uint16 { return uint16(int(m.First) + int(place)*m.Stride) }
	for _, r := range own.Reservations {
		all = append(all, route.Reservation{
			Src:     router(r.Src),
			Via:     router(r.Via),
			Dst:     router(r.Dst),
			Credits: r.Credits,
		})
	}
	return all, nil
}
