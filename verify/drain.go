package verify

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// tryDrain proves a routing under cut-through, where a blocked packet lies in one buffer, if all buffers drain.
func (a *adaptiveSearch) tryDrain(context.Context) (bool, error) {
	if a.opt.FlowControl != route.CutThrough || !a.drained.complete() {
		return false, nil
	}
	a.proveByDrain(a.drained)
	return true, nil
}

// proveByDrain needs a draining that is complete, without the help of rings.
func (v *verifier) proveByDrain(drained *draining) {
	const reason = "the dependency graph has cycles, but the buffers drain in a fixed order"
	v.conclude(DeadlockFree, reason, &check.Certificate{Method: proofs.Drain, Order: drained.order()})
}

// draining empties full buffers under cut-through. A wait is met once one of its choices is empty, and a buffer
// empties once all its waits are met. What is left is the largest set of buffers that can block itself.
type draining struct {
	buffers  route.Buffers
	waits    []drainWait
	watchers [][]int32 // by buffer: the waits that are met once it empties
	unmet    []int     // by buffer: how many of its waits are not met
	emptied  []route.Buffer
	// propagated counts the emptied buffers whose watchers have been met.
	propagated int
}

type drainWait struct {
	choices choices
	owner   route.Buffer
	met     bool
}

// drainAll starts with every buffer full.
func (ws *waits) drainAll() *draining {
	return ws.drain(slices.Repeat([]bool{true}, len(ws.of)))
}

// drain starts with the marked buffers full, and empties all that it can.
func (ws *waits) drain(full []bool) *draining {
	d := &draining{buffers: ws.buffers, watchers: make([][]int32, len(ws.of)), unmet: make([]int, len(ws.of))}
	for b := range route.Buffer(len(ws.of)) {
		for _, w := range ws.of[b] {
			if full[b] && !w.delivers {
				d.addWait(b, w.choices)
			}
		}
		if d.unmet[b] == 0 {
			d.emptied = append(d.emptied, b)
		}
	}
	d.propagate()
	return d
}

func (d *draining) addWait(owner route.Buffer, choices choices) {
	for _, to := range choices {
		d.watchers[to] = append(d.watchers[to], int32(len(d.waits)))
	}
	d.waits = append(d.waits, drainWait{choices: choices, owner: owner})
	d.unmet[owner]++
}

// propagate empties every buffer that those emptied so far allow.
func (d *draining) propagate() {
	for ; d.propagated < len(d.emptied); d.propagated++ {
		empty := d.emptied[d.propagated]
		for _, i := range d.watchers[empty] {
			w := &d.waits[i]
			if w.met {
				continue
			}
			w.met = true
			d.unmet[w.owner]--
			if d.unmet[w.owner] == 0 {
				d.emptied = append(d.emptied, w.owner)
			}
		}
	}
}

// release empties buffers for a reason that their waits do not show. Their counts in unmet may then go below zero.
func (d *draining) release(buffers []route.Buffer) {
	for _, b := range buffers {
		d.unmet[b] = 0
		d.emptied = append(d.emptied, b)
	}
}

// complete reports whether every buffer has emptied.
func (d *draining) complete() bool { return len(d.emptied) == len(d.unmet) }

// order puts the last buffer to empty first, as a certificate does.
func (d *draining) order() []route.Buffer {
	order := slices.Clone(d.emptied)
	slices.Reverse(order)
	return order
}

// stuck marks the buffers that are still full.
func (d *draining) stuck() []bool {
	stuck := make([]bool, len(d.unmet))
	for b, unmet := range d.unmet {
		stuck[b] = unmet > 0
	}
	return stuck
}
