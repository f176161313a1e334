package ethernet

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// This file finds the gaps that matter: those that traffic can meet, and those that may hide servers.

// switchBeyond is the switch that a port leads to, if it leads to one.
func (c *Capture) switchBeyond(device int, port fabric.Port) (int, bool) {
	id, _ := c.Fabric.AtPort(fabric.RouterID(device), port)
	if id == fabric.NoChannel {
		return 0, false
	}
	to := int(c.Fabric.Channels()[id].To)
	if to >= len(c.devices) {
		return 0, false
	}
	return to, true
}

// findGapsOfTraffic notes the gaps that packets between subnets can meet. Those packets are followed no further,
// so that a cycle or a loss that is found is a true one.
func (c *Capture) findGapsOfTraffic() {
	senders := map[int][]int{} // the switches that have subnets, by the length of their addresses
	for _, s := range c.subnets {
		for _, owner := range s.owners {
			senders[s.addressBits()] = append(senders[s.addressBits()], owner.device)
			c.noteGapOnEntry(owner)
		}
	}

	for _, s := range c.subnets {
		for _, class := range s.classes {
			if c.hasGapAnywhere(class) {
				c.follow(class, senders[s.addressBits()])
			}
		}
	}
}

// noteGapOnEntry notes if a switch may send the packets of a subnet by other routes than those of its main table.
func (c *Capture) noteGapOnEntry(owner cableEnd) {
	d := c.devices[owner.device]
	if d.tunnel != "" {
		c.noteGap(gap{kind: tunnel, where: d.name + " " + d.tunnel})
	} else if d.isInForeignTable(owner.port) {
		c.noteGap(foreignTableGap(d.name+" "+owner.port, d.foreignTables[owner.port]))
	}
}

func (c *Capture) hasGapAnywhere(class *addressClass) bool {
	for i, d := range c.devices {
		if taken := class.choices[i].exit; taken != noRoute && d.exits[taken].gaps != nil {
			return true
		}
	}
	return false
}

// follow notes the gaps on the way from the senders, and sets the class's endsUnknown.
func (c *Capture) follow(class *addressClass, senders []int) {
	seen := make([]bool, len(c.devices))
	class.endsUnknown = make([]bool, len(c.devices))

	var visit func(at int)
	visit = func(at int) {
		if seen[at] || class.choices[at].exit == noRoute {
			return
		}
		seen[at] = true

		e := c.devices[at].exits[class.choices[at].exit]
		endsUnknown := e.loss == ""
		for _, port := range e.ports {
			next, isSwitch := c.switchBeyond(at, port)
			if isSwitch {
				visit(next)
			}
			endsUnknown = endsUnknown && isSwitch && class.endsUnknown[next]
		}
		for _, g := range e.gaps {
			c.noteGap(g)
		}
		class.endsUnknown[at] = endsUnknown
	}
	for _, at := range senders {
		visit(at)
	}
}

// findMissedServers looks for servers whose traffic would be missed: in other tables, behind a switch
// that has no capture, or in the part of a file that is cut off.
func (c *Capture) findMissedServers() {
	for _, d := range c.devices {
		for _, s := range d.foreignSubnets {
			if c.isWanted(s.prefix) && !d.isManagement(s.dev) && !d.leadsToSwitch(s.dev) {
				where := fmt.Sprintf("%s %s with %v", d.name, s.dev, s.prefix)
				c.noteGap(foreignTableGap(where, d.foreignTables[s.dev]))
			}
		}
	}

	isUnowned := c.unownedPrefixes()
	for i, d := range c.devices {
		for _, r := range d.rows {
			if !isUnowned[r.prefix] {
				continue
			}
			if where, ends := c.endOf(i, r); ends {
				c.noteGap(gap{kind: unownedPrefix, where: fmt.Sprintf("%v, behind %s", c.prefixes[r.prefix], where)})
			}
		}
	}
}

// unownedPrefixes marks those that could hold servers, and are neither on a switch nor part of a servers' subnet.
func (c *Capture) unownedPrefixes() []bool {
	isOwned := make([]bool, len(c.prefixes))
	for _, d := range c.devices {
		for prefix := range c.attachments(d) {
			isOwned[c.numbers[prefix]] = true
		}
		for _, address := range d.addresses {
			if number, isRouted := c.numbers[address]; isRouted {
				isOwned[number] = true
			}
		}
	}

	isUnowned := make([]bool, len(c.prefixes))
	for i, prefix := range c.prefixes {
		isUnowned[i] = !isOwned[i] && c.isWanted(prefix) && !c.isInSubnetBefore(prefix)
	}
	return isUnowned
}

// isInSubnetBefore reports whether a prefix lies within the last servers' subnet that sorts before it.
func (c *Capture) isInSubnetBefore(prefix netip.Prefix) bool {
	compare := func(s *subnet, p netip.Prefix) int { return s.prefix.Compare(p) }
	after, _ := slices.BinarySearchFunc(c.subnets, prefix, compare)
	return after > 0 && contains(c.subnets[after-1].prefix, prefix)
}

// endOf says where a route leaves the capture, or comes to a switch that knows nothing of its prefix.
func (c *Capture) endOf(device int, r row) (where string, ends bool) {
	d := c.devices[device]
	e := d.exits[r.group]
	for _, hop := range e.local {
		if !d.isManagement(hop.dev) {
			return d.gapBehind(hop.dev).where, true
		}
	}
	if e.gaps != nil {
		return e.gaps[0].where, true
	}

	if c.prefixes[r.prefix].IsSingleIP() {
		return "", false // it may be the next switch's own address, to which that has no route
	}
	for _, port := range e.ports {
		next, _ := c.switchBeyond(device, port)
		if !c.knows(c.devices[next], r.prefix) {
			return c.devices[next].name, true
		}
	}
	return "", false
}

// knows reports whether a switch has a route, other than the default or a black hole, that overlaps a prefix.
func (c *Capture) knows(d *device, prefix int32) bool {
	isForwarded := func(r row) bool { return d.groups[r.group].discards == "" }

	// bestRoutes has sorted the rows.
	compare := func(r row, prefix int32) int { return cmp.Compare(r.prefix, prefix) }
	at, hasSame := slices.BinarySearchFunc(d.rows, prefix, compare)
	if hasSame && isForwarded(d.rows[at]) {
		return true
	}

	overlaps, wasAsked := d.overlaps[prefix]
	if !wasAsked {
		overlaps = slices.ContainsFunc(d.rows, func(r row) bool {
			own := c.prefixes[r.prefix]
			return !isDefault(own) && isForwarded(r) && own.Overlaps(c.prefixes[prefix])
		})
		d.overlaps[prefix] = overlaps
	}
	return overlaps
}
