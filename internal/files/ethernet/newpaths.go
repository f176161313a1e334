package ethernet

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// This file asks whether the capture vouches for the paths that a model gives after a failure.

// gapsOfPaths takes a reading of all that may be. It blames the doubts if only their traffic takes unshown paths.
func (s *settling) gapsOfPaths(all *reading) gapSet {
	gaps := gapsOf(s.unshownPaths(all)...)
	sure := &reading{forwarding: all.forwarding, isSureOnly: true}
	if len(gaps) > 0 && len(all.doubts) > 0 && s.unshownPaths(sure) == nil {
		return all.doubts
	}
	return gaps
}

// unshownPaths lists a gap for each subnet whose traffic takes a path that it does not vouch for.
func (s *settling) unshownPaths(r *reading) []gap {
	var gaps []gap
	for _, to := range s.subnets {
		p := &changedPaths{settling: s, to: to, costs: s.costsOf(to), isIntact: map[fabric.RouterID]bool{}}
		for _, at := range s.reachedBy(r, to) {
			if why := p.whyUnshown(at); why != "" {
				where := fmt.Sprintf("%s's to %s, %s", s.devices[at].Name, to.name(), why)
				gaps = append(gaps, gap{kind: newPath, where: where})
				break
			}
		}
	}
	return gaps
}

// reachedBy lists the switches that the traffic of a reading comes to, on its way to a subnet.
func (s *settling) reachedBy(r *reading, to *subnet) []fabric.RouterID {
	if !r.takesPart(to) {
		return nil
	}
	var starts []fabric.RouterID
	for o := range r.sourcesOf(r.flows[to.number][0], to) {
		starts = append(starts, o.device.id)
	}
	return s.reachedFrom(starts, s.costsOf(to))
}

// keepsSomePaths reports whether every switch that traffic comes to is sure to keep some of its best paths.
func (s *settling) keepsSomePaths() bool {
	r := &reading{forwarding: s.forwarding()}
	for _, to := range s.subnets {
		costs := s.costsOf(to)
		hasLostAll := func(at fabric.RouterID) bool { return costs[at] != s.before.costs[to.number][at] }
		if slices.ContainsFunc(s.reachedBy(r, to), hasLostAll) {
			return false
		}
	}
	return s.isChosen || s.unshownPaths(r) == nil
}

// changedPaths are those to one subnet.
type changedPaths struct {
	*settling
	to       *subnet
	costs    []int32
	isIntact map[fabric.RouterID]bool // as far as keepsAll has been asked
}

func (p *changedPaths) costsBefore() []int32 { return p.before.costs[p.to.number] }

// whyUnshown is "" if a switch surely takes some of the model's ways, and no others.
func (p *changedPaths) whyUnshown(at fabric.RouterID) string {
	switch p.costs[at] {
	case 0, unreached:
		return ""
	case p.costsBefore()[at]:
		return p.whyNotKept(at)
	}
	return p.whyNotLearned(at)
}

// whyNotKept is for a switch that has some of its best paths left. Any protocol keeps those, but for one case:
// a neighbour in BGP announces only one of its own, and the next may have the switch's AS number.
func (p *changedPaths) whyNotKept(at fabric.RouterID) string {
	why := ""
	for _, w := range p.appendWays(nil, at, p.costs) {
		next := fabric.RouterID(w.to)
		if p.keepsAll(next) {
			return ""
		}
		why = p.whyRefused(at, p.avoidableBefore(next))
		if why == "" {
			return ""
		}
	}
	return why
}

// keepsAll reports whether a switch has all the paths that it had.
func (p *changedPaths) keepsAll(at fabric.RouterID) bool {
	if isIntact, wasAsked := p.isIntact[at]; wasAsked {
		return isIntact
	}
	ways := p.appendWays(nil, at, p.costs)
	hasChanged := func(w way) bool { return !p.keepsAll(fabric.RouterID(w.to)) }
	isIntact := p.costs[at] == p.costsBefore()[at] &&
		slices.Equal(ways, p.before.appendWays(nil, at, p.costsBefore())) &&
		!slices.ContainsFunc(ways, hasChanged)
	p.isIntact[at] = isIntact
	return isIntact
}

