package netfile

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// match is what a row of next hops applies to.
type match struct {
	router fabric.RouterID
	dest   place
	in     int32 // a port, anyInput or anyHost
	lane   int8  // or anyLane
}

const (
	anyInput = -1
	anyHost  = -2
	anyLane  = -1
)

// output is a port and a lane, or else delivery to a host of this router.
type output struct {
	port  fabric.Port
	lane  int8 // or keepLane
	local bool
}

type nextHopRow struct {
	outputs []output
	line    int
}

// nextHops is the routing of a table of next hops.
type nextHops struct {
	fabric  *fabric.Fabric
	rows    map[match]nextHopRow
	lanes   int
	byInput bool // some row depends on the input port or lane
	hashed  bool
	scope   route.Scope
}

func (t *nextHops) Fabric() *fabric.Fabric { return t.fabric }
func (t *nextHops) Scope() route.Scope     { return t.scope }
func (t *nextHops) Hashed() bool           { return t.hashed }
func (t *nextHops) Lanes() int             { return t.lanes }

func (t *nextHops) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, t.fabric, src, dst)
}

// outputs finds the most specific row: by destination first, then input, then
// lane. The destination's own router delivers unless a row names the destination.
func (t *nextHops) outputs(at fabric.RouterID, from route.Hop, dst fabric.TerminalID) []output {
	inputs, lanes := []int32{anyInput}, []int8{anyLane}
	if t.byInput {
		port := int32(route.InPort(t.fabric, from))
		if inputs, lanes = []int32{port, anyInput}, []int8{int8(from.Lane), anyLane}; from.Channel == fabric.NoChannel {
			inputs = []int32{port, anyHost, anyInput}
		}
	}
	for _, dest := range placesOf(t.fabric, dst) {
		if dest == everywhere && t.fabric.Terminals()[dst].Router == at {
			return deliver
		}
		for _, in := range inputs {
			for _, lane := range lanes {
				if row, ok := t.rows[match{at, dest, in, lane}]; ok {
					return row.outputs
				}
			}
		}
	}
	return nil
}

var deliver = []output{{local: true}}

// portFor is where an output sends a packet for dst. "Local" at another router
// than the destination's hands the packet to the wrong host.
func (t *nextHops) portFor(at fabric.RouterID, out output, dst fabric.TerminalID) fabric.Port {
	terminals := t.fabric.Terminals()
	switch {
	case !out.local:
		return out.port
	case terminals[dst].Router == at:
		return terminals[dst].Port
	case len(t.fabric.Attached(at)) > 0:
		return terminals[t.fabric.Attached(at)[0]].Port
	}
	return fabric.NoPort
}

// Next drops a packet if any of its outputs has no cable, since it may take that one.
func (t *nextHops) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	before := len(buf)
	for _, out := range t.outputs(at, from, h.Dest) {
		switch channel, terminal := t.fabric.AtPort(at, t.portFor(at, out, h.Dest)); {
		case terminal != fabric.NoTerminal:
			buf = append(buf, route.AtTerminal(terminal))
		case channel == fabric.NoChannel:
			return buf[:before]
		case out.lane == keepLane:
			buf = append(buf, route.Over(channel, from.Lane))
		default:
			buf = append(buf, route.Over(channel, fabric.Lane(out.lane)))
		}
	}
	return buf
}

// simplified is t as forwarding tables if that is all it is: those can be repaired and exported.
func (t *nextHops) simplified() route.Routing {
	f := t.fabric
	if t.byInput || t.lanes > 1 || len(f.Routers())*f.Addresses() > maxEntries {
		return t
	}
	for _, row := range t.rows {
		if len(row.outputs) > 1 {
			return t
		}
	}
	tables := route.NewForwarding(f)
	tables.Stated = t.scope
	for at := range fabric.RouterID(len(f.Routers())) {
		for dst, host := range f.Hosts() {
			for _, out := range t.outputs(at, route.Hop{}, fabric.TerminalID(dst)) {
				for offset := range fabric.Address(host.Addresses()) {
					tables.SetPort(at, host.Address+offset, t.portFor(at, out, fabric.TerminalID(dst)))
				}
			}
		}
	}
	return tables
}
