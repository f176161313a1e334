package trace

import (
	"cmp"

	"github.com/boomgate/boomgate/internal/mpi"
)

// timer is the end of a calc.
type timer struct {
	at int64
	op mpi.OpID
}

// timers is a heap with the earliest on top, for container/heap.
type timers []timer

func (h timers) Len() int      { return len(h) }
func (h timers) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *timers) Push(x any)   { *h = append(*h, x.(timer)) }

func (h timers) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].at, h[j].at), cmp.Compare(h[i].op, h[j].op)) < 0
}

func (h *timers) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
