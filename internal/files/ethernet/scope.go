package ethernet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// describeScope words what a verdict covers, and what it takes on trust.
func (c *Capture) describeScope() {
	s := &c.Scope
	s.Loop = "PFC deadlock"
	s.IfBroken = []string{withSubnets("If a subnet that is named here has no servers, keep the others with %s.")}
	s.IfDeadlock = []string{fmt.Sprintf("Paths that go down and up again can close such a cycle. "+
		"Mend a cable, or forbid those paths; %s shows what that would lose.", option.Settle.Is(UpDown))}

	var subnets, ends int
	for _, checked := range c.subnets {
		if checked.isTunnelEnd {
			ends++
		} else if checked.sendsOnlyTo == nil {
			subnets++
		}
	}
	s.Covers = "traffic among " + describeTerminals(subnets, ends)
	if len(c.opt.Subnets) > 0 {
		within := " within " + strings.Trim(fmt.Sprint(c.opt.Subnets), "[]")
		s.Only = "the subnets" + within
		s.Covers += " for the subnets" + within
	}
	s.Covers += ", by every next hop that a hash may pick; not the switches' own traffic, or that from outside"

	s.Assume("all lossless traffic shares one priority")
	c.describeAssumptions(ends > 0)
}

func describeTerminals(subnets, ends int) string {
	switch {
	case ends == 0:
		return words.Count(subnets, "servers' subnet")
	case subnets == 0:
		return words.Count(ends, "tunnel end")
	}
	return words.Count(subnets, "servers' subnet") + ", and among " + words.Count(ends, "tunnel end")
}

func (c *Capture) describeAssumptions(hasEnds bool) {
	s := &c.Scope
	mayHideRules := func(d *device) bool {
		return slices.ContainsFunc(c.senders, func(group *senders) bool { return !d.fib.ShowsRules(group.from) })
	}
	if slices.ContainsFunc(c.devices, mayHideRules) {
		s.Assume("the switches have only the usual rules; `ip rule` would show that")
	}
	mayHideRoutes := func(d *device) bool { return !d.fib.ShowsEveryTable() }
	if slices.ContainsFunc(c.devices, mayHideRoutes) {
		s.Assume("no other table or address family has traffic; `ip route show table all` would show that")
	}
	if slices.ContainsFunc(c.devices, (*device).listsOnlySome) {
		s.Assume("no bridge or tunnel carries traffic unseen; `ip -d address` would show that")
	}
	if c.outside != nil {
		s.Assume("these subnets lie outside the fabric, as no switch routes to them and they serve for management "+
			"or as the way out: %s", listSome(c.outside))
	}
	if hasEnds {
		s.Assume("tunnels keep their packets' priority, and have no other ends; whether packets " +
			"arrive within the overlay is not checked")
	}
	if len(c.Fabric.Routers()) > len(c.devices) {
		s.Assume("a subnet on several switches sends through any of them, and each can deliver to it")
	}
	if slices.ContainsFunc(c.subnets, func(checked *subnet) bool { return checked.sendsOnlyTo != nil }) {
		s.Caveats = append(s.Caveats, route.Caveat{
			Assumed:    "a terminal whose name ends in (within) only sends, and only to its own subnet",
			OmitsPaths: true,
		})
	}
	if c.UsedTopology {
		s.Assume("switches without LLDP are cabled as %s says", c.opt.TopologyName)
	}
}
