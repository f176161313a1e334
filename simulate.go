package boomgate

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/route/ofc"
	"github.com/boomgate/boomgate/sim"
)

// namedTableSeed is the default seed of Generate, so that a name stands for the
// table that it writes, whatever the seed of the traffic.
const namedTableSeed = 1

var tableSchemes = []numbering.Scheme{numbering.RINR, numbering.BRINR, numbering.SRINR}

// RoutingNames lists the routings that WithRouting knows.
func RoutingNames() []string {
	names := []string{string(sim.Minimal), string(sim.Valiant), string(sim.UGAL)}
	for _, scheme := range tableSchemes {
		names = append(names, string(scheme))
	}
	return append(names, string(sim.TERA), string(sim.Unsafe))
}

// WithRouting is c under a named routing of a mesh of c.Routers. For the name
// of a numbering it builds the table, which many runs can then share.
func WithRouting(ctx context.Context, c sim.Config, name string) (sim.Config, error) {
	c.Scheme, c.Table, c.Routing = "", nil, nil
	if !slices.Contains(RoutingNames(), name) {
		return c, fmt.Errorf("unknown routing %q: use one of %v", name, RoutingNames())
	}
	if !slices.Contains(tableSchemes, numbering.Scheme(name)) {
		c.Scheme = sim.Scheme(name)
		return c, nil
	}
	ranks, err := numbering.Build(ctx, numbering.Scheme(name), c.Routers, namedTableSeed)
	if err != nil {
		return c, err
	}
	c.Table, err = route.FromNumbering(ranks, nil)
	return c, err
}

// WithDesign is c under a design's table or routing, proved or not. For a
// full-mesh table, c.Terminals says how many terminals each router has.
func WithDesign(c sim.Config, d *Design) (sim.Config, error) {
	if err := d.needRouting(); err != nil {
		return c, err
	}
	if c.Scheme, c.Table, c.Routing = "", d.Table, nil; d.Table == nil {
		c.Routing = d.Routing
	}
	return c, nil
}

// withDefaultPlan is the table with the default OFC plan for some hardware.
func withDefaultPlan(ctx context.Context, table *route.Table, h ofc.Hardware) (*route.Table, error) {
	plan, err := ofc.Plan(ctx, table, h)
	if err != nil {
		return nil, err
	}
	return table.WithPlan(plan)
}

// Simulation is the result of a run, with the OFC plan that it used.
type Simulation struct {
	*sim.Result
	Plan *PlanUse `json:"ofc_plan,omitempty"`
	// Assumptions name what the routing has and the simulator leaves out.
	Assumptions []string `json:"assumptions,omitempty"`
}

// PlanUse describes the OFC plan of a run.
type PlanUse struct {
	Default bool `json:"default"` // made for this run, and not the table's own
	Detours int  `json:"detours"` // illegal ones that have CRI for a whole packet
	// BufferNeeded is the smallest buffer in which the default plan reserves anything.
	BufferNeeded int `json:"buffer_needed"`
}

// Simulate is sim.Run, but under OFC it gives a table that has no plan the
// default one for c's buffers, packets and links.
func Simulate(ctx context.Context, c sim.Config) (*Simulation, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	s := new(Simulation)
	if _, replies := c.Routing.(route.Protocol); replies {
		s.Assumptions = []string{"terminals send no replies, so a protocol deadlock cannot show here; `boomgate verify` covers those"}
	}
	var err error
	if c.OFC == sim.Static || c.OFC == sim.Dynamic {
		h := ofc.Hardware{Buffer: c.Buffer, Packet: c.LongestPacket(), LinkLatency: c.LinkLatency}
		s.Plan = &PlanUse{Default: c.Table.Plan() == nil, BufferNeeded: h.Ordinary() + h.Packet}
		if s.Plan.Default {
			if c.Table, err = withDefaultPlan(ctx, c.Table, h); err != nil {
				return nil, err
			}
		}
		for _, r := range c.Table.Plan().Reservations {
			if int(r.Credits) >= c.Packet {
				s.Plan.Detours++
			}
		}
	}
	if s.Result, err = sim.Run(ctx, c); err != nil {
		return nil, err
	}
	return s, nil
}
