package ethernet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
)

// attachment is a subnet on an interface.
type attachment struct {
	prefix netip.Prefix
	dev    string
}

// subnet is one of servers.
type subnet struct {
	prefix netip.Prefix
	owners []cableEnd // with the interface in place of a port
	// outlets are those of the owners, and router is where the terminal is.
	outlets []fabric.Outlet
	router  fabric.RouterID
	// ways are how its addresses are routed. Longer prefixes may make several, and a packet's tag picks one.
	ways []*way
}

func (s *subnet) ownedBy(device int) int {
	return slices.IndexFunc(s.owners, func(o cableEnd) bool { return o.device == device })
}

func isRoutable(p netip.Prefix) bool {
	return p.Bits() > 0 && p.Addr().IsGlobalUnicast()
}

func contains(outer, inner netip.Prefix) bool {
	return outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}

func (c *Capture) isWanted(p netip.Prefix) bool {
	return isRoutable(p) && (len(c.opt.Subnets) == 0 || slices.ContainsFunc(c.opt.Subnets, func(within netip.Prefix) bool { return contains(within, p) }))
}

// eachAttachment visits the prefixes that a switch reaches without a gateway.
func (c *Capture) eachAttachment(d *device, visit func(netip.Prefix, nextHop)) {
	for _, r := range d.rows {
		if g := &d.groups[r.group]; len(g.hops) == 1 && !g.hops[0].gateway.IsValid() && !g.hops[0].encapsulated {
			visit(c.prefixes[r.prefix], g.hops[0])
		}
	}
}

// leadsToSwitch reports whether an interface is cabled to a switch of the capture.
func (d *device) leadsToSwitch(dev string) bool {
	return slices.ContainsFunc(d.portsOf(dev), func(port string) bool { _, cabled := d.cables[port]; return cabled })
}

// isTransfer reports whether a subnet is so small that it holds only the two ends of a link, and the other is a gateway.
func (d *device) isTransfer(p netip.Prefix) bool {
	return p.Bits() >= p.Addr().BitLen()-2 && slices.ContainsFunc(d.groups, func(g group) bool {
		return slices.ContainsFunc(g.hops, func(hop nextHop) bool { return p.Contains(hop.gateway) })
	})
}

func (c *Capture) findSubnets(context.Context) error {
	found, managed := map[netip.Prefix]*subnet{}, map[netip.Prefix]bool{}
	for i, d := range c.devices {
		c.eachAttachment(d, func(p netip.Prefix, hop nextHop) {
			if !isRoutable(p) || hop.dev == "lo" || strings.HasPrefix(hop.dev, "Loopback") || hop.linkDown || d.leadsToSwitch(hop.dev) || d.isTransfer(p) {
				return
			} else if found[p] == nil {
				found[p], managed[p] = &subnet{prefix: p}, true
			}
			if managed[p] = managed[p] && d.isManagement(hop.dev); found[p].ownedBy(i) < 0 {
				found[p].owners = append(found[p].owners, cableEnd{i, hop.dev})
			}
		})
	}
	// Servers may sit on a port that is named like one for management. Then other switches have routes to them.
	for _, d := range c.devices {
		for _, r := range d.rows {
			if p := c.prefixes[r.prefix]; managed[p] && slices.ContainsFunc(d.groups[r.group].hops, func(hop nextHop) bool { return d.leadsToSwitch(hop.dev) }) {
				managed[p] = false
			}
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(found), netip.Prefix.Compare) {
		switch s := found[p]; {
		case managed[p] && c.isWanted(p):
			c.managed = append(c.managed, p.String())
		case !managed[p]:
			for _, o := range s.owners {
				c.leaves = append(c.leaves, fabric.RouterID(o.device))
			}
			if c.isWanted(p) && !c.isHostOfLast(s) {
				c.subnets = append(c.subnets, s)
			}
		}
	}
	c.leaves = slices.Compact(slices.Sorted(slices.Values(c.leaves)))
	for _, within := range c.opt.Subnets {
		if !slices.ContainsFunc(c.subnets, func(s *subnet) bool { return contains(within, s.prefix) }) {
			return fmt.Errorf("--subnets: no switch has a servers' subnet within %v in its main table", within)
		}
	}
	if len(c.subnets) > maxSubnets {
		return fmt.Errorf("the switches have more than the limit of %d servers' subnets; keep some with --subnets", maxSubnets)
	} else if len(c.subnets) < 2 {
		return errors.New("the switches have fewer than two servers' subnets, so nothing would be checked; such a subnet is in the main table, on a port that leads to no other switch")
	}
	return nil
}

// isHostOfLast reports whether s is only a host route on the interface of the subnet before it.
func (c *Capture) isHostOfLast(s *subnet) bool {
	if len(c.subnets) == 0 || !s.prefix.IsSingleIP() {
		return false
	}
	last := c.subnets[len(c.subnets)-1]
	return contains(last.prefix, s.prefix) && !slices.ContainsFunc(s.owners, func(o cableEnd) bool { return !slices.Contains(last.owners, o) })
}

// build numbers the ports of each switch: its cables in the order of their names, and then its subnets.
func (c *Capture) build(context.Context) (err error) {
	var routers []fabric.Router
	var channels []fabric.Channel
	var terminals []fabric.Terminal
	labels := fabric.Labels{Switches: len(c.devices)}
	for _, d := range c.devices {
		names := append([]string{""}, slices.SortedFunc(maps.Keys(d.cables), naturally)...)
		d.ports = map[string]fabric.Port{}
		for port, name := range names[1:] {
			d.ports[name] = fabric.Port(port + 1)
		}
		routers, labels.Ports = append(routers, fabric.Router{Name: d.name}), append(labels.Ports, names)
	}
	for i, d := range c.devices {
		for name, far := range d.cables {
			channels = append(channels, fabric.Channel{From: fabric.RouterID(i), FromPort: d.ports[name], To: fabric.RouterID(far.device), ToPort: c.devices[far.device].ports[far.port]})
		}
	}
	c.subnetAt = map[fabric.Outlet]*subnet{}
	for _, s := range c.subnets {
		for _, o := range s.owners {
			s.outlets = append(s.outlets, fabric.Outlet{Router: fabric.RouterID(o.device), Port: fabric.Port(len(labels.Ports[o.device]))})
			labels.Ports[o.device] = append(labels.Ports[o.device], o.port)
		}
		home := s.outlets[0]
		if len(s.owners) > 1 {
			home, routers = fabric.Outlet{Router: fabric.RouterID(len(routers))}, append(routers, fabric.Router{Name: s.prefix.String()})
			for i, o := range s.outlets {
				port := fabric.Port(i + 1)
				channels = append(channels, fabric.Channel{From: o.Router, FromPort: o.Port, To: home.Router, ToPort: port}, fabric.Channel{From: home.Router, FromPort: port, To: o.Router, ToPort: o.Port})
			}
		}
		s.router, c.subnetAt[home], terminals = home.Router, s, append(terminals, fabric.Terminal{Name: s.prefix.String(), Router: home.Router, Port: home.Port})
	}
	if c.Fabric, err = fabric.New(routers, channels, terminals); err == nil {
		c.Fabric = c.Fabric.WithLabels(labels)
	}
	return err
}
