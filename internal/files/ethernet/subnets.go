package ethernet

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
)

// This file finds the subnets that have servers, among all that are attached to the switches.

// attachment is a subnet on an interface.
type attachment struct {
	prefix netip.Prefix
	dev    string
}

// subnet is a prefix with the switches that it is attached to.
type subnet struct {
	prefix netip.Prefix
	owners []cableEnd // with the interface in place of a port

	// The rest is set only for a subnet of servers.
	outlets []fabric.Outlet // of the owners
	router  fabric.RouterID // that has its terminal
	classes []*addressClass // of its addresses
}

// ownerIndex is the place of a switch among the owners, or -1.
func (s *subnet) ownerIndex(device int) int {
	return slices.IndexFunc(s.owners, func(o cableEnd) bool { return o.device == device })
}

// addressBits tells IPv4 from IPv6.
func (s *subnet) addressBits() int { return s.prefix.Addr().BitLen() }

// isTiny reports whether the subnet has four addresses at most, and so room for little more than the ends of a link.
func (s *subnet) isTiny() bool { return s.prefix.Bits() >= s.addressBits()-2 }

func isRoutable(p netip.Prefix) bool { return !isDefault(p) && p.Addr().IsGlobalUnicast() }

// isWanted reports whether servers in a prefix would be checked.
func (c *Capture) isWanted(p netip.Prefix) bool {
	isAround := func(outer netip.Prefix) bool { return contains(outer, p) }
	return isRoutable(p) && (len(c.opt.Subnets) == 0 || slices.ContainsFunc(c.opt.Subnets, isAround))
}

// attachments yields the prefixes that a switch reaches without a gateway.
func (c *Capture) attachments(d *device) iter.Seq2[netip.Prefix, nextHop] {
	return func(yield func(netip.Prefix, nextHop) bool) {
		for _, r := range d.rows {
			hops := d.groups[r.group].hops
			isDirect := len(hops) == 1 && !hops[0].hasGateway() && !hops[0].encapsulated
			if isDirect && !yield(c.prefixes[r.prefix], hops[0]) {
				return
			}
		}
	}
}

func (c *Capture) findSubnets() error {
	announced := c.announcedPrefixes()
	var unchecked []cableEnd // the owners of servers that are not wanted
	for _, s := range c.attachedSubnets() {
		use := c.useOf(s, c.isAnnounced(s.prefix, announced))
		switch {
		case !c.isWanted(s.prefix) && use == forServers:
			unchecked = append(unchecked, s.owners...)
		case c.isWanted(s.prefix) && !c.isHostOfLast(s):
			c.addSubnet(s, use)
		}
	}
	c.findLeaves(unchecked)
	return c.checkSubnets()
}

