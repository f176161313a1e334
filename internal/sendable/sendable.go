// Package sendable lists the packets that the hosts of a design with messages can send, and what makes them send each.
package sendable

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Packet is a header at the terminal that sends it.
type Packet struct {
	Source fabric.TerminalID
	route.Header
}

// Multicasts has, for each header of a multicast packet, the headers of all the packets that it may be part of.
type Multicasts map[Packet][]*route.Multicast

// MulticastsOf indexes those of a design.
func MulticastsOf(messages *route.Messages) Multicasts {
	index := Multicasts{}
	for i := range messages.Multicasts {
		multicast := &messages.Multicasts[i]
		for _, h := range multicast.Headers {
			p := Packet{Source: multicast.Source, Header: h}
			index[p] = append(index[p], multicast)
		}
	}
	return index
}

// Walk visits all that can be sent, some of it more than once. What hosts send unprompted comes first, with no cause.
// A packet's first visit has a cause at the end of a shortest chain.
func Walk(ctx context.Context, design *route.Design, visit func(p Packet, cause *Packet)) error {
	w := &walk{
		design:       design,
		visit:        visit,
		multicasts:   MulticastsOf(design.Messages),
		hasArrived:   map[route.Header]bool{},
		wasMulticast: map[*route.Multicast]bool{},
		batches:      map[sentBatch]route.Batch{},
	}
	terminals := fabric.TerminalID(len(design.Fabric().Terminals()))
	var headers []route.Header
	for src := range terminals {
		if err := ctx.Err(); err != nil {
			return err
		}
		for dst := range terminals {
			if src == dst {
				continue
			}
			headers = design.Headers(headers[:0], src, dst)
			for _, h := range headers {
				w.send(Packet{Source: src, Header: h}, nil)
			}
		}
	}

	for i := 0; i < len(w.causes); i++ {
		if err := w.sendEffects(w.causes[i]); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Longest is the most flits that a design states for a packet that can be sent, or 0 if it states none.
func Longest(ctx context.Context, design *route.Design) (int, error) {
	if design.Messages == nil {
		return 0, nil
	}
	longest := 0
	err := Walk(ctx, design, func(p Packet, _ *Packet) { longest = max(longest, design.Messages.Flits(p.Header)) })
	return longest, err
}

type walk struct {
	design     *route.Design
	visit      func(p Packet, cause *Packet)
	multicasts Multicasts

	causes       []Packet // one for each header that causes something, in the order in which they were met
	hasArrived   map[route.Header]bool
	wasMulticast map[*route.Multicast]bool
	batches      map[sentBatch]route.Batch
	scratch      []route.Batch
}

type sentBatch struct {
	sender fabric.TerminalID
	number int32
}

func (w *walk) send(p Packet, cause *Packet) {
	w.visit(p, cause)
	w.arrive(p)
	for _, multicast := range w.multicasts[p] {
		if w.wasMulticast[multicast] {
			continue
		}
		w.wasMulticast[multicast] = true
		for _, h := range multicast.Headers {
			sibling := Packet{Source: p.Source, Header: h}
			if h.Dest == p.Source && sibling != p {
				w.visit(sibling, &p) // the sender's own copy is sent only along with another
			}
			w.arrive(sibling)
		}
	}
}

func (w *walk) arrive(p Packet) {
	w.scratch = w.design.Messages.Causes(w.scratch[:0], p.Header)
	if len(w.scratch) > 0 && !w.hasArrived[p.Header] {
		w.hasArrived[p.Header] = true
		w.causes = append(w.causes, p)
	}
}

func (w *walk) sendEffects(cause Packet) error {
	f := w.design.Fabric()
	for _, batch := range w.design.Messages.Causes(nil, cause.Header) {
		key := sentBatch{sender: batch.Sender(f, cause.Dest), number: batch.Number}
		if key.sender == fabric.NoTerminal {
			return fmt.Errorf("the routing has terminal %d send by port %d, which its host lacks", cause.Dest, batch.Port)
		}
		if batch.Repeats(w.batches[key]) {
			continue
		}
		w.batches[key] = batch

		for _, h := range batch.Headers {
			if h.Dest < 0 || int(h.Dest) >= len(f.Terminals()) {
				return fmt.Errorf("the routing has a packet cause one for terminal %d, which does not exist", h.Dest)
			}
			w.send(Packet{Source: key.sender, Header: h}, &cause)
		}
	}
	return nil
}
