package ethernet

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// This file says which cables routes may cross, before a failure and after it.

// routedCables is what the capture shows of them.
type routedCables struct {
	// carryRoutes marks by channel the cables over which either switch has a route, outside any VRF.
	carryRoutes []bool
	// unknownWay, if set, names a place where a route leaves the known cables, and may come back to another switch.
	unknownWay string
}

func (c *Capture) findRoutedCables() *routedCables {
	cables := &routedCables{carryRoutes: make([]bool, len(c.Fabric.Channels()))}
	var waysOut []string // one for each switch that has any
	for _, d := range c.devices {
		wayOut := ""
		seen := make([]bool, len(d.Actions))
		for _, r := range d.Routes {
			prefix := c.prefixes.All[r.Prefix]
			if !seen[r.Action] && (isDefault(prefix) || isRoutable(prefix)) && d.vrfOfTable(r.Table) == "" {
				seen[r.Action] = true
				c.markCables(cables, d, &d.exits[r.Action])
				wayOut = cmp.Or(wayOut, d.wayOutOf(&d.exits[r.Action]))
			}
		}
		if wayOut != "" {
			waysOut = append(waysOut, wayOut)
		}
	}
	if len(waysOut) > 1 {
		cables.unknownWay = waysOut[0]
	}
	return cables
}

func (c *Capture) markCables(cables *routedCables, d *device, e *exit) {
	for _, w := range e.ways {
		if !c.entrances[w.to].isInVRF() {
			id := c.channelAt(d.id, w.port)
			cables.carryRoutes[id] = true
			cables.carryRoutes[c.Fabric.Reverse(id)] = true
		}
	}
}

// wayOutOf names a place where an exit leads to a router that is not known. It is "" if there is none.
func (d *device) wayOutOf(e *exit) string {
	for _, g := range e.gaps {
		if g.kind != downLink {
			return g.where
		}
	}
	for _, hop := range e.local {
		if hop.HasGateway() && !d.seemsForManagement(hop.Dev) {
			return d.gapBehind(hop.Dev, d.below(hop.Dev)).where
		}
	}
	return ""
}

// remains is what is left of the Fabric.
type remains struct {
	fabric *fabric.Fabric
	works  []bool // by channel of the Fabric: both directions of its cable are left, and its bond is up
	isOut  []bool // by owner: it has failed, or its subnet is left out
	isGone []bool // by owner: it has failed
	// keepsRoutes says that no switch has lost a next hop or a subnet.
	keepsRoutes bool
	// failsOver, if set, names a switch that has lost a next hop, and may reach it by a port in reserve.
	failsOver string
	// weakBond, if set, names a bond that has lost a member, and may need them all.
	weakBond string
	// losesWeakBonds says that such bonds are taken to be down.
	losesWeakBonds bool
}

func (c *Capture) remainsOf(f *fabric.Fabric, losesWeakBonds bool) *remains {
	left := &remains{fabric: f, keepsRoutes: true, losesWeakBonds: losesWeakBonds}
	left.works = make([]bool, len(c.Fabric.Channels()))
	for id, channel := range f.Channels() {
		left.works[c.channelAt(channel.From, channel.FromPort)] = f.Reverse(fabric.ChannelID(id)) != fabric.NoChannel
	}
	for _, n := range c.neighbourships {
		c.checkNeighbourship(left, n)
	}

	for _, o := range c.owners {
		_, terminal := f.AtPort(o.subnet.terminal.Router, o.subnet.terminal.Port)
		isGone := terminal == fabric.NoTerminal
		if len(o.subnet.owners) > 1 {
			isGone = !left.works[c.channelAt(o.outlet.Router, o.outlet.Port)]
		}
		left.isGone = append(left.isGone, isGone)
		left.isOut = append(left.isOut, isGone || int(terminal) >= len(f.Hosts()))
		left.keepsRoutes = left.keepsRoutes && !isGone
	}
	return left
}

// checkNeighbourship takes down all its cables if it has lost too many.
func (c *Capture) checkNeighbourship(left *remains, n neighbourship) {
	hasFailed := func(port fabric.Port) bool { return !left.works[c.channelAt(n.from, port)] }
	working := len(slices.DeleteFunc(slices.Clone(n.ports), hasFailed))
	if working == len(n.ports) {
		return
	}
	if working >= n.minLinks && n.hidesMinLinks {
		left.weakBond = c.devices[n.from].place(c.Fabric.BondName(n.from, n.ports[0]))
	}
	if working >= n.minLinks && !(n.hidesMinLinks && left.losesWeakBonds) {
		return
	}

	left.keepsRoutes = false
	if n.mayFailOver && !left.fabric.IsDead(n.from) {
		left.failsOver = c.devices[n.from].Name + " has a port in reserve"
	}
	for _, port := range n.ports {
		id := c.channelAt(n.from, port)
		left.works[id] = false
		left.works[c.Fabric.Reverse(id)] = false
	}
}
