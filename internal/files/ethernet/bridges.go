package ethernet

import (
	"maps"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// reach is where the frames of a subnet may go from one of its switches, without being routed.
type reach struct {
	// mayHaveServers says that some go to a port with no switch behind it, or into a tunnel.
	mayHaveServers bool
	// bridgedAway, if set, names a port by which they may go on to a switch that does not route the subnet.
	bridgedAway string
	// peerPorts may bridge them to other switches that do, as in MLAG.
	peerPorts []string
	// mayEnterTunnel also holds if the switch has a tunnel, and does not show what is bridged into it.
	mayEnterTunnel bool
	// vnis are the networks of those tunnels.
	vnis []int
}

// isBarren reports whether the frames come to no server, here or on another switch.
func (r *reach) isBarren() bool {
	return !r.mayHaveServers && r.bridgedAway == "" && r.peerPorts == nil
}

func (o *owner) findReach() reach {
	d := o.device
	var r reach
	for _, dev := range o.devs {
		under := d.below(dev)
		// An interface that is up with nothing below it has members that the links do not show.
		hidesMembers := under.unseen != "" || !under.goesOn() && d.listsOnlySome()
		r.mayHaveServers = r.mayHaveServers || !under.goesOn() || under.isBridged && d.listsOnlySome()
		for _, w := range under.wires {
			if d.isCabled(w.port) {
				o.reachOverCable(&r, w, under.isBridged)
			} else {
				r.mayHaveServers = true
				o.reachSharedWire(&r, w.port)
			}
		}

		for _, name := range under.tunnels {
			r.mayHaveServers = true
			r.mayEnterTunnel = true
			r.vnis = append(r.vnis, d.Links[name].VNI)
		}
		if hidesMembers {
			r.mayHaveServers = true
			r.mayEnterTunnel = r.mayEnterTunnel || d.liveTunnels() != nil
			o.reachUnseen(&r)
		}
	}
	return r
}

func (o *owner) reachOverCable(r *reach, w wire, isBridged bool) {
	end := o.device.cables[w.port]
	far := end.device
	over := far.above(end.port, w.tag)
	isShown := far.isListed(end.port)

	mayBridge := over.onward.goesOn() || over.unseen != "" || !isShown && !far.routesOver(end.port, w.tag)
	mayBridge = mayBridge || over.onward.isBridged && far.listsOnlySome()

	peer := o.subnet.ownerAt(far)
	isOfPeer := func(dev string) bool { return slices.Contains(peer.devs, dev) }
	if peer != nil && (!isShown || slices.ContainsFunc(over.devs, isOfPeer)) {
		if isBridged || mayBridge {
			r.peerPorts = append(r.peerPorts, w.port)
		}
		return
	}

	// A large subnet on nothing but a cable was meant for more than the two ends.
	isOutOfPlace := !isBridged && !isShown && !isTiny(o.subnet.prefix)
	if mayBridge || isOutOfPlace {
		r.bridgedAway = o.device.place(w.port)
	}
}

// reachUnseen takes every cable that may lie below an interface of which that is not shown.
func (o *owner) reachUnseen(r *reach) {
	d := o.device
	for _, port := range slices.Sorted(maps.Keys(d.Neighbours)) {
		link := d.Links[port]
		isFree := !d.isListed(port) || link.Master != "" && !link.IsDown && d.vrfOf(port) == ""
		if !isFree || d.routesOver(port, untagged) {
			continue
		}

		end, isCabled := d.cables[port]
		if !isCabled {
			o.reachSharedWire(r, port)
		} else if end.device != d && !end.device.routesOver(end.port, untagged) {
			o.reachOverCable(r, wire{port: port, tag: unknownTag}, true)
		}
	}
}

// reachSharedWire is for a port without a known cable, which may hear captured switches all the same.
func (o *owner) reachSharedWire(r *reach, port string) {
	d := o.device
	doesNotRoute := func(far *device) bool { return o.subnet.ownerAt(far) == nil }
	if slices.ContainsFunc(d.heardSwitches[port], doesNotRoute) && !d.seemsForManagement(port) {
		r.bridgedAway = d.place(port)
	}
}

// liveTunnels lists those that are up.
func (d *device) liveTunnels() []string {
	isOther := func(dev string) bool {
		link := d.link(dev)
		return link.Kind != switchfile.Tunnel || link.IsDown
	}
	if tunnels := slices.DeleteFunc(slices.Clone(d.interfaces), isOther); len(tunnels) > 0 {
		return tunnels
	}
	return nil
}
