package change

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/route"
)

// This file chooses the multicast trees of a plan, by the LID matrices that OpenSM builds them from.
//
// Switches take new multicast entries one at a time, and copy a packet whichever port it came by. So if a group's old
// and new tree have a ring between them, some mix of their entries sends packets round it. A tree therefore moves in
// two steps: one that only takes cables out, and one that only adds. Some members get nothing between the two.

// treeStep is a matrix to load, and what OpenSM builds from it.
type treeStep struct {
	cables opensm.Cables
	matrix *opensm.Matrix
	trees  opensm.Trees
}

func (s *subnetPlan) over(cables opensm.Cables) treeStep {
	matrix := opensm.MatrixOver(s.Network(), cables)
	return treeStep{cables: cables, matrix: matrix, trees: matrix.Trees(s.Network(), s.Groups)}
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
// Without groups there is nothing to keep, and chooseClosing picks the only matrix.
func (s *subnetPlan) chooseOpening(ctx context.Context, idle fabric.Damage) error {
	if len(s.Groups) == 0 {
		return nil
	}
	avoid := s.drained.With(idle)
	kept, err := s.spanning(opensm.CablesOf(s.PresentTrees), avoid)
	if err != nil {
		return err
	}
	isSafe, err := s.isLoopFree(ctx, s.traffic, s.first, merged(s.PresentTrees, kept.trees.Tables))
	if err != nil {
		return err
	}

	if isSafe && !kept.trees.LeavesOut {
		s.opening = []treeStep{kept}
	}
	switch {
	case s.pauseMulticast:
		s.opening = append(s.opening, s.over(s.noCables()))
	case s.opening == nil:
		goal, err := s.growTree(ctx, s.first, avoid, idle)
		if err != nil {
			return err
		}
		if s.opening, err = s.moveTrees(ctx, s.first, s.PresentTrees, goal); err != nil {
			return err
		}
	}

	if s.restartsFirst() && s.hasOwnFiles() {
		return noPlan{why: "no LID matrix was found that keeps the present multicast trees through a restart of OpenSM"}
	}
	return nil
}

// restartsFirst reports whether OpenSM must be restarted under the site's own engine, before it gets the first files.
// A new OpenSM clears no multicast entries in a switch that none of its own trees has passed, so it could cut nothing.
func (s *subnetPlan) restartsFirst() bool { return len(s.opening) > 0 && s.opening[0].trees.LeavesOut }

// chooseClosing moves the trees off what is drained, if they use it.
func (s *subnetPlan) chooseClosing(ctx context.Context, idle fabric.Damage) error {
	if len(s.opening) > 0 && !s.needsToMove(s.lastTrees()) {
		return nil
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

// needsToMove reports whether some member is out of its tree, or would be without what is drained.
// Hosts that are in no group now must be able to join one too.
func (s *subnetPlan) needsToMove(step treeStep) bool {
	rest, err := s.Network().Damaged(s.drained)
	if err != nil || step.trees.LeavesOut {
		return true
	}
	return step.matrix.Trees(rest, s.Groups).LeavesOut || step.matrix.Trees(rest, opensm.Broadcast(rest)).LeavesOut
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

	for _, steps := range [][]treeStep{{goal}, {s.over(common), goal}} {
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
	f := s.Network()
	for _, step := range slices.Concat(s.opening, s.closing) {
		channels := len(slices.DeleteFunc(slices.Clone(step.cables), func(isUsed bool) bool { return !isUsed }))
		if hasRing := channels/2 >= len(f.Routers()); hasRing {
			return false
		}
	}

	hasEveryHostRouter := func(members []fabric.Outlet) bool {
		has := make([]bool, len(f.Routers()))
		for _, member := range members {
			has[member.Router] = true
		}
		return !slices.ContainsFunc(f.Hosts(), func(host fabric.Terminal) bool { return !has[host.Router] })
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Groups)), hasEveryHostRouter)
}

// presentName is that of the file with the tables that the plan starts from.
const presentName = "present.lfts"

func matrixName(i int) string { return fmt.Sprintf("trees-%d.matrix", i+1) }

// procedure lists the states in the order in which they are loaded: each changes one file.
func (s *subnetPlan) procedure(plan []Stage, stages []*route.Forwarding) (*changeplan.Procedure, []changeplan.Loaded) {
	procedure := &changeplan.Procedure{Traffic: s.traffic}
	var states []changeplan.Loaded
	names := changeplan.State{Tables: presentName}
	now := changeplan.Loaded{Tables: s.first}
	add := func() {
		procedure.States = append(procedure.States, names)
		states = append(states, now)
	}
	addTrees := func(steps []treeStep, before int) {
		for i, step := range steps {
			names.Matrix = matrixName(before + i)
			now.Matrix = step.matrix
			add()
		}
	}

	addTrees(s.opening, 0)
	for i, stage := range stages {
		names.Tables = plan[i].File
		now.Tables = stage
		add()
	}
	addTrees(s.closing, len(s.opening))
	return procedure, states
}
