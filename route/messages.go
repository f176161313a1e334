package route

import "slices"

// Messages says what terminals must send before they can take a packet. A terminal has one receive queue for
// each Lane of the hops that deliver to it, and a packet leaves that queue only as those that it causes enter
// the network.
type Messages struct {
	// Causes appends every packet that the destination may have to send before it can take this one.
	// It sends one of each kind, and does not choose which. The Headers of a Batch must never change.
	Causes func(buf []Batch, h Header) []Batch

	// OnlyReplies promises that a packet causes at most one other, its reply, which causes none.
	// Evidence then need not name it.
	OnlyReplies bool

	// Kinds, if set, names the kinds of packet. KindOf then gives a packet's place among them, or −1 for other traffic.
	Kinds  []Message
	KindOf func(Header) int

	// WithClasses, if set, is the same design with kind k in class[k], whose lanes follow those of the classes below it.
	WithClasses func(class []int) *Design
}

// Message is a kind of packet. Those of one Class share lanes and queues.
type Message struct{ Name, Class string }

// Batch is some of the packets that an arrival causes.
type Batch struct {
	// Number, unless 0, is a hint for speed. Give the same one wherever a host sends the same Headers, as when every
	// request may cause a snoop to every host. Whoever has seen that batch leave a queue then skips it.
	Number  int32
	Headers []Header
}

// Kind is KindOf, or −1 where the kinds have no names.
func (m *Messages) Kind(h Header) int {
	if m == nil || m.KindOf == nil {
		return -1
	}
	return m.KindOf(h)
}

// Repeats reports whether b has a Number, and the very Headers that were seen under it before.
func (b Batch) Repeats(seen []Header) bool {
	if b.Number == 0 || len(b.Headers) != len(seen) {
		return false
	}
	return len(seen) == 0 || &b.Headers[0] == &seen[0] || slices.Equal(b.Headers, seen)
}
