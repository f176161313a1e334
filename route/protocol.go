package route

// Protocol is a Routing whose terminals answer some packets. A terminal has one
// receive queue for each Lane of the hops that deliver to it, and a request
// leaves that queue only as its reply enters the network.
type Protocol interface {
	Routing
	// Reply is the header of the packet with which the destination answers.
	// It reports false for a packet that is just consumed, as every reply is.
	Reply(request Header) (Header, bool)
}

// Message is a kind of packet in a Chained routing. Those of one Class share lanes and queues.
type Message struct{ Name, Class string }

// Chained is a Routing with queues as in a Protocol, whose messages may cause any others, to any hosts.
type Chained interface {
	Routing
	Messages() []Message
	// MessageOf is the place of a packet's kind among the Messages, or −1 for other traffic.
	MessageOf(Header) int
	// Causes appends every packet that the destination may have to send before it can take
	// this one from its queue. It sends one of each kind, and does not choose which.
	Causes(buf []Header, h Header) []Header
	// WithClasses puts message m in class[m], whose lanes follow those of the classes
	// below it. It is nil where classes have no lanes of their own.
	WithClasses(class []int) Chained
}

// CausesOf is the Causes of a Chained routing, or the Reply of a Protocol in that form.
// It is nil if terminals take whatever comes.
func CausesOf(r Routing) func(buf []Header, h Header) []Header {
	switch r := r.(type) {
	case Chained:
		return r.Causes
	case Protocol:
		return func(buf []Header, h Header) []Header {
			if reply, ok := r.Reply(h); ok {
				return append(buf, reply)
			}
			return buf
		}
	}
	return nil
}

// Batch is some of the packets that an arrival causes.
type Batch struct {
	// Number, unless 0, is the same wherever the same host sends the same Headers.
	Number  int32
	Headers []Header
}

// Batched is a Chained routing in which many arrivals cause the same packets, as when every request
// may cause a snoop to every host. Whoever has seen a batch leave a queue need not go through it again.
type Batched interface {
	Chained
	// Batches appends the Causes of a packet, in their order. Their Headers must not be written to.
	Batches(buf []Batch, h Header) []Batch
}

// BatchesOf is CausesOf in batches.
func BatchesOf(r Routing) func(buf []Batch, h Header) []Batch {
	if batched, ok := r.(Batched); ok {
		return batched.Batches
	}
	causes := CausesOf(r)
	if causes == nil {
		return nil
	}
	return func(buf []Batch, h Header) []Batch {
		return append(buf, Batch{Headers: causes(nil, h)})
	}
}
