package ethernet

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/route"
)

// settling is one model on what is left of the Fabric.
type settling struct {
	*model
	before *fit
	left   *remains
	// isChosen says that the user vouches for the model, wherever it differs from the capture.
	isChosen bool
	costs    costCache
}

func newSettling(before *fit, left *remains, isChosen bool) *settling {
	after := *before.model
	after.usable = slices.Clone(before.usable)
	for id, works := range left.works {
		after.usable[id] = after.usable[id] && works
	}
	return &settling{model: &after, before: before, left: left, isChosen: isChosen, costs: costCache{}}
}

func (s *settling) costsOf(to *subnet) []int32 {
	return s.costs.costsTo(s.model, originsOf(to, s.left.isGone))
}

// modelled has one flow for each subnet, from the others of its VRF. exitsTo gives what each switch does with it.
func (c *Capture) modelled(left *remains, exitsTo func(*subnet) func(*device) exit) *forwarding {
	f := &forwarding{Capture: c, flows: make([][]*flow, len(c.subnets)), isOut: left.isOut}
	for _, to := range c.subnets {
		one := &flow{choices: make([]choice, len(c.entrances))}
		for _, group := range c.senders {
			if group.sendTo(to) && group.vrf == to.vrf {
				one.senders = append(one.senders, group)
			}
		}

		exitAt := exitsTo(to)
		for _, d := range c.devices {
			taken := choice{exit: f.exits.number(d.id, exitAt(d)), route: fib.NoPlace}
			for _, entrance := range d.entranceList {
				one.choices[entrance] = taken
			}
		}
		f.flows[to.number] = []*flow{one}
	}
	return f
}

func (s *settling) forwarding() *forwarding {
	var ways []way
	return s.modelled(s.left, func(to *subnet) func(*device) exit {
		costs := s.costsOf(to)
		return func(d *device) exit {
			ways = s.appendWays(ways[:0], d.id, costs)
			return s.exitAt(d, to, costs[d.id], ways)
		}
	})
}

// exitAt is a gap wherever the capture shows that a switch may do something else.
func (s *settling) exitAt(d *device, to *subnet, cost int32, ways []way) exit {
	switch {
	case to.vrf != "":
		return exitToGap(pastModel, "the routes of VRFs are not modelled")
	case !s.isChosen && !s.before.agrees[to.number][d.id]:
		return exitToGap(pastModel, fmt.Sprintf("it differs from %s's route to %s", d.Name, to.name()))
	case cost == 0:
		return to.ownerAt(d).delivery()
	case cost != unreached:
		return exit{ways: ways}
	}

	if place := s.whatIf.cables().unknownWay; place != "" {
		return exitToGap(pastModel, "routes may be learned from "+place)
	}
	// Under Shortest no cables are left that another route could take.
	if !s.isChosen && s.name == UpDown && d.hasOtherRoute(to) {
		return exitToGap(pastModel, fmt.Sprintf("%s falls back on another route for %s", d.Name, to.name()))
	}
	return exit{loss: "the switch learns no route for it"}
}

// hasOtherRoute reports whether a switch could still forward a subnet's packets, without the route that it has learned.
func (d *device) hasOtherRoute(to *subnet) bool {
	for _, prefix := range fib.Locate(d.Prefixes, to.prefix).Around {
		for table := range switchfile.Table(len(d.Tables)) {
			for place := range d.fib.RoutesFor(prefix, table) {
				e := &d.exits[d.Routes[place].Action]
				if e.ways != nil && d.vrfOfTable(table) == "" && d.whyNotLearned(place, to) != "" {
					return true
				}
			}
		}
	}
	return false
}

func (s *settling) designOf(r *reading) *route.Design {
	paths := "all shortest paths"
	if s.name == UpDown {
		paths = "the shortest paths that go only up and then down"
	}
	scope := s.Scope
	scope.Assume("the routes have settled anew on %s, over the cables that carry routes now, "+
		"with equal costs and no filter, summary or default route", paths)

	if !s.isChosen {
		scope.FaultsUnder = "if routes settle as " + s.name
	} else if s.before.departure != "" {
		scope.Caveats = append(scope.Caveats, route.Caveat{
			Accepted: true,
			Assumed:  "that model is a guess",
			Missing:  "with nothing failed the model differs from the capture in " + s.before.departure,
		})
	}
	for _, checked := range s.subnets {
		if checked.vrf != "" {
			r.gaps.note(gap{kind: pastModel, where: "the routes of VRFs are not modelled"})
		}
		if checked.sendsOnlyTo != nil && len(checked.owners) > 1 {
			r.gaps.note(gap{kind: pastModel, where: "the routes within " + checked.prefix.String() + " are not modelled"})
		}
	}
	return r.designOn(s.left.fabric, scope)
}
