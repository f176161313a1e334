// Package stress tries to deadlock a full-mesh table in the simulator. That is a test that can fail, and no proof.
package stress

import (
	"context"

	"github.com/boomgate/boomgate/internal/analysis/simulation"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

// A mesh's links fill only when each router has about as many terminals as
// there are routers, so a stress run costs routers² a cycle. Past
// largestWhole routers, it takes groups of up to largestGroup instead.
const (
	largestWhole = 64
	largestGroup = 32
)

// A table must last margin times as long as the unsafe routing did, and
// its groups together at least leastCycles. The unsafe one is given controlCycles to fail.
const (
	margin        = 4
	leastCycles   = 2000
	controlCycles = 20000
)

// Result tells how a table fared at full load, with every detour forced
// and dynamic or leased OFC. It is a test that can fail, and no proof.
type Result struct {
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

// The router of a run, unless the table's plan says otherwise. Small buffers and short links fill soonest.
const (
	packetFlits    = 2
	bufferFlits    = 32
	linkLatency    = 2
	leastTerminals = 8 // on each router
)

// Run tries to deadlock a table, under its own OFC plan or else the default
// one, and shows that the same run does deadlock an unsafe routing.
func Run(ctx context.Context, table *route.Table, seed uint64) (*Result, error) {
	groups := dealGroups(table, seed)
	c := fullLoad(table.Plan(), len(groups[0]), seed)
	s := &Result{
		Groups:      len(groups),
		Routers:     len(groups[0]),
		Terminals:   c.Terminals,
		Packet:      c.Packet,
		Buffer:      c.Buffer,
		LinkLatency: c.LinkLatency,
		OFC:         simulation.OFCOf(table.Plan()),
	}
	if err := s.runControl(ctx, c); err != nil {
		return nil, err
	}

	s.Cycles = max(leastCycles/len(groups), margin*int(s.UnsafeFormed))
	c.Cycles = s.Cycles
	c.OFC = s.OFC
	buffers := []int{c.Buffer}
	if s.OFC == sim.Leased {
		s.SmallestBuffer = 2 * c.Packet
		buffers = append(buffers, s.SmallestBuffer)
	}

	runs := 0
	for _, c.Buffer = range buffers {
		for _, group := range groups {
			run, err := runGroup(ctx, c, table, group)
			if err != nil {
				return nil, err
			}
			runs++
			s.Delivered += run.Delivered
			s.IllegalShare += (run.IllegalShare - s.IllegalShare) / float64(runs)
			if run.Deadlocked {
				s.Deadlocked = true
				s.Deadlock = renamed(run.Deadlock, group, c.Terminals)
				return s, nil
			}
		}
	}
	return s, nil
}

// fullLoad is a run for a mesh of so many routers, in which every detour is forced. It names no routing.
func fullLoad(plan *route.Plan, routers int, seed uint64) sim.Config {
	c := sim.Defaults()
	c.Terminals = max(routers, leastTerminals)
	c.Detour = enum.Always
	c.FlowControl = route.CutThrough
	c.Load = 1
	c.Warmup = 0
	c.Seed = seed
	c.Packet = packetFlits
	c.Buffer = bufferFlits
	c.LinkLatency = linkLatency
	if plan != nil {
		c.Packet = plan.Packet
		c.Buffer = plan.Buffer
	}
	return c
}

// runControl runs c with every detour allowed, which ought to deadlock.
func (s *Result) runControl(ctx context.Context, c sim.Config) error {
	c.Scheme = enum.Unsafe
	c.Routers = s.Routers
	c.Cycles = controlCycles
	control, err := sim.Run(ctx, c)
	if err != nil {
		return err
	}
	s.UnsafeDeadlocked = control.Deadlocked
	if control.Deadlocked {
		s.UnsafeFormed = control.Deadlock.Formed
	}
	return nil
}

func runGroup(ctx context.Context, c sim.Config, table *route.Table, group []int) (*simulation.Result, error) {
	part, err := partOf(table, group)
	if err != nil {
		return nil, err
	}
	c.Routing = part
	return simulation.Run(ctx, c)
}
