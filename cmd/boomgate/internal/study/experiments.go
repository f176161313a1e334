package study

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/internal/analysis/sweepplan"
	"github.com/boomgate/boomgate/internal/mpi"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
	"github.com/boomgate/boomgate/sim/trace"
)

// experiments plans the paper's sweeps at one size.
type experiments struct {
	scale
	pairTable sweepplan.NamedDesign
}

func newExperiments(ctx context.Context, s scale) (experiments, error) {
	ranks, err := numbering.Generate(ctx, mesh.Spec{Routers: s.routers}, numbering.Options{Goal: mesh.Pair, Seed: 1})
	if err != nil {
		return experiments{}, err
	}
	table, err := route.FromNumbering(ranks, nil)
	if err != nil {
		return experiments{}, err
	}
	pairTable := sweepplan.NamedDesign{Name: pair, Design: route.DesignOf(table)}
	return experiments{scale: s, pairTable: pairTable}, nil
}

// firstSeeds is 1 to count.
func firstSeeds(count int) []uint64 {
	var seeds []uint64
	for seed := range uint64(count) {
		seeds = append(seeds, seed+1)
	}
	return seeds
}

// plan adds the network and the schemes to the options of one experiment.
func (e experiments) plan(ctx context.Context, o sweepplan.Options) (*sweep.Plan, error) {
	o.Base = sim.Defaults()
	o.Base.Routers = e.routers
	o.Base.Terminals = e.routers
	o.Base.Buffer = e.buffer
	o.Base.Warmup = e.warmup
	o.Base.Cycles = e.cycles
	o.Routings = routings
	o.Designs = []sweepplan.NamedDesign{e.pairTable}
	o.Seeds = firstSeeds(e.seeds)
	o.OFC = []sim.OFC{sim.Off, sim.Static, sim.Dynamic, sim.Leased}

	plan, err := sweepplan.New(ctx, o)
	if err != nil {
		return nil, err
	}
	plan.Cases = slices.DeleteFunc(plan.Cases, func(c sweep.Case) bool { return !isStudied(c.Routing, c.Config.OFC) })
	return plan, nil
}

// isStudied takes every routing without OFC, bRINR with every kind, and the pair goal with the dynamic one.
func isStudied(routing string, ofc sim.OFC) bool {
	switch routing {
	case brinr:
		return true
	case pair:
		return ofc == sim.Off || ofc == sim.Dynamic
	}
	return ofc == sim.Off
}

func (e experiments) uniform(ctx context.Context) (*sweep.Plan, error) {
	return e.plan(ctx, sweepplan.Options{Loads: e.uniformLoads, Precision: e.precision})
}

// worstCase sends each router's traffic to the next, and for a table also to where it has the fewest paths.
func (e experiments) worstCase(ctx context.Context) (*sweep.Plan, error) {
	plan, err := e.plan(ctx, sweepplan.Options{
		Traffic:   []sim.Pattern{sim.NextRouter, worstTraffic},
		Loads:     e.worstLoads,
		Precision: e.precision,
	})
	if err != nil {
		return nil, err
	}
	// Without a table the two patterns are the same.
	plan.Cases = slices.DeleteFunc(plan.Cases, func(c sweep.Case) bool {
		return c.Config.PlainTable() == nil && c.Config.Traffic == worstTraffic
	})
	return plan, nil
}

func (e experiments) packetSizes(ctx context.Context) (*sweep.Plan, error) {
	return e.plan(ctx, sweepplan.Options{
		Traffic: []sim.Pattern{uniformTraffic, sim.NextRouter},
		Packets: e.packets,
		Loads:   []float64{1},
	})
}

// bufferSizes gives all schemes the same buffer behind a channel, so that each of two lanes has half.
func (e experiments) bufferSizes(ctx context.Context) (*sweep.Plan, error) {
	plan, err := e.plan(ctx, sweepplan.Options{
		Traffic: []sim.Pattern{sim.NextRouter},
		Buffers: e.totalBuffers,
		Loads:   []float64{1},
	})
	if err != nil {
		return nil, err
	}
	for i, c := range plan.Cases {
		plan.Cases[i].Config.Buffer /= lanesOf(c.Routing)
	}
	return plan, nil
}

// applicationPacket is 128 bytes in the default machine's flits.
const applicationPacket = 4

// messageBytes are fewer the more messages a pattern has, so that all move a like number of flits.
var messageBytes = map[mpi.Pattern]int64{
	mpi.AllToAll:  128,
	mpi.FFT:       2048,
	mpi.Halo:      16384,
	mpi.Multigrid: 8192,
	mpi.CG:        16384,
}

func (e experiments) applications(ctx context.Context) (*sweep.Plan, error) {
	o := sweepplan.Options{Packets: []int{applicationPacket}}
	for _, pattern := range mpi.Patterns() {
		o.Applications = append(o.Applications, sweepplan.Application{
			Synthetic: mpi.Synthetic{Pattern: pattern, Bytes: messageBytes[pattern] / e.shrink, Iterations: 1},
			Machine:   trace.DefaultMachine(),
		})
	}
	return e.plan(ctx, o)
}
