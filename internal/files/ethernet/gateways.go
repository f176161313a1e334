package ethernet

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file finds the cables that lead to a gateway, and the entrance of the switch that has it.

// neighbourship is the cables by which an interface reaches its gateway on another switch.
type neighbourship struct {
	from  fabric.RouterID
	ports []fabric.Port
	// minLinks is how many of them it needs. With hidesMinLinks it may need them all.
	minLinks      int
	hidesMinLinks bool
	// mayFailOver says that a port in reserve may take their place, and lead anywhere.
	mayFailOver bool
}

func (d *device) cabledWires(under underside) []wire {
	var cabled []wire
	for _, w := range under.wires {
		if d.isCabled(w.port) {
			cabled = append(cabled, w)
		}
	}
	return cabled
}

// exitOverCables is empty for a hop whose gateway is not known to be behind a cable.
func (c *Capture) exitOverCables(d *device, hop switchfile.Hop, under underside) exit {
	cabled := d.cabledWires(under)
	if cabled == nil {
		return exit{}
	}
	if under.isBridged {
		return c.exitThroughBridge(d, hop, under)
	}

	var e exit
	for _, w := range under.wires {
		switch {
		case d.isSpareElsewhere(w, cabled):
			continue
		case d.endsOutsideBond(w, cabled):
			e.gaps = append(e.gaps, gap{kind: unknownEntrance, where: d.cables[w.port].device.place(d.cables[w.port].port)})
		case d.isCabled(w.port):
			e = e.with(c.cross(d, w, hop))
		default:
			e.gaps = append(e.gaps, d.gapBehind(w.port, underside{wires: []wire{w}}))
		}
	}
	return e
}

// endsOutsideBond reports whether the far end of a bond's member is in none, though that of another is.
func (d *device) endsOutsideBond(member wire, cabled []wire) bool {
	end, isCabled := d.cables[member.port]
	if !isCabled || !end.device.isListed(end.port) || end.device.Links[end.port].Master != "" {
		return false
	}
	return slices.ContainsFunc(cabled, func(w wire) bool {
		other := d.cables[w.port]
		return other.device == end.device && other.device.Links[other.port].Master != ""
	})
}

// isSpareElsewhere reports whether a bond's member is in reserve, and runs beside no active one.
// One that does counts as that one does.
func (d *device) isSpareElsewhere(member wire, cabled []wire) bool {
	if !member.isStandby {
		return false
	}
	far := d.cables[member.port].device
	return !slices.ContainsFunc(cabled, func(w wire) bool { return !w.isStandby && d.cables[w.port].device == far })
}

// exitThroughBridge takes the members that lead straight to the switch with the gateway.
func (c *Capture) exitThroughBridge(d *device, hop switchfile.Hop, under underside) exit {
	var e exit
	cabled := d.cabledWires(under)
	for _, w := range cabled {
		far := d.cables[w.port]
		if d.isSpareElsewhere(w, cabled) {
			continue
		}
		if c.devsWithGateway(far.device, hop, far.device.above(far.port, w.tag)) != nil || d.leadsOnlyTo(far.device, under) {
			e = e.with(c.cross(d, w, hop))
		}
	}
	return e
}

// leadsOnlyTo reports whether every port below an interface leads to one switch.
func (d *device) leadsOnlyTo(far *device, under underside) bool {
	leadsElsewhere := func(w wire) bool { return d.cables[w.port].device != far }
	return under.tunnels == nil && !slices.ContainsFunc(under.wires, leadsElsewhere)
}

// cross follows a packet for a gateway over one cable.
func (c *Capture) cross(d *device, w wire, hop switchfile.Hop) exit {
	end := d.cables[w.port]
	far := end.device
	where := far.place(end.port)
	over := far.above(end.port, w.tag)

	devs := c.devsWithGateway(far, hop, over)
	if devs == nil {
		if why, isUnsure := c.gapAtFarEnd(end, hop, over); isUnsure {
			return exit{gaps: []gap{why}}
		}
		devs = far.withRoutesIfAny(over.devs)
	}

	entrance := c.entranceOf(far, devs[0])
	for _, dev := range devs {
		mayBeBelowAnother := far.uses[dev] < routed && c.mayRouteUnseen(far, dev, hop.Gateway)
		if c.entranceOf(far, dev) != entrance || mayBeBelowAnother {
			return exitToGap(unknownEntrance, where)
		}
	}
	return exit{ways: []way{{port: d.ports[w.port], to: entrance}}}
}

