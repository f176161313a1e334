package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// This file finds out what holds in an InfiniBand subnet now, so that a change can keep it.

// subnetPlan is a change of a subnet's tables through OpenSM's file engine. Its tables are all plain.
type subnetPlan struct {
	*changeplan.Subnet
	drained        fabric.Damage
	pauseMulticast bool

	// first is the present tables, with new entries for any LID that the dumps leave out. wanted is nil until it is known.
	first, wanted *route.Forwarding
	// traffic is the most that has no loop now. It is "" if even that of the hosts has one.
	traffic changeplan.Traffic
	// unaided is the trees that OpenSM builds without a LID matrix, or nil. The last stage closes no loop
	// with them either, since the subnet stays on that file, and it may be loaded by itself one day.
	unaided *route.Forwarding

	// opening has the matrices that are loaded with the first tables. The last of them stays for the stages.
	opening []treeStep
	// closing has those that are loaded after the stages.
	closing []treeStep
}

func newSubnetPlan(
	ctx context.Context, subnet *changeplan.Subnet, drained fabric.Damage, opt Options,
) (*subnetPlan, error) {
	s := &subnetPlan{Subnet: subnet, drained: drained, pauseMulticast: opt.PauseMulticast}
	// Hosts may join a group at any time, and only one that is everywhere already stands for those.
	mayGainBranches := !subnet.IsUnicastOnly() && !subnet.Groups.HasOneEverywhere(subnet.Network())
	if mayGainBranches || subnet.MayHideMembers(subnet.Network()) {
		s.Subnet = subnet.WithAnyMembers()
	}
	if loaded := s.TreesOnceLoaded(s.Network()); loaded != nil && !s.Site().LoadsMatrix() {
		s.unaided = loaded.Tables
	}
	if err := s.completeTables(ctx); err != nil {
		return nil, err
	}
	return s, s.findTraffic(ctx)
}

// completeTables routes the LIDs on which the dumps are silent, or the first load would erase their entries.
func (s *subnetPlan) completeTables(ctx context.Context) error {
	s.first = s.Plain(s.Present)
	if len(s.Site().Untold) == 0 {
		return nil
	}
	opt := balance.RepairOptions{Switches: true, Trees: []*route.Forwarding{s.PresentTrees}}
	repaired, _, err := balance.Repair(ctx, s.Present, s.Network(), opt)
	if err != nil {
		return err
	}
	for _, lid := range s.Site().Untold {
		for r := range fabric.RouterID(len(s.Network().Routers())) {
			if s.Network().Owner(lid) != fabric.NoTerminal {
				s.first.SetPort(r, lid, repaired.Port(r, lid))
			}
		}
	}
	return nil
}

func (s *subnetPlan) findTraffic(ctx context.Context) error {
	for _, traffic := range []changeplan.Traffic{changeplan.OfAll, changeplan.WithSwitches, changeplan.OfHosts} {
		isFree, err := s.isLoopFree(ctx, traffic, s.first, s.PresentTrees)
		if err != nil {
			return err
		}
		if isFree {
			s.traffic = traffic
			return nil
		}
	}
	return nil
}

// isLoopFree verifies tables with some multicast trees. Traffic that is lost does not matter here.
func (s *subnetPlan) isLoopFree(
	ctx context.Context, traffic changeplan.Traffic, tables, trees *route.Forwarding,
) (bool, error) {
	result, err := verify.Routing(ctx, s.Under(traffic, tables).WithGroupsOf(trees), verify.Options{})
	return err == nil && len(result.Cycle) == 0, err
}

// treesToHeed lists the trees with which the stages are to close no loop, the most important first.
func (s *subnetPlan) treesToHeed() []*route.Forwarding {
	if s.pauseMulticast {
		return nil
	}
	var all []*route.Forwarding
	if len(s.opening) > 0 {
		all = append(all, s.opening[len(s.opening)-1].trees.Tables)
	}
	all = append(all, s.PresentTrees)
	if s.unaided != nil {
		all = append(all, s.unaided)
	}
	return all
}

// doesNoHarm reports whether tables reach all that the first do, and have no loop where those have none.
func (s *subnetPlan) doesNoHarm(ctx context.Context, tables *route.Forwarding) (bool, error) {
	if changeplan.Lost(s.first, s.Under(changeplan.OfAll, tables)) != nil {
		return false, nil
	}
	trees := s.PresentTrees
	if s.pauseMulticast {
		trees = trees.Unicast()
	}
	isFree, err := s.isLoopFree(ctx, cmp.Or(s.traffic, changeplan.OfHosts), tables, trees)
	if !isFree {
		return false, err
	}
	return s.isSafeUnaided(ctx, tables)
}

// isSafeUnaided reports whether tables that are loaded without the LID matrix add no loop for the present groups.
func (s *subnetPlan) isSafeUnaided(ctx context.Context, tables *route.Forwarding) (bool, error) {
	if s.unaided == nil || s.pauseMulticast || !s.ShowsGroups {
		return true, nil
	}
	return s.isLoopFree(ctx, changeplan.OfHosts, tables, s.unaided)
}

// managerWarning is "" unless the subnet manager runs on a drained switch, or on one of its hosts.
func managerWarning(s *changeplan.Subnet, drained fabric.Damage) string {
	f := s.Network()
	for _, lid := range s.Site().Managers {
		if f.Owner(lid) == fabric.NoTerminal {
			continue
		}
		manager := f.Terminals()[f.Owner(lid)]
		if !slices.Contains(drained.Routers, manager.Router) {
			continue
		}
		place := f.Routers()[manager.Router].Name
		if manager.Port != 0 {
			place = fmt.Sprintf("%s, a host of %s", manager.Name, place)
		}
		return fmt.Sprintf("the subnet manager runs on %s, which is drained. Move it first: "+
			"a manager that takes over later would route anew, and undo the drain", place)
	}
	return ""
}
