package boomgate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// MatrixLoad is, in the weights of a traffic matrix, what the busiest channel carries, and the least that any tables could leave there.
type MatrixLoad struct {
	Load  float64 `json:"load"`
	Floor float64 `json:"floor"`
}

func (j *routeJob) findDemand(ctx context.Context) error {
	switch {
	case j.opt.Matrix != nil && j.input.HasFlows():
		return errors.New("flows and a traffic matrix both say what is sent; give one")
	case j.opt.Matrix != nil:
		var flows []balance.Flow
		whole := j.input.Network()
		notes, err := j.opt.Matrix.Each(whole, func(src, dst fabric.TerminalID, weight float64) {
			// Hosts that are left out, and those of a failed router, take no part.
			src, dst = j.fabric.Same(whole.Terminals()[src]), j.fabric.Same(whole.Terminals()[dst])
			if src != dst && min(src, dst) != fabric.NoTerminal && (j.opt.Reading.SwitchLIDs || int(max(src, dst)) < len(j.fabric.Hosts())) {
				flows = append(flows, balance.Flow{Src: src, Dst: dst, Weight: weight})
			}
		})
		if err == nil && flows == nil {
			err = errors.New("the traffic matrix joins no two working hosts")
		}
		j.demand, j.unit = balance.Weighted(j.fabric, flows)
		j.Notes = append(j.Notes, notes...)
		return err
	case j.input.HasFlows():
		empty := route.NewForwarding(j.fabric)
		empty.Internal = j.opt.Reading.SwitchLIDs
		flows, _, err := j.input.Narrowed(ctx, route.DesignOf(empty))
		if err == nil {
			j.demand = balance.DemandOf(flows)
		}
		return err
	}
	return nil
}

// weigh sets the proved routes against the floor, and against the user's traffic.
func (j *routeJob) weigh(ctx context.Context, d *Design) error {
	tables := route.ForwardingOf(d.Design)
	isTables := tables != nil
	if shaped := j.Algorithm == Balanced || j.Algorithm == UpDown || j.Algorithm == Repair; j.opt.Matrix != nil && !isTables {
		return fmt.Errorf("a traffic matrix is for tables with one port for each destination, which %s does not give", j.Algorithm)
	} else if j.demand != nil && !shaped {
		j.Notes = append(j.Notes, fmt.Sprintf("the routes of %s are the same whatever the traffic", j.Algorithm))
	}
	if !isTables {
		return nil
	}
	return j.assess(ctx, tables)
}

// proveWithRest adds what the routes alone do not hold: the flows or messages, and the multicast trees.
// With those, proved routes can still deadlock.
func (j *routeJob) proveWithRest(ctx context.Context, d *Design) error {
	whole, notes, err := j.withRest(ctx, d.Design)
	if err != nil || whole == nil || !j.Holds() {
		return err
	}
	whole = whole.WithScope(j.scope.With(notes).With(whole.Scope))
	v, err := Verify(ctx, DesignOf(whole), verify.Options{FlowControl: j.opt.FlowControl})
	if err != nil {
		return err
	}
	if !v.Holds() {
		j.Result, j.proof = v.Result, nil
		return nil
	}
	servesAll := !j.input.HasOneWayHosts() && (j.scripted == nil || j.scripted.Routing != nil)
	if j.input.HasFlows() && servesAll {
		note := "the routes take every host to every other, and are proved for that too"
		if j.LinkLoads != nil {
			note += "; the busiest channel then has " + words.Count(j.MaxLinkLoad, "path")
		}
		j.Notes = append(j.Notes, note)
	}
	if whole.Messages != nil || whole.HasGroups() {
		j.proof.addConditions(whole, j.opt.FlowControl, v.Result)
	}
	v.Certificate = j.Certificate
	j.Result = v.Result
	return nil
}

// withRest gives nil if there is nothing to add.
func (j *routeJob) withRest(ctx context.Context, routes *route.Design) (whole *route.Design, notes route.Scope, err error) {
	var gaps route.Scope
	if j.Repair != nil && j.input.Routes.HasGroups() { // on the service levels that they have
		whole = route.DesignOf(route.ForwardingOf(routes).WithGroupsOf(route.ForwardingOf(j.input.Routes)))
	} else if j.input.HasTrees() {
		whole, gaps = j.input.WithTrees(routes)
	}
	switch {
	case !j.input.HasFlows():
	case j.scripted != nil:
		whole = j.scripted.UnderFlows
		notes = j.scripted.Notes
	default:
		whole, notes, err = j.input.Narrowed(ctx, cmp.Or(whole, routes))
	}
	return whole, notes.With(gaps), err
}

func (j *routeJob) assess(ctx context.Context, tables *route.Forwarding) error {
	a, err := balance.Assess(ctx, tables, j.demand)
	if err != nil {
		return err
	}
	j.Figures = &a.Figures
	if j.fabric.IsWide() {
		j.Notes = append(j.Notes, "a load in paths is for one flit of a cable's width, and is rounded up")
	}
	if a.LoadFloor > 0 && j.Holds() {
		j.OverFloor = new(float64(a.Load-a.LoadFloor) / float64(a.LoadFloor))
	}
	if c := j.Certificate; c != nil && j.OverFloor != nil {
		c.Floor = &check.Floor{Load: a.LoadFloor, Weights: a.Weights}
		if j.demand != nil {
			c.Floor.Traffic = j.demand.ByRouter(j.fabric)
			c.Floor.Unit = j.unit
		}
		if err := check.Routing(ctx, c, tables); err != nil {
			return errors.Join(ctx.Err(), fmt.Errorf("the checker does not confirm the floor: %v", err))
		}
	}
	if j.opt.Matrix == nil {
		return nil
	}
	j.Matrix = &MatrixLoad{Load: float64(a.Load) * j.unit, Floor: float64(a.LoadFloor) * j.unit}
	all, err := balance.Assess(ctx, tables, nil)
	j.Figures = &all.Figures
	return err
}
