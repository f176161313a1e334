package ethernet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// entrance is those interfaces of a switch whose packets it looks up alike. Most switches have one.
// The first entrances of a capture are the usual ones of its switches, in their order.
type entrance struct {
	device *device
	name   string // as fib gives it
}

// way leaves a switch by a port.
type way struct {
	port fabric.Port
	to   int32 // the entrance of the next switch, or arrived
}

const arrived = -1

// exit is what a switch does with some packets. A hash may pick any of its ways.
type exit struct {
	at   fabric.RouterID
	ways []way
	gaps []gap
	loss string // why packets are dropped, if some are
	// doubt, if set, says why it is open which of all this happens.
	doubt string

	// What these do depends on the packet's subnet: see exitToward.
	local    []switchfile.Hop // they lead to no switch
	receives bool             // the switch takes the packet for itself
}

// with joins two exits, as when a hash may pick either.
func (e exit) with(other exit) exit {
	e.ways = slices.Concat(e.ways, other.ways)
	slices.SortFunc(e.ways, func(a, b way) int { return cmp.Or(cmp.Compare(a.port, b.port), cmp.Compare(a.to, b.to)) })
	e.ways = slices.Compact(e.ways)
	e.gaps = slices.Concat(e.gaps, other.gaps)
	e.local = slices.Concat(e.local, other.local)
	e.loss = cmp.Or(e.loss, other.loss)
	return e
}

func (e *exit) dependsOnSubnet() bool { return e.local != nil || e.receives }

func exitToGap(kind gapKind, where string) exit { return exit{gaps: []gap{{kind: kind, where: where}}} }

// exitList keeps each exit once, of those that depend on no subnet any more.
type exitList struct {
	all     []exit
	numbers map[string]int32
	key     []byte // kept to spare allocations
}

// number keeps a copy of the ways, so that the caller may use them again.
func (l *exitList) number(at fabric.RouterID, e exit) int32 {
	l.key = binary.LittleEndian.AppendUint32(l.key[:0], uint32(at))
	l.key = binary.LittleEndian.AppendUint32(l.key, uint32(len(e.ways)))
	for _, w := range e.ways {
		l.key = binary.LittleEndian.AppendUint32(l.key, uint32(w.port))
		l.key = binary.LittleEndian.AppendUint32(l.key, uint32(w.to))
	}
	if e.gaps != nil || e.loss != "" || e.doubt != "" {
		l.key = fmt.Appendf(l.key, "%q %q %v", e.loss, e.doubt, e.gaps)
	}
	if number, isKnown := l.numbers[string(l.key)]; isKnown {
		return number
	}

	if l.numbers == nil {
		l.numbers = map[string]int32{}
	}
	e.at = at
	e.ways = slices.Clone(e.ways)
	l.numbers[string(l.key)] = int32(len(l.all))
	l.all = append(l.all, e)
	return int32(len(l.all) - 1)
}

// entranceOf finds that of an interface, or adds it.
func (c *Capture) entranceOf(d *device, dev string) int32 {
	name := d.fib.Entrance(dev)
	number, isKnown := d.entrances[name]
	if !isKnown {
		number = int32(len(c.entrances))
		c.entrances = append(c.entrances, entrance{device: d, name: name})
		d.entrances[name] = number
		d.entranceList = append(d.entranceList, number)
	}
	return number
}

func (e entrance) isInVRF() bool { return e.device.fib.VRFOf(e.name) != nil }

// findExits finds that of each action of each switch.
func (c *Capture) findExits() error {
	for _, d := range c.devices {
		d.entrances = map[string]int32{}
		c.entranceOf(d, "")
		d.markRoutedPorts()
	}

	for _, d := range c.devices {
		// After a failure, packets may come by an interface that no route leads to now.
		for _, dev := range d.fib.NamedByRules() {
			if dev != fib.Own && !d.seemsForManagement(dev) {
				c.entranceOf(d, dev)
			}
		}
		ofHop := map[routeHop]exit{}
		for i := range d.Actions {
			d.exits = append(d.exits, c.exitOfAction(d, &d.Actions[i], ofHop))
		}
		d.attachments = slices.DeleteFunc(d.attachments, func(a attachment) bool { return d.exits[a.action].ways != nil })
	}
	return nil
}

func (d *device) markRoutedPorts() {
	d.routedWires = map[wire]bool{}
	for dev, use := range d.uses {
		if under := d.below(dev); use >= routed && !under.isBridged {
			for _, w := range under.wires {
				d.routedWires[wire{port: w.port, tag: w.tag}] = true
			}
		}
	}
}

// routesOver reports whether the switch routes the frames with a tag on a port.
// A port that routes only some VLANs may bridge the rest.
func (d *device) routesOver(port string, tag int) bool {
	return d.routedWires[wire{port: port, tag: tag}] || d.routedWires[wire{port: port}]
}

// routeHop is a hop, and whether a protocol has found it. One of those needs no gateway on a link between two switches.
type routeHop struct {
	switchfile.Hop
	isLearned bool
}

