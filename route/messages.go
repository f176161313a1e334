package route

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// Messages says what hosts must send before they can take a packet, and how they queue it.
//
// A host has one receive queue for each Lane of the hops that deliver to it. A packet leaves that queue only as
// those that it causes enter the network. They enter by a send queue, in turn with all else that uses the same one.
// The ports of a host share its queues.
type Messages struct {
	// Causes appends every packet that the destination may have to send for this one.
	// It sends one of each kind, and does not choose which. The Headers of a Batch must never change.
	Causes func(buf []Batch, h Header) []Batch

	// OnlyReplies promises that a packet causes at most one other, its reply, which causes none.
	// Evidence then need not name it.
	OnlyReplies bool

	// Kinds, if set, names the kinds of packet. KindOf then gives a packet's place among them, or −1 for other traffic.
	Kinds  []Message
	KindOf func(Header) int

	// HandlingOf, if set, says how a packet is sent. Without it packets have any length,
	// and a host has a send queue for each Lane on which its packets are delivered.
	HandlingOf func(Header) Handling
	// Longest, unless 0, is the most flits that any packet has.
	Longest int

	// Multicasts lists the packets that go to several hosts. Headers and Causes give their headers too, one by one.
	Multicasts []Multicast

	// Planes, if set, divides the lanes among physical copies of the network, in order.
	Planes []Plane

	// WithClasses, if set, is the same design with kind k in class[k], whose lanes follow those of the classes below it.
	// A kind without a Queue moves to the send queue of that class.
	WithClasses func(class []int) *Design
}

// Message is a kind of packet. Those of one Class share lanes and queues.
type Message struct {
	Name, Class string
	// Queue, if set, names a send queue that the message takes in place of its class's.
	Queue string
}

// Handling is how a host sends a packet.
type Handling struct {
	// SendQueue numbers the host's send queue, from 0. That reaches into the router, and includes its input buffer.
	SendQueue int
	// MayOvertake says that the router has several input buffers for that queue, one for each of some lanes,
	// so that a later packet may get to the front beside this one.
	MayOvertake bool
	// Flits is the packet's length, or 0 for any.
	Flits int
	// IsMulticast is set if the header is one of a Multicast.
	IsMulticast bool
}

// Multicast is one packet for several hosts. It is copied where their routes part: destinations that are
// offered the same hops stay together, and a copy leaves a buffer once each of its branches has taken it.
type Multicast struct {
	Source fabric.TerminalID
	// Headers has one for each destination, or several of which the source may take any.
	// One for the Source itself is its own copy, which its router sends back. Routing.Headers never gives that one.
	Headers []Header
}

// Plane is a copy of all links, the hosts' too, that carries some lanes.
type Plane struct {
	Name  string
	Lanes int
}

// Batch is some of the packets that an arrival causes.
type Batch struct {
	// Number, unless 0, is a hint for speed. Give the same one wherever a host sends the same Batch, as when every
	// request may cause a snoop to every host. Whoever has seen that batch leave a queue then skips it.
	Number  int32
	Headers []Header
	// Outside says that the host has room reserved, in which these wait outside the network. Their cause does not wait.
	Outside bool
	// Port, unless 0, says by which of the host's ports they leave, counted from 1 in fabric.Fabric.PortsOf.
	// Otherwise it is the one by which their cause came.
	Port int
}

// Sender is the terminal that sends b, if its cause arrives at another. It is NoTerminal if the host has no such port.
func (b Batch) Sender(f *fabric.Fabric, arrival fabric.TerminalID) fabric.TerminalID {
	if b.Port == 0 {
		return arrival
	}
	ports := f.PortsOf(arrival)
	if b.Port < 0 || b.Port > len(ports) {
		return fabric.NoTerminal
	}
	return ports[b.Port-1]
}

