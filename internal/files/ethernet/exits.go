package ethernet

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// exit is where the next hops of a group lead.
type exit struct {
	ports []fabric.Port // to other switches
	// local are the interfaces of the other hops. One delivers if its subnet is the packet's.
	local []nextHop
	gaps  []gap
	loss  string // why packets are dropped, if some are
}

// resolve finds the exits of a switch's groups.
func (c *Capture) resolve(d *device) {
	known := map[nextHop]exit{}
	for _, g := range d.groups {
		var e exit
		if g.unsure != "" {
			e.gaps = []gap{{kind: unsureRoute, where: fmt.Sprintf("a route of %s %s", d.name, g.unsure)}}
			g.hops = nil
		} else if g.discards != "" {
			e.loss = "its type is " + g.discards
		}
		for _, hop := range g.hops {
			one, ok := known[hop]
			if !ok {
				one = c.exitOf(d, hop)
				known[hop] = one
			}
			e = e.with(one)
		}
		d.exits = append(d.exits, e)
	}
}

func (e exit) with(other exit) exit {
	return exit{
		ports: slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.ports, other.ports)))),
		local: slices.Concat(e.local, other.local),
		gaps:  slices.Concat(e.gaps, other.gaps),
		loss:  cmp.Or(e.loss, other.loss),
	}
}

func (c *Capture) exitOf(d *device, hop nextHop) (e exit) {
	where := d.name + " " + hop.dev
	switch _, vlan := d.split(hop.dev); {
	case hop.encapsulated || isTunnel(hop.dev):
		e.gaps = []gap{{kind: tunnel, where: where}}
	case hop.linkDown:
		e.gaps = []gap{{kind: downLink, where: where}}
	case d.table[hop.dev] != "" && !d.isManagement(hop.dev):
		e.gaps = []gap{{kind: otherTable, where: fmt.Sprintf("%s, in %s", where, d.table[hop.dev])}}
	case !d.leadsToSwitch(hop.dev):
		e.local = []nextHop{hop}
	default:
		for _, port := range d.portsOf(hop.dev) {
			far, cabled := d.cables[port]
			if other := c.devices[far.device]; !cabled {
				e.gaps = append(e.gaps, d.unknownPort(port))
			} else if table := other.foreignTable(far.port, vlan); table != "" {
				e.gaps = append(e.gaps, gap{kind: otherTable, where: fmt.Sprintf("%s %s%s, in %s", other.name, far.port, vlan, table)})
			} else {
				e.ports = append(e.ports, d.ports[port])
			}
		}
	}
	return e
}

// unknownPort says why nothing is known of what lies behind an interface.
func (d *device) unknownPort(dev string) gap {
	ports := d.portsOf(dev)
	switch heard := d.heard[ports[0]]; {
	case len(heard) == 1:
		return gap{kind: uncaptured, where: fmt.Sprintf("%s, at %s %s", heard[0].name, d.name, ports[0])}
	case len(heard) == 0 && d.isBond(ports[0]):
		return gap{kind: unknownBond, where: d.name + " " + ports[0]}
	}
	return gap{kind: noNeighbour, where: d.name + " " + dev}
}

// toward settles what becomes of the local hops of a switch's exit, for packets to a subnet.
func (c *Capture) toward(e exit, device int, to *subnet) exit {
	d := c.devices[device]
	settled := exit{ports: e.ports, gaps: e.gaps, loss: e.loss}
	for _, hop := range e.local {
		own := to.ownedBy(device)
		switch {
		case own >= 0 && (to.owners[own].port == hop.dev || !hop.gateway.IsValid() && c.isAttached(d, to.prefix, hop.dev)):
			settled = settled.with(exit{ports: []fabric.Port{to.outlets[own].Port}})
		case d.isManagement(hop.dev):
			settled.loss = "it leads to the management port " + hop.dev
		case !hop.gateway.IsValid() && (hop.dev == "lo" || c.hasServers(device, hop.dev)):
			settled.loss = "it leads to " + hop.dev + ", which has another subnet"
		default:
			settled = settled.with(exit{gaps: []gap{d.unknownPort(hop.dev)}})
		}
	}
	return settled
}

func (c *Capture) isAttached(d *device, prefix netip.Prefix, dev string) (is bool) {
	c.eachAttachment(d, func(p netip.Prefix, hop nextHop) { is = is || p == prefix && hop.dev == dev })
	return is
}

func (c *Capture) hasServers(device int, dev string) bool {
	return slices.ContainsFunc(c.subnets, func(s *subnet) bool { return slices.Contains(s.owners, cableEnd{device: device, port: dev}) })
}
