package boomgate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/trace"
	"github.com/boomgate/boomgate/verify"
)

// RoutingNames lists the routings of package catalog.
func RoutingNames() []string { return catalog.Names() }

// WithRouting is c under a named routing of a mesh of c.Routers. For the name
// of a numbering it builds the table, which many runs can then share. That is
// the table that Generate writes by default, whatever the seed of the traffic.
func WithRouting(ctx context.Context, c sim.Config, name string) (sim.Config, error) {
	c.Scheme = ""
	c.Table = nil
	c.Routing = nil
	if slices.Contains(sim.Schemes(), sim.Scheme(name)) {
		c.Scheme = sim.Scheme(name)
		return c, nil
	}
	if err := mesh.CheckSize(c.Routers); err != nil {
		return c, err
	}
	f, err := fabric.FullMesh(c.Routers, max(c.Terminals, 1))
	if err == nil && files.IsScript(name) {
		d, err := Load(ctx, []string{fmt.Sprint("fullmesh:", c.Routers)}, ReadOptions{Routing: name, Hosts: max(c.Terminals, 1)})
		if err != nil {
			return c, err
		}
		return WithDesign(c, d)
	}
	if err == nil {
		c.Routing, err = catalog.Build(ctx, name, catalog.Request{Fabric: f, Seed: files.DefaultSeed})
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
	routing, err := d.routing()
	if err != nil {
		return c, err
	}
	c.Routing = routing
	if table := route.TableOf(routing); table != nil && table.IsPlain() {
		c.Table, c.Routing = table, nil
	}
	return c, nil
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
	Detours int  `json:"detours"` // illegal ones that have CRI reserved for a whole packet
	// BufferNeeded is the smallest buffer in which the default plan opens anything.
	BufferNeeded int `json:"buffer_needed"`
	// Lease is set if credits are lent, and not reserved.
	Lease *route.Lease `json:"lease,omitempty"`
}

// Simulate is sim.Run, but under OFC it gives a routing that has no fitting plan the
// default one for c's buffers, packets and links. Buffers keep the rules that the routing's proof needs.
func Simulate(ctx context.Context, c sim.Config) (*Simulation, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	r, err := proofFor(ctx, c)
	if err != nil {
		return nil, err
	}
	return simulate(ctx, withRules(c, r))
}

// proofFor verifies the routing of c, if its proof may ask something of the buffers that c leaves open.
func proofFor(ctx context.Context, c sim.Config) (_ *verify.Result, err error) {
	routing := route.DesignOf(c.Routing)
	scheme := string(c.Scheme)
	if named, ok := cmp.Or(routing, new(route.Design)).Routing.(interface{ Scheme() string }); ok {
		scheme = named.Scheme()
	}
	isTables := route.ForwardingOf(routing) != nil
	tera := scheme == string(sim.TERA)
	// Only a choice of hops can make a proof rest on an escape, and only a packet of several flits can lie across buffers.
	mayEscape := tera || scheme == "" && routing != nil && !isTables && route.TableOf(routing) == nil && route.MeshesOf(routing) == nil && !routing.IsHashed()
	wormhole := c.FlowControl == route.Wormhole || c.FlowControl == "" && !tera && (c.OFC == "" || c.OFC == sim.Off)
	switch {
	case c.FlowControl == route.Bubble && c.Rings == nil:
	case !wormhole || !mayEscape || c.OnePacket != nil || c.LongestPacket() == 1:
		return nil, nil
	case tera:
		return &verify.Result{Method: proofs.Escape}, nil
	}
	if c.Table != nil {
		routing = route.DesignOf(c.Table)
	} else if routing == nil {
		f, err := fabric.FullMesh(c.Routers, 1)
		if err != nil {
			return nil, err
		}
		if routing, err = catalog.Build(ctx, scheme, catalog.Request{Fabric: f}); err != nil {
			return nil, err
		}
	}
	return verify.Routing(ctx, routing, verify.Options{FlowControl: cmp.Or(c.FlowControl, route.Wormhole)})
}

// withRules is c with the rings or the one packet in a buffer that r, if there is one, rests on.
func withRules(c sim.Config, r *verify.Result) sim.Config {
	if r == nil {
		return c
	}
	if c.OnePacket == nil && r.Method.OnePacket() {
		c.OnePacket = new(true)
	}
	for _, buffers := range r.Rings {
		var ring route.Ring
		for _, b := range buffers {
			ring = append(ring, b.Hop)
		}
		c.Rings = append(slices.Clip(c.Rings), ring)
	}
	return c
}

func simulate(ctx context.Context, c sim.Config) (_ *Simulation, err error) {
	s := &Simulation{Assumptions: leftOut(c)}
	if c.OFC != "" && c.OFC != sim.Off {
		if c, err = s.plan(ctx, c); err != nil {
			return nil, err
		}
	}
	if s.Result, err = sim.Run(ctx, c); err != nil {
		return nil, err
	}
	s.Assumptions = append(s.Assumptions, s.Notes...)
	return s, nil
}

// leftOut names what the files leave unsaid, and what they say that a run does not heed.
func leftOut(c sim.Config) []string {
	design := cmp.Or(route.DesignOf(c.Routing), new(route.Design))
	all := design.Scope.Assumptions()
	if c.FlowControl == route.Bubble && len(c.Rings) == 0 {
		all = append(all, "no buffer keeps the bubble rule, as the routing needs no rings, or none prove it")
	} else if c.FlowControl == route.Bubble {
		all = append(all, fmt.Sprintf("the bubble rule holds in the %s that %s lists", words.Count(len(c.Rings), "ring"), option.Verify.With(option.FlowControl.Is("bubble"))))
	}
	if design.HasGroups() {
		all = append(all, fmt.Sprintf("no multicast is sent; %s covers that", option.Verify))
	}
	if tables, ok := c.Routing.(*route.Forwarding); ok && tables.Internal {
		all = append(all, "switch LIDs send and receive only what a traffic matrix gives them")
	}
	if plan := c.Plan(); plan != nil && (c.OFC == "" || c.OFC == sim.Off) {
		all = append(all, fmt.Sprintf("the OFC plan in the files opens no detour here, as OFC is off; %s uses it", option.SimOFC.Is(ofcOf(plan))))
	}
	return all
}

// ofcOf is the kind of OFC that makes the most of a plan.
func ofcOf(plan *route.Plan) sim.OFC {
	if plan.Leased() {
		return sim.Leased
	}
	return sim.Dynamic
}

func (s *Simulation) plan(ctx context.Context, c sim.Config) (_ sim.Config, err error) {
	h := route.Hardware{
		Buffer:      c.Buffer,
		Packet:      c.LongestPacket(),
		LinkLatency: localLatency(c),
		Leased:      c.OFC == sim.Leased,
	}
	own := c.Plan()
	fits := own != nil && own.Leased() == h.Leased && (!h.Leased || own.Buffer == h.Buffer && own.Packet == h.Packet)
	s.Plan = &PlanUse{Default: !fits, BufferNeeded: h.Least()}
	if !fits {
		c, err = c.Replanned(func(r route.Routing) (route.Routing, error) { return ofc.Planned(ctx, route.DesignOf(r), h) })
		if err != nil {
			return c, err
		}
	}
	if own != nil && !fits {
		s.Assumptions = append(s.Assumptions, "the OFC plan in the files is for another kind of OFC or other sizes, so the default one is used")
	}
	if h.Leased {
		s.Plan.Lease = new(c.Plan().Lease)
		if s.Plan.Lease.Window < min(2*h.LinkLatency, limits.Buffer) {
			s.Assumptions = append(s.Assumptions, fmt.Sprintf("the window of the plan in the files is less than a round trip of these links, which holds detours back; make the plan with this %s", option.LinkLatency))
		}
	}
	for _, r := range c.Plan().Reservations {
		if int(r.Credits) >= c.Packet {
			s.Plan.Detours++
		}
	}
	return c, nil
}

// localLatency is the longest of the links within full meshes.
func localLatency(c sim.Config) (longest int) {
	var f *fabric.Fabric
	if c.Table != nil {
		if !c.Table.IsPlain() {
			f = c.Table.Fabric()
		}
	} else {
		f = c.Routing.Fabric()
	}
	if f == nil {
		return c.LinkLatency
	}
	grid := f.Grid()
	for _, channel := range f.Channels() {
		if !grid.Global(channel) {
			longest = max(longest, cmp.Or(int(channel.Latency), c.LinkLatency))
		}
	}
	return cmp.Or(longest, c.LinkLatency)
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
