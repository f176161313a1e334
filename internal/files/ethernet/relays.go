package ethernet

import (
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file finds the switches that may pass a packet out of one tunnel and into another.

// relays are by router.
func (c *Capture) relays() []bool {
	isRelay := make([]bool, len(c.devices))
	for _, d := range c.devices {
		isRelay[d.id] = d.bridgesTunnels() || c.leaksIntoTunnels(d)
	}
	c.markCentralGateways(isRelay)
	c.markStretchedSubnets(isRelay)
	hubs := hubSearch{Capture: c, isRelay: isRelay, farEnds: map[actionAt][]netip.Addr{}}
	for name := range c.overlay.vrfs {
		hubs.search(name)
	}
	return isRelay
}

// anyVNI is that of a tunnel which may carry any network.
const anyVNI = 0

// bridgedNetwork is one that a switch may bridge into a tunnel, and not route.
type bridgedNetwork struct {
	device *device
	vlan   int // 0 if it is not known
}

// markCentralGateways marks the switches of each subnet whose servers may have to cross a tunnel to their gateway.
func (c *Capture) markCentralGateways(isRelay []bool) {
	byVNI := map[int][]bridgedNetwork{}
	var all []bridgedNetwork
	for _, d := range c.devices {
		for dev, vlans := range c.unroutedNetworks(d) {
			for _, vlan := range vlans {
				vni := d.Links[dev].VNI
				byVNI[vni] = append(byVNI[vni], bridgedNetwork{device: d, vlan: vlan})
				all = append(all, bridgedNetwork{device: d, vlan: vlan})
			}
		}
	}
	isUnrouted := map[bridgedNetwork]bool{}
	for _, n := range all {
		isUnrouted[n] = true
	}

	for _, s := range c.overlay.subnets {
		usesFarGateway := c.mayUseFarGateway(s)
		for _, o := range s.owners {
			// A VLAN that the gateway does not route either is taken for another network.
			isThisOne := func(n bridgedNetwork) bool {
				isOther := n.vlan != 0 && isUnrouted[bridgedNetwork{device: o.device, vlan: n.vlan}]
				return s.ownerAt(n.device) == nil && !isOther
			}
			isBridgedElsewhere := func(vni int) bool {
				if vni == anyVNI {
					return slices.ContainsFunc(all, isThisOne)
				}
				return slices.ContainsFunc(byVNI[vni], isThisOne) || slices.ContainsFunc(byVNI[anyVNI], isThisOne)
			}
			if usesFarGateway || slices.ContainsFunc(o.reach.vnis, isBridgedElsewhere) {
				isRelay[o.device.id] = true
			}
		}
	}
}

// unroutedNetworks has by tunnel the VLANs that a switch may only bridge, or just 0 if those are not shown.
// A switch with routes through tunnels is taken to route the networks of a tunnel that has any routed interface.
func (c *Capture) unroutedNetworks(d *device) map[string][]int {
	tunnels := d.liveTunnels()
	if tunnels == nil {
		return nil
	}
	routedTunnels, routedVLANs := d.routedNetworks()
	hasOverlayRoutes := c.overlay.hasRoutesAt(d)

	unrouted := map[string][]int{}
	for _, dev := range tunnels {
		link := d.Links[dev]
		switch {
		case d.Links[link.Master].Kind != switchfile.Bridge:
		case link.Carries != nil:
			unrouted[dev] = slices.DeleteFunc(vlansOn(link), func(vlan int) bool { return routedVLANs[vlan] })
		case !hasOverlayRoutes || link.VNI != anyVNI && !routedTunnels[dev]:
			unrouted[dev] = []int{0}
		}
	}
	return unrouted
}

func vlansOn(member switchfile.Link) []int {
	return slices.Concat(member.Carries.Tagged, member.Carries.Untagged)
}

func (o *overlay) hasRoutesAt(d *device) bool {
	for _, vrf := range o.vrfs {
		if vrf.entrances[d] != "" {
			return true
		}
	}
	return false
}

// routedNetworks has the tunnels that lie below an interface with routes, and the VLANs of those interfaces.
func (d *device) routedNetworks() (tunnels map[string]bool, vlans map[int]bool) {
	tunnels = map[string]bool{}
	vlans = map[int]bool{}
	for dev, use := range d.uses {
		if use < routed {
			continue
		}
		for _, name := range d.below(dev).tunnels {
			tunnels[name] = true
			vlans[d.link(dev).VLAN] = true
		}
	}
	return tunnels, vlans
}

// bridgesTunnels reports whether a switch may bridge frames from one tunnel into another.
func (d *device) bridgesTunnels() bool {
	tunnels := d.liveTunnels()
	for i, dev := range tunnels {
		mayJoin := func(other string) bool { return d.mayShareVLAN(d.Links[dev], d.Links[other]) }
		if slices.ContainsFunc(tunnels[:i], mayJoin) {
			return true
		}
	}
	return false
}

// mayShareVLAN takes two tunnels. EVPN gives each VNI a VLAN of its own, and its tunnels name no remote end.
func (d *device) mayShareVLAN(a, b switchfile.Link) bool {
	bridge := d.Links[a.Master]
	switch {
	case a.Master != b.Master || bridge.Kind != switchfile.Bridge:
		return false
	case !bridge.MayFilter:
		return true
	case a.Carries != nil && b.Carries != nil:
		return slices.ContainsFunc(vlansOn(a), func(vlan int) bool { return slices.Contains(vlansOn(b), vlan) })
	}
	return a.VNI == b.VNI || a.Remote.IsValid() || b.Remote.IsValid()
}
