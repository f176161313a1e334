package ethernet

import (
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file says whether an attached subnet holds servers. It does unless the capture shows otherwise.

// subnetUse is what an attached subnet is for.
type subnetUse int

const (
	forServers subnetUse = iota
	withoutServers
	outsideFabric
	// inClosedVRF has servers, and no route of their VRF crosses a cable.
	inClosedVRF
)

// evidence is what the routes of all switches show of the subnets.
type evidence struct {
	*Capture
	// announced are the prefixes that some switch routes to another.
	announced boundaries
	// gateways has those of all routes, and says of each whether it is that of a default route.
	gateways     map[netip.Addr]bool
	gatewayOrder []netip.Addr
	// openVRFs have a route over a cable, or packets that come by one.
	openVRFs map[string]bool
	// inManagementVRF has the subnets that some switch keeps in such a VRF, apart from all cables.
	inManagementVRF map[netip.Prefix]bool
}

func (c *Capture) gatherEvidence(attached []*subnet) *evidence {
	e := &evidence{
		Capture:         c,
		gateways:        map[netip.Addr]bool{},
		openVRFs:        map[string]bool{"": true},
		inManagementVRF: map[netip.Prefix]bool{},
	}
	isAnnounced := make([]bool, len(c.prefixes.All))
	for _, d := range c.devices {
		e.readRoutes(d, isAnnounced)
	}
	for number, prefix := range c.prefixes.All {
		if isAnnounced[number] {
			e.announced = append(e.announced, prefix)
		}
	}
	e.announced = boundariesOf(e.announced)

	for gateway := range e.gateways {
		e.gatewayOrder = append(e.gatewayOrder, gateway)
	}
	slices.SortFunc(e.gatewayOrder, netip.Addr.Compare)
	for _, s := range attached {
		if !e.openVRFs[s.vrf] && s.seemsForManagement() {
			e.inManagementVRF[s.prefix] = true
		}
	}
	return e
}

// readRoutes marks the prefixes that a switch routes to another.
func (e *evidence) readRoutes(d *device, isAnnounced []bool) {
	isDefaultAction := make([]bool, len(d.Actions))
	for _, r := range d.Routes {
		isDefaultAction[r.Action] = isDefaultAction[r.Action] || isDefault(e.prefixes.All[r.Prefix])
		if d.exits[r.Action].ways == nil {
			continue
		}
		isAnnounced[r.Prefix] = true
		if r.Table > switchfile.DefaultTable {
			e.openVRFs[d.vrfOfTable(r.Table)] = true
		}
	}

	for i := range d.Actions {
		for _, w := range d.exits[i].ways {
			far := e.entrances[w.to]
			e.openVRFs[far.device.vrfOf(far.name)] = true
		}
		for _, hop := range d.Actions[i].Hops {
			if hop.Gateway.IsGlobalUnicast() {
				e.gateways[hop.Gateway] = e.gateways[hop.Gateway] || isDefaultAction[i]
			}
		}
	}
}

func (e *evidence) gatewaysIn(p netip.Prefix) []netip.Addr {
	start, _ := slices.BinarySearchFunc(e.gatewayOrder, p.Addr(), netip.Addr.Compare)
	end := start
	for end < len(e.gatewayOrder) && p.Contains(e.gatewayOrder[end]) {
		end++
	}
	return e.gatewayOrder[start:end]
}

// useOf also gives a subnet of servers its doubt.
func (e *evidence) useOf(s *subnet) subnetUse {
	mayHaveServers := func(o *owner) bool { return o.reach.mayHaveServers || o.reach.bridgedAway != "" }
	isNamed := slices.Contains(e.opt.Subnets, s.prefix)
	switch {
	case !slices.ContainsFunc(s.owners, mayHaveServers) || e.isFull(s):
		return withoutServers
	case !isNamed && e.liesOutside(s):
		return outsideFabric
	case !e.openVRFs[s.vrf]:
		return inClosedVRF
	}
	if why := e.doubtOf(s); why != "" && !isNamed {
		s.doubt = s.where() + ", which " + why
	}
	return forServers
}

// isFull reports whether the switches have all the addresses of a subnet that a host could have.
func (e *evidence) isFull(s *subnet) bool {
	if !isTiny(s.prefix) {
		return false
	}
	first := s.prefix.Addr()
	room := 1 << (first.BitLen() - s.prefix.Bits())
	if room == 4 {
		// The first address is reserved, and in IPv4 the last too.
		first = first.Next()
		room = 3
		if first.Is4() {
			room = 2
		}
	}

	isOfOwner := func(own ownAddress) bool { return s.ownerAt(own.device) != nil }
	for address := first; room > 0; address = address.Next() {
		_, isGateway := e.gateways[address]
		isTaken := slices.ContainsFunc(e.holdersOf(address), isOfOwner) || isGateway && len(s.owners) > 1
		if !isTaken {
			return false
		}
		room--
	}
	return true
}

// liesOutside holds for a subnet that no switch routes to, and that has the way out of the fabric or its management.
func (e *evidence) liesOutside(s *subnet) bool {
	if s.vrf != "" {
		return e.inManagementVRF[s.prefix] && s.seemsForManagement()
	}
	if e.announced.hasAround(s.prefix) {
		return false
	}

	gateways := e.gatewaysIn(s.prefix)
	if !s.seemsForManagement() {
		isOfDefault := func(gateway netip.Addr) bool { return e.gateways[gateway] }
		return isTiny(s.prefix) && slices.ContainsFunc(gateways, isOfDefault)
	}
	isInternal := func(_ *device, dev string) bool { return internalName().MatchString(dev) }
	return len(gateways) > 0 || e.inManagementVRF[s.prefix] || s.isOnlyOn(isInternal)
}

// doubtOf is "" for a subnet that nothing speaks against. Options.Subnets vouches for most that it holds.
func (e *evidence) doubtOf(s *subnet) string {
	isAnnounced := e.announced.hasAround(s.prefix)
	isVouchedFor := len(e.opt.Subnets) > 0
	gateways := e.gatewaysIn(s.prefix)
	isOfSwitch := func(gateway netip.Addr) bool { return e.holdersOf(gateway) != nil }
	isOnlyBridged := !slices.ContainsFunc(s.owners, func(o *owner) bool { return o.reach.mayHaveServers })

	switch {
	case s.seemsForManagement() && (!isAnnounced || len(s.owners) > 1):
		return "is on a port that is named like one for management"
	case slices.ContainsFunc(gateways, isOfSwitch):
		return "joins switches"
	case len(gateways) > 0 && (!isAnnounced || isTiny(s.prefix) && !isVouchedFor):
		return "has a gateway in it"
	case isVouchedFor:
		return ""
	case !isAnnounced && isTiny(s.prefix), isOnlyBridged && e.announced.around(s.prefix) != s.prefix:
		return "no other switch has a route to"
	}
	return ""
}

func (s *subnet) seemsForManagement() bool { return s.isOnlyOn((*device).seemsForManagement) }

func (s *subnet) isOnlyOn(holds func(d *device, dev string) bool) bool {
	for _, o := range s.owners {
		for _, dev := range o.devs {
			if !holds(o.device, dev) {
				return false
			}
		}
	}
	return true
}

// accountForClosedVRFs notes a gap for each subnet that is not known to send its traffic through tunnels alone.
func (c *Capture) accountForClosedVRFs(shutIn []*subnet, e *evidence) {
	for _, s := range shutIn {
		isReachedFromOthers := len(c.subnets) > 0 && e.announced.hasAround(s.prefix)
		if !c.overlay.carries(s) || isReachedFromOthers {
			c.lacks.note(gap{kind: shutInSubnet, where: s.where()})
		}
	}
}
