package boomgate

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// This file sees to it that the tables of Route do no harm to an InfiniBand subnet's multicast and management traffic.

// foreseeTrees finds the multicast trees that OpenSM will build once it has loaded the tables.
func (j *routeJob) foreseeTrees() error {
	j.loadedTrees = j.input.TreesOnceLoaded(j.network)
	if !j.opt.OneMulticastTree {
		return nil
	}
	if j.loadedTrees == nil {
		return fmt.Errorf("%s is for the dumps of an InfiniBand subnet, with its multicast", option.RouteOneTree)
	}
	j.lidMatrix, *j.loadedTrees = j.input.OneTree(j.network)
	return nil
}

// WriteLIDMatrix writes the file for OpenSM's lid_matrix_dump_file that routes under OneMulticastTree need.
func (r *Routes) WriteLIDMatrix(w io.Writer) error {
	if r.lidMatrix == nil {
		return fmt.Errorf("there is a LID matrix only under %s", option.RouteOneTree)
	}
	if !r.Holds() {
		return ErrNotProved
	}
	return r.lidMatrix.Write(w)
}

// adviseOnTrees is for a cycle that the trees of several groups force.
func (j *routeJob) adviseOnTrees() {
	isMulticast := func(step verify.Step) bool { return step.Packet.Dest == fabric.NoTerminal }
	if j.loadedTrees != nil && j.lidMatrix == nil && slices.ContainsFunc(j.Cycle, isMulticast) {
		j.Advice = []string{fmt.Sprintf("No tables were found that go with the multicast trees that OpenSM builds "+
			"by itself. %s puts all groups on one tree.", option.RouteOneTree)}
	}
}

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

	fitted, moved, err := load.FitToSubnet(ctx, routes, j.input, load.TreesToHeed(j.input, j.loadedTrees), j.demand)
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
		j.withdraw(route.DesignOf(&withSwitches), result)
	}
	return nil
}

// notePresentTrees says so if the new tables go only with the trees that OpenSM builds a moment after it loads them.
func (j *routeJob) notePresentTrees(ctx context.Context, routes *route.Design) error {
	tables := route.ForwardingOf(routes)
	if !j.Holds() || j.loadedTrees == nil || !j.input.HasTrees() || tables == nil {
		return nil
	}
	loops, err := closeALoop(ctx, tables, j.input.Trees(j.network))
	if loops {
		j.notef("these tables close a loop with the present multicast trees until OpenSM has replaced those; " +
			"load them while there is little traffic")
	}
	return err
}

// closeALoop reports whether tables have a cycle beside some multicast trees.
func closeALoop(ctx context.Context, tables, trees *route.Forwarding) (bool, error) {
	result, err := verify.Routing(ctx, tables.WithGroupsOf(trees), verify.Options{})
	return err == nil && len(result.Cycle) > 0, err
}

// treesOverFailed is the gap where tables need what is named as failed to be down, and the dumps show it up.
var treesOverFailed = route.Caveat{
	Proof:   true,
	Assumed: "what has failed stays down",
	Missing: "the dumps show the failed parts up, and while they are, OpenSM's multicast trees use them and close a loop",
	Supply:  fmt.Sprintf("Take the dumps again once those parts are down, or give %s.", option.RouteOneTree),
}

// gapsWhileFailedAreUp is empty if nothing has failed, or a new LID matrix keeps the trees off it.
func (j *routeJob) gapsWhileFailedAreUp(ctx context.Context, routes *route.Design) ([]route.Caveat, error) {
	tables := route.ForwardingOf(routes)
	whole := j.input.Network()
	if j.loadedTrees == nil || j.lidMatrix != nil || j.network == whole || tables == nil || tables.Lanes() > 1 {
		return nil, nil
	}
	loops, err := closeALoop(ctx, tables.On(whole), j.input.TreesOnceLoaded(whole).Tables)
	if !loops {
		return nil, err
	}
	return []route.Caveat{treesOverFailed}, nil
}

// unseenMatrix is the gap where opensm.conf names a LID matrix that may not be loaded now.
func unseenMatrix(setting opensm.Setting) route.Caveat {
	return route.Caveat{
		Proof:   true,
		Assumed: "OpenSM loads no other LID matrix with these tables",
		Missing: fmt.Sprintf("%v, and another engine than \"file\" may have built the present multicast trees, "+
			"so the dumps do not show the trees of that matrix", setting),
		Supply: fmt.Sprintf("Remove that line if it is left over. %s writes a new matrix that goes with the tables.",
			option.RouteOneTree),
	}
}

// unseenBranches is the gap under a LID matrix that leaves members out, or may reach more once a cable is back.
var unseenBranches = route.Caveat{
	Proof:   true,
	Assumed: "the multicast trees get no further branches",
	Missing: "OpenSM loads a LID matrix that may leave members out, " +
		"and the dumps do not show all the branches that its trees may get",
	Supply: fmt.Sprintf("%s writes a new matrix that goes with the tables.", option.RouteOneTree),
}

// gapsOfLoadedMatrix lists what the dumps do not show of a LID matrix that OpenSM would load with the tables.
func (j *routeJob) gapsOfLoadedMatrix() []route.Caveat {
	site := j.input.Site()
	switch {
	case j.lidMatrix != nil:
		return nil
	case site.NamesUnseenMatrix():
		return []route.Caveat{unseenMatrix(site.Settings["lid_matrix_dump_file"])}
	case j.input.MayHideMembers(j.input.Network()), j.input.MayHideMembers(j.network):
		return []route.Caveat{unseenBranches}
	}
	return nil
}

// withTrees adds the multicast trees that the subnet will have. It is nil if there are none.
func (j *routeJob) withTrees(routes *route.Design) (whole *route.Design, gaps route.Scope) {
	tables := route.ForwardingOf(routes)
	switch {
	case j.loadedTrees != nil && tables != nil && tables.Lanes() == 1:
		gaps.Assume("%s", j.treesAssumed())
		gaps.Caveats = append(gaps.Caveats, j.gapsOfLoadedMatrix()...)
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
	if j.lidMatrix != nil {
		return "OpenSM also loads the LID matrix that was made with these tables, which keeps all groups on one tree"
	}
	if j.input.Site().LoadsMatrix() && j.input.HasTrees() {
		return "OpenSM goes on loading the LID matrix that opensm.conf names, and so keeps the present multicast trees"
	}
	const built = "the multicast trees are those that OpenSM's file engine builds without a LID matrix for "
	if j.input.HasTrees() {
		return built + "the groups in the files"
	}
	return built + "one group of all hosts, as the files show no group"
}
