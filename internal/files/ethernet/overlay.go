package ethernet

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/option"
)

// This file finds the ends of tunnels, as in EVPN. PFC acts on the packets that they send each other.

// overlay is what the switches show of their tunnels.
type overlay struct {
	// ends says where each address at which a tunnel ends was found.
	ends map[netip.Addr]string
	// vrfs are those with routes through tunnels.
	vrfs map[string]*overlayVRF
	// subnets are those that may be bridged or routed through them, whether or not they are checked.
	subnets []*subnet
	// switches are those that show tunnels, or routes through them.
	switches []*device
	// isCrossed has the switches to which another routes the packets for an end.
	isCrossed map[*device]bool
	// gaps count if the traffic of the tunnels does.
	gaps []gap
}

type overlayVRF struct {
	// entrances has an interface of each switch with such routes, and prefixes what those routes are for.
	entrances map[*device]string
	prefixes  map[int32]bool
}

// carries reports whether the traffic of a subnet may run through tunnels.
func (o *overlay) carries(s *subnet) bool {
	return o.vrfs[s.vrf] != nil || slices.ContainsFunc(s.owners, func(at *owner) bool { return at.reach.mayEnterTunnel })
}

func (c *Capture) findOverlay() {
	c.overlay = overlay{ends: map[netip.Addr]string{}, vrfs: map[string]*overlayVRF{}}
	for _, d := range c.devices {
		hasRoutes := c.findOverlayRoutes(d)
		for _, dev := range d.liveTunnels() {
			c.overlay.addEnd(d.Links[dev].Local, d.place(dev))
			c.overlay.addEnd(d.Links[dev].Remote, d.place(dev))
		}
		if hasRoutes || d.liveTunnels() != nil {
			c.overlay.switches = append(c.overlay.switches, d)
		}
	}
	c.findCrossed()
	c.findGapsOfOverlay()
}

func (c *Capture) findCrossed() {
	c.overlay.isCrossed = map[*device]bool{}
	for address := range c.overlay.ends {
		prefix, isRouted := c.prefixes.Find(prefixOfOne(address))
		if !isRouted {
			continue
		}
		for _, d := range c.devices {
			for place := range d.fib.RoutesFor(prefix, switchfile.MainTable) {
				for _, w := range d.exits[d.Routes[place].Action].ways {
					c.overlay.isCrossed[c.entrances[w.to].device] = true
				}
			}
		}
	}
}

func (o *overlay) addEnd(address netip.Addr, where string) {
	if address.IsGlobalUnicast() && o.ends[address] == "" {
		o.ends[address] = where
	}
}

// findOverlayRoutes reports whether a VRF of the switch has routes through tunnels.
func (c *Capture) findOverlayRoutes(d *device) (hasAny bool) {
	farEnds := map[int32][]netip.Addr{} // by action
	hasCables := map[string]bool{}      // by VRF
	for _, r := range d.Routes {
		name := d.vrfOfTable(r.Table)
		if name == "" {
			continue
		}
		ends, isKnown := farEnds[r.Action]
		if !isKnown {
			ends = d.farEndsOf(r.Action)
			farEnds[r.Action] = ends
		}
		hasCables[name] = hasCables[name] || d.exits[r.Action].ways != nil

		for _, end := range ends {
			hasAny = true
			c.overlay.addEnd(end, "a route of "+d.Name)
			c.overlay.addRoute(d, r, name)
		}
	}

	for _, name := range slices.Sorted(maps.Keys(hasCables)) {
		if vrf := c.overlay.vrfs[name]; hasCables[name] && vrf != nil && vrf.entrances[d] != "" {
			c.overlay.gaps = append(c.overlay.gaps, gap{kind: tunnelToCable, where: d.place(name)})
		}
	}
	return hasAny
}

func (o *overlay) addRoute(d *device, r switchfile.Route, name string) {
	if o.vrfs[name] == nil {
		o.vrfs[name] = &overlayVRF{entrances: map[*device]string{}, prefixes: map[int32]bool{}}
	}
	if o.vrfs[name].entrances[d] == "" {
		o.vrfs[name].entrances[d] = d.fib.VRFOfTable(r.Table).Entrance()
	}
	o.vrfs[name].prefixes[r.Prefix] = true
}

// farEndsOf lists those of the tunnels that an action in a VRF takes. EVPN gives such an end as the gateway.
func (d *device) farEndsOf(action int32) []netip.Addr {
	var ends []netip.Addr
	for _, hop := range d.Actions[action].Hops {
		under := d.below(hop.Dev)
		mayBeTunnel := under.tunnels != nil || under.unseen != "" && d.link(under.unseen).Kind != switchfile.Bond
		switch {
		case hop.Tunnel.IsValid():
			ends = append(ends, hop.Tunnel)
		case mayBeTunnel && hop.IsOnLink && d.exits[action].ways == nil && hop.Gateway.Unmap().IsGlobalUnicast():
			ends = append(ends, hop.Gateway.Unmap())
		}
	}
	return ends
}

