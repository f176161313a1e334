package verify

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// maxEscapeStates bounds the memory of the search to about 1.5 GiB.
const maxEscapeStates = 1 << 25

// escapeOrder looks for escape channels that meet Duato's condition. A buffer
// is safe once every packet that may hold it has a safe buffer to move to,
// wherever its head has got to since: that covers indirect and cross
// dependencies. Being safe only helps others, so if any choice of escape
// channels works, all buffers end up safe.
//
// The order puts the first to become safe last, and is nil if some never do.
// searched is false if the routing has too many states.
func escapeOrder(ctx context.Context, x *explorer) (order []route.Buffer, searched bool, err error) {
	var pending []*journeys
	states := 0
	err = x.each(ctx, func(j *journeys) {
		if states += len(j.states); states <= maxEscapeStates {
			pending = append(pending, &journeys{states: slices.Clone(j.states), moves: slices.Clone(j.moves)})
		}
	})
	if err != nil || states > maxEscapeStates {
		return nil, false, err
	}
	safe := make([]bool, x.buffers.Count())
	var up upstream
	var toward []int32
	var held []bool
	for len(order) < len(safe) {
		held = resized(held, len(safe))
		pending = slices.DeleteFunc(pending, func(j *journeys) (settled bool) {
			if ctx.Err() != nil {
				return false
			}
			up.index(j)
			toward = up.spread(toward, func(s int32) bool {
				return !j.states[s].exits && !slices.ContainsFunc(j.next(s), func(to int32) bool { return safe[j.states[to].buffer] })
			})
			settled = true
			for s, here := range j.states {
				if toward[s] >= 0 && here.buffer != noBuffer {
					held[here.buffer], settled = true, false
				}
			}
			return settled
		})
		if err := ctx.Err(); err != nil {
			return nil, false, err
		}
		before := len(order)
		for b := range safe {
			if !safe[b] && !held[b] {
				safe[b], order = true, append(order, route.Buffer(b))
			}
		}
		if len(order) == before {
			return nil, true, nil
		}
	}
	slices.Reverse(order)
	return order, true, nil
}
