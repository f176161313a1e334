package check

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
)

// This file lists the packets of a design: those that terminals send, and those that messages cause.

var errNoTraffic = reject("no host sends to another, so there is nothing to prove")

// startsByHeader says where the packets of each header start.
type startsByHeader map[route.Header][]position

// headerStarts yields headers, each with the places where its packets start.
type headerStarts = iter.Seq2[route.Header, []position]

func (s startsByHeader) inOrder(yield func(route.Header, []position) bool) {
	for _, h := range slices.SortedFunc(maps.Keys(s), compareHeaders) {
		if !yield(h, s[h]) {
			return
		}
	}
}

// walkFunc follows the packets of one header from their starts, and returns those that enter a receive queue.
type walkFunc func(starts []position) (queued []position, err error)

// eachHeader calls walk for every header that is sent. It then starts each packet again from every receive queue
// that waits for its send queue.
func (w *walker) eachHeader(ctx context.Context, walk walkFunc) error {
	if w.design.Messages == nil {
		return w.eachSentHeader(ctx, newAgenda(), walk)
	}

	caused := newAgenda()
	sent := newOutboxes()
	err := w.eachSentHeader(ctx, caused, func(starts []position) ([]position, error) {
		sent.add(w, starts)
		return walk(starts)
	})
	// A packet that holds more may raise what others hold, so this goes on until nothing is added.
	for err == nil && caused.addThoseAhead(sent) {
		err = w.walkRound(ctx, caused.takeDue().inOrder, walk, caused)
	}
	return err
}

// eachSentHeader calls walk for what is sent unprompted, and then, round by round, for what the queued packets cause.
// Like that of a walk, its order is part of the certificate format.
func (w *walker) eachSentHeader(ctx context.Context, caused *agenda, walk walkFunc) error {
	for dst := fabric.NoTerminal; int(dst) < len(w.fabric.Terminals()); dst++ {
		if err := w.walkRound(ctx, w.sentTo(dst), walk, caused); err != nil {
			return err
		}
	}
	if w.flat == nil {
		for h := range w.design.Messages.OwnCopies {
			caused.due[h] = append(caused.due[h], sentBy(h.Dest, h))
		}
	}
	for len(caused.due) > 0 {
		if err := w.walkRound(ctx, caused.takeDue().inOrder, walk, caused); err != nil {
			return err
		}
	}
	return nil
}

// walkRound walks some headers, and adds what they cause to the agenda.
func (w *walker) walkRound(ctx context.Context, headers headerStarts, walk walkFunc, caused *agenda) error {
	for _, starts := range headers {
		if err := ctx.Err(); err != nil {
			return err
		}
		queued, err := walk(starts)
		if err != nil {
			return err
		}
		for _, p := range queued {
			for _, batch := range w.causedAt(p) {
				if err := caused.add(w, p, batch); err != nil {
					return err
				}
			}
		}
	}
	return ctx.Err()
}

func compareHeaders(a, b route.Header) int {
	return cmp.Or(cmp.Compare(a.Dest, b.Dest), cmp.Compare(a.Tag, b.Tag))
}

// needUnicast rejects a design in which no host sends to another. Any order would prove it.
func (w *walker) needUnicast(ctx context.Context) error {
	for dst := range fabric.TerminalID(len(w.fabric.Terminals())) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for h := range w.sentTo(dst) {
			if h.Dest != fabric.NoTerminal {
				return nil
			}
		}
	}
	return errNoTraffic
}

// sends appends what src may send to dst, or to its groups if dst is NoTerminal.
func (w *walker) sends(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	isMulticast := dst == fabric.NoTerminal
	switch {
	case isMulticast && w.design.Groups != nil:
		return w.design.Groups(buf, src)
	case !isMulticast && src != dst:
		return w.design.Headers(buf, src, dst)
	}
	return buf
}

// sentTo lists the packets that terminals send to dst, or to groups if dst is NoTerminal.
func (w *walker) sentTo(dst fabric.TerminalID) headerStarts {
	if w.flat != nil {
		return w.listedFor(dst)
	}

	starts := startsByHeader{}
	oneForEachRouter := !w.skipsNoSender && dst != fabric.NoTerminal && readsOnlyDestination(w.design)
	hasSender := make([]bool, len(w.fabric.Routers()))
	terminals := w.fabric.Terminals()
	for src := range fabric.TerminalID(len(terminals)) {
		router := terminals[src].Router
		if oneForEachRouter && hasSender[router] {
			continue
		}
		w.headers = w.sends(w.headers[:0], src, dst)
		for _, h := range w.headers {
			starts[h] = append(starts[h], sentBy(src, h))
			hasSender[router] = true
		}
	}
	return starts.inOrder
}

// listedFor is sentTo for a flat design. It spells out one header at a time, as a short file can list many senders.
func (w *walker) listedFor(dst fabric.TerminalID) headerStarts {
	return func(yield func(route.Header, []position) bool) {
		for h, senders := range w.flat.SentTo(dst) {
			starts := make([]position, len(senders))
			for i, src := range senders {
				starts[i] = sentBy(src, h)
			}
			if !yield(h, starts) {
				return
			}
		}
	}
}

// readsOnlyDestination reports whether one sender stands for all of its router. That holds for
// forwarding tables without a lane map, and for a mix of two. The hosts come first, and send to most.
func readsOnlyDestination(design *route.Design) bool {
	if mix, isMix := design.Routing.(transition.Mix); isMix && design.Messages == nil {
		return readsOnlyDestination(mix.Before) && readsOnlyDestination(mix.After)
	}
	tables := route.ForwardingOf(design)
	return tables != nil && tables.LaneMap == nil
}

// causedAt lists the packets that one at p may have to send before it leaves its queue.
// The list is valid until the next call.
func (w *walker) causedAt(p position) []route.Batch {
	if w.design.Messages == nil || !p.isDelivered() {
		return nil
	}
	w.batches = w.design.Messages.Causes(w.batches[:0], p.header)
	return w.batches
}

// awaiting is the start of a packet that the one at p waits to see sent. Until it has left, it holds as much.
func (p position) awaiting(sent sentPacket) position {
	hop := p.hop
	hop.Terminal = sent.source // a port of the same host, and so of the same queue
	return position{hop: hop, header: sent.header, stage: stage{caused: true}, held: p.held}
}
