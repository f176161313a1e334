package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// sender is a terminal that sends of its own accord, or because of a message in its queue.
type sender struct {
	terminal fabric.TerminalID
	// replies is all that sets a reply apart from any other message that is caused. A reply counts
	// as part of its request: it is no path of its own, and evidence does not name it.
	replies bool
	// cause is that message, if there is one. Its path ends in the queue.
	cause *check.Packet
}

// packet is the evidence that s sends a header along a path. It begins with all that caused it.
func (s sender) packet(h route.Header, path []route.Buffer) check.Packet {
	if s.cause == nil {
		return check.Packet{Source: s.terminal, Dest: h.Dest, Tag: h.Tag, Path: path}
	}
	p := *s.cause
	p.Path = slices.Concat(p.Path, path)
	if !s.replies {
		p.Then = append(slices.Clip(p.Then), h)
	}
	return p
}

// senders lists who sends each header.
type senders map[route.Header][]sender

func (s senders) sortedHeaders() []route.Header {
	return slices.SortedFunc(maps.Keys(s), func(a, b route.Header) int {
		return cmp.Or(cmp.Compare(a.Dest, b.Dest), cmp.Compare(a.Tag, b.Tag))
	})
}

// causedPackets gathers the packets that terminals must send before their queues can move.
type causedPackets struct {
	messages  *route.Messages // nil if packets cause nothing
	buffers   route.Buffers
	terminals int

	// pending are those that have yet to be explored.
	pending senders
	// known is by queue. Packets for one host come together, so the maps of its queues stay in the cache.
	known   map[route.Buffer]causedInQueue
	batches []route.Batch // scratch
}

// causedInQueue is what the messages in one queue are already known to cause.
type causedInQueue struct {
	headers map[route.Header]bool
	batches map[int32][]route.Header
}

func newCausedPackets(x *explorer) *causedPackets {
	return &causedPackets{
		messages:  x.design.Messages,
		buffers:   x.buffers,
		terminals: len(x.fabric.Terminals()),
		pending:   senders{},
		known:     map[route.Buffer]causedInQueue{},
	}
}

// takePending hands over the packets that have been added since it was last called.
func (c *causedPackets) takePending() senders {
	pending := c.pending
	c.pending = senders{}
	return pending
}

// add notes what the packets of g cause in each queue that they reach.
func (c *causedPackets) add(g *stateGraph) error {
	if c.messages == nil || g.isMulticast() {
		return nil
	}
	c.batches = c.messages.Causes(c.batches[:0], g.header)
	if len(c.batches) == 0 {
		return nil
	}

	for s := len(g.sources); s < len(g.states); s++ {
		here := &g.states[s]
		if !c.buffers.IsQueue(here.buffer) || here.cutOff {
			continue
		}
		if err := c.addInQueue(g, int32(s)); err != nil {
			return err
		}
	}
	return nil
}

// addInQueue notes the batches at hand as caused in the queue of state s.
func (c *causedPackets) addInQueue(g *stateGraph, s int32) error {
	known := c.knownIn(g.states[s].buffer)
	source := sender{terminal: g.header.Dest, replies: c.messages.OnlyReplies}

	for _, batch := range c.batches {
		if batch.Repeats(known.batches[batch.Number]) {
			continue
		}
		known.batches[batch.Number] = batch.Headers

		for _, h := range batch.Headers {
			if known.headers[h] {
				continue
			}
			if h.Dest < 0 || int(h.Dest) >= c.terminals {
				return fmt.Errorf("the routing has a packet cause one for terminal %d, which does not exist", h.Dest)
			}
			// Most arrivals cause nothing new, so the way to the queue is traced only now.
			if source.cause == nil {
				source.cause = new(g.packetTo(s))
			}
			known.headers[h] = true
			c.pending[h] = append(c.pending[h], source)
		}
	}
	return nil
}

func (c *causedPackets) knownIn(queue route.Buffer) causedInQueue {
	known, seen := c.known[queue]
	if !seen {
		known = causedInQueue{headers: map[route.Header]bool{}, batches: map[int32][]route.Header{}}
		c.known[queue] = known
	}
	return known
}
