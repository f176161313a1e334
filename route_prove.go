package boomgate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/infiniband"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/route/forwarding"
	"github.com/boomgate/boomgate/route/meshes"
	"github.com/boomgate/boomgate/verify"
)

func (j *routeJob) giveUp(why error) {
	j.Verification = &Verification{Files: j.input.Files, PassedOver: j.input.PassedOver, design: Design{Fabric: j.fabric}, Result: &verify.Result{
		Verdict: verify.Undecided, Reason: why.Error(), Covers: "nothing", Cycle: []verify.Step{},
		Routers: len(j.fabric.Routers()), Channels: len(j.fabric.Channels()),
		Advice: []string{"some links carry one direction only; such a network may need routes that change lanes, which `boomgate verify` can check as next hops"},
	}}
}

func (j *routeJob) prove(ctx context.Context, routing route.Routing) (err error) {
	d := &Design{Routing: routing, Fabric: j.fabric, Files: j.input.Files, PassedOver: j.input.PassedOver, reading: j.opt.Reading}
	// What was assumed of the routes that were read no longer matters; the LMC does.
	replaced := j.input.Routing != nil && (j.Repair == nil || j.Repair.Changed > 0)
	d.assumptions = slices.DeleteFunc(slices.Clone(j.input.assumptions), func(a string) bool { return replaced && !strings.Contains(a, "LMC") })
	if j.lacksLMC() {
		d.assumptions = append(d.assumptions, "the LMC is 0, which the topology does not state; otherwise give --lmc, or the further LIDs get no routes")
	}
	tables, isTables := routing.(*route.Forwarding)
	if isTables {
		d.covers = tablesCover(tables)
	}
	if j.Verification, err = Verify(ctx, d, verify.Options{}); err != nil {
		return err
	}
	if j.Parts != nil && j.Verdict == verify.Broken {
		j.Reason = fmt.Sprintf("the network is disconnected: it has %d parts, and %s", len(j.Parts), j.Reason)
		j.Faults, j.FaultCount, j.Advice = nil, 0, []string{"join the parts by a cable, or route each by itself"}
	}
	if !isTables {
		return j.countDetours(ctx, routing)
	}
	figures, err := forwarding.Measure(tables)
	if j.Figures = &figures; err != nil || len(j.fabric.Hosts()) == len(j.fabric.Terminals()) {
		return err
	}
	withSwitches := *tables
	withSwitches.Internal = true
	result, err := verify.Routing(ctx, &withSwitches, verify.Options{})
	if err == nil {
		j.SwitchLIDs = result.Verdict
	}
	return err
}

// lacksLMC reports whether nothing told how many LIDs an InfiniBand port has.
func (j *routeJob) lacksLMC() bool {
	read := func(kind infiniband.Kind) bool {
		return slices.ContainsFunc(j.input.Files, func(f InputFile) bool { return f.Kind == string(kind) })
	}
	return j.opt.Reading.LMC == nil && j.input.Routing == nil && !read(infiniband.NetDiscover) && (read(infiniband.SubnetList) || read(infiniband.PortList))
}

// countDetours adds a table's figures when the network is a single full mesh.
func (j *routeJob) countDetours(ctx context.Context, routing route.Routing) error {
	within, ok := routing.(*meshes.Routing)
	if !ok || len(within.Shape().Dimensions) != 1 || len(within.Ranks()) == 0 || slices.Min(within.Ranks()) < 0 {
		return nil
	}
	n := len(j.fabric.Routers())
	ranks := slices.Repeat([]int32{mesh.Absent}, n*n)
	for id, c := range j.fabric.Channels() {
		ranks[int(c.From)*n+int(c.To)] = within.Ranks()[id]
	}
	numbering, err := mesh.NewNumbering(n, ranks)
	if err != nil {
		return err
	}
	table, err := route.FromNumbering(numbering, nil)
	if err != nil {
		return err
	}
	result, err := verify.Table(ctx, table, verify.Options{})
	if err == nil {
		j.MeshFigures = result.MeshFigures
	}
	return err
}
