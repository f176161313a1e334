package ethernet

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file tells from the routes whether two switches have different AS numbers. No file has the numbers.

// mayShareAS reports whether a switch may refuse a path that leads through another.
func (p *shownPolicy) mayShareAS(a, b fabric.RouterID) bool {
	if !p.hasPathVectors {
		return false
	}
	// Neighbours with one number take each other's routes too, by internal BGP.
	if slices.Contains(p.neighboursOf(a), b) {
		return !p.areExternal(a, b)
	}
	return p.hasLearnedFrom[a].Bit(int(b)) == 0 && p.hasLearnedFrom[b].Bit(int(a)) == 0
}

func (p *shownPolicy) neighboursOf(at fabric.RouterID) []fabric.RouterID {
	var neighbours []fabric.RouterID
	for id, end := p.Fabric.Out(at); id < end; id++ {
		if p.shortest.usable[id] {
			neighbours = append(neighbours, p.Fabric.Channels()[id].To)
		}
	}
	return neighbours
}

// areExternal reports whether some route shows that the hop between two neighbours lengthens a path.
func (p *shownPolicy) areExternal(a, b fabric.RouterID) bool {
	pair := [2]fabric.RouterID{min(a, b), max(a, b)}
	if areExternal, wasAsked := p.externals.Load(pair); wasAsked {
		return areExternal.(bool)
	}
	cache := costCache{}
	areExternal := slices.ContainsFunc(p.learners, func(l learners) bool {
		for _, hop := range [][2]fabric.RouterID{{a, b}, {b, a}} {
			isTaken := slices.Contains(p.nextHopsFor(hop[0], l.prefix), hop[1])
			if isTaken && p.showsLength(hop, l.prefix, cache.costsTo(p.shortest, []fabric.RouterID{l.origin})) {
				return true
			}
		}
		return false
	})
	p.externals.Store(pair, areExternal)
	return areExternal
}

// showsLength looks for a third switch that would route a prefix otherwise, if a hop on its way counted for nothing.
// That one shuns the hop though it would be as good, or has another way though it would be better.
func (p *shownPolicy) showsLength(hop [2]fabric.RouterID, prefix int32, costs []int32) bool {
	from, to := hop[0], hop[1]
	avoidsHop := func(next fabric.RouterID) bool {
		return next != from && next != to && !slices.Contains(p.nextHopsFor(next, prefix), from)
	}
	return slices.ContainsFunc(p.neighboursOf(from), func(third fabric.RouterID) bool {
		next := p.nextHopsFor(third, prefix)
		if third == to || next == nil {
			return false
		}
		if slices.Contains(next, from) {
			return costs[third] > costs[from] && slices.ContainsFunc(next, avoidsHop)
		}
		return costs[third] >= costs[from]
	})
}

// nextHopsFor lists the switches to which the learned routes of one lead, for a prefix.
func (p *shownPolicy) nextHopsFor(at fabric.RouterID, prefix int32) []fabric.RouterID {
	d := p.devices[at]
	var next []fabric.RouterID
	for place := range d.fib.RoutesFor(prefix, switchfile.MainTable) {
		action := d.Routes[place].Action
		if !isLearned(&d.Actions[action]) {
			continue
		}
		for _, w := range d.exits[action].ways {
			next = append(next, p.entrances[w.to].device.id)
		}
	}
	return next
}