// avoidableBefore lists the switches on the paths from one, but for those that all its earlier paths had.
func (p *changedPaths) avoidableBefore(from fabric.RouterID) []fabric.RouterID {
	before := p.costsBefore()
	atCost := map[int32]int{}
	for _, at := range p.before.reachedFrom([]fabric.RouterID{from}, before) {
		atCost[before[at]]++
	}
	wasAlone := func(at fabric.RouterID) bool { return atCost[before[at]] == 1 }
	return slices.DeleteFunc(p.reachedFrom([]fabric.RouterID{from}, p.costs), wasAlone)
}

// whyRefused is "" if a switch takes paths through all of some others.
func (p *changedPaths) whyRefused(at fabric.RouterID, others []fabric.RouterID) string {
	for _, other := range others {
		if p.whatIf.shown().mayShareAS(at, other) {
			return "as it may share an AS number with " + p.devices[other].Name
		}
	}
	return ""
}

// whyNotLearned is "" if the capture shows that nothing keeps a switch from its new paths, or gives it others.
func (p *changedPaths) whyNotLearned(at fabric.RouterID) string {
	if place := p.spareWay(); place != "" {
		return "as routes may also come by " + place
	}
	ways := p.appendWays(nil, at, p.costs)
	if p.level != nil && !slices.Equal(ways, p.shortestWays(at)) {
		return "as some that go down and up again are no longer"
	}

	for _, first := range ways {
		for _, second := range p.appendWays(nil, fabric.RouterID(first.to), p.costs) {
			t := turn{at, fabric.RouterID(first.to), fabric.RouterID(second.to)}
			if !p.whatIf.shown().showsTurn(t) {
				return fmt.Sprintf("as no route goes on from there by %s to %s", p.devices[t[1]].Name, p.devices[t[2]].Name)
			}
		}
	}

	// The turns have shown that it takes routes from its next hops.
	isNext := func(other fabric.RouterID) bool {
		return other == at || slices.ContainsFunc(ways, func(w way) bool { return w.to == int32(other) })
	}
	later := slices.DeleteFunc(p.reachedFrom([]fabric.RouterID{at}, p.costs), isNext)
	if p.passesTwoOfLevel(at, later) {
		return "as it would pass two switches of its own level, which may all share an AS number under allowas-in"
	}
	return p.whyRefused(at, later)
}

// passesTwoOfLevel is for leaves that share a number and accept it once. Their routes look like those of any others.
func (p *changedPaths) passesTwoOfLevel(at fabric.RouterID, later []fabric.RouterID) bool {
	shown := p.whatIf.shown()
	costsOnLevel := map[int32]bool{}
	leavesLevel := false
	for _, other := range later {
		if shown.level[other] == shown.level[at] {
			costsOnLevel[p.costs[other]] = true
		} else {
			leavesLevel = true
		}
	}
	return shown.hasPathVectors && leavesLevel && len(costsOnLevel) > 1
}

func (p *changedPaths) shortestWays(at fabric.RouterID) []way {
	shortest := &model{Capture: p.Capture, usable: p.usable}
	return shortest.appendWays(nil, at, shortest.costsTo(originsOf(p.to, p.left.isGone)))
}

// spareWay names a working cable that carries no routes now, or a way out of the capture. It is "" if there is none.
func (s *settling) spareWay() string {
	cables := s.whatIf.cables()
	for id, c := range s.Fabric.Channels() {
		if s.left.works[id] && !cables.carryRoutes[id] && s.Fabric.IsCable(c) && c.From != c.To {
			return s.devices[c.From].place(s.Fabric.PortName(c.From, c.FromPort))
		}
	}
	return cables.unknownWay
}
