package ethernet

import (
	"math/big"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// shownPolicy is what the learned routes of all prefixes, loopbacks among them, show that the protocol allows.
type shownPolicy struct {
	*Capture
	// hasPathVectors says that some routes are those of BGP or its like, which refuses a path that has an AS twice.
	hasPathVectors bool
	// learners has for each prefix with one origin that origin, and a bit for each switch that has learned it.
	learners []learners
	// hasLearnedFrom has for each switch a bit for each one whose prefix it has learned.
	hasLearnedFrom []big.Int
	// shortest is that model with nothing failed, and level counts up from the servers.
	shortest *model
	level    []int

	turns     sync.Map // of turn to bool, as far as showsTurn has been asked
	externals sync.Map // of two neighbours to bool, likewise for areExternal
}

type learners struct {
	prefix   int32
	origin   fabric.RouterID
	switches *big.Int
}

// turn is three switches in a row.
type turn [3]fabric.RouterID

func (c *Capture) findShownPolicy() *shownPolicy {
	p := &shownPolicy{Capture: c, hasLearnedFrom: make([]big.Int, len(c.devices))}
	p.shortest = &model{Capture: c, usable: c.whatIf.cables().carryRoutes}
	p.level = c.levels(nil, p.shortest.usable)

	have := make([]big.Int, len(c.prefixes.All))  // by prefix: the switches that have learned it
	asked := make([]big.Int, len(c.prefixes.All)) // and those that they send it to
	for _, d := range c.devices {
		nextHops := p.nextHopsOf(d)
		for _, r := range d.Routes {
			if next := nextHops[r.Action]; next != nil && r.Table == switchfile.MainTable {
				have[r.Prefix].SetBit(&have[r.Prefix], int(d.id), 1)
				asked[r.Prefix].Or(&asked[r.Prefix], next)
				p.hasPathVectors = p.hasPathVectors || !slices.Contains(linkStateProtocols, d.Actions[r.Action].Protocol)
			}
		}
	}

	for prefix := range have {
		origins := new(big.Int).AndNot(&asked[prefix], &have[prefix])
		if last := origins.BitLen() - 1; last >= 0 && int(origins.TrailingZeroBits()) == last {
			p.addLearners(learners{prefix: int32(prefix), origin: fabric.RouterID(last), switches: &have[prefix]})
		}
	}
	return p
}

// nextHopsOf has by action a bit for each switch that it leads to, or nil if it is not learned.
func (p *shownPolicy) nextHopsOf(d *device) []*big.Int {
	all := make([]*big.Int, len(d.Actions))
	for i := range d.Actions {
		if !isLearned(&d.Actions[i]) {
			continue
		}
		all[i] = new(big.Int)
		for _, w := range d.exits[i].ways {
			all[i].SetBit(all[i], int(p.entrances[w.to].device.id), 1)
		}
	}
	return all
}

func (p *shownPolicy) addLearners(l learners) {
	p.learners = append(p.learners, l)
	for at := range p.devices {
		if l.switches.Bit(at) == 1 {
			p.hasLearnedFrom[at].SetBit(&p.hasLearnedFrom[at], int(l.origin), 1)
		}
	}
}

// showsTurn reports whether the learned routes of some prefix lead through three switches.
func (p *shownPolicy) showsTurn(t turn) bool {
	if isShown, wasAsked := p.turns.Load(t); wasAsked {
		return isShown.(bool)
	}
	first := p.devices[t[0]]
	isShown := slices.ContainsFunc(first.Routes, func(r switchfile.Route) bool {
		return p.leadsTo(first, r, t[1]) && slices.Contains(p.nextHopsFor(t[1], r.Prefix), t[2])
	})
	p.turns.Store(t, isShown)
	return isShown
}

func (p *shownPolicy) leadsTo(d *device, r switchfile.Route, next fabric.RouterID) bool {
	isThere := func(w way) bool { return p.entrances[w.to].device.id == next }
	isMain := r.Table == switchfile.MainTable
	return isMain && slices.ContainsFunc(d.exits[r.Action].ways, isThere) && isLearned(&d.Actions[r.Action])
}

// isReachedAs reports whether a model gives each prefix with one origin to the switches that have learned it.
func (p *shownPolicy) isReachedAs(m *model) bool {
	cache := costCache{}
	for _, l := range p.learners {
		for at, cost := range cache.costsTo(m, []fabric.RouterID{l.origin}) {
			if cost != 0 && (cost != unreached) != (l.switches.Bit(at) == 1) {
				return false
			}
		}
	}
	return true
}