// devsWithGateway keeps those of the interfaces above a port that are known to have a hop's gateway.
func (c *Capture) devsWithGateway(far *device, hop switchfile.Hop, over overside) []string {
	var devs []string
	for _, own := range c.addresses[hop.Gateway] {
		if own.device == far && !own.isShared && slices.Contains(over.devs, own.dev) {
			devs = append(devs, own.dev)
		}
	}
	return devs
}

// gapAtFarEnd says why the switch at the end of a cable may not be the one that routes a hop's packets.
func (c *Capture) gapAtFarEnd(end cableEnd, hop switchfile.Hop, over overside) (why gap, isUnsure bool) {
	far := end.device
	where := far.place(end.port)
	switch {
	case far.link(end.port).IsDown:
		return gap{kind: downLink, where: where}, true
	case over.unseen != "":
		return gap{kind: unknownEntrance, where: where + ", in " + over.unseen}, true
	case over.onward.goesOn() || over.devs == nil:
		return gap{kind: bridgedHop, where: where}, true
	case over.onward.isBridged && far.uses[far.withRoutesIfAny(over.devs)[0]] == unnamed:
		return gap{kind: unknownEntrance, where: where + ", in " + over.devs[0]}, true
	case c.lacksGateway(far, hop):
		return gap{kind: wrongGateway, where: fmt.Sprintf("%v, at %s", hop.Gateway, where)}, true
	}
	return gap{}, false
}

// lacksGateway reports whether the files show that a switch does not have a hop's gateway.
func (c *Capture) lacksGateway(far *device, hop switchfile.Hop) bool {
	holders := c.holdersOf(hop.Gateway)
	isFar := func(own ownAddress) bool { return own.device == far }
	// Unnumbered BGP makes up a link-local gateway, and the same one may stand on every link.
	if !hop.Gateway.IsGlobalUnicast() || slices.ContainsFunc(holders, isFar) {
		return false
	}
	isAround := func(a attachment) bool { return a.prefix.Contains(hop.Gateway) && !isDefault(a.prefix) }
	return holders != nil || far.fib.ShowsEveryTable() && slices.ContainsFunc(far.attachments, isAround)
}

func (d *device) withRoutesIfAny(devs []string) []string {
	withRoutes := slices.DeleteFunc(slices.Clone(devs), func(dev string) bool { return d.uses[dev] == unnamed })
	if len(withRoutes) == 0 {
		return devs
	}
	return withRoutes
}

// mayRouteUnseen reports whether a port may lie below an interface whose members are
// not shown, which is looked up apart, and which may take the packets for a gateway.
func (c *Capture) mayRouteUnseen(d *device, port string, gateway netip.Addr) bool {
	if d.isListed(port) {
		return false
	}
	for dev := range d.uses {
		isApart := d.fib.Entrance(dev) != "" && !d.seemsForManagement(dev) && !d.leadsNowhere(dev)
		if !isApart {
			continue
		}
		unseen := d.below(dev).unseen
		hasGateway := func(own ownAddress) bool { return own.device == d && own.dev == dev }
		// The VLANs of an overlay's VRF have no routers on them, and do not count.
		joinsRouters := d.link(unseen).Kind == switchfile.Bond || d.vrfOf(dev) == "" || d.hasRoutersOn(dev)
		if unseen != "" && (joinsRouters || slices.ContainsFunc(c.addresses[gateway], hasGateway)) {
			return true
		}
	}
	return false
}

// hasRoutersOn reports whether a route has a gateway that lies on an interface's own link.
func (d *device) hasRoutersOn(dev string) bool {
	isThere := func(hop switchfile.Hop) bool {
		return hop.Dev == dev && hop.HasGateway() && !(hop.IsOnLink && hop.Gateway.IsGlobalUnicast())
	}
	return slices.ContainsFunc(d.Actions, func(a switchfile.Action) bool { return slices.ContainsFunc(a.Hops, isThere) })
}

func (c *Capture) addNeighbourships(d *device, ways []way, under underside) {
	cabled := d.cabledWires(under)
	isSpare := func(w wire) bool { return d.isSpareElsewhere(w, cabled) }
	mayFailOver := under.hasBlocked || slices.ContainsFunc(under.wires, isSpare)
	places := map[*device]int{}
	for _, w := range ways {
		far := c.entrances[w.to].device
		if _, isKnown := places[far]; !isKnown {
			places[far] = len(c.neighbourships)
			c.neighbourships = append(c.neighbourships, neighbourship{
				from:          d.id,
				minLinks:      max(1, under.minLinks),
				hidesMinLinks: under.hidesMinLinks,
				mayFailOver:   mayFailOver,
			})
		}
		n := &c.neighbourships[places[far]]
		n.ports = append(n.ports, w.port)
	}
}
