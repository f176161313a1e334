package route

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// Level is a service level: chosen by the sender, and unchanged on the way.
type Level uint8

// Levels is how many service levels there are.
const Levels = 16

// LaneMap spreads the traffic of a Forwarding over lanes.
type LaneMap interface {
	// Lanes is one more than the highest lane that Lane can return.
	Lanes() int
	// Level is the service level on which src sends to dst.
	Level(src fabric.TerminalID, dst fabric.Address) Level
	// Lane is the lane taken from port in to port out of a router. It reports
	// false where such packets are dropped.
	Lane(at fabric.RouterID, in, out fabric.Port, level Level) (fabric.Lane, bool)
}

// Forwarding is a destination-based Routing: each router has one output port
// for each address. Fill it in before use, and change it no more after that.
type Forwarding struct {
	// LaneMap is nil when all traffic shares one lane.
	LaneMap LaneMap
	// Internal adds the routers' own endpoints as senders and receivers.
	Internal bool

	fabric *fabric.Fabric
	ports  [][]fabric.Port // by router, then address; nil while a router has no entries
}

// NewForwarding makes empty tables for f.
func NewForwarding(f *fabric.Fabric) *Forwarding {
	return &Forwarding{fabric: f, ports: make([][]fabric.Port, len(f.Routers()))}
}

// Port is r's entry for address a, or fabric.NoPort.
func (t *Forwarding) Port(r fabric.RouterID, a fabric.Address) fabric.Port {
	if row := t.ports[r]; uint(a) < uint(len(row)) {
		return row[a]
	}
	return fabric.NoPort
}

// SetPort sets r's entry for a, which must be below the fabric's Addresses.
func (t *Forwarding) SetPort(r fabric.RouterID, a fabric.Address, p fabric.Port) {
	if t.ports[r] == nil {
		t.ports[r] = slices.Repeat([]fabric.Port{fabric.NoPort}, t.fabric.Addresses())
	}
	t.ports[r][a] = p
}

// Fabric implements Routing.
func (t *Forwarding) Fabric() *fabric.Fabric { return t.fabric }

// Lanes implements Routing.
func (t *Forwarding) Lanes() int {
	if t.LaneMap == nil {
		return 1
	}
	return t.LaneMap.Lanes()
}

// Headers implements Routing, with one header for each address of dst.
func (t *Forwarding) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	terminals := t.fabric.Terminals()
	if !t.Internal && (terminals[src].Internal || terminals[dst].Internal) {
		return buf
	}
	for offset := range terminals[dst].Addresses() {
		var level Level
		if t.LaneMap != nil {
			level = t.LaneMap.Level(src, terminals[dst].Address+fabric.Address(offset))
		}
		buf = append(buf, Header{dst, int32(offset)*Levels + int32(level)})
	}
	return buf
}

// Next implements Routing.
func (t *Forwarding) Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop {
	f := t.fabric
	out := t.Port(at, f.Terminals()[h.Dest].Address+fabric.Address(h.Tag/Levels))
	channel, terminal := f.AtPort(at, out)
	if channel == fabric.NoChannel && terminal == fabric.NoTerminal {
		return buf
	}
	hop := Hop{Channel: channel, Terminal: terminal}
	if t.LaneMap != nil {
		lane, ok := t.LaneMap.Lane(at, InPort(f, from), out, Level(h.Tag%Levels))
		if !ok {
			return buf
		}
		if channel != fabric.NoChannel {
			hop.Lane = lane
		}
	}
	return append(buf, hop)
}

// InPort is the port by which the hop from enters its router.
func InPort(f *fabric.Fabric, from Hop) fabric.Port {
	if from.Channel == fabric.NoChannel {
		return f.Terminals()[from.Terminal].Port
	}
	return f.Channels()[from.Channel].ToPort
}
