package ethernet

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file finds the switches to which the overlay's routes bring a packet that they may tunnel again.

type hubSearch struct {
	*Capture
	isRelay []bool
	farEnds map[actionAt][]netip.Addr
	answer  fib.Answer
}

type actionAt struct {
	device *device
	action int32
}

// search follows the packets of one VRF. The switch that gets one may have another name for that.
func (h *hubSearch) search(name string) {
	vrf := h.overlay.vrfs[name]
	strangers := map[*device]bool{}
	for prefix := range vrf.prefixes {
		h.follow(name, prefix, strangers)
	}

	// Such a switch may know longer prefixes than those that lead to it.
	for _, other := range h.overlay.vrfs {
		isThere := func(d *device) bool { return other.entrances[d] != "" }
		if !slices.ContainsFunc(slices.Collect(maps.Keys(strangers)), isThere) {
			continue
		}
		for prefix := range other.prefixes {
			h.follow(name, prefix, map[*device]bool{})
		}
	}
}

// follow adds to the strangers those switches that get the packets for a prefix, and have no VRF of that name.
func (h *hubSearch) follow(name string, prefix int32, strangers map[*device]bool) {
	to := h.prefixes.All[prefix]
	packet := fib.Packet{From: boundaries{}.around(to), To: fib.Locate(h.prefixes, to)}
	targets := map[netip.Addr]bool{}
	tunnelsIt := map[*device]bool{}
	for d, entrance := range h.overlay.vrfs[name].entrances {
		ends, _ := h.lookUp(d, entrance, packet)
		for _, end := range ends {
			targets[end] = true
			tunnelsIt[d] = true
		}
	}

	for end := range targets {
		for _, own := range h.addresses[end] {
			d := own.device
			isStranger := !tunnelsIt[d] && !d.hasVRF(name)
			if isStranger {
				strangers[d] = true
			}
			h.isRelay[d.id] = h.isRelay[d.id] || tunnelsIt[d] || isStranger && h.onlyTunnels(d, packet)
		}
	}
}

// onlyTunnels reports whether some VRF of a switch tunnels a packet, and none has its subnet.
func (h *hubSearch) onlyTunnels(d *device, packet fib.Packet) (tunnelsIt bool) {
	for _, vrf := range h.overlay.vrfs {
		if vrf.entrances[d] == "" {
			continue
		}
		ends, isAttached := h.lookUp(d, vrf.entrances[d], packet)
		if isAttached {
			return false
		}
		tunnelsIt = tunnelsIt || ends != nil
	}
	return tunnelsIt
}

// lookUp lists the ends to which a switch may tunnel a packet.
func (h *hubSearch) lookUp(d *device, entrance string, packet fib.Packet) (ends []netip.Addr, isAttached bool) {
	packet.In = entrance
	d.fib.Lookup(&h.answer, &packet)
	for _, outcome := range h.answer.Outcomes {
		if outcome.Route == fib.NoPlace {
			continue
		}
		key := actionAt{device: d, action: d.Routes[outcome.Route].Action}
		if _, isKnown := h.farEnds[key]; !isKnown {
			h.farEnds[key] = d.farEndsOf(key.action)
		}
		ends = append(ends, h.farEnds[key]...)
		isAttached = isAttached || d.Actions[key.action].Protocol == "kernel"
	}
	return ends, isAttached
}

func (d *device) hasVRF(name string) bool {
	for table := range switchfile.Table(len(d.Tables)) {
		if d.vrfOfTable(table) == name {
			return true
		}
	}
	return false
}

// leaksIntoTunnels reports whether a rule or a route may hand a packet to a VRF which tunnels it.
func (c *Capture) leaksIntoTunnels(d *device) bool {
	for _, rule := range slices.Concat(d.RuleLists...) {
		table, hasRoutes := d.FindTable(rule.Table)
		name := d.vrfOfTable(table)
		isOwnRule := rule.In == name || rule.Out == name // as older kernels have for each VRF
		if vrf := c.overlay.vrfs[name]; hasRoutes && vrf != nil && vrf.entrances[d] != "" && !isOwnRule {
			return true
		}
	}

	for _, a := range d.attachments {
		vrf := c.overlay.vrfs[d.vrfOf(a.dev)]
		if vrf == nil || a.isConnected || !d.isVRF(a.dev) {
			continue
		}
		for prefix := range vrf.prefixes {
			if c.prefixes.All[prefix].Overlaps(a.prefix) && d.tunnelsPrefix(prefix, d.fib.VRFOf(a.dev)) {
				return true
			}
		}
	}
	return false
}

// tunnelsPrefix reports whether a VRF has a route through a tunnel for a prefix.
func (d *device) tunnelsPrefix(prefix int32, vrf *fib.VRF) bool {
	for table := range switchfile.Table(len(d.Tables)) {
		for place := range d.fib.RoutesFor(prefix, table) {
			if d.fib.VRFOfTable(table) == vrf && d.farEndsOf(d.Routes[place].Action) != nil {
				return true
			}
		}
	}
	return false
}

// markStretchedSubnets marks the switches of a subnet that others reach without host routes, at several ends.
// A packet may then come to one that does not have its server.
func (c *Capture) markStretchedSubnets(isRelay []bool) {
	routed := map[string]boundaries{} // by VRF
	for name, vrf := range c.overlay.vrfs {
		for prefix := range vrf.prefixes {
			routed[name] = append(routed[name], c.prefixes.All[prefix])
		}
		routed[name] = boundariesOf(routed[name])
	}

	for _, s := range c.overlay.subnets {
		prefixes := routed[s.vrf]
		if !prefixes.hasAround(s.prefix) || prefixes.hasWithin(s.prefix) || c.shareAnEnd(s.owners) {
			continue
		}
		for _, o := range s.owners {
			isRelay[o.device.id] = true
		}
	}
}

// shareAnEnd holds for one switch, and for a pair with one address for its tunnels.
func (c *Capture) shareAnEnd(owners []*owner) bool {
	return len(owners) == 1 || slices.ContainsFunc(owners[0].device.addresses, func(address netip.Addr) bool {
		return c.overlay.ends[address] != "" && c.isHeldByAll(address, owners)
	})
}
