package ethernet

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file looks for servers whose traffic would be missed: behind a switch that has no
// capture, behind a server that routes, or in routes that were not captured or are cut off.

// findUnroutedSubnets notes those that the links show, and the routes do not.
func (c *Capture) findUnroutedSubnets(e *evidence) {
	for _, s := range c.subnetsOf((*device).unroutedAddresses) {
		use := e.useOf(s)
		if c.isWanted(s.prefix) && (use == forServers || use == inClosedVRF) && !s.seemsForManagement() {
			c.lacks.note(gap{kind: unroutedSubnet, where: s.where()})
		}
	}

	// Links without their addresses still show a VRF.
	for _, d := range c.devices {
		for _, dev := range d.interfaces {
			vrf := d.fib.VRFOf(dev)
			isInUse := !d.link(dev).IsDown && !d.leadsNowhere(dev) && !d.seemsForManagement(dev)
			if vrf != nil && vrf.IsUnseen() && isInUse && c.opt.Subnets == nil {
				c.lacks.note(gap{kind: unseenTable, where: fmt.Sprintf("table %s of %s", vrf.Name, d.Name)})
			}
		}
	}
}

// unroutedAddresses lists the subnets of the switch's addresses that none of its routes attach.
func (d *device) unroutedAddresses() []attachment {
	isAttached := map[subnetKey]bool{}
	for _, a := range d.attachments {
		isAttached[subnetKey{prefix: a.prefix, vrf: d.vrfOf(a.dev)}] = true
	}
	var unrouted []attachment
	for _, dev := range d.interfaces {
		link := d.link(dev)
		for _, address := range link.Addresses {
			if !address.IsSingleIP() && !isAttached[subnetKey{prefix: address.Masked(), vrf: d.vrfOf(dev)}] {
				unrouted = append(unrouted, attachment{prefix: address.Masked(), dev: dev, isDown: link.IsDown})
			}
		}
	}
	return unrouted
}

func (c *Capture) findMissedServers() {
	isChecked := map[string]bool{"": true} // by VRF
	for _, s := range c.subnets {
		isChecked[s.vrf] = true
	}
	search := missedSearch{Capture: c, overlaps: map[prefixAt]bool{}}

	isUnowned := c.unownedPrefixes()
	for _, d := range c.devices {
		for _, r := range d.Routes {
			if !isUnowned[r.Prefix] || !isChecked[d.vrfOfTable(r.Table)] {
				continue
			}
			if where, ends := search.endOf(d, r); ends {
				c.lacks.note(gap{kind: unownedPrefix, where: fmt.Sprintf("%v, behind %s", c.prefixes.All[r.Prefix], where)})
			}
		}
	}
}

// unownedPrefixes marks those that could hold servers, and are neither on a switch nor part of a servers' subnet.
func (c *Capture) unownedPrefixes() []bool {
	isOwned := map[netip.Prefix]bool{}
	for _, d := range c.devices {
		for _, a := range d.attachments {
			if !a.isDown && !d.seemsForManagement(a.dev) {
				isOwned[a.prefix] = true
			}
		}
	}
	for address := range c.addresses {
		isOwned[prefixOfOne(address)] = true
	}
	checked := c.checkedPrefixes()

	isUnowned := make([]bool, len(c.prefixes.All))
	for i, prefix := range c.prefixes.All {
		isUnowned[i] = !isOwned[prefix] && c.isWanted(prefix) && !checked.hasAround(prefix)
	}
	return isUnowned
}

type missedSearch struct {
	*Capture
	overlaps map[prefixAt]bool // as far as knows has been asked
}

type prefixAt struct {
	device *device
	prefix int32
}

// endOf says where a route leaves the capture, or comes to a switch that knows nothing of its prefix.
func (m missedSearch) endOf(d *device, r switchfile.Route) (where string, ends bool) {
	e := &d.exits[r.Action]
	if hops := d.Actions[r.Action].Hops; len(hops) == 1 && !hops[0].HasGateway() && e.isOnlyDown() {
		return "", false // it is the switch's own subnet
	}
	for _, hop := range e.local {
		if !d.seemsForManagement(hop.Dev) && !d.leadsNowhere(hop.Dev) {
			return d.gapBehind(hop.Dev, d.below(hop.Dev)).where, true
		}
	}
	if why := d.Actions[r.Action].Unknown; why != "" {
		return fmt.Sprintf("a route of %s that %s", d.Name, why), true
	}
	if e.gaps != nil {
		return e.gaps[0].where, true
	}

	for _, w := range e.ways {
		next := m.entrances[w.to].device
		// A switch has no route to its own address, but in its local table.
		mayBeItsOwn := m.prefixes.All[r.Prefix].IsSingleIP() && !next.fib.ShowsEveryTable()
		if !mayBeItsOwn && !m.knows(next, r.Prefix) {
			return next.Name, true
		}
	}
	return "", false
}

func (e *exit) isOnlyDown() bool { return len(e.gaps) == 1 && e.gaps[0].kind == downLink }

// knows reports whether a switch has a route, other than the default or a black hole, that overlaps a prefix.
func (m missedSearch) knows(d *device, prefix int32) bool {
	isForwarded := func(r switchfile.Route) bool { return !fib.Discards(d.Actions[r.Action].Type) }
	for place := range d.fib.RoutesFor(prefix, switchfile.MainTable) {
		if isForwarded(d.Routes[place]) {
			return true
		}
	}

	key := prefixAt{device: d, prefix: prefix}
	overlaps, wasAsked := m.overlaps[key]
	if !wasAsked {
		overlaps = slices.ContainsFunc(d.Routes, func(r switchfile.Route) bool {
			own := m.prefixes.All[r.Prefix]
			return !isDefault(own) && isForwarded(r) && own.Overlaps(m.prefixes.All[prefix])
		})
		m.overlaps[key] = overlaps
	}
	return overlaps
}
