package boomgate

import (
	"cmp"
	"context"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/format"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/route/catalog"
	"github.com/boomgate/boomgate/route/ofc"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/trace"
)

// RoutingNames lists the routings of package catalog.
func RoutingNames() []string { return catalog.Names() }

// WithRouting is c under a named routing of a mesh of c.Routers. For the name
// of a numbering it builds the table, which many runs can then share. That is
// the table that Generate writes by default, whatever the seed of the traffic.
func WithRouting(ctx context.Context, c sim.Config, name string) (sim.Config, error) {
	c.Scheme, c.Table, c.Routing = "", nil, nil
	if slices.Contains(sim.Schemes(), sim.Scheme(name)) {
		c.Scheme = sim.Scheme(name)
		return c, nil
	}
	if err := mesh.CheckSize(c.Routers); err != nil {
		return c, err
	}
	f, err := fabric.FullMesh(c.Routers, max(c.Terminals, 1))
	if err == nil {
		c.Routing, err = catalog.Build(ctx, name, catalog.Request{Fabric: f, Seed: format.DefaultSeed})
	}
	if table := route.TableOf(c.Routing); table != nil {
		c.Routing = nil
		c.Table, err = table.WithHosts(1)
	}
	return c, err
}

// WithDesign is c under a design's routing, proved or not. For a table on a
// plain mesh, c.Terminals says how many terminals each router has.
func WithDesign(c sim.Config, d *Design) (_ sim.Config, err error) {
	c.Scheme, c.Table = "", nil
	c.Routing, err = d.routing()
	if table, ok := c.Routing.(*route.Table); ok && table.Placed() == nil {
		c.Table, c.Routing = table, nil
	}
	return c, err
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
	// Assumptions name what the files leave unsaid, and what the simulator leaves out.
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
	for _, caveat := range route.ScopeOf(c.Routing).Caveats {
		s.Assumptions = append(s.Assumptions, caveat.String())
	}
	if _, replies := c.Routing.(route.Protocol); replies {
		s.Assumptions = append(s.Assumptions, "terminals send no replies, so a protocol deadlock cannot show here; `boomgate verify` covers those")
	}
	var err error
	if c.OFC == sim.Static || c.OFC == sim.Dynamic {
		c.Table, c.Routing = cmp.Or(c.Table, route.TableOf(c.Routing)), nil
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

// Application is closed-loop traffic: a Trace, or else a synthetic one that is
// generated to fit the network.
type Application struct {
	Trace     *trace.Trace
	Synthetic trace.Synthetic // with no Ranks, it has one for each terminal
	Machine   trace.Machine
}

// TraceFor is the trace that the application has on c's network.
func (a Application) TraceFor(c sim.Config) (*trace.Trace, error) {
	if err := cmp.Or(c.Check(), a.Machine.Check()); err != nil {
		return nil, err
	}
	if a.Trace != nil {
		return a.Trace, nil
	}
	a.Synthetic.Ranks = cmp.Or(a.Synthetic.Ranks, workingTerminals(c))
	return trace.Generate(a.Synthetic)
}

func workingTerminals(c sim.Config) int {
	switch {
	case c.Routing != nil:
		return len(c.Routing.Fabric().Hosts())
	case c.Table != nil:
		return (c.Table.Routers() - len(c.Table.Spec().FailedRouters)) * c.Terminals
	}
	return c.Routers * c.Terminals
}
