package boomgate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/solver"
	"github.com/boomgate/boomgate/verify"
)

// Algorithm is a way to compute the routes of a network: Repair, or any of RoutingNames.
type Algorithm string

const (
	// Meshes detours by bRINR within each full mesh of a HyperX or a Dragonfly.
	Meshes Algorithm = "brinr"
	// Balanced makes destination-based tables for any fabric, with the load spread.
	Balanced Algorithm = "balanced"
	// UpDown makes plain up*/down* tables, the baseline.
	UpDown Algorithm = "updown"
	// Repair changes few entries of the tables that were read.
	Repair Algorithm = "repair"
)

// RouteOptions says which routes are wanted. The zero value is a good choice.
type RouteOptions struct {
	// Algorithm, if empty, is Meshes where that applies, and otherwise Balanced. It may be the path of a script.
	Algorithm Algorithm
	// Lanes is the most lanes to use. 0 means one, or what a Dragonfly needs.
	Lanes int
	// Root names the root of UpDown, as topology.FindRouter takes it.
	Root string
	// Hosts is the number of hosts on each router of a built-in topology.
	Hosts int
	// Fail names what has failed, as topology.FindDamage takes it, and FailRandom more cables fail by chance.
	Fail       []string
	FailRandom int
	Seed       uint64
	// OFC, if set, is the hardware for which routes within full meshes get an OFC plan.
	OFC *route.Hardware
	// FlowControl is that for which the routes are proved, as in verify.Options.
	FlowControl route.FlowControl
	Reading     ReadOptions
	// Matrix is the traffic whose load is lowered, as is that of a file of flows among the paths.
	Matrix *sim.Matrix
	// Certificate asks for the evidence of the proof, and of the floor.
	Certificate bool
	// For is how the routes will be written. A format that cannot hold them is refused before the search.
	For ExportOptions
}

// Routes is a network's computed routing with the verifier's answer.
type Routes struct {
	*Verification
	// Answer is Found for routes that are proved, and Impossible if it is shown that there are none.
	Answer    solver.Answer `json:"result"`
	Algorithm Algorithm     `json:"algorithm"`
	// UsualLanes, under Meshes, is what the same routes need with a lane for each local hop.
	UsualLanes int `json:"usual_lanes,omitempty"`
	// Figures are those of destination-based tables.
	*balance.Figures
	// OverFloor is by what part of the floor the busiest channel exceeds it. The best tables are no further below these.
	OverFloor *float64 `json:"over_floor,omitempty"`
	// Matrix has the loads under that of the options.
	Matrix *MatrixLoad `json:"matrix,omitempty"`
	// SwitchLIDs is the verdict once switches send and receive too, in InfiniBand.
	SwitchLIDs    verify.Verdict `json:"verdict_with_switch_lids,omitempty"`
	FailedCables  []string       `json:"failed_cables,omitempty"`
	FailedRouters []string       `json:"failed_routers,omitempty"`
	// Parts names the routers of each part of a disconnected network, the largest first.
	Parts [][]string `json:"parts,omitempty"`
	// Repair is set under that Algorithm.
	Repair *Repaired `json:"repair,omitempty"`
	// Notes tell of choices that were made on the way.
	Notes []string `json:"notes,omitempty"`
}

// Route computes routes and verifies them. The source is the name of a built-in
// topology, or paths as Load takes them. A disconnected network is no error: its
// verdict is verify.Broken. When no routes are found it is verify.Undecided, or verify.Deadlock if all must have a cycle.
func Route(ctx context.Context, source []string, opt RouteOptions) (*Routes, error) {
	job := &routeJob{opt: opt}
	for _, step := range []func(context.Context) error{job.check, job.open(source), job.failCables, job.findParts, job.findDemand, job.checkFormat, job.route} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if job.Holds() {
		job.Answer = solver.Found
	} else if job.Parts != nil && job.Verdict == verify.Broken {
		job.Answer = solver.Impossible
	}
	job.Answer = cmp.Or(job.Answer, solver.Unknown)
	return &job.Routes, nil
}

