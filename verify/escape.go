package verify

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// tryEscape proves a routing under wormhole by Duato's condition. Under cut-through, tryDrain has asked for less.
func (a *adaptiveSearch) tryEscape(ctx context.Context) (bool, error) {
	if a.opt.FlowControl == route.CutThrough {
		return false, nil
	}
	escapes, err := a.waits.findEscapes(ctx)
	if err != nil {
		return false, err
	}
	if !escapes.complete() {
		a.unsafe = escapes.unsafe
		return false, nil
	}

	const reason = "the dependency graph has cycles, but every packet has an escape channel, " +
		"and their direct and indirect dependencies have none"
	a.conclude(DeadlockFree, reason, &check.Certificate{Method: proofs.Escape, Order: escapes.order()})
	return true, nil
}

// escapeSearch looks for escape channels that meet Duato's condition.
//
// A buffer is safe once every packet that may hold it has a safe buffer to move to, wherever its head has got to
// since. That covers indirect and cross dependencies. Being safe only helps others, so if any choice
// of escape channels works, all buffers end up safe.
type escapeSearch struct {
	*waits
	feeders [][]route.Buffer

	unsafe []bool
	safe   []route.Buffer // in the order in which they became so
	// stalls holds, by buffer, the headers that can go on from it to where they have no safe choice.
	// A buffer without any is safe.
	stalls []headerSet

	found, spare, part headerSet // scratch
}

// findEscapes makes as many buffers safe as can be. The sets of headers must not have overflowed.
func (ws *waits) findEscapes(ctx context.Context) (*escapeSearch, error) {
	e := &escapeSearch{
		waits:   ws,
		feeders: ws.feeders(),
		unsafe:  slices.Repeat([]bool{true}, len(ws.of)),
		stalls:  make([]headerSet, len(ws.of)),
	}
	for b := range route.Buffer(len(ws.of)) {
		e.stalls[b] = ws.headersIn(b)
	}
	e.settle(ctx, shrinking)

	// Headers that can circle keep each other in the sets, which must then be built up from nothing.
	for ws.mayCircle && !e.complete() {
		before := len(e.safe)
		clear(e.stalls)
		e.settle(ctx, growing)
		e.settle(ctx, shrinking)
		if len(e.safe) == before {
			break
		}
	}
	return e, ctx.Err()
}

// complete reports whether every buffer is safe.
func (e *escapeSearch) complete() bool { return len(e.safe) == len(e.of) }

// order puts the first buffer to become safe last, as a certificate does.
func (e *escapeSearch) order() []route.Buffer {
	order := slices.Clone(e.safe)
	slices.Reverse(order)
	return order
}

// direction is the side from which the stalls approach their true values.
type direction int

const (
	// shrinking sets are never too small, so an empty one shows that its buffer is safe.
	shrinking direction = iota
	// growing sets show nothing until they have settled.
	growing
)

// settle works out the stalls of the unsafe buffers again, round after round, until none changes.
func (e *escapeSearch) settle(ctx context.Context, dir direction) {
	round := membersOf(e.unsafe)
	isDue := slices.Clone(e.unsafe)
	var nextRound []route.Buffer

	for len(round) > 0 && ctx.Err() == nil {
		for _, b := range round {
			isDue[b] = false
			if !e.update(b, dir) {
				continue
			}
			for _, feeder := range e.feeders[b] {
				if e.unsafe[feeder] && !isDue[feeder] {
					isDue[feeder] = true
					nextRound = append(nextRound, feeder)
				}
			}
		}
		round, nextRound = nextRound, round[:0]
	}
}

// update works out the stalls of one buffer, and reports whether they have changed or it has become safe.
func (e *escapeSearch) update(b route.Buffer, dir direction) bool {
	stalls := e.stallsOf(b)
	becomesSafe := len(stalls) == 0 && dir == shrinking && e.unsafe[b]
	if !becomesSafe && slices.Equal(stalls, e.stalls[b]) {
		return false
	}

	if becomesSafe {
		e.unsafe[b] = false
		e.safe = append(e.safe, b)
	}
	e.stalls[b] = append(e.stalls[b][:0], stalls...)
	return true
}

// stallsOf is the headers that stall in b, or that can move from b to where they do. It is valid until the next call.
func (e *escapeSearch) stallsOf(b route.Buffer) headerSet {
	e.found = e.found[:0]
	for i := range e.of[b] {
		w := &e.of[b][i]
		if e.mayEnterUnsafeQueue(w) || w.blockedBy(e.unsafe) {
			e.addFound(w.headers)
			continue
		}
		for _, to := range w.choices {
			e.part = appendIntersection(e.part[:0], w.headers, e.stalls[to])
			e.addFound(e.holding(2, e.part)) // a packet of one flit has left b by then
		}
	}
	return e.found
}

// mayEnterUnsafeQueue counts as a stall whatever else is free. A packet that has entered
// a queue has no other choice any more, and may still hold the buffers behind it.
func (e *escapeSearch) mayEnterUnsafeQueue(w *wait) bool {
	for _, to := range w.choices {
		if e.buffers.IsQueue(to) && e.unsafe[to] {
			return true
		}
	}
	return false
}

func (e *escapeSearch) addFound(more headerSet) {
	if len(more) == 0 {
		return
	}
	joined := appendUnion(e.spare[:0], e.found, more)
	e.spare = e.found
	e.found = joined
}
