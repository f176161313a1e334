// Package provoke drives the simulator into a deadlock that the verifier has found, so that each confirms the other.
package provoke

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/analysis/simulation"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/sendable"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/verify"
)

// seedsEach is how many seeds each router is tried with.
const seedsEach = 4

// Result is an attempt to drive the simulator into the deadlock that the
// verifier found. Without a cycle there is no attempt, and Simulation is nil.
type Result struct {
	Verdict verify.Verdict `json:"verdict"`
	// Reason and Covers are the verifier's. PassedOver is for the caller, who knows the design's files.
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

// Run verifies a design, and sends at full load only the traffic that makes
// its cycle. It starts with the router that c describes. A ring can keep moving
// for ever on the credits that are under way, so it then tries packets as long
// as a buffer, which leave no such gaps.
func Run(ctx context.Context, routing route.Routing, c sim.Config) (*Result, error) {
	design := route.DesignOf(routing)
	if err := design.Check(); err != nil {
		return nil, err
	}
	c = atFullLoad(c, design)
	if err := c.Check(); err != nil {
		return nil, err
	}

	verdict, err := verify.Routing(ctx, design, verify.Options{FlowControl: c.FlowControl})
	if err != nil {
		return nil, err
	}
	p := resultOf(verdict)
	if verdict.Verdict == verify.DeadlockFree || len(p.Cycle) == 0 || p.Unmodelled != "" {
		return p, nil
	}

	if table := route.TableOf(design); table != nil {
		c.Routing, c.Matrix, err = cycleDetours(table, p.Cycle)
	} else {
		c.Routing, c.Matrix, err = cyclePackets(ctx, design, p.Cycle)
	}
	if err != nil {
		return nil, err
	}
	c.Cycles = min(c.Warmup+c.Cycles, limits.Cycles)
	c.Warmup = 0
	if err := p.attempt(ctx, c); err != nil {
		return nil, err
	}
	return p, nil
}

func atFullLoad(c sim.Config, design *route.Design) sim.Config {
	c.Scheme = ""
	c.Routing = design
	c.Detour = enum.Always
	c.Load = 1
	c.Classes = nil
	c.Workload = nil
	c.OFC = sim.Off
	return c
}

func resultOf(verdict *verify.Result) *Result {
	p := &Result{
		Verdict:     verdict.Verdict,
		Reason:      verdict.Reason,
		Covers:      verdict.Covers,
		Cycle:       verdict.Cycle,
		Assumptions: verdict.Assumptions,
		Unsettled:   verdict.Unsettled,
	}
	if len(verdict.Knot) > 0 {
		p.Cycle = verdict.Knot
	}
	isMulticast := func(step verify.Step) bool { return step.Packet.Dest == fabric.NoTerminal }
	if slices.ContainsFunc(p.Cycle, isMulticast) {
		p.Unmodelled = "multicast tables"
	}
	return p
}

// attempt makes one run after another, until one deadlocks.
func (p *Result) attempt(ctx context.Context, c sim.Config) error {
	longestMessage, err := sendable.Longest(ctx, route.DesignOf(c.Routing))
	if err != nil {
		return err
	}
	for _, run := range runsToTry(c, p.Cycle, longestMessage) {
		result, err := simulation.RunAsSet(ctx, run)
		if err != nil {
			return err
		}
		p.Runs++
		p.Packet = run.Packet
		p.Buffer = run.Buffer
		p.Seed = run.Seed
		p.Simulation = result
		p.Deadlocked = result.Deadlocked
		if p.Deadlocked {
			break
		}
	}
	return nil
}

// Simulation is the last run.
type Simulation = simulation.Result

// sizes are the flits of a packet and of a buffer.
type sizes struct{ packet, buffer int }

// A worm this long in buffers this short holds every buffer of its path, in any network of usual size.
const (
	longPacket  = 64
	shortBuffer = 2
)

// shortMulticast is the flits of one that is tried in buffers of its own length, and of parts of that.
const shortMulticast = 4

// routersToTry lists the sizes of c, and then ever harsher ones.
// They leave a message the length that is stated for it, of which the longest is given.
func routersToTry(c sim.Config, cycle []verify.Step, longestMessage int) []sizes {
	routers := []sizes{
		{packet: c.Packet, buffer: c.Buffer},
		{packet: c.Buffer, buffer: c.Buffer},
	}
	if c.FlowControl != "" && c.FlowControl != route.Wormhole {
		least := max(longestMessage, 1)
		return append(routers, sizes{packet: least, buffer: least})
	}
	routers = append(routers, sizes{packet: 1, buffer: 1}, sizes{packet: longPacket, buffer: shortBuffer})

	// Worms of other lengths may let go of a buffer too soon, or hold one too long.
	longestWorm := 0
	hasStall := false
	for _, step := range cycle {
		longestWorm = max(longestWorm, step.Packet.Holds)
		hasStall = hasStall || step.Packet.Sibling != nil
	}
	for holds := 2; holds <= longestWorm; holds++ {
		routers = append(routers, sizes{packet: holds * shortBuffer, buffer: shortBuffer})
	}

	// So may a stalled multicast packet. It may have to lie across a few buffers, or in one, and let the next pass.
	if hasStall {
		packet := max(longestMessage, shortMulticast)
		for holds := 1; holds <= shortMulticast; holds++ {
			routers = append(routers, sizes{packet: packet, buffer: (packet + holds - 1) / holds})
		}
	}
	return routers
}

func runsToTry(c sim.Config, cycle []verify.Step, longestMessage int) []sim.Config {
	var runs []sim.Config
	for _, router := range slices.Compact(routersToTry(c, cycle, longestMessage)) {
		for i := range uint64(seedsEach) {
			run := c
			run.Packet = router.packet
			run.Buffer = router.buffer
			run.Seed = c.Seed + i
			runs = append(runs, run)
		}
	}
	return runs
}
