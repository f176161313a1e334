package verify

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// judgeAdaptive decides a routing whose graph has cycles but whose packets have a choice.
func (r *Result) judgeAdaptive(ctx context.Context, s *survey, flow route.FlowControl) (*check.Certificate, error) {
	r.Verdict = Undecided
	if s.multicast {
		r.Reason = "the dependency graph has cycles, and multicast beside adaptive routing has no other proof"
		return nil, nil
	}
	if s.wanders {
		r.Advice = append(r.Advice, "Some packets may circle before they arrive; the verdict does not exclude livelock.")
	}
	waits, err := collectWaits(ctx, s.explorer)
	if err != nil {
		return nil, err
	}
	order, stuck := waits.drain(slices.Repeat([]bool{true}, len(waits)))
	if slices.Contains(stuck, true) {
		return r.refuteByKnot(ctx, s.explorer, waits, stuck)
	}
	if flow == route.CutThrough {
		r.Verdict, r.Reason = DeadlockFree, "the dependency graph has cycles, but the buffers drain in a fixed order"
		return &check.Certificate{Method: check.Drain, Order: order}, nil
	}
	order, searched, err := escapeOrder(ctx, s.explorer)
	switch {
	case err != nil:
		return nil, err
	case order != nil:
		r.Verdict, r.Reason = DeadlockFree, "the dependency graph has cycles, but every packet has an escape channel, and their direct and indirect dependencies have none"
		return &check.Certificate{Method: check.Escape, Order: order}, nil
	case searched:
		r.Reason = "under wormhole no choice of escape channels meets Duato's condition, and no deadlock was found"
	default:
		r.Reason = "the routing has too many states for the search for escape channels, which wormhole needs"
	}
	r.Advice = append(r.Advice, "Under cut-through the routing is deadlock-free; if the routers use it, add --flow-control cut-through.")
	return nil, nil
}

// wait is the buffers of which a packet needs any one in order to move on.
type wait []route.Buffer

// waitsOf holds the distinct waits that can lie in each buffer.
type waitsOf [][]wait

// waitAt is the wait of the packet in state s, sorted. It is empty for a packet
// that holds no buffer or can always leave.
func (j *journeys) waitAt(buf wait, s int32) wait {
	buf = buf[:0]
	if j.states[s].exits || j.states[s].buffer == noBuffer {
		return buf
	}
	for _, to := range j.next(s) {
		buf = append(buf, j.states[to].buffer)
	}
	slices.Sort(buf)
	return slices.Compact(buf)
}

func collectWaits(ctx context.Context, x *explorer) (waitsOf, error) {
	waits, known := make(waitsOf, x.buffers.Count()), map[string]bool{}
	var w wait
	var key []byte
	err := x.each(ctx, func(j *journeys) {
		for s, here := range j.states {
			if w = j.waitAt(w, int32(s)); len(w) == 0 {
				continue
			}
			key = binary.AppendUvarint(key[:0], uint64(here.buffer))
			for _, b := range w {
				key = binary.AppendUvarint(key, uint64(b))
			}
			if !known[string(key)] {
				known[string(key)] = true
				waits[here.buffer] = append(waits[here.buffer], slices.Clone(w))
			}
		}
	})
	return waits, err
}

// drain starts with the given buffers full. A buffer empties once each of its
// waits has an empty buffer to move to. It returns those that empty, the last
// to do so first, and marks the rest: the largest set that can block itself.
func (waits waitsOf) drain(full []bool) (order []route.Buffer, stuck []bool) {
	var owners []route.Buffer // of each wait
	watchers := make([][]int32, len(waits))
	unmet := make([]int, len(waits))
	for b, list := range waits {
		if full[b] {
			unmet[b] = len(list)
			for _, w := range list {
				for _, option := range w {
					watchers[option] = append(watchers[option], int32(len(owners)))
				}
				owners = append(owners, route.Buffer(b))
			}
		}
		if unmet[b] == 0 {
			order = append(order, route.Buffer(b))
		}
	}
	met := make([]bool, len(owners))
	for i := 0; i < len(order); i++ {
		for _, w := range watchers[order[i]] {
			if !met[w] {
				met[w] = true
				if unmet[owners[w]]--; unmet[owners[w]] == 0 {
					order = append(order, owners[w])
				}
			}
		}
	}
	stuck = make([]bool, len(waits))
	for b, left := range unmet {
		stuck[b] = left > 0
	}
	slices.Reverse(order)
	return order, stuck
}
