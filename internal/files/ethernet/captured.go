package ethernet

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// traffic is what the captured routes share with the settled ones: subnets that send to those of their own family.
type traffic struct {
	capture *Capture
	fabric  *fabric.Fabric
	subnets []*subnet // by terminal
}

func (c *Capture) trafficOn(f *fabric.Fabric) traffic {
	t := traffic{capture: c, fabric: f}
	for _, terminal := range f.Terminals() {
		t.subnets = append(t.subnets, c.subnetAt[fabric.Outlet{Router: terminal.Router, Port: terminal.Port}])
	}
	return t
}

func (t *traffic) Fabric() *fabric.Fabric { return t.fabric }
func (t *traffic) Lanes() int             { return 1 }

func (t *traffic) sends(src, dst fabric.TerminalID) bool {
	areHosts := int(max(src, dst)) < len(t.fabric.Hosts())
	return areHosts && t.subnets[src].addressBits() == t.subnets[dst].addressBits()
}

func (t *traffic) isSwitch(r fabric.RouterID) bool { return int(r) < len(t.capture.devices) }

// hopAt is the hop by which a packet leaves a port.
func (t *traffic) hopAt(r fabric.RouterID, port fabric.Port) route.Hop {
	channel, terminal := t.fabric.AtPort(r, port)
	return route.Hop{Channel: channel, Terminal: terminal}
}

// nextAtSubnet is Next for the router of a subnet that has several switches. It delivers what comes from those,
// and sends to any but the ones to avoid, which may be nil.
func (t *traffic) nextAtSubnet(buf []route.Hop, at fabric.RouterID, from route.Hop, avoid []bool) []route.Hop {
	if from.Channel != fabric.NoChannel {
		return append(buf, route.AtTerminal(t.fabric.Attached(at)[0]))
	}
	for id, end := t.fabric.Out(at); id < end; id++ {
		if avoid == nil || !avoid[t.fabric.Channels()[id].To] {
			buf = append(buf, route.Over(id, 0))
		}
	}
	return buf
}

// captured is the routes as the switches have them. The tag of a header is the class of its address.
// Packets go to no switch from which they would end where nothing is known; the scope has those gaps.
type captured struct {
	traffic
	hops [][][]route.Hop // by switch and exit
}

// Captured gives the routes on the Fabric, in which some hosts may be set aside.
func (c *Capture) Captured(f *fabric.Fabric) *route.Design {
	r := &captured{traffic: c.trafficOn(f), hops: make([][][]route.Hop, len(c.devices))}
	for at, d := range c.devices {
		for _, e := range d.exits {
			r.hops[at] = append(r.hops[at], r.hopsOf(fabric.RouterID(at), e))
		}
	}
	traits := route.Traits{Hashing: route.SteadilyHashed, Scope: c.Scope, NameEntry: r.nameEntry}
	return &route.Design{Routing: r, Traits: traits}
}

// hopsOf gives none for an exit that drops some packets, so that the loss shows.
func (r *captured) hopsOf(at fabric.RouterID, e exit) []route.Hop {
	if e.loss != "" {
		return nil
	}
	var hops []route.Hop
	for _, port := range e.ports {
		hops = append(hops, r.hopAt(at, port))
	}
	return hops
}

func (r *captured) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if !r.sends(src, dst) {
		return buf
	}
	for tag, class := range r.subnets[dst].classes {
		isFollowed := func(owner cableEnd) bool { return !class.endsUnknown[owner.device] }
		if class.endsUnknown == nil || slices.ContainsFunc(r.subnets[src].owners, isFollowed) {
			buf = append(buf, route.Header{Dest: dst, Tag: int32(tag)})
		}
	}
	return buf
}

func (r *captured) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	class := r.subnets[h.Dest].classes[h.Tag]
	if !r.isSwitch(at) {
		return r.nextAtSubnet(buf, at, from, class.endsUnknown)
	}
	taken := class.choices[at].exit
	if taken == noRoute {
		return buf
	}
	if class.endsUnknown == nil {
		return append(buf, r.hops[at][taken]...)
	}

	for _, hop := range r.hops[at][taken] {
		to := hop.Router(r.fabric)
		leadsToSwitch := hop.Channel != fabric.NoChannel && r.isSwitch(to)
		if !leadsToSwitch || !class.endsUnknown[to] {
			buf = append(buf, hop)
		}
	}
	return buf
}

// nameEntry is [route.Traits.NameEntry].
func (r *captured) nameEntry(at fabric.RouterID, h route.Header) (entry, loss string) {
	if !r.isSwitch(at) {
		return "", ""
	}
	taken := r.subnets[h.Dest].classes[h.Tag].choices[at]
	if taken.exit == noRoute {
		return "", "the switch has no route for it"
	}

	prefix := r.capture.prefixes[taken.prefix].String()
	if why := r.capture.devices[at].exits[taken.exit].loss; why != "" {
		return prefix, "the route drops it: " + why
	}
	return prefix, ""
}
