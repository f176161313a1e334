package ethernet

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
)

// This file finds the switches that may route a packet out of one tunnel and into another.

// relays are by router.
func (c *Capture) relays() []bool {
	isRelay := make([]bool, len(c.devices))
	c.markCentralGateways(isRelay)
	for _, vrf := range c.overlay.vrfs {
		c.markOverlayHubs(vrf, isRelay)
	}
	return isRelay
}

// markCentralGateways marks those that route for a network which another switch only bridges into its tunnel.
func (c *Capture) markCentralGateways(isRelay []bool) {
	gateways := map[int][]*device{} // by VNI, which is 0 for a tunnel that may carry any
	isOnlyBridged := map[int]bool{}
	for _, d := range c.devices {
		tunnels := d.liveTunnels()
		if tunnels == nil {
			continue
		}
		routedTunnels := d.routedTunnels()
		for _, dev := range tunnels {
			vni := d.Links[dev].VNI
			if routedTunnels[dev] || vni == 0 && c.overlay.hasRoutesAt(d) {
				gateways[vni] = append(gateways[vni], d)
			} else if d.Links[dev].Master != "" {
				isOnlyBridged[vni] = true
			}
		}
	}

	for vni := range isOnlyBridged {
		for _, d := range gateways[vni] {
			isRelay[d.id] = true
		}
	}
}

func (o *overlay) hasRoutesAt(d *device) bool {
	for _, vrf := range o.vrfs {
		if vrf.entrances[d] != "" {
			return true
		}
	}
	return false
}

// routedTunnels has those that lie below an interface with routes.
func (d *device) routedTunnels() map[string]bool {
	tunnels := map[string]bool{}
	for dev, use := range d.uses {
		if use < routed {
			continue
		}
		for _, name := range d.below(dev, untagged).tunnels {
			tunnels[name] = true
		}
	}
	return tunnels
}

// markOverlayHubs marks those to which another switch tunnels a packet that their own routes tunnel again.
func (c *Capture) markOverlayHubs(vrf *overlayVRF, isRelay []bool) {
	type actionAt struct {
		device *device
		action int32
	}
	farEnds := map[actionAt][]netip.Addr{}
	var answer fib.Answer

	for prefix := range vrf.prefixes {
		to := c.prefixes.All[prefix]
		packet := fib.Packet{From: boundaries{}.around(to), To: fib.Locate(c.prefixes, to)}
		targets := map[netip.Addr]bool{}
		tunnelsIt := map[*device]bool{}
		for d, entrance := range vrf.entrances {
			packet.In = entrance
			d.fib.Lookup(&answer, &packet)
			for _, outcome := range answer.Outcomes {
				if outcome.Route == fib.NoPlace {
					continue
				}
				key := actionAt{device: d, action: d.Routes[outcome.Route].Action}
				if _, isKnown := farEnds[key]; !isKnown {
					farEnds[key] = d.farEndsOf(key.action)
				}
				for _, end := range farEnds[key] {
					targets[end] = true
					tunnelsIt[d] = true
				}
			}
		}
		c.markTargets(slices.Collect(maps.Keys(targets)), tunnelsIt, isRelay)
	}
}

func (c *Capture) markTargets(targets []netip.Addr, tunnelsIt map[*device]bool, isRelay []bool) {
	for _, end := range targets {
		for _, own := range c.addresses[end] {
			isRelay[own.device.id] = isRelay[own.device.id] || tunnelsIt[own.device]
		}
	}
}