func (j *routeJob) check(context.Context) error {
	opt := j.opt
	switch _, unknown := catalog.Find(string(opt.Algorithm)); {
	case unknown != nil && opt.Algorithm != "" && opt.Algorithm != Repair && !files.IsScript(string(opt.Algorithm)):
		return unknown
	case opt.Reading.Routing != "" || opt.Reading.Lanes != 0 || opt.Reading.Hosts != 0 || opt.Reading.OFC != "" || opt.Reading.Fail != nil:
		return errors.New("the routing, lanes, hosts, failures and OFC are set in the options themselves, not in their Reading")
	case opt.Lanes < 0 || opt.Lanes > fabric.MaxLanes:
		return fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, opt.Lanes)
	case opt.Root != "" && opt.Algorithm != UpDown:
		return fmt.Errorf("only the algorithm %s has a root", UpDown)
	case opt.Lanes > 1 && opt.Algorithm == Repair:
		return errors.New("a repair changes entries, and adds no lanes")
	case opt.Reading.AdaptiveRouting != "" && opt.Reading.AdaptiveRouting != "off":
		return errors.New("only static tables are computed, so adaptive routing cannot be covered")
	}
	return nil
}

// routeJob is a call of Route under way.
type routeJob struct {
	Routes
	opt    RouteOptions
	input  *assemble.Design
	fabric *fabric.Fabric // less the failed cables
	scope  route.Scope    // of the files, as far as it applies to the new routes
	demand *balance.Demand
	// scripted is set if the Algorithm is a script.
	scripted *assemble.Scripted
	unit     float64 // of the demand, in the weights of a matrix
}

func (j *routeJob) open(source []string) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		loader := j.opt.Reading.loader()
		loader.Hosts = j.opt.Hosts
		loader.Seed = j.opt.Seed
		loader.HoldFlows = true
		if j.input, err = loader.Load(ctx, source); err != nil {
			return err
		}
		j.fabric = j.input.Network()
		if j.fabric.Switches() < len(j.fabric.Routers()) {
			return fmt.Errorf("some subnets are on several switches, and tables are computed for hosts that are on one; keep others with %s", option.Subnets)
		}
		if have := j.input.OperationalLanes; have > 0 && j.opt.Lanes > have {
			j.opt.Lanes, j.Notes = have, append(j.Notes, "some cables have only "+words.Count(have, "operational lane")+", so no more are used")
		}
		if j.input.Routes != nil && j.opt.Algorithm != Repair {
			j.Notes = append(j.Notes, "only the network is taken from the files; their routes are set aside")
		}
		return nil
	}
}

func (j *routeJob) failCables(context.Context) error {
	var named fabric.Damage
	for _, word := range j.opt.Fail {
		d, err := topology.FindDamage(j.fabric, word)
		named = named.With(d)
		if err != nil {
			return err
		}
	}
	if err := j.remove(named); err != nil || j.opt.FailRandom == 0 {
		return err
	}
	cables, err := topology.RandomCables(j.fabric, j.opt.FailRandom, j.opt.Seed)
	var random fabric.Damage
	for _, c := range cables {
		random = random.With(j.fabric.Cable(c))
	}
	return cmp.Or(err, j.remove(random))
}

func (j *routeJob) remove(d fabric.Damage) (err error) {
	routers := j.fabric.Routers()
	for i, o := range d.Outlets {
		id, _ := j.fabric.AtPort(o.Router, o.Port)
		c, sign := j.fabric.Channels()[id], "–"
		back := slices.Index(d.Outlets, fabric.Outlet{Router: c.To, Port: c.ToPort})
		if back < 0 && j.fabric.Reverse(id) != fabric.NoChannel {
			sign = "→"
		}
		if slices.Index(d.Outlets, o) == i && (back < 0 || back > i) {
			j.FailedCables = append(j.FailedCables, fmt.Sprintf("%s@%d%s%s@%d", routers[c.From].Name, c.FromPort, sign, routers[c.To].Name, c.ToPort))
		}
	}
	for _, r := range slices.Compact(slices.Sorted(slices.Values(d.Routers))) {
		j.FailedRouters = append(j.FailedRouters, routers[r].Name)
	}
	if len(d.Outlets)+len(d.Routers) > 0 {
		j.fabric, err = j.fabric.Damaged(d)
	}
	return err
}