func (c *Capture) findGapsOfOverlay() {
	o := &c.overlay
	hasEnd := map[*device]bool{}
	for _, address := range slices.SortedFunc(maps.Keys(o.ends), netip.Addr.Compare) {
		end := c.tunnelEnd(address)
		for _, at := range end.owners {
			hasEnd[at.device] = true
		}
		if end.owners == nil {
			o.gaps = append(o.gaps, gap{kind: unknownEnd, where: fmt.Sprintf("%v, named by %s", address, o.ends[address])})
		}
	}

	for _, d := range o.switches {
		if !hasEnd[d] || len(o.ends) == 1 {
			where := d.Name
			if tunnels := d.liveTunnels(); tunnels != nil {
				where = d.place(tunnels[0])
			}
			o.gaps = append(o.gaps, gap{kind: tunnel, where: where})
		}
	}
	c.findSwitchesWithoutLinks(hasEnd)
}

// findSwitchesWithoutLinks notes those that may have tunnels as others do, and do not show their interfaces.
func (c *Capture) findSwitchesWithoutLinks(hasEnd map[*device]bool) {
	showsEnd := func(d *device) bool {
		return slices.ContainsFunc(d.liveTunnels(), func(dev string) bool { return d.Links[dev].Local.IsValid() })
	}
	if !slices.ContainsFunc(c.overlay.switches, showsEnd) {
		return
	}
	for _, d := range c.devices {
		if !hasEnd[d] && c.mayHideTunnels(d) {
			c.overlay.gaps = append(c.overlay.gaps, gap{kind: tunnel, where: d.Name + ", whose links are not shown"})
		}
	}
}

// mayHideTunnels reports whether the ports of a switch are not listed, and its routes leave room for a bridge.
// Where they do not name every interface, that is taken of any switch but the spines that join the tunnels' ends.
func (c *Capture) mayHideTunnels(d *device) bool {
	isListedPort := func(port string) bool { return d.isListed(port) && d.vrfOf(port) == "" }
	if slices.ContainsFunc(slices.Collect(maps.Keys(d.cables)), isListedPort) || d.liveTunnels() != nil {
		return false
	}
	isUnseen := func(dev string) bool { return !d.leadsNowhere(dev) && d.below(dev).unseen != "" }
	return !d.fib.ShowsEveryTable() && !c.joinsEnds(d) || slices.ContainsFunc(d.interfaces, isUnseen)
}

// joinsEnds reports whether a switch passes packets for the ends, and is cabled to several switches with tunnels.
func (c *Capture) joinsEnds(d *device) bool {
	withTunnels := map[*device]bool{}
	for _, far := range d.cables {
		if slices.Contains(c.overlay.switches, far.device) {
			withTunnels[far.device] = true
		}
	}
	return c.overlay.isCrossed[d] && len(withTunnels) > 1
}

// tunnelEnd has no owners if no switch is known to have the address.
func (c *Capture) tunnelEnd(address netip.Addr) *subnet {
	end := &subnet{subnetKey: subnetKey{prefix: prefixOfOne(address)}, isTunnelEnd: true}
	for _, own := range c.holdersOf(address) {
		if own.vrf == "" {
			end.attach(own.device, fib.Own)
		}
	}
	return end
}

// addTunnelEnds adds those whose traffic is checked. The subnets that are shut in their VRFs are wanted too.
func (c *Capture) addTunnelEnds(shutIn []*subnet) error {
	o := &c.overlay
	servers := slices.Concat(c.subnets, shutIn)
	checksAll := len(c.opt.Subnets) == 0 || slices.ContainsFunc(servers, o.carries)

	addresses := map[netip.Addr]bool{}
	for address := range o.ends {
		if checksAll || c.isWanted(prefixOfOne(address)) {
			addresses[address] = true
		}
	}
	for _, within := range c.opt.Subnets {
		holdsServers := func(s *subnet) bool { return fib.Contains(within, s.prefix) }
		if !slices.ContainsFunc(servers, holdsServers) && !c.addLoopbacks(addresses, within) {
			return fmt.Errorf("%s: no switch has a servers' subnet within %v, or shows a loopback address there",
				option.Subnets, within)
		}
	}

	for address := range addresses {
		if end := c.tunnelEnd(address); end.owners != nil {
			c.subnets = append(c.subnets, end)
		}
	}
	if checksAll {
		c.lacks.note(o.gaps...)
	}
	return nil
}

// addLoopbacks reports whether a prefix holds any, or the end of a tunnel.
func (c *Capture) addLoopbacks(addresses map[netip.Addr]bool, within netip.Prefix) (holdsAny bool) {
	// Beside ends that were found, such a prefix is that of all loopbacks, and the spines have some of them.
	holdsFound := slices.ContainsFunc(slices.Collect(maps.Keys(c.overlay.ends)), within.Contains)
	isLoopback := func(own ownAddress) bool {
		mayBeEnd := !holdsFound || c.mayHideTunnels(own.device)
		return own.vrf == "" && !own.isShared && (own.dev == "" || own.device.leadsNowhere(own.dev)) && mayBeEnd
	}
	for address, holders := range c.addresses {
		if !within.Contains(address) || !address.IsGlobalUnicast() {
			continue
		}
		if c.overlay.ends[address] != "" || slices.ContainsFunc(holders, isLoopback) {
			addresses[address] = true
			holdsAny = true
		}
	}
	return holdsAny
}
