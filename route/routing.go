// Package route says what a routing is.
//
// Routing is the one model: given where a packet is and what its header says,
// which hops may it take? The verifier and the simulator take any Routing.
// Forwarding, with one port for each destination, and Table, a full mesh as bit
// masks, are routings that also offer a fast path. Meshes routes a network of
// many full meshes.
package route

import (
	"fmt"

	"github.com/boomgate/boomgate/fabric"
)

// Header is everything that routers read from a packet. It is fixed at the source.
type Header struct {
	Dest fabric.TerminalID
	// Tag means something to the Routing that issued it, such as a service
	// level, one of the destination's addresses, or the number of a path.
	Tag int32
}

// Hop is a lane of a channel, or the link between a router and a terminal.
type Hop struct {
	Channel  fabric.ChannelID  // NoChannel on a terminal's link
	Terminal fabric.TerminalID // NoTerminal on a channel
	Lane     fabric.Lane
}

// Over is the hop across a lane of channel c.
func Over(c fabric.ChannelID, lane fabric.Lane) Hop {
	return Hop{Channel: c, Terminal: fabric.NoTerminal, Lane: lane}
}

// AtTerminal is the hop by which t sends a packet, or receives one.
func AtTerminal(t fabric.TerminalID) Hop { return Hop{Channel: fabric.NoChannel, Terminal: t, Lane: 0} }

// Routing is a routing relation on a fabric. Its methods give the same answer,
// in the same order, whenever they are asked, and may be called concurrently.
type Routing interface {
	Fabric() *fabric.Fabric

	// Lanes is one more than the highest lane that Next can return.
	Lanes() int

	// Headers appends the headers that src may put on a packet for dst, another
	// terminal. Each is one path in a verdict. None means src never sends to dst.
	Headers(buf []Header, src, dst fabric.TerminalID) []Header

	// Next appends the hops open to a packet that came to router at by the hop
	// from. Several are an adaptive choice, the preferred one first. None means
	// that the packet is dropped.
	Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop
}

// FlowControl is the rule by which a packet may enter a buffer.
type FlowControl string

const (
	// CutThrough admits a packet only where all of it fits, so a blocked packet
	// lies in one buffer.
	CutThrough FlowControl = "cut-through"
	// Wormhole admits a flit at a time, so a blocked packet may hold several channels.
	Wormhole FlowControl = "wormhole"
	// Bubble is CutThrough in which a packet enters a Ring only if it leaves room there for another.
	Bubble FlowControl = "bubble"
)

// Check refuses any other word.
func (f FlowControl) Check() error {
	if f != CutThrough && f != Wormhole && f != Bubble {
		return fmt.Errorf("flow control is %s, %s or %s, not %q", CutThrough, Wormhole, Bubble, f)
	}
	return nil
}

// Ring is buffers, each given by the hop into it, of which each feeds the next and the last the first.
type Ring []Hop

// Hashed is a Routing whose routers may pick among several hops by a hash. A blocked
// packet then does not choose again, and waits for the one hop that it was given.
type Hashed interface {
	Routing
	Hashed() bool
}

// IsHashed reports whether r picks its hops by a hash.
func IsHashed(r Routing) bool {
	hashed, ok := r.(Hashed)
	return ok && hashed.Hashed()
}

// Steady is a Hashed routing whose hash may read nothing but the header, so that a packet which has gone round a loop never leaves it.
type Steady interface {
	Hashed
	Steady() bool
}

// IsSteady reports whether r is.
func IsSteady(r Routing) bool {
	steady, ok := r.(Steady)
	return ok && steady.Steady()
}

// Multipath is a Hashed routing on one lane between all hosts, whose hops depend only on the router that
// a packet is at and on that of its destination. It is verified for 64 such routers at a time.
type Multipath interface {
	Hashed
	// Ways sets bit i of ways[c] if Next gives channel c for the hosts of dsts[i]. They start as zero.
	Ways(ways []uint64, dsts []fabric.RouterID)
}

// Explained is a Routing whose entries have names of their own, as prefixes do.
type Explained interface {
	Routing
	// Explain names the entry by which a router treats a header, and says why it drops such packets, if it does.
	Explain(at fabric.RouterID, h Header) (entry, loss string)
}

// Explain is that of r, or nothing.
func Explain(r Routing, at fabric.RouterID, h Header) (entry, loss string) {
	if explained, ok := r.(Explained); ok {
		return explained.Explain(at, h)
	}
	return "", ""
}

// Tabled is a Routing that may consist of rows, as in a file. Those say what becomes of packets that only
// another routing sends their way, so Next may be asked about any input, and a copy must keep them all.
type Tabled interface {
	Routing
	HasRows() bool
}

// HasRows reports whether r consists of rows.
func HasRows(r Routing) bool {
	tabled, ok := r.(Tabled)
	return ok && tabled.HasRows()
}

// Multicast is a Routing that also copies packets to groups. A group's Header
// has fabric.NoTerminal as its Dest, and for it Next lists no choice but every
// hop that gets a copy.
type Multicast interface {
	Routing
	// Groups appends the headers of the groups to which src sends.
	Groups(buf []Header, src fabric.TerminalID) []Header
}

// HasGroups reports whether some terminal of r sends to a multicast group.
func HasGroups(r Routing) bool {
	multicast, ok := r.(Multicast)
	if !ok {
		return false
	}
	for src := range fabric.TerminalID(len(r.Fabric().Terminals())) {
		if len(multicast.Groups(nil, src)) > 0 {
			return true
		}
	}
	return false
}

// TechnologyOf is that of the network of r. A table need not spell out its network for that.
func TechnologyOf(r Routing) fabric.Technology {
	if t, ok := r.(*Table); ok && t.Placed() == nil {
		return fabric.Custom
	}
	return r.Fabric().Technology()
}

// RouterAfter is the router that a packet is at once it has come by hop.
func RouterAfter(f *fabric.Fabric, hop Hop) fabric.RouterID {
	if hop.Channel == fabric.NoChannel {
		return f.Terminals()[hop.Terminal].Router
	}
	return f.Channels()[hop.Channel].To
}

// BetweenHosts is the Headers of a routing in which every host sends to every other, with no tag.
func BetweenHosts(buf []Header, f *fabric.Fabric, src, dst fabric.TerminalID) []Header {
	if int(max(src, dst)) >= len(f.Hosts()) {
		return buf
	}
	return append(buf, Header{Dest: dst})
}