func (j *routeJob) findParts(ctx context.Context) error {
	parts, err := balance.Parts(ctx, j.fabric)
	parts = slices.DeleteFunc(parts, func(part []fabric.RouterID) bool { return len(part) == 1 && j.fabric.IsDead(part[0]) })
	for i := 0; len(parts) > 1 && i < len(parts); i++ {
		j.Parts = append(j.Parts, nil)
		for _, r := range parts[i] {
			j.Parts[i] = append(j.Parts[i], j.fabric.Routers()[r].Name)
		}
	}
	return err
}

func (j *routeJob) route(ctx context.Context) error {
	if err := j.input.CheckDirections(ctx, j.fabric); err != nil {
		return err
	}
	routing, err := j.compute(ctx)
	if err == nil && j.Algorithm == Balanced {
		routing, err = load.FitToTrees(ctx, routing, j.input, j.demand)
	}
	if err == nil && j.Algorithm != Repair {
		err = j.input.HasLanesFor(routing)
	}
	if err == nil && j.opt.OFC != nil {
		routing, err = ofc.Planned(ctx, routing, *j.opt.OFC)
	}
	d := &Design{
		Files:      inputFiles(j.input.Files),
		PassedOver: j.input.PassedOver,
		reading:    ReadOptions{SwitchLIDs: j.opt.Reading.SwitchLIDs},
	}
	if errors.Is(err, balance.ErrNoRoutes) {
		return j.explainNone(ctx, d, err)
	}
	if err != nil {
		return err
	}
	scope := j.input.Scope()
	if j.Repair == nil || j.Repair.Changed > 0 || j.Repair.Before == verify.Broken {
		scope = scope.OfNetwork()
	}
	j.scope = scope
	if tables := route.ForwardingOf(routing); tables != nil {
		tables.Stated = scope
		routing = route.DesignOf(tables)
	}
	d.Design = routing.WithScope(scope.With(routing.Scope))
	if err := j.prove(ctx, d); err != nil {
		return err
	}
	if err := j.weigh(ctx, d); err != nil {
		return err
	}
	return j.proveWithRest(ctx, d)
}

// explainNone says why a search has found no tables.
func (j *routeJob) explainNone(ctx context.Context, d *Design, failure error) error {
	j.Verification = &Verification{
		Files:      d.Files,
		PassedOver: d.PassedOver,
		design:     *d,
		Result: &verify.Result{
			Verdict:  verify.Undecided,
			Reason:   failure.Error(),
			Covers:   "nothing",
			Cycle:    []verify.Step{},
			Routers:  len(j.fabric.Routers()),
			Channels: len(j.fabric.Channels()),
			Advice:   []string{fmt.Sprintf("some links carry one direction only; such a network may need more lanes, which %s allows", option.RouteLanes)},
		},
	}
	if j.opt.FlowControl == route.Bubble {
		j.Advice = append(j.Advice, fmt.Sprintf("the search makes no use of bubbles; %s or dor may do", option.RouteAlgorithm.Is("shortest")))
	}
	if j.opt.Lanes > 1 || j.Repair != nil && j.input.Routes.Lanes() > 1 && j.opt.Lanes == 0 || j.opt.FlowControl == route.Bubble {
		return nil
	}
	cycle, err := balance.ForcedCycle(ctx, j.fabric, j.opt.Reading.SwitchLIDs)
	if cycle == nil {
		return err
	}
	var names []string
	for _, c := range append(cycle, cycle[0]) {
		names = append(names, j.fabric.Routers()[j.fabric.Channels()[c].From].Name)
	}
	if len(names) > 12 {
		names = slices.Replace(names, 8, len(names)-2, "…")
	}
	j.Answer = solver.Impossible
	j.Verdict = verify.Deadlock
	j.Lanes = 1
	j.Covers = "all tables on one lane that take every host to every other"
	j.Reason = fmt.Sprintf("on one lane all tables that take every host to every other have a cycle: at each router of %s some packets have no other way than on round it", strings.Join(names, " → "))
	j.Advice = []string{fmt.Sprintf("%s lets packets change lanes on the way", option.RouteLanes.Is(2))}
	return nil
}