// PortOf is the Batch.Port that has src as its Sender. It is 0 on a host with one port.
func PortOf(f *fabric.Fabric, src fabric.TerminalID) int {
	if f.HasPlainHosts() || len(f.PortsOf(src)) == 1 {
		return 0
	}
	return slices.Index(f.PortsOf(src), src) + 1
}

// Repeats reports whether b has a Number, and is the very batch that was seen under it before.
func (b Batch) Repeats(seen Batch) bool {
	if b.Number == 0 || b.Outside != seen.Outside || b.Port != seen.Port || len(b.Headers) != len(seen.Headers) {
		return false
	}
	return len(b.Headers) == 0 || &b.Headers[0] == &seen.Headers[0] || slices.Equal(b.Headers, seen.Headers)
}

// Kind is KindOf, or −1 where the kinds have no names.
func (m *Messages) Kind(h Header) int {
	if m == nil || m.KindOf == nil {
		return -1
	}
	return m.KindOf(h)
}

// Flits is the most flits that a packet with this header has, or 0 for any number.
func (m *Messages) Flits(h Header) int {
	if m == nil {
		return 0
	}
	flits := m.Handling(h).Flits
	if flits < 1 || m.Longest > 0 && flits > m.Longest {
		return m.Longest
	}
	return flits
}

// Handling is HandlingOf, or the zero value without that.
func (m *Messages) Handling(h Header) Handling {
	if m == nil || m.HandlingOf == nil {
		return Handling{}
	}
	return m.HandlingOf(h)
}

// HasOnlySingleFlits reports whether every packet has one flit. Wormhole is then the same as cut-through.
func (m *Messages) HasOnlySingleFlits() bool { return m != nil && m.Longest == 1 }

// HasMulticasts reports whether there are any.
func (m *Messages) HasMulticasts() bool { return m != nil && len(m.Multicasts) > 0 }

// OwnCopies yields the headers of the multicast packets that come back to their sources, which are their Dest.
func (m *Messages) OwnCopies(yield func(Header) bool) {
	if m == nil {
		return
	}
	for _, packet := range m.Multicasts {
		for _, h := range packet.Headers {
			if h.Dest == packet.Source && !yield(h) {
				return
			}
		}
	}
}

// LongMulticasts lists the Multicasts that may have more than one flit.
func (m *Messages) LongMulticasts() []Multicast {
	if m == nil {
		return nil
	}
	isLong := func(h Header) bool { return m.Flits(h) != 1 }
	var long []Multicast
	for _, packet := range m.Multicasts {
		if slices.ContainsFunc(packet.Headers, isLong) {
			long = append(long, packet)
		}
	}
	return long
}

// PlaneOf gives the place in Planes of the one that carries a lane, and the lane's number there.
// Without planes, all lanes are on plane 0.
func (m *Messages) PlaneOf(lane fabric.Lane) (plane int, within fabric.Lane) {
	within = lane
	for m != nil && plane+1 < len(m.Planes) && int(within) >= m.Planes[plane].Lanes {
		within -= fabric.Lane(m.Planes[plane].Lanes)
		plane++
	}
	return plane, within
}

// SendQueue numbers the send queue by which src sends a header, in a design with Messages.
func (d *Design) SendQueue(src fabric.TerminalID, h Header) int {
	if d.Messages.HandlingOf != nil {
		return d.Messages.HandlingOf(h).SendQueue
	}
	return int(d.laneOfDelivery(src, h))
}

// laneOfDelivery follows a packet's preferred hops. It gives 0 for one that does not arrive so.
func (d *Design) laneOfDelivery(src fabric.TerminalID, h Header) fabric.Lane {
	f := d.Fabric()
	from := AtTerminal(src)
	var hops []Hop
	for range len(f.Channels())*d.Lanes() + 1 {
		hops = d.Next(hops[:0], from.Router(f), from, h)
		if len(hops) == 0 || int(hops[0].Channel) >= len(f.Channels()) {
			break
		}
		from = hops[0]
		if from.Channel < 0 {
			return from.Lane
		}
	}
	return 0
}
