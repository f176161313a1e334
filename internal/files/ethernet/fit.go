package ethernet

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/words"
)

// This file holds a model against the capture, with nothing failed.

// fit is how far they agree.
type fit struct {
	*model
	costs  [][]int32 // by subnet and switch
	agrees [][]bool  // likewise
	// departure says where they differ on the way of the traffic. It is "" if they do not.
	departure string
	// reachesAlike says that the model also gives routes for the other prefixes to just the switches that have them.
	reachesAlike bool
}

// Protocols find new routes after a failure. Those with a map of the network go by cost alone.
// The name of a daemon, such as bird or zebra, is none: its static routes have it too.
var (
	linkStateProtocols = []string{"ospf", "isis", "openfabric"}
	otherProtocols     = []string{"bgp", "babel", "rip", "ripng", "eigrp", "openr"}
)

func isLearned(action *switchfile.Action) bool {
	return slices.Contains(otherProtocols, action.Protocol) || slices.Contains(linkStateProtocols, action.Protocol)
}

// whyNotLearned is "" for a route that a protocol has learned from the switches of a subnet.
func (d *device) whyNotLearned(place int32, to *subnet) string {
	if place == fib.NoPlace {
		return "is missing"
	}
	r := d.Routes[place]
	switch prefix := d.Prefixes.All[r.Prefix]; {
	case prefix.Bits() < to.prefix.Bits():
		return "is only for " + prefix.String()
	case r.Table != switchfile.MainTable:
		return "is in table " + d.Tables[r.Table]
	case !isLearned(&d.Actions[r.Action]):
		return "may be static"
	case d.staticBase.IsValid() && d.Actions[r.Action].Protocol == "bgp":
		return "may rest on the static route to " + d.staticBase.String()
	}
	return ""
}

// findStaticBases looks for static routes over cables, other than to the checked subnets. A next hop of BGP may be
// at the end of one, and the kernel's routes do not show that.
func (c *Capture) findStaticBases() {
	checked := c.checkedPrefixes()
	for _, d := range c.devices {
		for _, r := range d.Routes {
			if d.exits[r.Action].ways == nil || r.Table != switchfile.MainTable || isLearned(&d.Actions[r.Action]) {
				continue
			}
			prefix := c.prefixes.All[r.Prefix]
			if !isDefault(prefix) && (prefix.IsSingleIP() || !checked.hasAround(prefix)) {
				d.staticBase = prefix
			}
		}
	}
}

func newFit(m *model) *fit {
	f := &fit{model: m}
	cache := costCache{}
	count := 0
	var example string
	for _, s := range m.subnets {
		f.costs = append(f.costs, cache.costsTo(m, originsOf(s, nil)))
		differences := f.compare(s)
		for _, at := range f.reachedBySureTraffic(s) {
			if differences[at] == "" {
				continue
			}
			if count == 0 {
				example = fmt.Sprintf("%s's to %s, which %s", m.devices[at].Name, s.name(), differences[at])
			}
			count++
		}
	}
	if count > 0 {
		f.departure = fmt.Sprintf("%s, such as %s", words.Count(count, "route"), example)
	}
	f.reachesAlike = m.whatIf.shown().isReachedAs(m)
	return f
}

// compare says for each switch how its routes to a subnet differ from the model's, and notes those that agree.
func (f *fit) compare(s *subnet) []string {
	differences := make([]string, len(f.devices))
	agrees := make([]bool, len(f.devices))
	var ways []way
	for _, d := range f.devices {
		ways = f.appendWays(ways[:0], d.id, f.costs[s.number])
		if o := s.ownerAt(d); o != nil {
			ways = append(ways[:0], o.delivery().ways...)
		}
		differences[d.id] = f.differenceAt(d, s, ways)
		agrees[d.id] = differences[d.id] == ""
	}
	f.agrees = append(f.agrees, agrees)
	return differences
}

func (f *fit) differenceAt(d *device, s *subnet, modelled []way) string {
	for _, one := range f.captured.flows[s.number] {
		for _, entrance := range d.entranceList {
			if one.isOptional || f.entrances[entrance].isInVRF() {
				continue
			}
			if why := f.differenceOf(d, s, one.choices[entrance], modelled); why != "" {
				return why
			}
		}
	}
	return ""
}

func (f *fit) differenceOf(d *device, s *subnet, taken choice, modelled []way) string {
	e := &f.captured.exits.all[taken.exit]
	isSame := func(actual, want way) bool {
		return actual.port == want.port && (actual.to == arrived || !f.entrances[actual.to].isInVRF())
	}
	isOwner := s.ownerAt(d) != nil
	notLearned := d.whyNotLearned(taken.route, s)

	switch {
	case len(modelled) == 0 && e.ways == nil && e.gaps == nil:
		return ""
	case notLearned != "" && !isOwner:
		return notLearned
	case e.loss != "" || e.gaps != nil || e.doubt != "" || !slices.EqualFunc(e.ways, modelled, isSame):
		return "has other next hops"
	}
	return ""
}

// reachedBySureTraffic lists the switches to which the model brings the undoubted packets for a subnet.
func (f *fit) reachedBySureTraffic(to *subnet) []fabric.RouterID {
	sure := reading{forwarding: f.captured.forwarding, isSureOnly: true}
	if !sure.takesPart(to) || to.vrf != "" {
		return nil
	}
	var starts []fabric.RouterID
	for _, one := range sure.flows[to.number] {
		for o := range sure.sourcesOf(one, to) {
			if !one.isOptional {
				starts = append(starts, o.device.id)
			}
		}
	}
	return f.reachedFrom(starts, f.costs[to.number])
}

// reachedFrom lists the switches that packets come to from some, those included.
func (m *model) reachedFrom(starts []fabric.RouterID, costs []int32) []fabric.RouterID {
	var reached []fabric.RouterID
	isReached := make([]bool, len(m.devices))
	reach := func(at fabric.RouterID) {
		if !isReached[at] {
			isReached[at] = true
			reached = append(reached, at)
		}
	}
	for _, at := range starts {
		reach(at)
	}

	var ways []way
	for i := 0; i < len(reached); i++ {
		ways = m.appendWays(ways[:0], reached[i], costs)
		for _, w := range ways {
			reach(fabric.RouterID(w.to))
		}
	}
	return reached
}
