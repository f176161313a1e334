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
	ports []fabric.Port // to other switches, or at last to a subnet
	// local are the hops that lead to no switch. What they do depends on the packet's subnet: see exitToward.
	local []nextHop
	gaps  []gap
	loss  string // why packets are dropped, if some are
}

// with joins two exits, as when a hash may pick either.
func (e exit) with(other exit) exit {
	ports := slices.Concat(e.ports, other.ports)
	slices.Sort(ports)
	return exit{
		ports: slices.Compact(ports),
		local: slices.Concat(e.local, other.local),
		gaps:  slices.Concat(e.gaps, other.gaps),
		loss:  cmp.Or(e.loss, other.loss),
	}
}

func exitToGap(kind gapKind, where string) exit {
	return exit{gaps: []gap{{kind: kind, where: where}}}
}

// findExits finds that of each group of a switch.
func (c *Capture) findExits(d *device) {
	ofHop := map[nextHop]exit{}
	for _, g := range d.groups {
		if g.unsure != "" {
			d.exits = append(d.exits, exitToGap(unsureRoute, fmt.Sprintf("a route of %s %s", d.name, g.unsure)))
			continue
		}

		var e exit
		if g.discards != "" {
			e.loss = "its type is " + g.discards
		}
		for _, hop := range g.hops {
			one, isKnown := ofHop[hop]
			if !isKnown {
				one = c.exitOf(d, hop)
				ofHop[hop] = one
			}
			e = e.with(one)
		}
		d.exits = append(d.exits, e)
	}
}

func (c *Capture) exitOf(d *device, hop nextHop) exit {
	where := d.name + " " + hop.dev
	switch {
	case hop.encapsulated || isTunnel(hop.dev):
		return exitToGap(tunnel, where)
	case hop.linkDown:
		return exitToGap(downLink, where)
	case d.isInForeignTable(hop.dev):
		return exit{gaps: []gap{foreignTableGap(where, d.foreignTables[hop.dev])}}
	case !d.leadsToSwitch(hop.dev):
		return exit{local: []nextHop{hop}}
	}
	return c.exitOverCables(d, hop.dev)
}

// exitOverCables is that of an interface with a port, or a member of its bond, that leads to a switch.
func (c *Capture) exitOverCables(d *device, dev string) exit {
	var e exit
	_, vlan := d.splitVLAN(dev)
	for _, port := range d.portsOf(dev) {
		end, isCabled := d.cables[port]
		if !isCabled {
			e.gaps = append(e.gaps, d.gapBehind(port))
			continue
		}

		far := c.devices[end.device]
		if table := far.tableOfArrivals(end.port, vlan); table != "" {
			e.gaps = append(e.gaps, foreignTableGap(far.name+" "+end.port+vlan, table))
		} else {
			e.ports = append(e.ports, d.ports[port])
		}
	}
	return e
}

// gapBehind says why nothing is known of what lies behind an interface.
func (d *device) gapBehind(dev string) gap {
	port := d.portsOf(dev)[0]
	heard := d.neighbours[port]
	switch {
	case len(heard) == 1:
		return gap{kind: uncaptured, where: fmt.Sprintf("%s, at %s %s", heard[0].name, d.name, port)}
	case len(heard) == 0 && d.isBond(port):
		return gap{kind: unknownBond, where: d.name + " " + port}
	}
	return gap{kind: noNeighbour, where: d.name + " " + dev}
}

// exitToward decides what becomes of the local hops of a switch's exit, for packets to a subnet.
func (c *Capture) exitToward(e exit, device int, to *subnet) exit {
	d := c.devices[device]
	owner := to.ownerIndex(device)

	decided := exit{ports: e.ports, gaps: e.gaps, loss: e.loss}
	for _, hop := range e.local {
		switch {
		case owner >= 0 && c.delivers(hop, to, to.owners[owner]):
			decided = decided.with(exit{ports: []fabric.Port{to.outlets[owner].Port}})
		case d.isManagement(hop.dev):
			decided.loss = "it leads to the management port " + hop.dev
		case !hop.hasGateway() && (hop.dev == "lo" || c.hasServers(device, hop.dev)):
			decided.loss = "it leads to " + hop.dev + ", which has another subnet"
		default:
			decided = decided.with(exit{gaps: []gap{d.gapBehind(hop.dev)}})
		}
	}
	return decided
}

// delivers reports whether a hop of one of a subnet's switches is on an interface that has the subnet.
func (c *Capture) delivers(hop nextHop, to *subnet, owner cableEnd) bool {
	if hop.dev == owner.port {
		return true
	}
	return !hop.hasGateway() && c.isAttached(c.devices[owner.device], to.prefix, hop.dev)
}

func (c *Capture) isAttached(d *device, prefix netip.Prefix, dev string) bool {
	for attached, hop := range c.attachments(d) {
		if attached == prefix && hop.dev == dev {
			return true
		}
	}
	return false
}

func (c *Capture) hasServers(device int, dev string) bool {
	owner := cableEnd{device: device, port: dev}
	return slices.ContainsFunc(c.subnets, func(s *subnet) bool { return slices.Contains(s.owners, owner) })
}

// addExit gives the place of a further exit.
func (d *device) addExit(e exit) int32 {
	d.exits = append(d.exits, e)
	return int32(len(d.exits) - 1)
}

// numberExit is addExit for one from exitToward. Equal ones get the same place.
func (d *device) numberExit(e exit) int32 {
	key := fmt.Sprint(e)
	number, isKnown := d.exitNumbers[key]
	if !isKnown {
		number = d.addExit(e)
		d.exitNumbers[key] = number
	}
	return number
}
