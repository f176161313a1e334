package ethernet

import (
	"maps"
	"net/netip"
	"slices"
)

// This file says which switches have a subnet. One that is left out here delivers nothing to it,
// so packets that its route sends to that interface are lost or come to a gap.

// subnetsOf lists those on working interfaces, in the order of their prefixes.
func (c *Capture) subnetsOf(attachments func(*device) []attachment) []*subnet {
	type attachmentAt struct {
		attachment
		device *device
	}
	found := map[subnetKey][]attachmentAt{}
	for _, d := range c.devices {
		for _, a := range attachments(d) {
			if isRoutable(a.prefix) && !a.isDown && !d.leadsNowhere(a.dev) {
				key := subnetKey{prefix: a.prefix, vrf: d.vrfOf(a.dev)}
				found[key] = append(found[key], attachmentAt{attachment: a, device: d})
			}
		}
	}

	var all []*subnet
	for _, key := range slices.SortedFunc(maps.Keys(found), compareKeys) {
		s := &subnet{subnetKey: key}
		isConnected := func(a attachmentAt) bool {
			return a.isConnected || slices.ContainsFunc(a.device.addresses, key.prefix.Contains)
		}
		hasConnected := slices.ContainsFunc(found[key], isConnected)
		for _, a := range found[key] {
			if !hasConnected || isConnected(a) {
				s.attach(a.device, a.dev)
			}
		}
		for _, o := range s.owners {
			o.reach = o.findReach()
		}
		all = append(all, s)
	}
	return all
}

// dropFalseOwners takes a subnet of servers from the switches that only have the same prefix.
func (e *evidence) dropFalseOwners(s *subnet) {
	if e.announced.hasAround(s.prefix) {
		s.dropOwners(func(o *owner) bool { return !slices.ContainsFunc(o.devs, o.isForFabric) })
	}

	// An access switch has an address among its servers, and is not their gateway.
	onlyBridges := func(o *owner) bool {
		hasWays := func(e exit) bool { return e.ways != nil }
		return o.reach.peerPorts != nil && !slices.ContainsFunc(o.device.exits, hasWays)
	}
	for _, o := range s.dropOwners(onlyBridges) {
		s.owners[0].reach.bridgedAway = o.device.place(o.reach.peerPorts[0])
	}
}

func (o *owner) isForFabric(dev string) bool { return !o.device.seemsForManagement(dev) }

// dropOwners lists those that it has dropped. It drops none if it would drop all.
func (s *subnet) dropOwners(isFalse func(*owner) bool) (dropped []*owner) {
	var kept []*owner
	for _, o := range s.owners {
		if isFalse(o) {
			dropped = append(dropped, o)
		} else {
			kept = append(kept, o)
		}
	}
	if kept == nil {
		return nil
	}
	s.owners = kept
	return dropped
}

// addInnerSenders gives a second terminal to each subnet of which one of its own switches routes a part to another,
// as by host routes. That stands for the servers which send to others in the subnet by way of their gateway.
func (c *Capture) addInnerSenders() {
	subnetsAt := map[*device][]*subnet{}
	for _, s := range c.subnets {
		for _, o := range s.owners {
			subnetsAt[o.device] = append(subnetsAt[o.device], s)
		}
	}
	isPartlyAway := map[*subnet]bool{}
	for d, subnets := range subnetsAt {
		away := d.routedAway()
		for _, s := range subnets {
			isPartlyAway[s] = isPartlyAway[s] || away.hasWithin(s.prefix)
		}
	}

	for _, s := range c.subnets {
		if !isPartlyAway[s] {
			continue
		}
		inner := &subnet{subnetKey: s.subnetKey, sendsOnlyTo: s}
		if !slices.Contains(c.opt.Subnets, s.prefix) {
			inner.doubt = s.where() + ", which may route between its own servers"
		}
		for _, o := range s.owners {
			inner.owners = append(inner.owners, &owner{subnet: inner, device: o.device, devs: o.devs})
		}
		c.subnets = append(c.subnets, inner)
	}
}

// routedAway lists the prefixes whose packets a switch may send to another.
func (d *device) routedAway() boundaries {
	var prefixes []netip.Prefix
	for _, r := range d.Routes {
		if e := &d.exits[r.Action]; e.ways != nil || e.gaps != nil {
			prefixes = append(prefixes, d.Prefixes.All[r.Prefix])
		}
	}
	return boundariesOf(prefixes)
}
