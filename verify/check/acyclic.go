package check

import (
	"context"

	"github.com/boomgate/boomgate/route"
)

// Acyclic confirms that no buffers of a routing can wait for each other in a cycle, without being given their order.
// It extends a proof to traffic that its author did not know of, or that changes from one dump to the next.
func Acyclic(ctx context.Context, routing route.Routing) error {
	design := route.DesignOf(routing)
	if err := design.Check(); err != nil {
		return reject("%v", err)
	}

	if err := Order.suitsFlowControl(design); err != nil {
		return err
	}

	w := newWalker(design)
	graph := newWaitGraph(w.buffers.Count())
	addWaits := func(p position, next []position) ([]position, error) {
		from, inBuffer := w.bufferOf(p)
		for _, q := range next {
			to, intoBuffer := w.bufferOf(q)
			if inBuffer && intoBuffer {
				graph.add(from, to)
			}
		}
		return next, nil
	}
	err := w.eachHeader(ctx, func(starts []position) ([]position, error) { return w.walk(starts, addWaits) })
	if err != nil {
		return err
	}

	if !graph.drains() {
		return reject("with all the traffic that the files show, the buffers have a cycle")
	}
	return new(Certificate{Method: Order}).Within(design.Scope)
}

// Delivers confirms that no packet of a routing is dropped or goes astray. Whether one circles is left to Acyclic.
func Delivers(ctx context.Context, routing route.Routing) error {
	w := newWalker(route.DesignOf(routing))
	rejectLoss := func(p position, next []position) ([]position, error) {
		if canBeLost(p, next) {
			return nil, reject("packets for %q can be lost", w.fabric.Terminals()[p.header.Dest].Name)
		}
		return next, nil
	}
	return w.eachHeader(ctx, func(starts []position) ([]position, error) { return w.walk(starts, rejectLoss) })
}

// waitGraph says which buffers wait for which.
type waitGraph struct {
	waits   map[[2]route.Buffer]bool
	waiters [][]route.Buffer // by buffer: those that wait for it
	awaited []int            // by buffer: how many it waits for
}

func newWaitGraph(buffers int) *waitGraph {
	return &waitGraph{
		waits:   map[[2]route.Buffer]bool{},
		waiters: make([][]route.Buffer, buffers),
		awaited: make([]int, buffers),
	}
}

func (g *waitGraph) add(from, to route.Buffer) {
	wait := [2]route.Buffer{from, to}
	if g.waits[wait] {
		return
	}
	g.waits[wait] = true
	g.waiters[to] = append(g.waiters[to], from)
	g.awaited[from]++
}

// drains empties each buffer that waits for no other, and reports whether that empties them all. It uses up g.
func (g *waitGraph) drains() bool {
	var emptied []route.Buffer
	for b, count := range g.awaited {
		if count == 0 {
			emptied = append(emptied, route.Buffer(b))
		}
	}

	for i := 0; i < len(emptied); i++ {
		for _, waiter := range g.waiters[emptied[i]] {
			g.awaited[waiter]--
			if g.awaited[waiter] == 0 {
				emptied = append(emptied, waiter)
			}
		}
	}
	return len(emptied) == len(g.awaited)
}
