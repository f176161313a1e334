package ethernet

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file lists what a switch may do with a packet besides routing it: bridge it, or pass it between tunnels.
// No file shows where such a packet goes, so it is not followed. It is a gap only if it could close a cycle.

// unfollowed is a wait that the routes do not show, between two vertices of a waitGraph.
type unfollowed struct {
	edge
	gap gap
}

func (c *Capture) findUnfollowed() {
	isRelay := c.relays()
	endsAt := make([][]*owner, len(c.devices))
	for _, o := range c.owners {
		if o.subnet.isTunnelEnd {
			endsAt[o.device.id] = append(endsAt[o.device.id], o)
		}
	}

	for _, d := range c.devices {
		c.addBridging(d, endsAt[d.id])
		if isRelay[d.id] {
			c.addRelaying(endsAt[d.id], endsAt[d.id])
		}
	}
	for _, s := range c.subnets {
		sendsAcross := c.mayUseFarGateway(s)
		for _, o := range s.owners {
			c.addPeers(o, sendsAcross)
			if o.reach.mayEnterTunnel {
				c.addTunnelledSubnet(o, endsAt[o.device.id], isRelay[o.device.id])
			}
		}
	}
}

func (c *Capture) addUnfollowed(from, to int, kind gapKind, where string) {
	wait := unfollowed{edge: edge{from: from, to: to}, gap: gap{kind: kind, where: where}}
	c.unfollowed = append(c.unfollowed, wait)
}

// addRelaying lets what arrives for some owners of a switch wait for what others send.
func (c *Capture) addRelaying(arriving, sending []*owner) {
	for _, from := range arriving {
		for _, to := range sending {
			c.addUnfollowed(c.arrivalVertex(from), c.departureVertex(to), tunnelRelay, from.device.Name)
		}
	}
}

// addTunnelledSubnet is for one that is routed over cables, and whose servers may lie behind tunnels.
func (c *Capture) addTunnelledSubnet(o *owner, ends []*owner, isGatewayOfOthers bool) {
	c.addRelaying([]*owner{o}, ends)
	if isGatewayOfOthers || !c.hasCommonGateway(o.subnet) {
		c.addRelaying(ends, []*owner{o})
	}
}

// addPeers is for a server that hangs on only one of its subnet's switches.
func (c *Capture) addPeers(o *owner, sendsAcross bool) {
	d := o.device
	for _, port := range o.reach.peerPorts {
		c.addUnfollowed(c.arrivalVertex(o), c.vertexOut(d, port), bridgedWait, d.place(port))
		if sendsAcross {
			c.addUnfollowed(c.vertexIn(d, port), c.departureVertex(o), bridgedWait, d.place(port))
		}
	}
}

// mayUseFarGateway reports whether a subnet's switches show their addresses in it, and have none in common.
func (c *Capture) mayUseFarGateway(s *subnet) bool {
	return len(s.owners) > 1 && c.addressesIn(s) != nil && !c.hasCommonGateway(s)
}

// hasCommonGateway reports whether all switches of a subnet share an address in it. Each then routes what it gets.
func (c *Capture) hasCommonGateway(s *subnet) bool {
	return slices.ContainsFunc(c.addressesIn(s), func(address netip.Addr) bool { return c.isHeldByAll(address, s.owners) })
}

func (c *Capture) isHeldByAll(address netip.Addr, owners []*owner) bool {
	holders := map[*device]bool{}
	for _, own := range c.holdersOf(address) {
		holders[own.device] = true
	}
	return !slices.ContainsFunc(owners, func(o *owner) bool { return !holders[o.device] })
}

// addressesIn lists those that the first switch of a subnet has in it.
func (c *Capture) addressesIn(s *subnet) []netip.Addr {
	var addresses []netip.Addr
	for _, address := range s.owners[0].device.addresses {
		if s.prefix.Contains(address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// addBridging lets what comes by a cable wait for each cable and tunnel that a bridge may pass it on to.
func (c *Capture) addBridging(d *device, ends []*owner) {
	if len(d.members) == 0 {
		return
	}
	for _, port := range slices.Sorted(maps.Keys(d.cables)) {
		onward := d.bridgedFrom(port)
		for _, w := range d.cabledWires(onward) {
			c.addUnfollowed(c.vertexIn(d, port), c.vertexOut(d, w.port), bridgedWait, d.place(port))
		}
		if onward.tunnels == nil {
			continue
		}

		// A switch with tunnels of its own sends none of their traffic by this cable, or it would come twice.
		feedsTunnel := d.cables[port].device.liveTunnels() == nil
		for _, end := range ends {
			c.addUnfollowed(c.arrivalVertex(end), c.vertexOut(d, port), bridgedWait, d.place(port))
			if feedsTunnel {
				c.addUnfollowed(c.vertexIn(d, port), c.departureVertex(end), bridgedWait, d.place(port))
			}
		}
	}
}

// bridgedFrom is where any frame that comes by a port may be passed on to.
func (d *device) bridgedFrom(port string) underside {
	member := d.Links[port]
	if d.Links[member.Master].Kind == switchfile.Bond {
		member = d.Links[member.Master]
	}
	if member.Carries == nil {
		return d.above(port, unknownTag).onward
	}

	var all underside
	for _, vlan := range vlansOn(member) {
		onward := d.above(port, vlan).onward
		all.tunnels = append(all.tunnels, onward.tunnels...)
		for _, w := range onward.wires {
			if untaggedWire := (wire{port: w.port}); !slices.Contains(all.wires, untaggedWire) {
				all.wires = append(all.wires, untaggedWire)
			}
		}
	}
	return all
}
