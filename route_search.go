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
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/internal/traffic"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/solver"
	"github.com/boomgate/boomgate/verify"
)

// This file computes the routes of Route. It proves nothing.

// checkFormat spares the user a search whose result could not be written.
func (j *routeJob) checkFormat(ctx context.Context) error {
	to := j.opt.For
	if to.Format == "" {
		return nil
	}
	if err := to.Check(); err != nil {
		return err
	}
	hasPlan := j.hardware != nil
	outline := files.Outline{Network: j.network, HasPlan: hasPlan, IsLeased: hasPlan && j.hardware.Leased}
	if err := outline.Fits(to.writing()); err != nil {
		return err
	}

	mayBalance := j.opt.Reading.Routing == "" || j.opt.Reading.Routing == balanced
	if to.Format == files.OpenSM && j.lanes > 1 && mayBalance {
		return j.keepToOneLane(ctx)
	}
	return nil
}

// keepToOneLane refuses unless further lanes would be of no use, as on a plain fat tree or mesh.
func (j *routeJob) keepToOneLane(ctx context.Context) error {
	quick, err := balance.Balanced(ctx, j.network, balance.Options{
		Quick:    true,
		Seed:     j.opt.Seed,
		Internal: j.opt.Reading.SwitchLIDs,
		Demand:   j.demand,
	})
	if err != nil {
		return cmp.Or(ctx.Err(), errLanesInOpenSM)
	}
	loads, err := balance.Assess(ctx, quick, j.demand)
	if err != nil {
		return err
	}
	if loads.Load > loads.LoadFloor {
		return errLanesInOpenSM
	}
	j.lanes = 1
	return nil
}

// search gives the new routes, with their OFC plan.
func (j *routeJob) search(ctx context.Context) (*route.Design, error) {
	if err := j.foreseeTrees(); err != nil {
		return nil, err
	}
	routes, err := j.compute(ctx)
	if err != nil {
		return nil, err
	}
	if j.Algorithm != Repair {
		if routes, err = j.fitToSubnet(ctx, routes); err != nil {
			return nil, err
		}
		if err := j.input.HasLanesFor(routes); err != nil {
			return nil, err
		}
	}
	if j.hardware == nil {
		return j.spread(ctx, routes)
	}
	return ofc.Planned(ctx, routes, *j.hardware)
}

// spread gives a routing that was asked for by name all the lanes. Destination-based tables stay tables,
// with one lane for each entry, since only those can be repaired, staged and loaded into switches.
func (j *routeJob) spread(ctx context.Context, routes *route.Design) (*route.Design, error) {
	isNamed := j.opt.Reading.Routing != "" && j.scripted == nil
	if !isNamed || route.ForwardingOf(routes) != nil {
		return routes, nil
	}
	spread, err := assemble.OnAllLanes(routes, j.opt.Reading)
	if err != nil || spread == routes || !j.input.HasFlows() {
		return spread, err
	}

	// Classes with listed lanes spread the routes themselves. The certificate must be of those that are written.
	under, _, err := j.input.Narrowed(ctx, spread)
	if err != nil {
		return nil, err
	}
	return traffic.OneClass(under, spread)
}

func (j *routeJob) compute(ctx context.Context) (*route.Design, error) {
	j.Algorithm = j.opt.Reading.Routing
	switch {
	case j.Algorithm == "":
		return j.computeDefault(ctx)
	case j.Algorithm == Repair:
		return j.repair(ctx)
	case files.IsScript(j.Algorithm):
		return j.runScript(ctx)
	}

	routes, err := j.build(ctx, j.Algorithm)
	if isUnfit(err) {
		return nil, fmt.Errorf("%w; the algorithm %s takes any network", err, balanced)
	}
	return routes, err
}

