package study

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
	"github.com/boomgate/boomgate/sim/trace"
)

// The schemes by their names in the results.
const (
	minimal = string(sim.Minimal)
	valiant = string(sim.Valiant)
	ugal    = string(sim.UGAL)
	unsafe  = string(sim.Unsafe)
	rinr    = "rinr"
	brinr   = "brinr"
	pair    = "pair" // the table of `generate --goal pair`
	static  = brinr + "+sOFC"
	dynamic = brinr + "+dOFC"
	leased  = brinr + "+lOFC"
	twoLane = "two-lane"
)

var routings = []string{minimal, valiant, ugal, twoLane, string(sim.TERA), rinr, "srinr", brinr}

func schemeOf(s sweep.Setting) string {
	_, names := sweep.Names([]sweep.Setting{s})
	return names[0]
}

func lanesOf(routing string) int {
	if routing == valiant || routing == ugal || routing == twoLane {
		return 2
	}
	return 1
}

// experiments plans the sweeps at one size.
type experiments struct {
	scale
	pairTable boomgate.NamedDesign
}

func seeds(count int) (seeds []uint64) {
	for seed := range uint64(count) {
		seeds = append(seeds, seed+1)
	}
	return seeds
}

// plan runs every routing without OFC, bRINR with every kind, and the pair goal with the dynamic one.
func (e experiments) plan(ctx context.Context, o boomgate.SweepOptions) (*sweep.Plan, error) {
	o.Base = sim.Defaults()
	o.Base.Routers = e.routers
	o.Base.Terminals = e.routers
	o.Base.Buffer = e.buffer
	o.Base.Warmup = e.warmup
	o.Base.Cycles = e.cycles
	o.Routings, o.Designs, o.Seeds = routings, []boomgate.NamedDesign{e.pairTable}, seeds(e.seeds)
	o.OFC = []sim.OFC{sim.Off, sim.Static, sim.Dynamic, sim.Leased}
	plan, err := boomgate.PlanSweep(ctx, o)
	if err != nil {
		return nil, err
	}
	plan.Cases = slices.DeleteFunc(plan.Cases, func(c sweep.Case) bool {
		return !(c.Config.OFC == sim.Off || c.Routing == brinr || c.Routing == pair && c.Config.OFC == sim.Dynamic)
	})
	return plan, nil
}

func (e experiments) uniform(ctx context.Context) (*sweep.Plan, error) {
	return e.plan(ctx, boomgate.SweepOptions{Loads: e.uniformLoads, Precision: e.precision})
}

// worstCase sends each router's traffic to the next, and for a table also to where it has the fewest paths.
func (e experiments) worstCase(ctx context.Context) (*sweep.Plan, error) {
	plan, err := e.plan(ctx, boomgate.SweepOptions{
		Traffic:   []sim.Pattern{sim.NextRouter, sim.Worst},
		Loads:     e.worstLoads,
		Precision: e.precision,
	})
	if err == nil {
		// Without a table the two patterns are the same.
		plan.Cases = slices.DeleteFunc(plan.Cases, func(c sweep.Case) bool { return c.Config.PlainTable() == nil && c.Config.Traffic == sim.Worst })
	}
	return plan, err
}

func (e experiments) packetSizes(ctx context.Context) (*sweep.Plan, error) {
	return e.plan(ctx, boomgate.SweepOptions{
		Traffic: []sim.Pattern{sim.Uniform, sim.NextRouter},
		Packets: e.packets,
		Loads:   []float64{1},
	})
}

// bufferSizes gives all schemes the same buffer behind a channel, so that each of two lanes has half.
func (e experiments) bufferSizes(ctx context.Context) (*sweep.Plan, error) {
	plan, err := e.plan(ctx, boomgate.SweepOptions{
		Traffic: []sim.Pattern{sim.NextRouter},
		Buffers: e.totalBuffers,
		Loads:   []float64{1},
	})
	for i := 0; err == nil && i < len(plan.Cases); i++ {
		plan.Cases[i].Config.Buffer /= lanesOf(plan.Cases[i].Routing)
	}
	return plan, err
}

// applicationPacket is 128 bytes in the default machine's flits.
const applicationPacket = 4

func (e experiments) applications(ctx context.Context) (*sweep.Plan, error) {
	// The more messages a pattern has, the shorter they are, so that all move a like number of flits.
	bytes := map[trace.Pattern]int64{trace.AllToAll: 128, trace.FFT: 2048, trace.Halo: 16384, trace.Multigrid: 8192, trace.CG: 16384}
	o := boomgate.SweepOptions{Packets: []int{applicationPacket}}
	for _, pattern := range trace.Patterns() {
		synthetic := trace.Synthetic{Pattern: pattern, Bytes: bytes[pattern] / e.shrink, Iterations: 1}
		o.Applications = append(o.Applications, boomgate.Application{Synthetic: synthetic, Machine: trace.DefaultMachine()})
	}
	return e.plan(ctx, o)
}
