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

// sender is a terminal that sends of its own accord, or while a message in its host's receive queue waits for that.
type sender struct {
	terminal fabric.TerminalID
	role     role
	// cause is that message, if there is one. Its path ends in the queue.
	cause *check.Packet
	// port is the terminal's place on its host, as in route.Batch, if the cause came by another.
	port int
}

// role is why a packet is sent. It is 0 for one that a host sends of its own accord.
type role uint8

const (
	// asEffect is for a message that another causes.
	asEffect role = iota + 1
	// asReply is the same for a reply, which counts as part of its request.
	// It is no path of its own, and evidence does not name it.
	asReply
	// fromSink is for an effect that waits outside the network, so that its cause holds nothing.
	// The own copy of a multicast packet counts as one, since no pair of hosts has its header either.
	fromSink
	// aheadOfEffect is for any other packet that may stand before an effect in its send queue, and so hold up the cause.
	// It has been counted in one of the other roles.
	aheadOfEffect
)

// packet is the evidence that s sends a header along a path. It begins with all that waits for it.
func (s sender) packet(h route.Header, path []route.Buffer) check.Packet {
	if s.cause == nil {
		return check.Packet{Source: s.terminal, Dest: h.Dest, Tag: h.Tag, Path: path}
	}
	p := *s.cause
	p.Path = slices.Concat(p.Path, path)
	if s.role != asReply || p.Then != nil || s.port != 0 {
		p.Then = append(slices.Clip(p.Then), check.Onward{Header: h, Port: s.port})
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

// sentPacket is a header at the terminal that sends it.
type sentPacket struct {
	terminal fabric.TerminalID
	header   route.Header
}

// causedPackets gathers the packets that hosts must send before their receive queues can move.
type causedPackets struct {
	design  *route.Design
	buffers route.Buffers

	// pending are those that have yet to be explored.
	pending senders
	// known is by receive queue. Packets for one host come together, so the maps of its queues stay in the cache.
	known map[route.Buffer]*causedInQueue
	sendQueues
	batches []route.Batch // scratch
}

// causedInQueue is what the messages in one receive queue are already known to cause.
type causedInQueue struct {
	awaited, outside map[sentPacket]bool
	batches          map[sentBatch]route.Batch
}

type sentBatch struct {
	terminal fabric.TerminalID
	number   int32
}

func newCausedPackets(x *explorer) *causedPackets {
	return &causedPackets{
		design:     x.design,
		buffers:    x.buffers,
		pending:    senders{},
		known:      map[route.Buffer]*causedInQueue{},
		sendQueues: newSendQueues(x.design),
	}
}

// takePending hands over the packets that have been added since it was last called.
func (c *causedPackets) takePending() senders {
	pending := c.pending
	c.pending = senders{}
	return pending
}

// add notes the packets of g in their send queues, and what they cause in each receive queue that they reach.
func (c *causedPackets) add(g *stateGraph) error {
	if c.design.Messages == nil || g.sources[0].role == aheadOfEffect {
		return nil
	}
	for _, source := range g.sources {
		c.enqueue(sentPacket{terminal: source.terminal, header: g.header})
	}
	if g.isMulticast() {
		return nil
	}

	c.batches = c.design.Messages.Causes(c.batches[:0], g.header)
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

// addInQueue notes the batches at hand as caused in the receive queue of state s.
func (c *causedPackets) addInQueue(g *stateGraph, s int32) error {
	f := c.design.Fabric()
	known := c.knownIn(g.states[s].buffer)
	// Most arrivals cause nothing new, so the way to the queue is traced only when it is needed.
	var cause *check.Packet

	for _, batch := range c.batches {
		key := sentBatch{terminal: batch.Sender(f, g.header.Dest), number: batch.Number}
		if key.terminal == fabric.NoTerminal {
			return fmt.Errorf("the routing has terminal %d send by port %d, which its host lacks", g.header.Dest, batch.Port)
		}
		if batch.Repeats(known.batches[key]) {
			continue
		}
		known.batches[key] = batch

		for _, h := range batch.Headers {
			if h.Dest < 0 || int(h.Dest) >= len(f.Terminals()) {
				return fmt.Errorf("the routing has a packet cause one for terminal %d, which does not exist", h.Dest)
			}
			effect := sentPacket{terminal: key.terminal, header: h}
			switch {
			case batch.Outside && !known.outside[effect]:
				known.outside[effect] = true
				c.pending[h] = append(c.pending[h], sender{terminal: effect.terminal, role: fromSink})
			case !batch.Outside && !known.awaited[effect]:
				known.awaited[effect] = true
				if cause == nil {
					cause = new(g.packetTo(s))
				}
				c.addAwaited(effect, cause, batch.Port)
			}
		}
	}
	return nil
}

// addAwaited notes an effect without which its cause cannot leave the receive queue.
func (c *causedPackets) addAwaited(effect sentPacket, cause *check.Packet, port int) {
	source := sender{terminal: effect.terminal, role: asEffect, cause: cause, port: port}
	if c.design.Messages.OnlyReplies {
		source.role = asReply
	}
	c.pending[effect.header] = append(c.pending[effect.header], source)
	c.noteWait(cause, effect)
}

func (c *causedPackets) knownIn(queue route.Buffer) *causedInQueue {
	if c.known[queue] == nil {
		c.known[queue] = &causedInQueue{
			awaited: map[sentPacket]bool{},
			outside: map[sentPacket]bool{},
			batches: map[sentBatch]route.Batch{},
		}
	}
	return c.known[queue]
}

// aheadOfEffects lists all else that the receive queues wait for, once every packet has been explored:
// whatever shares a send queue with an effect.
func (c *causedPackets) aheadOfEffects() senders {
	ahead := senders{}
	for _, wait := range c.waits {
		known := c.knownIn(wait.receiveQueue)
		for _, p := range c.contents[wait.sendQueue] {
			if known.awaited[p] {
				continue
			}
			known.awaited[p] = true
			port := route.PortOf(c.design.Fabric(), p.terminal)
			source := sender{terminal: p.terminal, role: aheadOfEffect, cause: wait.cause, port: port}
			ahead[p.header] = append(ahead[p.header], source)
		}
	}
	return ahead
}
