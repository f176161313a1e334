package change

import (
	"context"
	"errors"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// This file chooses the multicast trees of a plan, by the LID matrices that OpenSM builds them from.
//
// Switches take new multicast entries one at a time, and copy a packet whichever port it came by. So if a group's old
// and new tree have a ring between them, some mix of their entries sends packets round it. A tree therefore moves in
// two steps: one that only takes cables out, and one that only adds. Some members get nothing between the two.

// treeStep is a matrix to load, and what OpenSM builds from it.
type treeStep struct {
	matrix *opensm.Matrix
	trees  opensm.Trees
}

func (s *subnetPlan) over(cables opensm.Cables) treeStep {
	matrix := opensm.MatrixOver(s.Network(), cables)
	return treeStep{matrix: matrix, trees: matrix.Trees(s.Network(), s.Groups)}
}

// spanning is over, with every further switch joined to the cables.
func (s *subnetPlan) spanning(cables opensm.Cables, avoid fabric.Damage) (treeStep, error) {
	all, err := balance.SpanningCables(s.Network(), cables, avoid)
	if err != nil {
		return treeStep{}, err
	}
	return s.over(all), nil
}

func (s *subnetPlan) noCables() opensm.Cables {
	return make(opensm.Cables, len(s.Network().Channels()))
}

func (s *subnetPlan) lastTrees() treeStep {
	all := slices.Concat(s.opening, s.closing)
	return all[len(all)-1]
}

// chooseOpening keeps the present trees if a matrix can give them, and else moves to one tree for all groups.
// If multicast is left out there is nothing to keep, and chooseClosing picks the only matrix.
func (s *subnetPlan) chooseOpening(ctx context.Context, idle fabric.Damage) error {
	var err error
	switch {
	case s.AnyMembers:
		s.opening, err = s.openingForAnyMembers(ctx, idle)
	case s.ShowsGroups:
		s.opening, err = s.openingForShownMembers(ctx, idle)
	}
	if err == nil && s.restartsFirst() && s.hasOwnFiles() {
		return noPlan{why: "no LID matrix was found that keeps the present multicast trees through a restart of OpenSM"}
	}
	return err
}

func (s *subnetPlan) openingForShownMembers(ctx context.Context, idle fabric.Damage) ([]treeStep, error) {
	avoid := s.drained.With(idle)
	kept, err := s.spanning(opensm.CablesOf(s.PresentTrees), avoid)
	if err != nil {
		return nil, err
	}
	isSafe, err := s.isLoopFree(ctx, s.traffic, s.first, merged(s.PresentTrees, kept.trees.Tables))
	if err != nil {
		return nil, err
	}

	var steps []treeStep
	if isSafe && !kept.trees.LeavesOut {
		steps = []treeStep{kept}
	}
	switch {
	case s.pauseMulticast:
		return append(steps, s.over(s.noCables())), nil
	case steps != nil:
		return steps, nil
	}
	goal, err := s.growTree(ctx, s.first, avoid, idle)
	if err != nil {
		return nil, err
	}
	return s.moveTrees(ctx, s.first, s.PresentTrees, goal)
}

// openingForAnyMembers moves to one tree that goes with the present and the new tables.
// If no multicast flows now, or it may pause, the tree can wait until the stages are loaded.
func (s *subnetPlan) openingForAnyMembers(ctx context.Context, idle fabric.Damage) ([]treeStep, error) {
	noTrees := []treeStep{s.over(s.noCables())}
	if s.pauseMulticast {
		return noTrees, nil
	}

	avoid := s.drained.With(idle)
	for _, find := range []func() (treeStep, error){
		func() (treeStep, error) { return s.spanning(opensm.CablesOfLargest(s.PresentTrees), avoid) },
		func() (treeStep, error) { return s.growTree(ctx, s.wanted, avoid, idle) },
		func() (treeStep, error) { return s.growTree(ctx, s.first, avoid, idle) },
	} {
		tree, err := find()
		if _, isNone := errors.AsType[noPlan](err); isNone {
			continue
		}
		if err != nil {
			return nil, err
		}
		fits, err := s.fitsBothTables(ctx, tree)
		if err != nil {
			return nil, err
		}
		if fits {
			return s.moveTrees(ctx, s.first, s.PresentTrees, tree)
		}
	}

	if !s.ShowsGroups {
		return noTrees, nil
	}
	why := "the groups may have or get members that no tree reaches now, " +
		"and no tree to all hosts goes with both sets of tables"
	return nil, noPlan{why: why, advice: pauseMulticastAdvice}
}

func (s *subnetPlan) fitsBothTables(ctx context.Context, tree treeStep) (bool, error) {
	if tree.trees.LeavesOut || !changeplan.StandsForAnyMembers(tree.matrix, tree.trees) {
		return false, nil
	}
	fitsFirst, err := s.isLoopFree(ctx, s.traffic, s.first, tree.trees.Tables)
	if !fitsFirst {
		return false, err
	}
	// The entries for the switches may yet be mended.
	return s.isLoopFree(ctx, changeplan.OfHosts, s.wanted, tree.trees.Tables)
}

// restartsFirst reports whether OpenSM must be restarted under the site's own engine, before it gets the first files.
// A new OpenSM clears no multicast entries in a switch that none of its own trees has passed, so it could cut nothing.
func (s *subnetPlan) restartsFirst() bool {
	return len(s.opening) > 0 && s.cuts(s.opening[0]) && !s.isOnEarlierPlan()
}

// cuts reports whether a step is known to leave members out.
func (s *subnetPlan) cuts(step treeStep) bool { return s.ShowsGroups && step.trees.LeavesOut }

// chooseClosing moves the trees off what is drained, if they use it.
func (s *subnetPlan) chooseClosing(ctx context.Context, idle fabric.Damage) error {
	if len(s.opening) > 0 {
		canStay, err := s.needsNothingDrained(ctx, s.lastTrees())
		if err != nil || canStay {
			return err
		}
	}
	goal, err := s.growTree(ctx, s.wanted, s.drained.With(idle), s.drained)
	if err != nil {
		return err
	}
	if len(s.opening) == 0 {
		s.opening = []treeStep{goal}
		return nil
	}
	s.closing, err = s.moveTrees(ctx, s.wanted, s.lastTrees().trees.Tables, goal)
	return err
}

// needsNothingDrained reports whether the trees of a step can stay while what is drained is switched off and on.
func (s *subnetPlan) needsNothingDrained(ctx context.Context, step treeStep) (bool, error) {
	err := s.TreesDoWithout(ctx, s.drained, s.traffic, changeplan.Loaded{Tables: s.wanted, Matrix: step.matrix})
	if errors.Is(err, check.ErrRejected) {
		return false, nil
	}
	return err == nil, err
}

// growTree finds one tree for all groups that closes no loop with some tables. It tries to avoid each of some parts.
func (s *subnetPlan) growTree(ctx context.Context, tables *route.Forwarding, avoid ...fabric.Damage) (treeStep, error) {
	for _, parts := range avoid {
		cables, err := balance.MulticastTree(ctx, s.Under(s.traffic, tables), s.Groups, parts)
		if err != nil {
			return treeStep{}, err
		}
		if cables != nil {
			return s.spanning(cables, parts)
		}
	}
	return treeStep{}, noPlan{why: "no multicast tree was found that closes no loop with the unicast tables"}
}

// moveTrees lists the steps from some trees to a goal. It cuts as little as is safe.
func (s *subnetPlan) moveTrees(
	ctx context.Context, tables, from *route.Forwarding, goal treeStep,
) ([]treeStep, error) {
	common := opensm.CablesOf(from)
	for c, inGoal := range opensm.CablesOf(goal.trees.Tables) {
		common[c] = common[c] && inGoal
	}

	ways := [][]treeStep{{goal}}
	if !s.AnyMembers {
		ways = append(ways, []treeStep{s.over(common), goal})
	}
	for _, steps := range ways {
		isSafe, err := s.areSafe(ctx, tables, from, steps)
		if err != nil || isSafe {
			return steps, err
		}
	}
	return []treeStep{s.over(s.noCables()), goal}, nil
}

func (s *subnetPlan) areSafe(ctx context.Context, tables, from *route.Forwarding, steps []treeStep) (bool, error) {
	for _, step := range steps {
		isSafe, err := s.isLoopFree(ctx, s.traffic, tables, merged(from, step.trees.Tables))
		if !isSafe {
			return false, err
		}
		from = step.trees.Tables
	}
	return true, nil
}

// merged has the multicast ports of both, and so every copy that a packet can get while one replaces the other.
func merged(a, b *route.Forwarding) *route.Forwarding {
	type entry struct {
		router fabric.RouterID
		lid    fabric.Address
	}
	ports := map[entry][]fabric.Port{}
	both := route.NewForwarding(b.Fabric())
	add := func(r fabric.RouterID, lid fabric.Address, more []fabric.Port) {
		key := entry{router: r, lid: lid}
		ports[key] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(ports[key], more))))
		both.SetGroup(r, lid, ports[key])
	}
	a.EachGroup(add)
	b.EachGroup(add)
	return both
}

// coversAnyGroup reports whether all groups of hosts, now or later, keep within trees that the proof has seen.
func (s *subnetPlan) coversAnyGroup() bool {
	hasRing := func(step treeStep) bool { return !step.matrix.IsForest() }
	return !slices.ContainsFunc(slices.Concat(s.opening, s.closing), hasRing)
}
