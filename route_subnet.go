package boomgate

import (
	"context"

	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// This file sees to it that the tables of Route do no harm to an InfiniBand subnet's multicast and management traffic.

// fitToSubnet leaves alone a routing that fails between the hosts already, so that its own verdict is shown.
func (j *routeJob) fitToSubnet(ctx context.Context, routes *route.Design) (*route.Design, error) {
	if j.input.Site() == nil || route.ForwardingOf(routes) == nil {
		return routes, nil
	}
	if j.Algorithm != balanced {
		alone, err := verify.Routing(ctx, routes, verify.Options{VerdictOnly: true})
		if err != nil || !alone.Holds() {
			return routes, err
		}
	}

	fitted, moved, err := load.FitToSubnet(ctx, routes, j.input, j.demand)
	if moved > 0 && j.Algorithm != balanced {
		j.notef("%d of the entries differ from those of %s, so that multicast and the switches' traffic close no loop",
			moved, j.Algorithm)
	}
	return fitted, err
}

// keepsTables reports whether a repair has found nothing to change.
func (j *routeJob) keepsTables() bool { return j.Repair != nil && j.Repair.Changed == 0 }

// proveWithSwitches adds the verdict on a subnet's tables once its switches send and receive too.
// New tables on one lane are not written if that traffic has a loop.
func (j *routeJob) proveWithSwitches(ctx context.Context, routes *route.Design) error {
	tables := route.ForwardingOf(routes)
	hasSwitchLIDs := j.network.HasLIDs() && len(j.network.Hosts()) < len(j.network.Terminals())
	if tables == nil || !hasSwitchLIDs {
		return nil
	}
	withSwitches := *tables
	withSwitches.Internal = true
	isLoadable := j.input.Site() != nil && tables.Lanes() == 1
	if isLoadable && j.loadedTrees != nil {
		withSwitches = *withSwitches.WithGroupsOf(j.loadedTrees.Tables)
	}

	result, err := verify.Routing(ctx, &withSwitches, verify.Options{FlowControl: j.opt.FlowControl})
	if err != nil {
		return err
	}
	j.SwitchLIDs = result.Verdict
	if len(result.Cycle) > 0 && isLoadable && !j.keepsTables() && j.Holds() {
		result.Verdict = verify.Deadlock
		result.Reason = "with multicast and the traffic of the switches, the best tables that were found have a cycle"
		j.withdraw(result)
	}
	return nil
}

// withTrees adds the multicast trees that the subnet will have. It is nil if there are none.
func (j *routeJob) withTrees(routes *route.Design) (whole *route.Design, gaps route.Scope) {
	tables := route.ForwardingOf(routes)
	switch {
	case j.loadedTrees != nil && tables != nil && tables.Lanes() == 1:
		gaps.Assume("%s", j.treesAssumed())
		return route.DesignOf(tables.WithGroupsOf(j.loadedTrees.Tables)), gaps
	case j.Repair != nil && j.input.Routes.HasGroups():
		// The groups keep the service levels that they have.
		return route.DesignOf(tables.WithGroupsOf(route.ForwardingOf(j.input.Routes))), gaps
	case j.input.HasTrees():
		return j.input.WithTrees(routes)
	}
	return nil, gaps
}

func (j *routeJob) treesAssumed() string {
	const built = "the multicast trees are those that OpenSM's file engine builds for "
	if j.input.HasTrees() {
		return built + "the groups in the files"
	}
	return built + "one group of all hosts, as the files show no group"
}
