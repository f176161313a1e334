// Package ofc designs plans for opportunistic flow control, under which a
// packet may take an illegal detour of a full mesh if it holds reserved credits
// (CRI) for the buffer at the far end.
//
// A plan first leaves each channel the ordinary credits (CRL) that keep it busy.
// What is left of the buffers goes to the pairs with the fewest detours.
package ofc

import (
	"cmp"
	"context"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// Hardware is what a plan is made for.
type Hardware struct {
	Buffer      int  // flits behind each channel
	Packet      int  // flits of the longest packet
	LinkLatency int  // cycles
	Leased      bool // credits are lent on demand, and none are reserved
}

// mostReservations keeps the plan of a large mesh a file of some 30 MB. The
// weakest pairs are served first, and the strong ones gain little anyway.
const mostReservations = route.MaxReservations / 8

func (h Hardware) roundTrip() int { return 2*h.LinkLatency + 2 }

// Ordinary is the CRL that every channel keeps: two round trips, and room for
// the bursts that whole packets make. A buffer must be at least a packet larger
// than this for a plan to reserve anything.
func (h Hardware) Ordinary() int { return 2*h.roundTrip() + 8*h.Packet }

// Least is the smallest buffer in which the default plan opens any detour.
func (h Hardware) Least() int {
	if h.Leased {
		return 2 * h.Packet
	}
	return h.Ordinary() + h.Packet
}

// quota is the CRI that a detour is opened with: enough for a quarter of a link
// under dynamic OFC. Many shallow detours serve a weak pair better than a few deep ones.
func (h Hardware) quota() int { return h.wholePackets(h.roundTrip()/4 + h.Packet) }

func (h Hardware) wholePackets(flits int) int { return flits - flits%h.Packet }

// Plan is the default plan for a table. It reserves nothing if the buffers are
// so small that a reservation would slow down ordinary traffic.
func Plan(ctx context.Context, table *route.Table, h Hardware) (*route.Plan, error) {
	if h.Leased {
		return route.LeasedPlan(h.Packet, h.Buffer, h.LinkLatency)
	}
	if err := route.CheckHardware(h.Packet, h.Buffer, h.LinkLatency); err != nil {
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
		plan.Reservations = append(plan.Reservations, newDeal(table, h, dst).run(paths[dst*n:][:n])...)
	}
	// The lists are in order but for Via, so a stable sort by it is a counting sort.
	byVia := make([][]route.Reservation, n)
	for _, r := range plan.Reservations {
		byVia[r.Via] = append(byVia[r.Via], r)
	}
	plan.Reservations = slices.Concat(byVia...)
	return plan, nil
}

// Planned is a table, or a network of full meshes, with the default plan in each mesh.
func Planned(ctx context.Context, r *route.Design, h Hardware) (*route.Design, error) {
	var plan *route.Plan
	var err error
	switch m := route.MeshesOf(r); {
	case h.Leased:
		plan, err = route.LeasedPlan(h.Packet, h.Buffer, h.LinkLatency)
	case m != nil:
		plan, err = &route.Plan{Packet: h.Packet, Buffer: h.Buffer, FlowControl: route.CutThrough}, route.CheckHardware(h.Packet, h.Buffer, h.LinkLatency)
		for meshes := m.Submeshes(); err == nil && len(meshes) > 0; meshes = meshes[1:] {
			plan.Reservations, err = reserve(ctx, plan.Reservations, meshes[0], h)
		}
	case route.TableOf(r) != nil:
		plan, err = Plan(ctx, route.TableOf(r), h)
	}
	if err != nil {
		return nil, err
	}
	return r.WithPlan(plan)
}

// reserve appends the plan of one mesh, in the network's numbers.
func reserve(ctx context.Context, all []route.Reservation, m route.Submesh, h Hardware) ([]route.Reservation, error) {
	table, err := m.Table()
	if err != nil {
		return nil, err
	}
	own, err := Plan(ctx, table, h)
	if err != nil || len(all) > route.MaxReservations {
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

// deal shares out the buffers of the channels into one router. No other
// destination's detours use them, so each destination is a problem of its own.
type deal struct {
	Hardware
	table   *route.Table
	dst     int
	spare   []int // by via: flits not yet reserved
	open    []int // the vias that have any
	cursor  int   // where in open the next search starts
	granted []route.Reservation
}

// claim is one source's standing in a deal.
type claim struct {
	src     int
	credits int // granted, and a quota for each legal path
	taken   []uint64
}

func newDeal(table *route.Table, h Hardware, dst int) *deal {
	d := &deal{Hardware: h, table: table, dst: dst, spare: make([]int, table.Routers())}
	for via := range d.spare {
		if table.Linked(via, dst) {
			d.spare[via] = h.wholePackets(h.Buffer - h.Ordinary())
			d.open = append(d.open, via)
		}
	}
	return d
}

// run opens one detour after another, always for the source with the fewest,
// and then deepens those that are open. It returns them in order of source.
func (d *deal) run(paths []uint16) []route.Reservation {
	claims := make([]claim, len(paths))
	byPaths := make([][]*claim, len(paths)+1)
	for src, count := range paths {
		if src != d.dst && !d.table.Failed(src) {
			claims[src] = claim{src: src, credits: int(count) * d.quota()}
			byPaths[count] = append(byPaths[count], &claims[src])
		}
	}
	for level := range byPaths {
		for i := 0; i < len(byPaths[level]) && len(d.granted) < mostReservations/len(paths); i++ {
			if c := byPaths[level][i]; d.grant(c) {
				byPaths[c.credits/d.quota()] = append(byPaths[c.credits/d.quota()], c)
			}
		}
	}
	d.deepen()
	slices.SortFunc(d.granted, func(a, b route.Reservation) int { return cmp.Compare(a.Src, b.Src) })
	return d.granted
}

// enoughChoice is how many buffers a grant compares before it settles for the
// best so far. Comparing all would cost routers³ on a large mesh.
const enoughChoice = 64

// grant opens for c the illegal detour whose buffer has most to spare.
func (d *deal) grant(c *claim) bool {
	if c.taken == nil {
		c.taken = make([]uint64, d.table.Words())
	}
	best, most := 0, 0
	for seen := range d.open {
		i := d.cursor + seen
		if i >= len(d.open) {
			i %= len(d.open)
		}
		if seen >= enoughChoice && most > 0 {
			d.cursor = i
			break
		}
		if via := d.open[i]; d.spare[via] > most && c.taken[via/64]>>(via%64)&1 == 0 {
			if d.table.Linked(c.src, via) && !d.table.Legal(c.src, via, d.dst) {
				best, most = i, d.spare[via]
			} else {
				c.taken[via/64] |= 1 << (via % 64)
			}
		}
	}
	if most == 0 {
		return false
	}
	via := d.open[best]
	credits := min(most, d.quota())
	c.taken[via/64] |= 1 << (via % 64)
	c.credits += credits
	d.spare[via] -= credits
	if d.spare[via] == 0 {
		d.open = slices.Delete(d.open, best, best+1)
	}
	d.granted = append(d.granted, route.Reservation{
		Src:     uint16(c.src),
		Via:     uint16(via),
		Dst:     uint16(d.dst),
		Credits: uint16(credits),
	})
	return true
}

// mostQuotas is the CRI beyond which a detour gains nothing, even under static OFC.
const mostQuotas = 16

// deepen spreads what is left of each buffer evenly over its open detours. They
// are in the order of their opening, so the weakest pairs get the odd packets.
func (d *deal) deepen() {
	sharers := make([]int, len(d.spare))
	for _, r := range d.granted {
		sharers[r.Via]++
	}
	for i := range d.granted {
		r := &d.granted[i]
		packets := (d.spare[r.Via]/d.Packet + sharers[r.Via] - 1) / sharers[r.Via]
		more := min(packets*d.Packet, mostQuotas*d.quota()-int(r.Credits))
		r.Credits += uint16(more)
		d.spare[r.Via] -= more
		sharers[r.Via]--
	}
}
