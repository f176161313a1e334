package stress

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

// dealGroups deals out the working routers. The first group is a largest one.
func dealGroups(table *route.Table, seed uint64) [][]int {
	working := table.Spec().Working()
	if len(working) <= largestWhole {
		return [][]int{working}
	}
	groups := make([][]int, (len(working)+largestGroup-1)/largestGroup)
	for i, at := range rand.New(rand.NewPCG(seed, 0)).Perm(len(working)) {
		groups[i%len(groups)] = append(groups[i%len(groups)], working[at])
	}
	for _, group := range groups {
		slices.Sort(group)
	}
	return groups
}

// partOf is the table among some of its routers, numbered by their places in group.
func partOf(table *route.Table, group []int) (*route.Table, error) {
	part, err := route.FromDetours(len(group), nil,
		func(a, b int) bool { return table.Linked(group[a], group[b]) },
		func(buf []int, src, dst int) []int {
			for via := range group {
				if table.Legal(group[src], group[via], group[dst]) {
					buf = append(buf, via)
				}
			}
			return buf
		})
	if err != nil || table.Plan() == nil {
		return part, err
	}
	return part.WithPlan(planAmong(table, group))
}

// planAmong is what the table's plan says of some routers, numbered by their places in group.
func planAmong(table *route.Table, group []int) *route.Plan {
	whole := table.Plan()
	place := make([]uint16, table.Routers())
	member := make([]bool, table.Routers())
	for i, r := range group {
		place[r] = uint16(i)
		member[r] = true
	}
	plan := &route.Plan{Packet: whole.Packet, Buffer: whole.Buffer, FlowControl: whole.FlowControl, Lease: whole.Lease}
	for _, b := range whole.Buffers {
		if member[b.From] && member[b.To] {
			plan.Buffers = append(plan.Buffers, route.ChannelBuffer{From: place[b.From], To: place[b.To], Flits: b.Flits})
		}
	}
	for _, r := range whole.Reservations {
		if member[r.Src] && member[r.Via] && member[r.Dst] {
			plan.Reservations = append(plan.Reservations, route.Reservation{
				Src:     place[r.Src],
				Via:     place[r.Via],
				Dst:     place[r.Dst],
				Credits: r.Credits,
			})
		}
	}
	return plan
}

// renamed gives the routers and terminals of a group's deadlock their numbers in the whole mesh.
func renamed(d *sim.Deadlock, group []int, terminalsEach int) *sim.Deadlock {
	rename := func(name *string, each int) {
		number, _ := strconv.Atoi(*name)
		*name = strconv.Itoa(group[number/each]*each + number%each)
	}
	for i := range d.Packets {
		p := &d.Packets[i]
		p.Port = fabric.Port(group[p.Port])
		rename(&p.From, 1)
		rename(&p.To, 1)
		rename(&p.Src, terminalsEach)
		rename(&p.Dst, terminalsEach)
	}
	return d
}