func (j *routeJob) compute(ctx context.Context) (*route.Design, error) {
	j.Algorithm = j.opt.Algorithm
	if j.Algorithm == Repair {
		return j.repair(ctx)
	}
	if files.IsScript(string(j.Algorithm)) {
		return j.runScript(ctx)
	}
	if j.Algorithm == "" && j.input.Shape != nil && (j.demand == nil || j.opt.OFC != nil) {
		j.Algorithm = Meshes
	}
	j.Algorithm = cmp.Or(j.Algorithm, Balanced)
	request := catalog.Request{
		Fabric:   j.fabric,
		Shape:    j.input.Shape,
		Lanes:    j.opt.Lanes,
		Root:     j.opt.Root,
		Internal: j.opt.Reading.SwitchLIDs,
		Seed:     j.opt.Seed,
		Demand:   j.demand,
	}
	routing, err := catalog.Build(ctx, string(j.Algorithm), request)
	if _, unfit := errors.AsType[catalog.Unfit](err); !unfit {
		return routing, err
	}
	if j.opt.Algorithm != "" {
		return nil, fmt.Errorf("%w; the algorithm %s takes any network", err, Balanced)
	}
	j.Algorithm = Balanced
	j.Notes = append(j.Notes, fmt.Sprintf("%v, so these are destination-based tables", err))
	return catalog.Build(ctx, string(Balanced), request)
}

// runScript gives routes for all hosts. A script that tells messages apart has routes only for those.
func (j *routeJob) runScript(ctx context.Context) (*route.Design, error) {
	opt := files.Options{Lanes: j.opt.Lanes, SwitchLIDs: j.opt.Reading.SwitchLIDs}
	scripted, err := j.input.RunScript(ctx, string(j.Algorithm), j.fabric, opt)
	j.scripted = &scripted
	return cmp.Or(scripted.Routing, scripted.UnderFlows), err
}

// checkFormat spares the user a search whose result could not be written.
func (j *routeJob) checkFormat(ctx context.Context) error {
	to := j.opt.For
	if to.Format == "" {
		return nil
	}
	outline := files.Outline{Network: j.fabric, HasPlan: j.opt.OFC != nil, IsLeased: j.opt.OFC != nil && j.opt.OFC.Leased}
	if err := cmp.Or(to.Check(), outline.Fits(to.writing())); err != nil {
		return err
	}
	if to.Format != OpenSM || j.opt.Lanes <= 1 || j.opt.Algorithm != "" && j.opt.Algorithm != Balanced {
		return nil
	}
	// Lanes are taken only where they lower the load, and on a plain fat tree or mesh they cannot.
	plain, err := balance.Balanced(ctx, j.fabric, balance.Options{
		Quick:    true,
		Seed:     j.opt.Seed,
		Internal: j.opt.Reading.SwitchLIDs,
		Demand:   j.demand,
	})
	if err != nil {
		return cmp.Or(ctx.Err(), errLanesInOpenSM)
	}
	a, err := balance.Assess(ctx, plain, j.demand)
	j.opt.Lanes = 1
	if err == nil && a.Load > a.LoadFloor {
		return errLanesInOpenSM
	}
	return err
}

func (j *routeJob) prove(ctx context.Context, d *Design) (err error) {
	tables := route.ForwardingOf(d.Design)
	isTables := tables != nil
	if m := multimesh.Of(d.Design); m != nil && j.Algorithm != "min" && !m.Shape().DetourLanes {
		j.UsualLanes = m.UsualLanes()
	}
	j.Verification, err = Verify(ctx, d, verify.Options{FlowControl: j.opt.FlowControl, Certificate: j.opt.Certificate})
	if err != nil {
		return err
	}
	if j.Parts != nil && j.Verdict == verify.Broken {
		j.Reason = fmt.Sprintf("the network is disconnected: it has %d parts, and %s", len(j.Parts), j.Reason)
		j.Faults = nil
		j.FaultCount = 0
		j.Advice = []string{"join the parts by a cable, or route each by itself"}
	}
	if !isTables || len(j.fabric.Hosts()) == len(j.fabric.Terminals()) || !j.fabric.HasLIDs() {
		return nil
	}
	withSwitches := *tables
	withSwitches.Internal = true
	result, err := verify.Routing(ctx, &withSwitches, verify.Options{FlowControl: j.opt.FlowControl})
	if err == nil {
		j.SwitchLIDs = result.Verdict
	}
	return err
}
