package sim

import (
	"iter"
	"math/bits"
)

const chunk = 64

// wheel holds events by the cycle in which they are due. A cycle's events lie
// in chunks of one slab, and the chunk freed last is the next to be used, so
// the events in flight stay in the cache however far ahead the wheel reaches.
type wheel[T any] struct {
	slots []slot
	items []T     // chunk 0 is never used
	next  []int32 // by chunk: the one that follows it
	free  []int32
}

// slot is one cycle's events: its first chunk, and the index behind its last item.
type slot struct{ first, end int32 }

// newWheel makes a wheel for events at most reach cycles ahead.
func newWheel[T any](reach int) wheel[T] {
	return wheel[T]{slots: make([]slot, 1<<bits.Len(uint(reach))), items: make([]T, chunk), next: make([]int32, 1)}
}

func (w *wheel[T]) slot(at cycle) *slot { return &w.slots[int(at)&(len(w.slots)-1)] }

// add makes room for an event. The pointer is good until the next add.
func (w *wheel[T]) add(at cycle) *T {
	s := w.slot(at)
	if s.end&(chunk-1) == 0 {
		w.extend(s)
	}
	s.end++
	return &w.items[s.end-1]
}

func (w *wheel[T]) extend(s *slot) {
	fresh := int32(len(w.next))
	if last := len(w.free) - 1; last >= 0 {
		fresh, w.free = w.free[last], w.free[:last]
		w.next[fresh] = 0
	} else {
		w.next = append(w.next, 0)
		w.items = append(w.items, make([]T, chunk)...)
	}
	if s.first == 0 {
		s.first = fresh
	} else {
		w.next[s.end/chunk-1] = fresh
	}
	s.end = fresh * chunk
}

// due yields a cycle's events in batches, in the order in which they were
// added. Meanwhile events may be added for other cycles.
func (w *wheel[T]) due(at cycle) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		s := *w.slot(at)
		for c := s.first; c != 0; c = w.next[c] {
			end := (c + 1) * chunk
			if w.next[c] == 0 {
				end = s.end
			}
			if !yield(w.items[c*chunk : end]) {
				return
			}
		}
	}
}

// forget drops a cycle's events.
func (w *wheel[T]) forget(at cycle) {
	s := w.slot(at)
	for c := s.first; c != 0; c = w.next[c] {
		w.free = append(w.free, c)
	}
	*s = slot{}
}

func (w *wheel[T]) empty() bool { return len(w.free) == len(w.next)-1 }