// exitOfAction takes the exits of the hops that have been met, and adds to them.
func (c *Capture) exitOfAction(d *device, action *switchfile.Action, ofHop map[routeHop]exit) exit {
	switch {
	case isForSwitch(action.Type):
		return exit{receives: true}
	case fib.Discards(action.Type):
		return exit{loss: "the route drops it: its type is " + string(action.Type)}
	case action.Type == switchfile.Throw:
		return exit{}
	case action.Type != switchfile.Unicast || action.Hops == nil:
		return exitToGap(unsureRoute, fmt.Sprintf("a route of %s has the type %s, and no next hop to follow",
			d.Name, action.Type))
	}

	var e exit
	for _, hop := range action.Hops {
		if hop.IsDead {
			continue
		}
		key := routeHop{Hop: hop, isLearned: isLearned(action)}
		one, isKnown := ofHop[key]
		if !isKnown {
			one = c.exitOfHop(d, key)
			ofHop[key] = one
		}
		e = e.with(one)
	}
	return e
}

func (c *Capture) exitOfHop(d *device, of routeHop) exit {
	hop := of.Hop
	link := d.link(hop.Dev)
	under := d.below(hop.Dev)
	switch {
	case isWrapped(hop) || link.Kind == switchfile.Tunnel:
		return exitToGap(tunnel, d.place(hop.Dev))
	case hop.IsLinkDown || link.IsDown:
		return exitToGap(downLink, d.place(hop.Dev))
	case !hop.HasGateway() && (!of.isLearned || under.isBridged):
		return exit{local: []switchfile.Hop{hop}}
	}

	e := c.exitOverCables(d, hop, under)
	if e.ways == nil && e.gaps == nil {
		return exit{local: []switchfile.Hop{hop}}
	}
	c.addNeighbourships(d, e.ways, under)
	return e
}

// exitToward decides what depends on the subnet that the packets are for.
func (c *Capture) exitToward(d *device, e exit, to *subnet) exit {
	owner := to.ownerAt(d)
	decided := exit{ways: e.ways, gaps: e.gaps, loss: e.loss}
	if e.receives && to.isTunnelEnd && owner != nil {
		decided = owner.delivery()
	} else if e.receives {
		decided.loss = "the route drops it: the switch takes those addresses for its own"
	}

	for _, hop := range e.local {
		if owner != nil && c.delivers(hop, owner) {
			decided = decided.with(owner.delivery())
		} else {
			decided = decided.with(c.exitElsewhere(d, hop, to))
		}
	}
	return decided
}

// delivers reports whether a hop is on an interface that has the subnet, and leads to no switch there.
func (c *Capture) delivers(hop switchfile.Hop, o *owner) bool {
	comesToNobody := o.reach.isBarren() && !o.subnet.isTunnelEnd
	return slices.Contains(o.devs, hop.Dev) && c.holdersOf(hop.Gateway) == nil && !comesToNobody
}

// exitElsewhere is that of a local hop which does not lead to the packet's subnet.
func (c *Capture) exitElsewhere(d *device, hop switchfile.Hop, to *subnet) exit {
	const drops = "the route drops it: it leads to "
	under := d.below(hop.Dev)
	isSameSubnet := func(a attachment) bool { return a.dev == hop.Dev && a.prefix == to.prefix && a.isConnected }
	switch {
	case d.isVRF(hop.Dev):
		return exitToGap(unsureRoute, fmt.Sprintf("a route of %s leads into the VRF %s", d.Name, hop.Dev))
	case d.leadsNowhere(hop.Dev):
		return exit{loss: drops + hop.Dev + ", which has no cable"}
	case !hop.HasGateway() && slices.ContainsFunc(d.attachments, isSameSubnet):
		return exitToGap(samePrefix, fmt.Sprintf("%s, which has %v too", d.place(hop.Dev), to.prefix))
	case d.seemsForManagement(hop.Dev):
		return exit{loss: drops + "the management port " + hop.Dev}
	case hop.HasGateway():
		return exit{gaps: []gap{d.gapBehind(hop.Dev, under)}}
	case c.hasServers(d, hop.Dev):
		return exit{loss: drops + hop.Dev + ", which has another subnet"}
	case under.isBridged || d.cabledWires(under) == nil:
		return exit{gaps: []gap{d.gapBehind(hop.Dev, under)}}
	}
	// Whether the next switch answers for an address that it only routes is one of its settings.
	return exitToGap(unsureRoute, fmt.Sprintf("a route of %s leads to %s, and names no gateway", d.Name, hop.Dev))
}

// hasServers reports whether an interface surely leads to servers, and to no switch.
func (c *Capture) hasServers(d *device, dev string) bool {
	isThere := func(o *owner) bool { return o.device == d && slices.Contains(o.devs, dev) && o.subnet.doubt == "" }
	return d.cabledWires(d.below(dev)) == nil && slices.ContainsFunc(c.owners, isThere)
}

// gapBehind says why nothing is known of what lies behind an interface.
func (d *device) gapBehind(dev string, under underside) gap {
	switch {
	case under.tunnels != nil:
		return gap{kind: tunnel, where: d.place(dev)}
	case under.unseen != "" && d.link(under.unseen).Kind == switchfile.Bond:
		return gap{kind: unknownBond, where: d.place(under.unseen)}
	case under.isBridged && d.cabledWires(under) != nil:
		return gap{kind: bridgedHop, where: d.place(dev)}
	case under.wires == nil && under.unseen == "":
		return gap{kind: downLink, where: d.place(dev)}
	}

	for _, w := range under.wires {
		if heard := d.Neighbours[w.port]; len(heard) == 1 && !d.isCabled(w.port) {
			return gap{kind: uncaptured, where: fmt.Sprintf("%s, at %s", heard[0].Name, d.place(w.port))}
		}
	}
	return gap{kind: noNeighbour, where: d.place(dev)}
}
