package boomgate

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// This file has the traffic that Route spreads, and the loads that it leaves.

// MatrixLoad is, in the weights of a traffic matrix, what the busiest channel carries,
// and the least that any tables could leave there.
type MatrixLoad struct {
	Load  float64 `json:"load"`
	Floor float64 `json:"floor"`
}

func (j *routeJob) findDemand(ctx context.Context) error {
	switch {
	case j.opt.Matrix != nil && j.input.HasFlows():
		return errors.New("flows and a traffic matrix both say what is sent; give one")
	case j.opt.Matrix != nil:
		return j.takeMatrix()
	case j.input.HasFlows():
		return j.takeFlows(ctx)
	}
	return nil
}

func (j *routeJob) takeMatrix() error {
	whole := j.input.Network()
	var flows []balance.Flow
	notes, err := j.opt.Matrix.Each(whole, func(src, dst fabric.TerminalID, weight float64) {
		src = j.network.Same(whole.Terminals()[src])
		dst = j.network.Same(whole.Terminals()[dst])
		if src != dst && j.takesPart(src) && j.takesPart(dst) {
			flows = append(flows, balance.Flow{Src: src, Dst: dst, Weight: weight})
		}
	})
	if err != nil {
		return err
	}
	if flows == nil {
		return errors.New("the traffic matrix joins no two working hosts")
	}
	j.demand, j.unit = balance.Weighted(j.network, flows)
	j.Notes = append(j.Notes, notes...)
	return nil
}

// takesPart is false for hosts that are left out, and for those of a failed router.
func (j *routeJob) takesPart(t fabric.TerminalID) bool {
	return t != fabric.NoTerminal && (j.opt.Reading.SwitchLIDs || int(t) < len(j.network.Hosts()))
}

func (j *routeJob) takeFlows(ctx context.Context) error {
	empty := route.NewForwarding(j.network)
	empty.Internal = j.opt.Reading.SwitchLIDs
	flows, _, err := j.input.Narrowed(ctx, route.DesignOf(empty))
	if err != nil {
		return err
	}
	j.demand = balance.DemandOf(flows)
	return flows.CheckFlowControl(j.opt.FlowControl)
}

// weigh sets the proved routes against the floor, and against the user's traffic.
func (j *routeJob) weigh(ctx context.Context, routes *route.Design) error {
	tables := route.ForwardingOf(routes)
	if j.opt.Matrix != nil && tables == nil {
		return fmt.Errorf("a traffic matrix is for tables with one port for each destination, which %s does not give",
			j.Algorithm)
	}
	heedsDemand := j.Algorithm == balanced || j.Algorithm == upDown || j.Algorithm == Repair
	if j.demand != nil && !heedsDemand {
		j.notef("the routes of %s are the same whatever the traffic", j.Algorithm)
	}
	if tables == nil {
		return nil
	}
	return j.assess(ctx, tables)
}

func (j *routeJob) assess(ctx context.Context, tables *route.Forwarding) error {
	loads, err := balance.Assess(ctx, tables, j.demand)
	if err != nil {
		return err
	}
	j.Figures = &loads.Figures
	if j.network.IsWide() {
		j.notef("a load in paths is for one flit of a cable's width, and is rounded up")
	}
	if loads.LoadFloor > 0 && j.Holds() {
		j.OverFloor = new(float64(loads.Load-loads.LoadFloor) / float64(loads.LoadFloor))
		if err := j.certifyFloor(ctx, tables, &check.Floor{Load: loads.LoadFloor, Weights: loads.Weights}); err != nil {
			return err
		}
	}
	if j.opt.Matrix == nil {
		return nil
	}

	// The matrix has figures of its own, and the usual ones stay those of all paths.
	j.Matrix = &MatrixLoad{Load: float64(loads.Load) * j.unit, Floor: float64(loads.LoadFloor) * j.unit}
	allPaths, err := balance.Assess(ctx, tables, nil)
	if err != nil {
		return err
	}
	j.Figures = &allPaths.Figures
	return nil
}

// certifyFloor adds the floor to the certificate, if there is one, and has the checker confirm it.
func (j *routeJob) certifyFloor(ctx context.Context, tables *route.Forwarding, floor *check.Floor) error {
	if j.Certificate == nil {
		return nil
	}
	if j.demand != nil {
		floor.Traffic = j.demand.ByRouter(j.network)
		floor.Unit = j.unit
	}
	if capacities := j.network.Capacities(); capacities.ByRate() {
		floor.Rates = capacities.Of
		floor.UsualRate = capacities.Unit
	}
	j.Certificate.Floor = floor
	if err := check.Routing(ctx, j.Certificate, tables); err != nil {
		return notConfirmed(ctx, "the floor", err)
	}
	return nil
}
