package route

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
)

// Forwarding is a destination-based Routing: each router has one output port
// and lane for each address. Fill it in before use, and change it no more after that.
type Forwarding struct {
	// LaneMap, if set, chooses the lanes in place of the entries.
	LaneMap LaneMap
	// Internal adds the routers' own endpoints as senders and receivers.
	Internal bool
	// GroupLevel is the service level of multicast packets, unless they may have AnyGroupLevel.
	GroupLevel    Level
	AnyGroupLevel bool
	// Tables on one lane put a packet back on lane 0 if another routing has put it on a higher one.
	// With KeepsLane they leave it there. With EitherLane some entries do the one, and some the other.
	KeepsLane, EitherLane bool
	// Stated is what the files of the tables leave unsaid.
	Stated Scope

	fabric  *fabric.Fabric
	ports   [][]fabric.Port // by router, then address; nil while a router has no entries
	lanes   [][]fabric.Lane // likewise; nil while every entry is on lane 0
	topLane fabric.Lane
	omitted []bool    // by address; nil while none is
	served  []bool    // by address, as WithServed says; nil while none is
	groups  [][]group // by router, in ascending address; nil while there are none
}

// NewForwarding makes empty tables for f.
func NewForwarding(f *fabric.Fabric) *Forwarding {
	return &Forwarding{fabric: f, ports: make([][]fabric.Port, len(f.Routers()))}
}

// On is the same entries on another form of the network, with the same routers and addresses.
func (t *Forwarding) On(f *fabric.Fabric) *Forwarding {
	on := *t
	on.fabric = f
	on.ports = make([][]fabric.Port, len(t.ports))
	for r, row := range t.ports {
		if row != nil {
			on.ports[r] = resizedRow(row, f.Addresses(), fabric.NoPort)
		}
	}
	on.lanes = slices.Clone(t.lanes)
	for r, row := range t.lanes {
		on.lanes[r] = resizedRow(row, f.Addresses(), 0)
	}
	if t.omitted != nil {
		on.omitted = resizedRow(t.omitted, f.Addresses(), false)
	}
	if t.served != nil {
		on.served = resizedRow(t.served, f.Addresses(), false)
	}
	if lanes, ok := t.LaneMap.(AddressLanes); ok {
		on.LaneMap = resizedRow(lanes, f.Addresses(), 0)
	} else if t.LaneMap != nil {
		on.LaneMap = renumberedLanes{LaneMap: t.LaneMap, was: t.fabric, now: f}
	}
	return &on
}

func resizedRow[S ~[]T, T any](row S, size int, fill T) S {
	return slices.Concat(row[:min(len(row), size)], slices.Repeat(S{fill}, max(size-len(row), 0)))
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

// Lane is the lane of r's entry for address a.
func (t *Forwarding) Lane(r fabric.RouterID, a fabric.Address) fabric.Lane {
	if t.lanes != nil && uint(a) < uint(len(t.lanes[r])) {
		return t.lanes[r][a]
	}
	return 0
}

// SetLane sets the lane of r's entry for a. It must be below fabric.MaxLanes.
func (t *Forwarding) SetLane(r fabric.RouterID, a fabric.Address, lane fabric.Lane) {
	if lane == t.Lane(r, a) {
		return
	}
	if t.lanes == nil {
		t.lanes = make([][]fabric.Lane, len(t.ports))
	}
	if t.lanes[r] == nil {
		t.lanes[r] = make([]fabric.Lane, t.fabric.Addresses())
	}
	t.lanes[r][a] = lane
	t.topLane = max(t.topLane, lane)
}

// Ports is r's whole table, by address, or nil if it has no entries. It must not be written to.
func (t *Forwarding) Ports(r fabric.RouterID) []fabric.Port { return t.ports[r] }

// SetPorts takes over r's whole table, which has an entry for each of the fabric's Addresses.
func (t *Forwarding) SetPorts(r fabric.RouterID, ports []fabric.Port) { t.ports[r] = ports }

// Fabric implements Routing.
func (t *Forwarding) Fabric() *fabric.Fabric { return t.fabric }

// Describe implements Described.
func (t *Forwarding) Describe() Traits {
	traits := Traits{Scope: t.scope(), HasRows: true}
	if t.groups != nil {
		traits.Groups = t.Groups
	}
	return traits
}

// Lanes implements Routing.
func (t *Forwarding) Lanes() int {
	if t.LaneMap == nil {
		return int(t.topLane) + 1
	}
	return t.LaneMap.Lanes()
}

// Headers implements Routing, with one header for each address of dst.
func (t *Forwarding) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	if !t.sends(src, dst) {
		return buf
	}
	to := &t.fabric.Terminals()[dst]
	for a := to.Address; a < to.Address+fabric.Address(to.Addresses()); a++ {
		if t.isOmitted(a) {
			continue
		}
		var level Level
		if t.LaneMap != nil {
			level = t.LaneMap.Level(src, a)
		}
		buf = append(buf, t.Header(a, level))
	}
	return buf
}

// Header is the header of a packet for address a, which is multicast if no terminal owns it.
func (t *Forwarding) Header(a fabric.Address, level Level) Header {
	owner := t.fabric.Owner(a)
	if owner != fabric.NoTerminal {
		a -= t.fabric.Terminals()[owner].Address
	}
	return Header{Dest: owner, Tag: int32(a)*limits.Levels + int32(level)}
}

// Address is the address in h.
func (t *Forwarding) Address(h Header) fabric.Address {
	if h.Dest == fabric.NoTerminal {
		return fabric.Address(h.Tag / limits.Levels)
	}
	return t.fabric.Terminals()[h.Dest].Address + fabric.Address(h.Tag/limits.Levels)
}

// Next implements Routing.
func (t *Forwarding) Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop {
	if h.Dest != fabric.NoTerminal {
		return t.leave(buf, at, from, t.Port(at, t.Address(h)), h)
	}
	if t.groups == nil {
		return buf
	}
	if i, found := t.findGroup(at, t.Address(h)); found {
		for _, out := range t.groups[at][i].ports {
			if out != from.InPort(t.fabric) {
				buf = t.leave(buf, at, from, out, h)
			}
		}
	}
	return buf
}

// leave appends the hop through port out, unless packets are dropped there.
func (t *Forwarding) leave(buf []Hop, at fabric.RouterID, from Hop, out fabric.Port, h Header) []Hop {
	f := t.fabric
	channel, terminal := f.AtPort(at, out)
	if channel == fabric.NoChannel && terminal == fabric.NoTerminal {
		return buf
	}
	hop := Hop{Channel: channel, Terminal: terminal}
	toRouter := channel != fabric.NoChannel

	switch {
	case t.LaneMap != nil:
		lane, passes := t.LaneMap.Lane(at, from.InPort(f), out, Level(h.Tag%limits.Levels))
		if !passes {
			return buf
		}
		if toRouter {
			hop.Lane = lane
		}
	case toRouter && t.lanes != nil:
		hop.Lane = t.Lane(at, t.Address(h))
	case toRouter && from.Lane > 0 && (t.KeepsLane || t.EitherLane):
		if t.EitherLane {
			buf = append(buf, hop)
		}
		hop.Lane = from.Lane
	}
	return append(buf, hop)
}
