package check

import (
	"context"

	"github.com/boomgate/boomgate/route"
)

// Acyclic confirms that no buffers of r can wait for each other in a cycle, without being given their order.
// It extends a proof to the multicast tables that its author did not have.
func Acyclic(ctx context.Context, routing route.Routing) error {
	r := route.DesignOf(routing)
	w := newWalker(r)
	if w.Messages != nil {
		return reject("the evidence was made without the multicast tables; verify the design again")
	}
	waiters := make([][]route.Buffer, w.buffers.Count())
	awaited := make([]int, w.buffers.Count()) // how many buffers each still waits for
	known := map[[2]route.Buffer]bool{}
	err := w.survey(ctx, func(starts []position) []position {
		w.reach(starts, func(p position, next []position) {
			from, inOne := w.buffer(p)
			for _, q := range next {
				if to, intoOne := w.buffer(q); inOne && intoOne && !known[[2]route.Buffer{from, to}] {
					known[[2]route.Buffer{from, to}] = true
					waiters[to] = append(waiters[to], from)
					awaited[from]++
				}
			}
		})
		return nil
	})
	if err == nil && !allDrain(waiters, awaited) {
		return reject("the evidence was made without the multicast tables, and with them the buffers have a cycle")
	}
	return err
}

// allDrain empties each buffer that waits for no other, until none is left.
func allDrain(waiters [][]route.Buffer, awaited []int) bool {
	var emptied []route.Buffer
	for b, count := range awaited {
		if count == 0 {
			emptied = append(emptied, route.Buffer(b))
		}
	}
	for i := 0; i < len(emptied); i++ {
		for _, waiter := range waiters[emptied[i]] {
			awaited[waiter]--
			if awaited[waiter] == 0 {
				emptied = append(emptied, waiter)
			}
		}
	}
	return len(emptied) == len(awaited)
}
