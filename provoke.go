package boomgate

import (
	"context"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/limits"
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
	design, err := d.routing()
	if err != nil {
		return nil, err
	}
	c.Scheme = ""
	c.Routing = design
	c.Detour = enum.Always
	c.Load = 1
	c.Classes = nil
	c.Workload = nil
	c.OFC = sim.Off
	if err := c.Check(); err != nil {
		return nil, err
	}
	v, err := Verify(ctx, d, verify.Options{FlowControl: c.FlowControl})
	if err != nil {
		return nil, err
	}
	p := &Provocation{
		Verdict:     v.Verdict,
		Reason:      v.Reason,
		Covers:      v.Covers,
		PassedOver:  v.PassedOver,
		Cycle:       v.Cycle,
		Assumptions: v.Assumptions,
		Unsettled:   v.Unsettled,
	}
	if len(v.Knot) > 0 {
		p.Cycle = v.Knot
	}
	if slices.ContainsFunc(p.Cycle, func(step verify.Step) bool { return !c.OnPlainMesh() && step.Packet.Dest == fabric.NoTerminal }) {
		p.Unmodelled = "multicast"
	}
	if v.Verdict == verify.DeadlockFree || len(p.Cycle) == 0 || p.Unmodelled != "" {
		return p, nil
	}
	if table := route.TableOf(design); table != nil {
		c.Routing, c.Matrix, err = cycleDetours(table, p.Cycle)
		if err != nil {
			return nil, err
		}
	} else {
		c.Routing, c.Matrix = cyclePackets(design, p.Cycle)
	}
	c.Warmup, c.Cycles = 0, min(c.Warmup+c.Cycles, limits.Cycles)
	longest := slices.MaxFunc(p.Cycle, func(a, b verify.Step) int { return a.Packet.Holds - b.Packet.Holds }).Packet.Holds
	for _, run := range provocations(c, longest) {
		if p.Simulation, err = simulate(ctx, run); err != nil {
			return nil, err
		}
		p.Runs = p.Runs + 1
		p.Packet = run.Packet
		p.Buffer = run.Buffer
		p.Seed = run.Seed
		p.Deadlocked = p.Simulation.Deadlocked
		if p.Deadlocked {
			break
		}
	}
	return p, nil
}

// provocations lists c, and then ever harsher routers.
func provocations(c sim.Config, longest int) []sim.Config {
	routers := [][2]int{{c.Packet, c.Buffer}, {c.Buffer, c.Buffer}, {1, 1}}
	if c.FlowControl == "" || c.FlowControl == route.Wormhole {
		routers = append(routers, [2]int{64, 2})
		// Worms of other lengths may let go of a buffer too soon, or hold one too long.
		for holds := 2; holds <= longest; holds++ {
			routers = append(routers, [2]int{2 * holds, 2})
		}
	}
	var runs []sim.Config
	for _, sizes := range slices.Compact(routers) {
		for i := range uint64(provokeSeeds) {
			run := c
			run.Packet = sizes[0]
			run.Buffer = sizes[1]
			run.Seed = c.Seed + i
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
	if !table.IsPlain() && err == nil {
		only, err = only.On(table.Fabric())
	}
	return only, matrix, err
}

// pinned is a routing whose sources put only the headers of a cycle on their packets. Routers keep every
// choice, since a deadlock with fewer would show nothing. A hash falls on the cycle's buffers, and a long packet tries its own first.
type pinned struct {
	route.Routing
	hashed  bool
	headers map[[2]fabric.TerminalID][]route.Header
	hops    map[route.Hop]bool
	worms   map[route.Header][]route.Hop
}

func (r *pinned) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return append(buf, r.headers[[2]fabric.TerminalID{src, dst}]...)
}

func (r *pinned) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	before := len(buf)
	buf = r.Routing.Next(buf, at, from, h)
	if r.hashed {
		buf = append(buf[:before], preferred(buf[before:], r.hops)...)
	} else if path := r.worms[h]; path != nil {
		if i := slices.IndexFunc(buf[before:], func(hop route.Hop) bool { return slices.Contains(path, hop) }); i > 0 {
			buf[before], buf[before+i] = buf[before+i], buf[before]
		}
	}
	return buf
}

// preferred keeps the items that are in a set, or all if none is.
func preferred[T comparable](items []T, set map[T]bool) []T {
	if slices.ContainsFunc(items, func(item T) bool { return set[item] }) {
		return slices.DeleteFunc(items, func(item T) bool { return !set[item] })
	}
	return items
}

// pinnedMessages sends each caused message to a host of the cycle, if it may go to one.
func pinnedMessages(all *route.Messages, onCycle map[route.Header]bool) *route.Messages {
	pinned := *all
	pinned.WithClasses = nil
	pinned.Causes = func(buf []route.Batch, h route.Header) []route.Batch {
		byKind := map[int][]route.Header{}
		for _, batch := range all.Causes(nil, h) {
			for _, effect := range batch.Headers {
				kind := all.Kind(effect)
				byKind[kind] = append(byKind[kind], effect)
			}
		}
		for _, kind := range slices.Sorted(maps.Keys(byKind)) {
			buf = append(buf, route.Batch{Headers: preferred(byKind[kind], onCycle)})
		}
		return buf
	}
	return &pinned
}

// cyclePackets sends the packets that start the chains of a cycle.
func cyclePackets(routing *route.Design, cycle []verify.Step) (*route.Design, *sim.Matrix) {
	r := &pinned{
		Routing: routing.Routing,
		hashed:  routing.IsHashed(),
		headers: map[[2]fabric.TerminalID][]route.Header{},
		hops:    map[route.Hop]bool{},
		worms:   map[route.Header][]route.Hop{},
	}
	matrix := new(sim.Matrix)
	caused := map[route.Header]bool{}
	buffers := routing.Buffers()
	for _, step := range cycle {
		p := step.Packet
		pair := [2]fabric.TerminalID{p.Source, p.Dest}
		h := route.Header{Dest: p.Dest, Tag: p.Tag}
		r.headers[pair] = append(r.headers[pair], h)
		matrix.Flows = append(matrix.Flows, sim.Flow{Src: int(p.Source), Dst: int(p.Dest), Weight: 1})
		for _, b := range p.Path {
			r.hops[buffers.Hop(b)] = true
			if step.Worm > 0 {
				r.worms[h] = append(r.worms[h], buffers.Hop(b))
			}
		}
		for _, h := range p.Then {
			caused[route.Header(h)] = true
		}
	}
	design := routing.WithRouting(r)
	design.Selection = route.LeastOccupied
	if len(r.worms) > 0 {
		design.Selection = route.InOrder
	}
	if routing.Messages != nil {
		design.Messages = pinnedMessages(routing.Messages, caused)
	}
	return design, matrix
}