// computeDefault prefers detours within full meshes, unless there is a demand that only tables could spread.
func (j *routeJob) computeDefault(ctx context.Context) (*route.Design, error) {
	if j.input.Shape != nil && (j.demand == nil || j.hardware != nil) {
		routes, err := j.build(ctx, withinMeshes)
		if !isUnfit(err) {
			return routes, err
		}
		j.notef("%v, so these are destination-based tables", err)
	}
	return j.build(ctx, balanced)
}

func isUnfit(err error) bool {
	_, unfit := errors.AsType[catalog.Unfit](err)
	return unfit
}

func (j *routeJob) build(ctx context.Context, name string) (*route.Design, error) {
	j.Algorithm = name
	return catalog.Build(ctx, name, catalog.Request{
		Fabric:    j.network,
		Shape:     j.input.Shape,
		Lanes:     j.lanes,
		Root:      j.opt.Root,
		Internal:  j.opt.Reading.SwitchLIDs,
		Seed:      j.opt.Seed,
		Demand:    j.demand,
		Multicast: j.loadedTrees,
	})
}

// runScript gives routes for all hosts. A script that tells messages apart has routes only for those.
func (j *routeJob) runScript(ctx context.Context) (*route.Design, error) {
	opt := ReadOptions{Lanes: j.lanes, SwitchLIDs: j.opt.Reading.SwitchLIDs}
	scripted, err := j.input.RunScript(ctx, j.Algorithm, j.network, opt)
	if err != nil {
		return nil, err
	}
	j.scripted = &scripted
	return cmp.Or(scripted.Routing, scripted.UnderFlows), nil
}

// explainNone says why a search has found no tables.
func (j *routeJob) explainNone(ctx context.Context, failure error) error {
	d := j.designOf(nil)
	j.Verification = &Verification{
		Files:      d.Files,
		PassedOver: d.PassedOver,
		design:     *d,
		Result: &verify.Result{
			Verdict:  verify.Undecided,
			Reason:   failure.Error(),
			Covers:   "nothing",
			Cycle:    []verify.Step{},
			Routers:  len(j.network.Routers()),
			Channels: len(j.network.Channels()),
		},
	}
	j.Advice = []string{fmt.Sprintf("some links carry one direction only; "+
		"such a network may need more lanes, which %s allows", option.Lanes)}
	if j.opt.FlowControl == route.Bubble {
		j.Advice = append(j.Advice,
			fmt.Sprintf("the search makes no use of bubbles; %s or dor may do", option.Routing.Is("shortest")))
		return nil
	}

	keptOldLanes := j.Repair != nil && j.input.Routes.Lanes() > 1 && j.lanes == 0
	if j.lanes > 1 || keptOldLanes {
		return nil
	}
	cycle, err := balance.ForcedCycle(ctx, j.network, j.opt.Reading.SwitchLIDs)
	if cycle != nil {
		j.refuteOneLane(cycle)
		return nil
	}
	return err
}

// A cycle of more routers than longestNamed is shown by its first and last few.
const (
	longestNamed = 12
	firstNamed   = 8
	lastNamed    = 2
)

// refuteOneLane records a cycle that all tables on one lane must have.
func (j *routeJob) refuteOneLane(cycle []fabric.ChannelID) {
	var names []string
	for _, c := range append(cycle, cycle[0]) {
		names = append(names, j.network.Routers()[j.network.Channels()[c].From].Name)
	}
	if len(names) > longestNamed {
		names = slices.Replace(names, firstNamed, len(names)-lastNamed, "…")
	}

	j.Answer = solver.Impossible
	j.Verdict = verify.Deadlock
	j.Lanes = 1
	j.Covers = "all tables on one lane that take every host to every other"
	j.Reason = fmt.Sprintf("on one lane all tables that take every host to every other have a cycle: "+
		"at each router of %s some packets have no other way than on round it", strings.Join(names, " → "))
	j.Advice = []string{fmt.Sprintf("%s lets packets change lanes on the way", option.Lanes.Is(2))}
}