// attachedSubnets lists those on working interfaces, in the order of their prefixes.
func (c *Capture) attachedSubnets() []*subnet {
	found := map[netip.Prefix]*subnet{}
	for i, d := range c.devices {
		for prefix, hop := range c.attachments(d) {
			if !isRoutable(prefix) || loopbackName().MatchString(hop.dev) || hop.linkDown {
				continue
			}
			if found[prefix] == nil {
				found[prefix] = &subnet{prefix: prefix}
			}
			if s := found[prefix]; s.ownerIndex(i) < 0 {
				s.owners = append(s.owners, cableEnd{device: i, port: hop.dev})
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *subnet) int { return a.prefix.Compare(b.prefix) })
}

// announcedPrefixes marks those that some switch routes to another.
func (c *Capture) announcedPrefixes() []bool {
	announced := make([]bool, len(c.prefixes))
	for _, d := range c.devices {
		isToSwitch := func(hop nextHop) bool { return hop.hasGateway() && d.leadsToSwitch(hop.dev) }
		groupIsToSwitch := make([]bool, len(d.groups))
		for i, g := range d.groups {
			groupIsToSwitch[i] = slices.ContainsFunc(g.hops, isToSwitch)
		}
		for _, r := range d.rows {
			if groupIsToSwitch[r.group] {
				announced[r.prefix] = true
			}
		}
	}
	return announced
}

// isAnnounced reports whether p is marked, or any prefix around it but the default.
func (c *Capture) isAnnounced(p netip.Prefix, announced []bool) bool {
	for bits := p.Bits(); bits > 0; bits-- {
		number, isRouted := c.numbers[netip.PrefixFrom(p.Addr(), bits).Masked()]
		if isRouted && announced[number] {
			return true
		}
	}
	return false
}

// use is what an attached subnet is for.
type use int

const (
	forServers use = iota
	forLink
	forManagement
	unused
	perhapsLink // it has a gateway, which may be a server or a router
	bridged     // its port leads to a switch that does not route it
)

// mostOwnersOfServers is a pair of switches, as in MLAG. A subnet on more may be that of management.
const mostOwnersOfServers = 2

// useOf guesses less once Options.Subnets has said where the servers are.
func (c *Capture) useOf(s *subnet, isAnnounced bool) use {
	isAsked := len(c.opt.Subnets) > 0
	toSwitches := c.countOwners(s, (*device).leadsToSwitch)
	hasGateway := s.isTiny() && c.countOwners(s, func(d *device, _ string) bool { return d.hasGatewayIn(s.prefix) }) > 0

	switch {
	case s.isLink(toSwitches, hasGateway):
		return forLink
	case toSwitches > 0:
		return bridged
	case c.isForManagement(s, isAnnounced, isAsked):
		return forManagement
	case s.isTiny() && !isAnnounced && (hasGateway || !isAsked) && c.couldBeAnnounced(s):
		return unused
	case hasGateway && !isAsked:
		return perhapsLink
	}
	return forServers
}

// isLink takes how many owners have s on a cable to a switch, and whether it is tiny with a gateway in it.
func (s *subnet) isLink(toSwitches int, hasGateway bool) bool {
	isBetweenSwitches := toSwitches == len(s.owners)
	if len(s.owners) > 1 {
		return isBetweenSwitches || hasGateway
	}
	return isBetweenSwitches && s.isTiny()
}

func (c *Capture) isForManagement(s *subnet, isAnnounced, isAsked bool) bool {
	hasManyOwners := len(s.owners) > mostOwnersOfServers
	isOnManagementPorts := c.countOwners(s, (*device).isManagement) == len(s.owners)
	// Servers may sit on a port that is named like one for management. Then other switches have routes to them.
	if isOnManagementPorts && (!isAnnounced || hasManyOwners) {
		return true
	}
	isOnEverySwitch := len(s.owners) == len(c.devices)
	return isOnEverySwitch && hasManyOwners && !isAsked
}

// couldBeAnnounced reports whether each owner has a cable to another switch.
func (c *Capture) couldBeAnnounced(s *subnet) bool {
	return c.countOwners(s, func(d *device, _ string) bool { return len(d.cables) > 0 }) == len(s.owners)
}

func (c *Capture) countOwners(s *subnet, holds func(d *device, dev string) bool) int {
	count := 0
	for _, owner := range s.owners {
		if holds(c.devices[owner.device], owner.port) {
			count++
		}
	}
	return count
}

func (d *device) hasGatewayIn(p netip.Prefix) bool {
	isWithin := func(hop nextHop) bool { return p.Contains(hop.gateway) }
	return slices.ContainsFunc(d.groups, func(g group) bool { return slices.ContainsFunc(g.hops, isWithin) })
}

// isHostOfLast reports whether s is only a host route on the interfaces of the servers' subnet before it.
func (c *Capture) isHostOfLast(s *subnet) bool {
	if len(c.subnets) == 0 || !s.prefix.IsSingleIP() {
		return false
	}
	last := c.subnets[len(c.subnets)-1]
	isElsewhere := func(owner cableEnd) bool { return !slices.Contains(last.owners, owner) }
	return contains(last.prefix, s.prefix) && !slices.ContainsFunc(s.owners, isElsewhere)
}

// addSubnet keeps a subnet of servers, and accounts for any other.
func (c *Capture) addSubnet(s *subnet, use use) {
	first := s.owners[0]
	where := fmt.Sprintf("%v, at %s %s", s.prefix, c.devices[first.device].name, first.port)
	switch use {
	case forServers:
		c.subnets = append(c.subnets, s)
	case forLink:
	case forManagement:
		c.managed = append(c.managed, s.prefix.String())
	case unused:
		c.unused = append(c.unused, where)
	case perhapsLink:
		c.noteGap(gap{kind: unclearSubnet, where: where})
	case bridged:
		c.noteGap(gap{kind: layerTwo, where: where})
	}
}

// findLeaves takes the switches of the checked subnets, and those of unchecked ones that are not cabled to the former.
func (c *Capture) findLeaves(unchecked []cableEnd) {
	hasChecked := make([]bool, len(c.devices))
	for _, s := range c.subnets {
		for _, owner := range s.owners {
			hasChecked[owner.device] = true
		}
	}
	hasUnchecked := make([]bool, len(c.devices))
	for _, owner := range unchecked {
		hasUnchecked[owner.device] = true
	}

	for i, d := range c.devices {
		isAboveLeaf := false
		for _, far := range d.cables {
			isAboveLeaf = isAboveLeaf || hasChecked[far.device]
		}
		if hasChecked[i] || hasUnchecked[i] && !isAboveLeaf {
			c.leaves = append(c.leaves, fabric.RouterID(i))
		}
	}
}

func (c *Capture) checkSubnets() error {
	for _, within := range c.opt.Subnets {
		if !slices.ContainsFunc(c.subnets, func(s *subnet) bool { return contains(within, s.prefix) }) {
			return fmt.Errorf("%s: no switch has a servers' subnet within %v in its main table", option.Subnets, within)
		}
	}
	if len(c.subnets) > maxSubnets {
		return fmt.Errorf("the switches have more than the limit of %d servers' subnets; keep some with %s",
			maxSubnets, option.Subnets)
	}
	if len(c.subnets) < 2 {
		return errors.New("the switches have fewer than two servers' subnets, so nothing would be checked; " +
			"such a subnet is in the main table, on a port that leads to no other switch")
	}
	return nil
}
