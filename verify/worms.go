package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// A worm is a packet that holds several buffers in a row, as under wormhole. The search for a deadlock of worms has
// three parts. This file lists the shapes that a blocked worm can have. worms_formula.go has a SAT solver pick
// shapes that block each other. worms_placement.go looks for a way in which traffic can put those in place.

// Limits on the search for worms. They count work and not time, so the verdict is the same on every machine.
const (
	maxShapeBuffers = 1 << 21 // in all the shapes of one formula
	maxConflicts    = 20_000  // for one call of the solver
	maxWormWork     = 1 << 27 // over the whole search, in literals given to the solver

	// shrinkingWork is what may go into making a deadlock smaller, which only helps the reader.
	shrinkingWork = maxWormWork / 8
)

// tryWorms refutes a routing by worms, or by a knot that tryKnot has missed: worms of one buffer each.
func (a *adaptiveSearch) tryWorms(ctx context.Context) (bool, error) {
	search := &wormSearch{waits: a.waits, feeders: a.waits.feeders()}
	if a.opt.FlowControl == route.CutThrough {
		search.usable = a.drained.stuck()
		search.longest = 1
	} else {
		search.usable = a.unsafe
		search.longest = len(a.unsafe)
	}

	placed, ruledOut := search.find(ctx)
	if placed == nil {
		a.wormsRuledOut = ruledOut
		return false, nil
	}
	return true, a.refuteByWorms(ctx, search.shrink(ctx, placed))
}

// shape is a blocked worm: the buffers that it holds, the tail first, and what its head waits for.
type shape struct {
	holds []route.Buffer
	wait  *wait
}

// wormSearch looks for worms that block each other, and that traffic can put in place.
type wormSearch struct {
	*waits
	feeders [][]route.Buffer
	usable  []bool // no other buffer can be part of a deadlock
	longest int    // the most buffers that a worm may hold
	work    int    // toward maxWormWork

	// The rest is about the length at hand.
	shapes      []shape
	size        int  // of the shapes and the search for them, in buffers
	longerExist bool // there are worms beyond that length
}

// find tries ever longer worms. If it finds no placement, it reports whether it has ruled out every one.
func (w *wormSearch) find(ctx context.Context) (placed *placement, ruledOut bool) {
	tails := w.usableNearestFirst()
	// The length grows by a quarter, so that long worms take few rounds.
	for length := 1; ctx.Err() == nil; length += 1 + length/4 {
		w.listShapes(tails, length)
		placed, ruledOut := w.solve(ctx)
		if placed != nil {
			return placed, false
		}
		if !w.longerExist || length >= w.longest || w.work > maxWormWork {
			listedAll := !w.longerExist && w.size <= maxShapeBuffers
			return nil, ruledOut && listedAll
		}
	}
	return nil, false
}

// shrink tries to do without each buffer of a placement in turn.
func (w *wormSearch) shrink(ctx context.Context, placed *placement) *placement {
	w.work = maxWormWork - shrinkingWork
	for _, spared := range placed.finalBuffers() {
		held := placed.finalBuffers()
		if !slices.Contains(held, spared) || w.work > maxWormWork {
			continue
		}

		clear(w.usable)
		for _, b := range held {
			w.usable[b] = b != spared
		}
		smaller, _ := w.find(ctx)
		if smaller != nil {
			placed = smaller
		}
	}
	return placed
}

// usableNearestFirst lists the usable buffers outward from one in the middle,
// so that those which fit the limits lie together.
func (w *wormSearch) usableNearestFirst() []route.Buffer {
	var order []route.Buffer
	unlisted := slices.Clone(w.usable)
	list := func(buffers ...route.Buffer) {
		for _, b := range buffers {
			if unlisted[b] {
				unlisted[b] = false
				order = append(order, b)
			}
		}
	}

	n := len(unlisted)
	expanded := 0
	for start := range n {
		list(route.Buffer((start + n/2) % n))
		for ; expanded < len(order); expanded++ {
			b := order[expanded]
			list(w.feeders[b]...)
			for _, wait := range w.of[b] {
				list(wait.choices...)
			}
		}
	}
	return order
}

// listShapes lists those of up to so many buffers, until it passes maxShapeBuffers.
func (w *wormSearch) listShapes(tails []route.Buffer, length int) {
	w.shapes = w.shapes[:0]
	w.size = 0
	w.longerExist = false
	for _, tail := range tails {
		if w.size > maxShapeBuffers {
			return
		}
		w.extend([]route.Buffer{tail}, w.headersIn(tail), length)
	}
}

