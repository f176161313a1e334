package boomgate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/mpi"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/narrowed"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/internal/routing/ruled"
	"github.com/boomgate/boomgate/internal/routing/tera"
	"github.com/boomgate/boomgate/internal/routing/valiant"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/trace"
	"github.com/boomgate/boomgate/verify"
)

// RoutingNames lists the routings of package catalog.
func RoutingNames() []string { return catalog.Names() }

// WithRouting is c under a named routing or a script, on a full mesh of c.Routers. For
// the name of a numbering it builds the table, which many runs can then share. That is
// the table that Generate writes by default, whatever the seed of the traffic.
func WithRouting(ctx context.Context, c sim.Config, name string) (sim.Config, error) {
	c.Scheme = ""
	c.Routing = nil
	if slices.Contains(catalog.RuleNames(), name) {
		c.Scheme = sim.Scheme(name)
		return c, nil
	}
	design, err := meshDesign(ctx, name, c.Routers, max(c.Terminals, 1))
	if err != nil {
		return c, err
	}
	c.Routing = design
	return c, nil
}

func meshDesign(ctx context.Context, name string, routers, hostsEach int) (*route.Design, error) {
	if err := limits.CheckMesh(routers); err != nil {
		return nil, err
	}
	if !files.IsScript(name) {
		return catalog.OnPlainMesh(ctx, name, routers, hostsEach, files.DefaultSeed)
	}
	scripted, err := Load(ctx, []string{fmt.Sprint("fullmesh:", routers)}, ReadOptions{Routing: name, Hosts: hostsEach})
	if err != nil {
		return nil, err
	}
	return scripted.Design, nil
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

// Simulate is sim.Run, but under OFC it gives a routing that has no fitting plan the default one for
// c's buffers, packets and links. Buffers keep the rules that the routing's proof needs.
// To simulate a Design d, set c.Routing to d.Design.
func Simulate(ctx context.Context, c sim.Config) (*Simulation, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	rules, err := bufferRulesFor(ctx, c)
	if err != nil {
		return nil, err
	}
	return simulate(ctx, rules.addTo(c))
}

// bufferRules are what the proof of a routing asks of the buffers.
type bufferRules struct {
	onePacket bool
	rings     []route.Ring
}

// addTo is c with the rules, unless it has its own mind about one packet in a buffer.
func (rules bufferRules) addTo(c sim.Config) sim.Config {
	if c.OnePacket == nil && rules.onePacket {
		c.OnePacket = new(true)
	}
	c.Rings = slices.Concat(c.Rings, rules.rings)
	return c
}

// bufferRulesFor verifies the design of c, if its proof may ask something of the buffers that c leaves open.
func bufferRulesFor(ctx context.Context, c sim.Config) (bufferRules, error) {
	// On a plain mesh all hosts of a router are routed alike, so one can stand for them.
	c.Terminals = 1
	design, err := c.Design()
	if err != nil {
		return bufferRules{}, err
	}

	if c.FlowControl == route.Bubble && c.Rings == nil {
		// The same hops as a table, where they can be one, are verified far faster.
		if c.Scheme != "" {
			design, err = meshDesign(ctx, string(c.Scheme), c.Routers, c.Terminals)
		}
		if err != nil {
			return bufferRules{}, err
		}
		return provedRules(ctx, design, route.Bubble)
	}

	isTERA := design.Selection == route.TERA
	wormhole := c.FlowControl == route.Wormhole || c.FlowControl == "" && !isTERA && !usesOFC(c)
	// Only a packet of several flits can lie across buffers.
	if !wormhole || c.LongestPacket() == 1 || c.OnePacket != nil {
		return bufferRules{}, nil
	}

	switch ruleOf(design).(type) {
	case tera.Square:
		// This is known, and not proved anew: that would take routers³ steps, far more than a run on a
		// large mesh. TERA is safe by its escape, and a test holds this answer to the verifier's.
		return bufferRules{onePacket: true}, nil
	case ruled.Direct, ruled.AnyDetour:
		return bufferRules{}, nil
	}
	if !mayRestOnEscape(design) {
		return bufferRules{}, nil
	}
	return provedRules(ctx, design, route.Wormhole)
}

// ruleOf is nil unless the design is a rule for a full mesh.
func ruleOf(design *route.Design) ruled.Rule {
	if m := ruled.Of(design); m != nil {
		return m.Rule()
	}
	return nil
}

// mayRestOnEscape is false for the designs whose proofs never rest on a blocked packet choosing another hop.
func mayRestOnEscape(design *route.Design) bool {
	hasNoChoice := design.IsHashed() || route.ForwardingOf(design) != nil || valiant.Of(design) != nil
	return !hasNoChoice && multimesh.Of(design) == nil && route.TableOf(design) == nil
}

func provedRules(ctx context.Context, design *route.Design, flow route.FlowControl) (bufferRules, error) {
	proof, err := verify.Routing(ctx, design, verify.Options{FlowControl: flow})
	if err != nil {
		return bufferRules{}, err
	}
	rules := bufferRules{onePacket: proof.Method.OnePacket()}
	for _, buffers := range proof.Rings {
		var ring route.Ring
		for _, b := range buffers {
			ring = append(ring, b.Hop)
		}
		rules.rings = append(rules.rings, ring)
	}
	return rules, nil
}

func usesOFC(c sim.Config) bool { return c.OFC != "" && c.OFC != sim.Off }

// simulate is Simulate under the buffer rules that c has.
func simulate(ctx context.Context, c sim.Config) (*Simulation, error) {
	design, err := c.Design()
	if err != nil {
		return nil, err
	}
	s := &Simulation{Assumptions: leftOut(c, design)}
	if usesOFC(c) {
		c.Routing, err = s.fitPlan(ctx, c, design)
		if err != nil {
			return nil, err
		}
	}

	s.Result, err = sim.Run(ctx, c)
	if err != nil {
		return nil, err
	}
	s.Assumptions = append(s.Assumptions, s.Notes...)
	return s, nil
}

// leftOut names what the files leave unsaid, and what they say that a run does not heed.
func leftOut(c sim.Config, design *route.Design) []string {
	all := design.Scope.Assumptions()
	if c.FlowControl == route.Bubble {
		all = append(all, bubbleAssumption(len(c.Rings)))
	}
	if design.HasGroups() {
		all = append(all, fmt.Sprintf("no multicast is sent; %s covers that", option.Verify))
	}
	if tables := route.ForwardingOf(design); tables != nil && tables.Internal {
		all = append(all, "switch LIDs send and receive only what a traffic matrix gives them")
	}
	if design.Plan != nil && !usesOFC(c) {
		all = append(all, fmt.Sprintf("the OFC plan in the files opens no detour here, as OFC is off; %s uses it",
			option.SimOFC.Is(ofcOf(design.Plan))))
	}
	return all
}

func bubbleAssumption(rings int) string {
	if rings == 0 {
		return "no buffer keeps the bubble rule, as the routing needs no rings, or none prove it"
	}
	return fmt.Sprintf("the bubble rule holds in the %s that %s lists",
		words.Count(rings, "ring"), option.Verify.With(option.FlowControl.Is("bubble")))
}

// ofcOf is the kind of OFC that makes the most of a plan.
func ofcOf(plan *route.Plan) sim.OFC {
	if plan.Leased() {
		return sim.Leased
	}
	return sim.Dynamic
}

// fitPlan is the design with its own OFC plan if that fits c, or else with the default one. It describes the plan in s.
func (s *Simulation) fitPlan(ctx context.Context, c sim.Config, design *route.Design) (*route.Design, error) {
	h := route.Hardware{
		Buffer:      c.Buffer,
		Packet:      c.LongestPacket(),
		LinkLatency: localLatency(c),
		Leased:      c.OFC == sim.Leased,
	}
	s.Plan = &PlanUse{Default: !planFits(design.Plan, h), BufferNeeded: h.Least()}
	if s.Plan.Default {
		if design.Plan != nil {
			s.Assumptions = append(s.Assumptions,
				"the OFC plan in the files is for another kind of OFC or other sizes, so the default one is used")
		}
		var err error
		design, err = withDefaultPlan(ctx, design, h)
		if err != nil {
			return nil, err
		}
	}

	if h.Leased {
		s.Plan.Lease = new(design.Plan.Lease)
		if s.Plan.Lease.Window < min(2*h.LinkLatency, limits.Buffer) {
			s.Assumptions = append(s.Assumptions, fmt.Sprintf("the window of the plan in the files is less than "+
				"a round trip of these links, which holds detours back; make the plan with this %s", option.LinkLatency))
		}
	}
	for _, r := range design.Plan.Reservations {
		if int(r.Credits) >= c.Packet {
			s.Plan.Detours++
		}
	}
	return design, nil
}

// planFits reports whether a plan is for that kind of OFC. One of leases must be for those sizes too.
func planFits(plan *route.Plan, h route.Hardware) bool {
	if plan == nil || plan.Leased() != h.Leased {
		return false
	}
	return !h.Leased || plan.Buffer == h.Buffer && plan.Packet == h.Packet
}

// withDefaultPlan plans the full meshes of a design, also beneath a list of flows.
func withDefaultPlan(ctx context.Context, design *route.Design, h route.Hardware) (*route.Design, error) {
	list := narrowed.Of(design)
	if list == nil {
		return ofc.Planned(ctx, design, h)
	}
	whole, err := ofc.Planned(ctx, list.Whole, h)
	if err != nil {
		return nil, err
	}
	return list.Replanned(design, whole), nil
}

// localLatency is the longest of the links within full meshes.
func localLatency(c sim.Config) int {
	if c.OnPlainMesh() {
		return c.LinkLatency
	}
	f := c.Routing.Fabric()
	grid := f.Grid()
	longest := 0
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
	Synthetic mpi.Synthetic // with no Ranks, it has one for each terminal
	Machine   trace.Machine
}

// TraceFor is the trace that the application has on c's network.
func (a Application) TraceFor(c sim.Config) (*trace.Trace, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	if err := a.Machine.Check(); err != nil {
		return nil, err
	}
	if a.Trace != nil {
		return a.Trace, nil
	}
	a.Synthetic.Ranks = cmp.Or(a.Synthetic.Ranks, workingTerminals(c))
	program, err := mpi.Generate(a.Synthetic)
	return (*trace.Trace)(program), err
}

// workingTerminals counts the hosts of c's network, but for those of failed routers.
func workingTerminals(c sim.Config) int {
	if c.Routing == nil {
		return c.Routers * c.Terminals
	}
	if table := c.PlainTable(); table != nil {
		return len(table.Spec().Working()) * cmp.Or(c.Terminals, table.Hosts(0))
	}
	return len(c.Routing.Fabric().Hosts())
}
