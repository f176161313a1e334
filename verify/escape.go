package verify

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// escapes looks for escape channels that meet Duato's condition. A buffer
// is safe once every packet that may hold it has a safe buffer to move to,
// wherever its head has got to since: that covers indirect and cross
// dependencies. Being safe only helps others, so if any choice of escape
// channels works, all buffers end up safe.
type escapes struct {
	*waits
	feeders [][]route.Buffer
	unsafe  []bool
	order   []route.Buffer // in which they became safe
	// stalls holds, by buffer, the headers that can go on from it to where they have no safe option.
	stalls             []headerSet
	found, spare, part headerSet
}

// escape gives an order that puts the first buffer to become safe last. If some never do, it marks those instead.
func (ws *waits) escape(ctx context.Context) (order []route.Buffer, unsafe []bool, err error) {
	e := &escapes{
		waits:   ws,
		feeders: ws.feeders(),
		unsafe:  slices.Repeat([]bool{true}, len(ws.of)),
		stalls:  make([]headerSet, len(ws.of)),
	}
	for b, list := range ws.of {
		for _, w := range list {
			e.stalls[b] = either(nil, e.stalls[b], w.headers)
		}
	}
	e.settle(ctx, true)
	// Headers that can circle keep each other in the sets, which must then be built up from nothing.
	for known := -1; ws.wanders && known < len(e.order) && len(e.order) < len(ws.of); {
		known = len(e.order)
		clear(e.stalls)
		e.settle(ctx, false)
		e.settle(ctx, true)
	}
	if ctx.Err() != nil || len(e.order) < len(ws.of) {
		return nil, e.unsafe, ctx.Err()
	}
	slices.Reverse(e.order)
	return e.order, nil, nil
}

// settle works out the stalls again until none changes. While they shrink they are never too small, so an empty one is safe.
func (e *escapes) settle(ctx context.Context, shrinking bool) {
	var due, next []route.Buffer
	listed := slices.Clone(e.unsafe)
	for b, unsafe := range e.unsafe {
		if unsafe {
			due = append(due, route.Buffer(b))
		}
	}
	for ; len(due) > 0 && ctx.Err() == nil; due, next = next, due[:0] {
		for _, b := range due {
			listed[b] = false
			found := e.stalling(b)
			if len(found) == 0 && shrinking && e.unsafe[b] {
				e.unsafe[b] = false
				e.order = append(e.order, b)
			} else if slices.Equal(found, e.stalls[b]) {
				continue
			}
			e.stalls[b] = append(e.stalls[b][:0], found...)
			for _, feeder := range e.feeders[b] {
				if !listed[feeder] && e.unsafe[feeder] {
					listed[feeder] = true
					next = append(next, feeder)
				}
			}
		}
	}
}

// stalling is valid until the next call.
func (e *escapes) stalling(b route.Buffer) headerSet {
	e.found = e.found[:0]
	join := func(more headerSet) {
		if len(more) > 0 {
			e.found, e.spare = either(e.spare[:0], e.found, more), e.found
		}
	}
	for _, w := range e.of[b] {
		// A packet that has entered a queue has no other option any more, and may still hold what is behind it.
		inQueue := slices.ContainsFunc(w.options, func(to route.Buffer) bool { return e.buffers.IsQueue(to) && e.unsafe[to] })
		if inQueue || !w.exits && w.options.within(e.unsafe) {
			join(w.headers)
			continue
		}
		for _, to := range w.options {
			e.part = both(e.part[:0], w.headers, e.stalls[to])
			join(e.part)
		}
	}
	return e.found
}
