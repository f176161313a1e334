package verify

import (
	"slices"

	"github.com/boomgate/boomgate/route"
)

// draining empties buffers under cut-through. A buffer empties once each of its
// waits has an empty buffer to move to. What is left is the largest set that can block itself.
type draining struct {
	*waits
	pending  []pendingWait
	watchers [][]int32 // by buffer: the pending waits that it would meet
	unmet    []int     // by buffer
	emptied  []route.Buffer
	told     int // of those emptied, how many their watchers know of
}

type pendingWait struct {
	options options
	owner   route.Buffer
	met     bool
}

// drain starts with the given buffers full, or with all if that is nil.
func (ws *waits) drain(full []bool) *draining {
	d := &draining{waits: ws, watchers: make([][]int32, len(ws.of)), unmet: make([]int, len(ws.of))}
	for b, list := range ws.of {
		for _, w := range list {
			if w.exits || full != nil && !full[b] {
				continue
			}
			for _, option := range w.options {
				d.watchers[option] = append(d.watchers[option], int32(len(d.pending)))
			}
			d.unmet[b] = d.unmet[b] + 1
			d.pending = append(d.pending, pendingWait{options: w.options, owner: route.Buffer(b), met: false})
		}
		if d.unmet[b] == 0 {
			d.emptied = append(d.emptied, route.Buffer(b))
		}
	}
	d.run()
	return d
}

func (d *draining) run() {
	for ; d.told < len(d.emptied); d.told++ {
		for _, i := range d.watchers[d.emptied[d.told]] {
			if w := &d.pending[i]; !w.met {
				w.met = true
				d.unmet[w.owner]--
				if d.unmet[w.owner] == 0 {
					d.emptied = append(d.emptied, w.owner)
				}
			}
		}
	}
}

// release empties buffers for a reason that their waits do not show.
func (d *draining) release(buffers []route.Buffer) {
	for _, b := range buffers {
		d.unmet[b] = 0
		d.emptied = append(d.emptied, b)
	}
}

func (d *draining) complete() bool { return len(d.emptied) == len(d.unmet) }

// order puts the last buffer to empty first.
func (d *draining) order() []route.Buffer {
	order := slices.Clone(d.emptied)
	slices.Reverse(order)
	return order
}

func (d *draining) stuck() []bool {
	stuck := make([]bool, len(d.unmet))
	for b, left := range d.unmet {
		stuck[b] = left > 0
	}
	return stuck
}
