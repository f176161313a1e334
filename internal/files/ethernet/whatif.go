package ethernet

import (
	"fmt"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// This file chooses the routes after a failure. settled.go makes those of one model.

// whatIf keeps what every case of a study of failures asks of the capture.
type whatIf struct {
	shown  func() *shownPolicy
	cables func() *routedCables

	mutex sync.Mutex
	fits  map[string]*fit // by the model and its roots
}

func (c *Capture) prepareWhatIf() {
	c.whatIf.shown = sync.OnceValue(c.findShownPolicy)
	c.whatIf.cables = sync.OnceValue(c.findRoutedCables)
	c.whatIf.fits = map[string]*fit{}
}

func (c *Capture) fitOf(name string, roots []fabric.RouterID) *fit {
	c.whatIf.mutex.Lock()
	defer c.whatIf.mutex.Unlock()

	key := fmt.Sprint(name, roots)
	if c.whatIf.fits[key] == nil {
		m := &model{Capture: c, name: name, usable: c.whatIf.cables().carryRoutes}
		if name == UpDown {
			m.level = c.levels(roots, m.usable)
		}
		c.whatIf.fits[key] = newFit(m)
	}
	return c.whatIf.fits[key]
}

// Settled gives the routes on a part of the Fabric. Up is toward the roots, or else away from the servers.
//
// If no model is chosen, it takes one that fits the capture: one with a fault, if there is any. A proof then needs
// routes on which they all agree. Those are the captured ones that are left, and new ones that the capture vouches for.
func (c *Capture) Settled(f *fabric.Fabric, chosen string, roots []fabric.RouterID) *route.Design {
	left := c.remainsOf(f, false)
	design := c.settleOn(left, chosen, roots)
	if left.weakBond != "" && !c.needsNoNewPath(c.remainsOf(f, true), chosen, roots) {
		gaps := gapsOf(gap{kind: weakBond, where: left.weakBond})
		design.Scope = design.Scope.With(route.Scope{Caveats: gaps.caveats()})
	}
	return design
}

// needsNoNewPath reports whether all traffic keeps some of the paths that it had. Then it does so
// under any part of the damage too, so a proof for the least damage holds for all of them.
func (c *Capture) needsNoNewPath(left *remains, chosen string, roots []fabric.RouterID) bool {
	fits := c.fittingModels()
	if chosen != "" {
		fits = []*fit{c.fitOf(chosen, roots)}
	}
	needsOne := func(f *fit) bool { return !newSettling(f, left, chosen != "").keepsSomePaths() }
	return fits != nil && left.failsOver == "" && !slices.ContainsFunc(fits, needsOne)
}

func (c *Capture) settleOn(left *remains, chosen string, roots []fabric.RouterID) *route.Design {
	f := left.fabric
	switch {
	case chosen == "" && left.keepsRoutes:
		scope := c.Scope
		scope.Assume("the routes stay as they are, since every switch keeps a cable to each of its next hops, " +
			"and no bond is shown to need more")
		return c.captured.designOn(f, scope)
	case c.captured.meetsGaps:
		// The cables that are missing would look like failures.
		return c.unknownRoutes(f, c.captured.gaps)
	case left.failsOver != "":
		return c.unknownRoutes(f, gapsOf(gap{kind: pastModel, where: left.failsOver}))
	case chosen != "":
		s := newSettling(c.fitOf(chosen, roots), left, true)
		return s.designOf(s.forwarding().decisiveReading())
	}

	fits := c.fittingModels()
	if fits == nil {
		where := "with nothing failed the model differs from the capture in " + c.fitOf(Shortest, nil).departure
		return c.cutOffAlone(left, gap{kind: noModel, where: where})
	}
	return settleUnderAny(fits, left)
}

// fittingModels lists those that give the captured routes of the traffic.
// Of two, it drops one that alone is contradicted by the routes of other prefixes.
func (c *Capture) fittingModels() []*fit {
	var fits []*fit
	for _, name := range []string{Shortest, UpDown} {
		f := c.fitOf(name, nil)
		needsPolicy := name == UpDown && fits != nil
		if f.departure == "" && (!needsPolicy || c.whatIf.shown().hasPathVectors) {
			fits = append(fits, f)
		}
	}
	if slices.ContainsFunc(fits, func(f *fit) bool { return f.reachesAlike }) {
		return slices.DeleteFunc(fits, func(f *fit) bool { return !f.reachesAlike })
	}
	return fits
}

func settleUnderAny(fits []*fit, left *remains) *route.Design {
	var undecided *route.Design
	for _, f := range fits {
		s := newSettling(f, left, false)
		all := s.forwarding().read(false)
		r := all.narrowed()
		r.gaps.add(s.gapsOfPaths(all))

		switch {
		case all.seemsSound && len(r.gaps) == 0:
			return s.designOf(r)
		case !r.seemsSound:
			// Flows may yet take the fault away, and the other models have not been asked about them.
			if len(fits) > 1 {
				r.gaps.note(gap{kind: pastModel, where: "some traffic has a fault under " + f.name})
			}
			return s.designOf(r)
		case undecided == nil:
			undecided = s.designOf(r)
		}
	}
	return undecided
}

// unknownRoutes is a design in which nothing is sent, and whose gaps say why.
func (c *Capture) unknownRoutes(f *fabric.Fabric, gaps gapSet) *route.Design {
	nothing := &forwarding{Capture: c, flows: make([][]*flow, len(c.subnets))}
	r := &reading{forwarding: nothing, gaps: gaps}
	return r.designOn(f, c.Scope)
}

// cutOffAlone follows no packets, because of a gap. But those that no cables could carry are lost under any model.
func (c *Capture) cutOffAlone(left *remains, why gap) *route.Design {
	anyPath := &model{Capture: c, usable: slices.Clone(left.works)}
	for id, channel := range c.Fabric.Channels() {
		anyPath.usable[id] = anyPath.usable[id] && c.Fabric.IsCable(channel)
	}

	cache := costCache{}
	f := c.modelled(left, func(to *subnet) func(*device) exit {
		costs := cache.costsTo(anyPath, originsOf(to, left.isGone))
		return func(d *device) exit {
			if costs[d.id] == unreached && c.whatIf.cables().unknownWay == "" {
				return exit{loss: "no cables lead from the switch to the subnet"}
			}
			return exit{gaps: []gap{why}}
		}
	})
	r := f.decisiveReading()
	r.gaps.note(why)
	return r.designOn(left.fabric, c.Scope)
}
