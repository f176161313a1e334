package boomgate

import (
	"cmp"
	"context"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/verify"
)

// provokeSeeds is how many seeds each router is tried with.
const provokeSeeds = 4

// Provocation is an attempt to drive the simulator into the deadlock that the
// verifier found. Without a cycle there is no attempt, and Simulation is nil.
type Provocation struct {
	Verdict verify.Verdict `json:"verdict"`
	// Reason, Covers and PassedOver are the verifier's.
	Reason     string   `json:"reason"`
	Covers     string   `json:"covers"`
	PassedOver []string `json:"passed_over,omitempty"`
	// Assumptions are the verifier's too. If Unsettled, one of them stands in for a
	// fact that the files lack, and a deadlock in the simulator refutes nothing.
	Assumptions []string `json:"assumptions,omitempty"`
	Unsettled   bool     `json:"unsettled,omitempty"`
	// Cycle holds the packets whose sources and destinations made the traffic.
	Cycle []verify.Step `json:"cycle"`
	// Unmodelled names what the cycle needs and the simulator lacks. If it is
	// set there is no attempt either.
	Unmodelled string `json:"unmodelled,omitempty"`
	// Runs counts the runs made, and the other fields describe the last of them.
	Runs        int    `json:"runs"`
	Packet      int    `json:"packet,omitempty"`
	Buffer      int    `json:"buffer,omitempty"`
	Seed        uint64 `json:"seed,omitempty"`
	Deadlocked  bool   `json:"deadlock"`
	*Simulation `json:",omitempty"`
}

// Provoke verifies a design, and sends at full load only the traffic that makes
// its cycle. It starts with the router that c describes. A ring can keep moving
// for ever on the credits that are under way, so it then tries packets as long
// as a buffer, which leave no such gaps.
func Provoke(ctx context.Context, d *Design, c sim.Config) (*Provocation, error) {
	c, err := WithDesign(c, d)
	if err != nil {
		return nil, err
	}
	c.Detour, c.Load, c.Classes, c.Workload, c.OFC = sim.Always, 1, nil, nil, sim.Off
	if err := c.Check(); err != nil {
		return nil, err
	}
	v, err := Verify(ctx, d, verify.Options{FlowControl: c.FlowControl})
	if err != nil {
		return nil, err
	}
	p := &Provocation{Verdict: v.Verdict, Reason: v.Reason, Covers: v.Covers, PassedOver: v.PassedOver, Cycle: v.Cycle, Assumptions: v.Assumptions, Unsettled: v.Unsettled}
	if len(v.Knot) > 0 {
		p.Cycle = v.Knot
	}
	p.Unmodelled = unmodelled(c.Routing, p.Cycle)
	if v.Verdict == verify.DeadlockFree || len(p.Cycle) == 0 || p.Unmodelled != "" {
		return p, nil
	}
	if table := cmp.Or(c.Table, route.TableOf(c.Routing)); table != nil {
		c.Routing = nil
		if c.Table, c.Matrix, err = cycleDetours(table, p.Cycle); err != nil {
			return nil, err
		}
	} else {
		c.Routing, c.Matrix = cyclePackets(c.Routing, p.Cycle)
	}
	c.Warmup, c.Cycles = 0, min(c.Warmup+c.Cycles, sim.MaxCycles)
	for _, run := range provocations(c) {
		if p.Simulation, err = Simulate(ctx, run); err != nil {
			return nil, err
		}
		p.Runs, p.Packet, p.Buffer, p.Seed = p.Runs+1, run.Packet, run.Buffer, run.Seed
		if p.Deadlocked = p.Simulation.Deadlocked; p.Deadlocked {
			break
		}
	}
	return p, nil
}

func unmodelled(routing route.Routing, cycle []verify.Step) string {
	_, replies := routing.(route.Protocol)
	for _, step := range cycle {
		switch {
		case routing != nil && step.Packet.Dest == fabric.NoTerminal:
			return "multicast"
		case replies && step.From == step.To:
			return "terminals that reply"
		}
	}
	return ""
}

// provocations lists c, and then ever harsher routers.
func provocations(c sim.Config) []sim.Config {
	routers := [][2]int{{c.Packet, c.Buffer}, {c.Buffer, c.Buffer}, {1, 1}}
	if c.FlowControl != route.CutThrough {
		routers = append(routers, [2]int{64, 2})
	}
	var runs []sim.Config
	for _, sizes := range slices.Compact(routers) {
		for i := range uint64(provokeSeeds) {
			run := c
			run.Packet, run.Buffer, run.Seed = sizes[0], sizes[1], c.Seed+i
			runs = append(runs, run)
		}
	}
	return runs
}

// cycleDetours keeps of a table only the detours of a cycle, as though every
// draw of an intermediate router fell on them.
func cycleDetours(table *route.Table, cycle []verify.Step) (*route.Table, *sim.Matrix, error) {
	matrix := &sim.Matrix{Routers: true}
	vias := map[verify.Pair][]int{}
	for i, step := range cycle {
		pair := verify.Pair{Src: int(step.From), Dst: int(cycle[(i+1)%len(cycle)].To)}
		vias[pair] = append(vias[pair], int(step.To))
		matrix.Flows = append(matrix.Flows, sim.Flow{Src: pair.Src, Dst: pair.Dst, Weight: 1})
	}
	only, err := route.FromDetours(table.Routers(), table.Spec().FailedRouters, table.Linked, func(buf []int, src, dst int) []int {
		return append(buf, vias[verify.Pair{Src: src, Dst: dst}]...)
	})
	if f := table.Placed(); f != nil && err == nil {
		only, err = only.On(f)
	}
	return only, matrix, err
}

// pinnedHeaders is a routing whose sources put only certain headers on their packets.
type pinnedHeaders struct {
	route.Routing
	headers map[[2]fabric.TerminalID][]route.Header
}

func (r pinnedHeaders) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return append(buf, r.headers[[2]fabric.TerminalID{src, dst}]...)
}

// cyclePackets sends the packets of a cycle. Their routers keep every choice,
// since a deadlock with fewer would show nothing.
func cyclePackets(routing route.Routing, cycle []verify.Step) (route.Routing, *sim.Matrix) {
	pinned, matrix := pinnedHeaders{routing, map[[2]fabric.TerminalID][]route.Header{}}, new(sim.Matrix)
	for _, step := range cycle {
		p := step.Packet
		pair := [2]fabric.TerminalID{p.Source, p.Dest}
		pinned.headers[pair] = append(pinned.headers[pair], route.Header{Dest: p.Dest, Tag: p.Tag})
		matrix.Flows = append(matrix.Flows, sim.Flow{Src: int(p.Source), Dst: int(p.Dest), Weight: 1})
	}
	return pinned, matrix
}
