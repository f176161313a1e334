package flatten

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/route"
)

// network flattens any design but the table of a full mesh.
func network(ctx context.Context, design *route.Design) (*bundle.Network, error) {
	n := &bundle.Network{
		Fabric:       design.Fabric(),
		Lanes:        design.Lanes(),
		Hashing:      design.Hashing,
		OnlyWormhole: design.OnlyWormhole,
		HasQueues:    design.Messages != nil,
		Plan:         design.Plan,
	}
	w := newWalker(design)
	traffic, err := findTraffic(ctx, w)
	if err != nil {
		return nil, err
	}

	rules := newRuleBook(w, n)
	for _, k := range traffic.sortedKinds() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		h, err := rules.headerOf(k)
		if err != nil {
			return nil, err
		}
		n.Headers = append(n.Headers, h)
	}

	for _, batch := range traffic.batches {
		n.Batches = append(n.Batches, numbered(n, batch.sender, batch.headers))
	}
	if design.Messages != nil {
		for _, packet := range design.Messages.Multicasts {
			n.Multicasts = append(n.Multicasts, numbered(n, packet.Source, packet.Headers))
		}
	}
	giveGroupsQueueZero(n.Headers)
	return n, nil
}

func (b *ruleBook) headerOf(k *kind) (bundle.Header, error) {
	h := bundle.Header{Header: k.header, Senders: k.runs(), Causes: k.causes}
	sources := k.sources()
	var err error
	h.Routes, err = b.routesOf(k.header, sources)
	if err != nil || b.design.Messages == nil {
		return h, err
	}

	if h.Dest != fabric.NoTerminal {
		h.Flits = b.design.Messages.Flits(k.header)
		h.MayOvertake = b.design.Messages.Handling(k.header).MayOvertake
	}
	for i, src := range sources {
		queue := b.design.SendQueue(src, k.header)
		if i > 0 && queue != h.SendQueue {
			return h, fmt.Errorf("a bundle gives a header one send queue, and a packet for terminal %d has several; "+
				"set Messages.HandlingOf", h.Dest)
		}
		h.SendQueue = queue
	}
	return h, nil
}

// giveGroupsQueueZero swaps two numbers of send queues, since the line of a group states none.
func giveGroupsQueueZero(headers []bundle.Header) {
	if len(headers) == 0 || headers[0].Dest != fabric.NoTerminal {
		return
	}
	ofGroups := headers[0].SendQueue
	for i := range headers {
		switch headers[i].SendQueue {
		case ofGroups:
			headers[i].SendQueue = 0
		case 0:
			headers[i].SendQueue = ofGroups
		}
	}
}

// numberOf is the place of a header in n. That of one which nobody sends is out of range, so no reader takes it.
func numberOf(n *bundle.Network, h route.Header) uint32 {
	compare := func(listed bundle.Header, h route.Header) int { return bundle.CompareHeaders(listed.Header, h) }
	number, isListed := slices.BinarySearchFunc(n.Headers, h, compare)
	if !isListed {
		return uint32(len(n.Headers))
	}
	return uint32(number)
}

func numbered(n *bundle.Network, sender fabric.TerminalID, headers []route.Header) bundle.Batch {
	batch := bundle.Batch{Sender: sender, Headers: make([]uint32, len(headers))}
	for i, h := range headers {
		batch.Headers[i] = numberOf(n, h)
	}
	return batch
}
