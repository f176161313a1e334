// Package route says what a design is.
//
// A [Routing] answers one question: given where a packet is and what its header says, which hops may it take?
// A [Design] is a Routing with its [Traits], the plain data that says all the rest, such as hashing, multicast
// and messages. The verifier, the checker and the simulator take any of them.
//
// Two routings are built in, since files hold them and some jobs have a fast path for them: [Table] for one full
// mesh, and [Forwarding] with one port for each destination.
package route

import (
	"fmt"

	"github.com/boomgate/boomgate/fabric"
)

// Header is everything that routers read from a packet. It is fixed at the source. Certificates hold it as JSON.
type Header struct {
	Dest fabric.TerminalID `json:"dest"`
	// Tag means something to the Routing that issued it, such as a service
	// level, one of the destination's addresses, or the number of a path.
	Tag int32 `json:"tag,omitempty"`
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

// Router is the router of f that a packet is at once it has come by h.
func (h Hop) Router(f *fabric.Fabric) fabric.RouterID {
	if h.Channel == fabric.NoChannel {
		return f.Terminals()[h.Terminal].Router
	}
	return f.Channels()[h.Channel].To
}

// InPort is the port by which h enters that router.
func (h Hop) InPort(f *fabric.Fabric) fabric.Port {
	if h.Channel == fabric.NoChannel {
		return f.Terminals()[h.Terminal].Port
	}
	return f.Channels()[h.Channel].ToPort
}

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

// BetweenHosts is the Headers of a routing in which every host sends to every other, with no tag.
// It does so between the ports that [fabric.Fabric.Joins].
func BetweenHosts(buf []Header, f *fabric.Fabric, src, dst fabric.TerminalID) []Header {
	if int(max(src, dst)) >= len(f.Hosts()) || src != dst && !f.Joins(src, dst) {
		return buf
	}
	return append(buf, Header{Dest: dst})
}
