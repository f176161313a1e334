package ethernet

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// traffic is what both the captured routes and the settled ones have: subnets that send to those of their own family.
type traffic struct {
	capture *Capture
	fabric  *fabric.Fabric
	subnets []*subnet // by terminal
}

func (c *Capture) trafficOn(f *fabric.Fabric) traffic {
	t := traffic{capture: c, fabric: f, subnets: nil}
	for _, terminal := range f.Terminals() {
		t.subnets = append(t.subnets, c.subnetAt[fabric.Outlet{Router: terminal.Router, Port: terminal.Port}])
	}
	return t
}

func (t *traffic) Fabric() *fabric.Fabric { return t.fabric }
func (t *traffic) Lanes() int             { return 1 }

func (t *traffic) sends(src, dst fabric.TerminalID) bool {
	return int(max(src, dst)) < len(t.fabric.Hosts()) && t.subnets[src].prefix.Addr().Is6() == t.subnets[dst].prefix.Addr().Is6()
}

func (t *traffic) isSwitch(r fabric.RouterID) bool { return int(r) < len(t.capture.devices) }

// atSubnet routes within the router of a subnet that has several switches.
func (t *traffic) atSubnet(buf []route.Hop, at fabric.RouterID, from route.Hop, void []bool) []route.Hop {
	if from.Channel != fabric.NoChannel {
		return append(buf, route.AtTerminal(t.fabric.Attached(at)[0]))
	}
	for c, end := t.fabric.Out(at); c < end; c++ {
		if void == nil || !void[t.fabric.Channels()[c].To] {
			buf = append(buf, route.Over(c, 0))
		}
	}
	return buf
}

// captured is the routes as the switches have them.
type captured struct {
	traffic
	hops [][][]route.Hop // by switch and exit
}

// Captured gives the routes on the Fabric, in which some hosts may be set aside.
func (c *Capture) Captured(f *fabric.Fabric) *route.Design {
	r := &captured{traffic: c.trafficOn(f), hops: make([][][]route.Hop, len(c.devices))}
	for at, d := range c.devices {
		for _, e := range d.exits {
			var hops []route.Hop
			for i := 0; e.loss == "" && i < len(e.ports); i++ {
				channel, terminal := f.AtPort(fabric.RouterID(at), e.ports[i])
				hops = append(hops, route.Hop{Channel: channel, Terminal: terminal})
			}
			r.hops[at] = append(r.hops[at], hops)
		}
	}
	traits := route.Traits{Hashing: route.SteadilyHashed, Scope: c.Scope, NameEntry: r.nameEntry}
	return &route.Design{Routing: r, Traits: traits}
}

func (r *captured) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	for tag := 0; r.sends(src, dst) && tag < len(r.subnets[dst].ways); tag++ {
		void := r.subnets[dst].ways[tag].void
		if void == nil || slices.ContainsFunc(r.subnets[src].owners, func(o cableEnd) bool { return !void[o.device] }) {
			buf = append(buf, route.Header{Dest: dst, Tag: int32(tag)})
		}
	}
	return buf
}

func (r *captured) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	w := r.subnets[h.Dest].ways[h.Tag]
	if !r.isSwitch(at) {
		return r.atSubnet(buf, at, from, w.void)
	}
	if w.choices[at].exit == noRoute {
		return buf
	}
	hops := r.hops[at][w.choices[at].exit]
	if w.void == nil {
		return append(buf, hops...)
	}
	for _, hop := range hops {
		if to := hop.Router(r.fabric); hop.Channel == fabric.NoChannel || !r.isSwitch(to) || !w.void[to] {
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
	taken := r.subnets[h.Dest].ways[h.Tag].choices[at]
	if taken.exit == noRoute {
		return "", "the switch has no route for it"
	}
	entry = r.capture.prefixes[taken.prefix].String()
	loss = r.capture.devices[at].exits[taken.exit].loss
	if loss != "" {
		loss = "the route drops it: " + loss
	}
	return entry, loss
}
