package ethernet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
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
	return slices.ContainsFunc(d.portsOf(dev), func(port string) bool {
		_, cabled := d.cables[port]
		return cabled
	})
}

// isTiny reports whether a subnet has room for little more than the two ends of a link.
func isTiny(p netip.Prefix) bool { return p.Bits() >= p.Addr().BitLen()-2 }

func (d *device) hasGatewayIn(p netip.Prefix) bool {
	return slices.ContainsFunc(d.groups, func(g group) bool {
		return slices.ContainsFunc(g.hops, func(hop nextHop) bool { return p.Contains(hop.gateway) })
	})
}

// announced marks the prefixes, but for the default, that some switch routes to another.
func (c *Capture) announced() func(netip.Prefix) bool {
	marks := make([]bool, len(c.prefixes))
	for _, d := range c.devices {
		onward := make([]bool, len(d.groups))
		for i, g := range d.groups {
			onward[i] = slices.ContainsFunc(g.hops, func(hop nextHop) bool { return hop.gateway.IsValid() && d.leadsToSwitch(hop.dev) })
		}
		for _, r := range d.rows {
			marks[r.prefix] = marks[r.prefix] || onward[r.group]
		}
	}
	return func(p netip.Prefix) bool {
		for bits := p.Bits(); bits > 0; bits-- {
			if number, known := c.numbers[netip.PrefixFrom(p.Addr(), bits).Masked()]; known && marks[number] {
				return true
			}
		}
		return false
	}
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

func (c *Capture) useOf(s *subnet, isAnnounced bool) use {
	all := func(holds func(d *device, dev string) bool) bool {
		return !slices.ContainsFunc(s.owners, func(o cableEnd) bool { return !holds(c.devices[o.device], o.port) })
	}
	asked := len(c.opt.Subnets) > 0
	tiny := isTiny(s.prefix)
	switch hasGateway := tiny && !all(func(d *device, _ string) bool { return !d.hasGatewayIn(s.prefix) }); {
	case len(s.owners) > 1 && (all((*device).leadsToSwitch) || hasGateway), tiny && all((*device).leadsToSwitch):
		return forLink
	case !all(func(d *device, dev string) bool { return !d.leadsToSwitch(dev) }):
		return bridged
	// Servers may sit on a port that is named like one for management. Then other switches have routes to them.
	case all((*device).isManagement) && (!isAnnounced || len(s.owners) > 2), !asked && len(s.owners) == len(c.devices) && len(s.owners) > 2:
		return forManagement
	case tiny && !isAnnounced && (hasGateway || !asked) && all(func(d *device, _ string) bool { return len(d.cables) > 0 }):
		return unused
	case hasGateway && !asked:
		return perhapsLink
	}
	return forServers
}

var loopbackName = regexp.MustCompile(`(?i)^(?:lo\d*$|lo[:.]|loopback|dummy)`)

func (c *Capture) findSubnets(context.Context) error {
	found := map[netip.Prefix]*subnet{}
	isAnnounced := c.announced()
	for i, d := range c.devices {
		c.eachAttachment(d, func(p netip.Prefix, hop nextHop) {
			if !isRoutable(p) || loopbackName.MatchString(hop.dev) || hop.linkDown {
				return
			}
			if found[p] == nil {
				found[p] = &subnet{prefix: p}
			}
			if found[p].ownedBy(i) < 0 {
				found[p].owners = append(found[p].owners, cableEnd{device: i, port: hop.dev})
			}
		})
	}
	var others []cableEnd
	for _, p := range slices.SortedFunc(maps.Keys(found), netip.Prefix.Compare) {
		s := found[p]
		where := fmt.Sprintf("%v, at %s %s", p, c.devices[s.owners[0].device].name, s.owners[0].port)
		switch use := c.useOf(s, isAnnounced(p)); {
		case use == forServers && !c.isWanted(p):
			others = append(others, s.owners...)
		case !c.isWanted(p) || use == forLink || c.isHostOfLast(s):
		case use == forServers:
			c.subnets = append(c.subnets, s)
		case use == forManagement:
			c.managed = append(c.managed, p.String())
		case use == unused:
			c.unused = append(c.unused, where)
		default:
			c.meet(gap{kind: map[bool]gapKind{true: layerTwo, false: unclearSubnet}[use == bridged], where: where})
		}
	}
	c.findLeaves(others)
	for _, within := range c.opt.Subnets {
		if !slices.ContainsFunc(c.subnets, func(s *subnet) bool { return contains(within, s.prefix) }) {
			return fmt.Errorf("%s: no switch has a servers' subnet within %v in its main table", option.Subnets, within)
		}
	}
	if len(c.subnets) > maxSubnets {
		return fmt.Errorf("the switches have more than the limit of %d servers' subnets; keep some with %s", maxSubnets, option.Subnets)
	}
	if len(c.subnets) < 2 {
		return errors.New("the switches have fewer than two servers' subnets, so nothing would be checked; such a subnet is in the main table, on a port that leads to no other switch")
	}
	return nil
}

// findLeaves adds to the switches of the checked subnets those of others, unless they stand right above the first.
func (c *Capture) findLeaves(others []cableEnd) {
	isLeaf := make([]bool, len(c.devices))
	for _, s := range c.subnets {
		for _, o := range s.owners {
			isLeaf[o.device] = true
		}
	}
	for i, d := range c.devices {
		isAbove := slices.ContainsFunc(slices.Collect(maps.Values(d.cables)), func(far cableEnd) bool { return isLeaf[far.device] })
		if isLeaf[i] || !isAbove && slices.ContainsFunc(others, func(o cableEnd) bool { return o.device == i }) {
			c.leaves = append(c.leaves, fabric.RouterID(i))
		}
	}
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
	var portNames [][]string
	for _, d := range c.devices {
		names := append([]string{""}, slices.SortedFunc(maps.Keys(d.cables), naturally)...)
		d.ports = map[string]fabric.Port{}
		for port, name := range names[1:] {
			d.ports[name] = fabric.Port(port + 1)
		}
		routers = append(routers, fabric.Router{Name: d.name})
		portNames = append(portNames, names)
	}
	for i, d := range c.devices {
		for name, far := range d.cables {
			channels = append(channels, fabric.Channel{
				From:     fabric.RouterID(i),
				FromPort: d.ports[name],
				To:       fabric.RouterID(far.device),
				ToPort:   c.devices[far.device].ports[far.port],
			})
		}
	}
	c.subnetAt = map[fabric.Outlet]*subnet{}
	for _, s := range c.subnets {
		for _, o := range s.owners {
			s.outlets = append(s.outlets, fabric.Outlet{Router: fabric.RouterID(o.device), Port: fabric.Port(len(portNames[o.device]))})
			portNames[o.device] = append(portNames[o.device], o.port)
		}
		home := s.outlets[0]
		if len(s.owners) > 1 {
			home, routers = fabric.Outlet{Router: fabric.RouterID(len(routers))}, append(routers, fabric.Router{Name: s.prefix.String()})
			for i, o := range s.outlets {
				port := fabric.Port(i + 1)
				channels = append(channels, fabric.Channel{From: o.Router, FromPort: o.Port, To: home.Router, ToPort: port}, fabric.Channel{
					From:     home.Router,
					FromPort: port,
					To:       o.Router,
					ToPort:   o.Port,
				})
			}
		}
		s.router, c.subnetAt[home], terminals = home.Router, s, append(terminals, fabric.Terminal{
			Name:   s.prefix.String(),
			Router: home.Router,
			Port:   home.Port,
		})
	}
	c.Fabric, err = fabric.New(routers, channels, terminals)
	if err == nil {
		c.Fabric = c.Fabric.WithPortNames(portNames).WithSwitches(len(c.devices)).WithTechnology(fabric.Ethernet)
	}
	return err
}