// extend adds the shapes that start with these buffers, which packets with these headers can pass in a row.
func (w *wormSearch) extend(holds []route.Buffer, headers headerSet, length int) {
	w.size++
	head := holds[len(holds)-1]

	var onward []route.Buffer
	for i := range w.of[head] {
		wait := &w.of[head][i]
		if intersection(headers, wait.headers) == nil {
			continue
		}
		onward = append(onward, wait.choices...)
		if wait.blockedBy(w.usable) {
			w.shapes = append(w.shapes, shape{holds: holds, wait: wait})
			w.size += len(holds)
		}
	}

	slices.Sort(onward)
	for _, to := range slices.Compact(onward) {
		if !w.usable[to] || w.buffers.IsQueue(to) || slices.Contains(holds, to) {
			continue
		}
		if len(holds) == length || w.size > maxShapeBuffers {
			w.longerExist = true
			continue
		}
		moving := w.holding(len(holds)+1, w.headersMoving(headers, head, to))
		w.extend(append(slices.Clip(holds), to), moving, length)
	}
}

// refuteByWorms shows every buffer that the worms hold. Worms of one buffer each are a knot.
func (a *adaptiveSearch) refuteByWorms(ctx context.Context, p *placement) error {
	evidence := &check.Certificate{Method: proofs.Knot, Moves: p.moves}
	slices.Reverse(evidence.Moves)

	var parts []blockedPacket
	var wormOfPart []int
	for i, w := range p.worms {
		packet := a.packetOfWorm(w)
		if len(w.holds) > 1 {
			evidence.Method = proofs.Worms
			packet.Holds = len(w.holds)
		}
		evidence.Packets = append(evidence.Packets, packet)

		for _, part := range w.parts(packet) {
			parts = append(parts, part)
			wormOfPart = append(wormOfPart, i+1)
		}
	}

	if err := a.refuteByBlocked(ctx, a.explorer, parts, evidence); err != nil {
		return err
	}
	if evidence.Method == proofs.Worms {
		a.Reason = fmt.Sprintf(
			"under wormhole %s can stretch over %d buffers, so that every choice of every head is one of those",
			words.Count(len(p.worms), "long packet"), len(parts))
		for i := range a.Knot {
			a.Knot[i].Worm = wormOfPart[i]
		}
	}
	return nil
}

// packetOfWorm is a packet that takes the way of a worm which has been traced back to its source.
func (a *adaptiveSearch) packetOfWorm(w worm) check.Packet {
	number := w.headers.last()
	h := a.waits.headers[number]
	if w.causedBy.cause != nil {
		return w.causedBy.packet(h, w.path[1:]) // the path of its cause ends in the queue
	}
	if terminal, isFromSink := a.waits.sinkInto[queuedHeader{queue: w.path[0], header: number}]; isFromSink {
		return sender{terminal: terminal}.packet(h, w.path)
	}
	return a.explorer.senderInto(h, w.path[0]).packet(h, w.path)
}

// parts cuts a worm's packet into one for each buffer. Each waits for the next, and the head for its choices.
func (s shape) parts(packet check.Packet) []blockedPacket {
	var parts []blockedPacket
	beforeTail := len(packet.Path) - len(s.holds)
	for i := range s.holds {
		part := blockedPacket{packet: packet, choices: s.wait.choices}
		part.packet.Path = packet.Path[:beforeTail+i+1]
		if i+1 < len(s.holds) {
			part.choices = choices{s.holds[i+1]}
		}
		parts = append(parts, part)
	}
	return parts
}

// senderInto is a terminal that can put a packet with header h straight into buffer b. There must be one.
func (x *explorer) senderInto(h route.Header, b route.Buffer) sender {
	at := x.fabric.Channels()[x.buffers.Hop(b).Channel].From
	entersBuffer := func(hop route.Hop) bool {
		behind, _ := x.buffers.Behind(hop)
		return behind == b
	}

	attached := x.fabric.Attached(at)
	i := slices.IndexFunc(attached, func(t fabric.TerminalID) bool {
		sends := t != h.Dest && slices.Contains(x.design.Headers(nil, t, h.Dest), h)
		return sends && slices.ContainsFunc(x.design.Next(nil, at, route.AtTerminal(t), h), entersBuffer)
	})
	return sender{terminal: attached[i]}
}
