package boomgate

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

// A mesh's links fill only when each router has about as many terminals as
// there are routers, so a stress run costs routers² a cycle. Past
// stressWhole routers, it takes groups of up to stressGroup instead.
const (
	stressWhole = 64
	stressGroup = 32
)

// A table must last stressMargin times as long as the unsafe routing did, and
// its groups together at least stressCycles. The unsafe one is given controlCycles to fail.
const (
	stressMargin  = 4
	stressCycles  = 2000
	controlCycles = 20000
)

// StressResult tells how a table fared at full load, with every detour forced
// and dynamic or leased OFC. It is a test that can fail, and no proof.
type StressResult struct {
	// Groups is 1 when the mesh ran whole. A larger one is dealt into groups at
	// random, and each runs as a mesh of its own under its part of the table.
	Groups      int     `json:"groups"`
	Routers     int     `json:"routers"`   // of the largest group
	Terminals   int     `json:"terminals"` // on each
	Packet      int     `json:"packet"`
	Buffer      int     `json:"buffer"`
	LinkLatency int     `json:"link_latency"`
	Cycles      int     `json:"cycles"` // of each group
	OFC         sim.OFC `json:"ofc"`
	// SmallestBuffer, under leases, is that of a second run: one packet to lend, and one to keep.
	SmallestBuffer int `json:"smallest_buffer,omitempty"`

	Delivered    int64         `json:"delivered"` // flits
	IllegalShare float64       `json:"illegal_share"`
	Deadlocked   bool          `json:"deadlock"`
	Deadlock     *sim.Deadlock `json:"deadlock_evidence,omitempty"`

	// The same run with every detour allowed on one lane. Two routers have no
	// detours, so it cannot fail there.
	UnsafeDeadlocked bool  `json:"unsafe_deadlock"`
	UnsafeFormed     int64 `json:"unsafe_deadlock_formed,omitempty"`
}

// Stress tries to deadlock a table, under its own OFC plan or else the default
// one, and shows that the same run does deadlock an unsafe routing.
func Stress(ctx context.Context, table *route.Table, seed uint64) (*StressResult, error) {
	groups := stressGroups(table, seed)
	c := sim.Defaults()
	c.Routers = len(groups[0])
	c.Terminals = max(len(groups[0]), 8)
	c.Detour = enum.Always
	c.FlowControl = route.CutThrough
	c.Load = 1
	c.Seed = seed
	c.Packet = 2
	c.Buffer = 32
	c.LinkLatency = 2
	if plan := table.Plan(); plan != nil {
		c.Packet = plan.Packet
		c.Buffer = plan.Buffer
	}
	c.Scheme = enum.Unsafe
	c.Warmup = 0
	c.Cycles = controlCycles
	control, err := sim.Run(ctx, c)
	if err != nil {
		return nil, err
	}
	s := &StressResult{
		Groups:      len(groups),
		Routers:     c.Routers,
		Terminals:   c.Terminals,
		Packet:      c.Packet,
		Buffer:      c.Buffer,
		LinkLatency: c.LinkLatency,
	}
	s.UnsafeDeadlocked = control.Deadlocked
	if control.Deadlocked {
		s.UnsafeFormed = control.Deadlock.Formed
	}
	s.Cycles = max(stressCycles/len(groups), stressMargin*int(s.UnsafeFormed))
	s.OFC = ofcOf(table.Plan())
	c.Scheme = ""
	c.Routers = 0
	c.OFC = s.OFC
	c.Cycles = s.Cycles
	first := len(groups)
	if s.OFC == sim.Leased {
		s.SmallestBuffer, groups = 2*c.Packet, slices.Concat(groups, groups)
	}
	for i, group := range groups {
		if i == first {
			c.Buffer = s.SmallestBuffer
		}
		if c.Routing, err = partOf(table, group); err != nil {
			return nil, err
		}
		run, err := Simulate(ctx, c)
		if err != nil {
			return nil, err
		}
		s.Delivered += run.Delivered
		s.IllegalShare += (run.IllegalShare - s.IllegalShare) / float64(i+1)
		if run.Deadlocked {
			s.Deadlocked, s.Deadlock = true, renamed(run.Deadlock, group, c.Terminals)
			break
		}
	}
	return s, nil
}

// stressGroups deals out the working routers. The first group is a largest one.
func stressGroups(table *route.Table, seed uint64) [][]int {
	working := table.Spec().Working()
	if len(working) <= stressWhole {
		return [][]int{working}
	}
	groups := make([][]int, (len(working)+stressGroup-1)/stressGroup)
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
	whole := table.Plan()
	if err != nil || whole == nil {
		return part, err
	}
	place := make([]uint16, table.Routers())
	member := make([]bool, table.Routers())
	for i, r := range group {
		place[r], member[r] = uint16(i), true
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
	return part.WithPlan(plan)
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
