// Package queue is the priority queue of the searches for shortest paths.
package queue

// Heap is a binary heap of numbers, the least first. The searches pack a cost
// above an identifier; container/heap would box each one.
type Heap []uint64

// Push adds a number.
func (q *Heap) Push(x uint64) {
	h := append(*q, x)
	i := len(h) - 1
	for i > 0 && h[(i-1)/2] > x {
		parent := (i - 1) / 2
		h[i] = h[parent]
		i = parent
	}
	h[i] = x
	*q = h
}

// Pop takes out the least number. The heap must not be empty.
func (q *Heap) Pop() uint64 {
	h := *q
	least := h[0]
	last := h[len(h)-1]

	// The last number sinks from the top to its place.
	i := 0
	for child := 1; child < len(h)-1; child = 2*i + 1 {
		if h[child+1] < h[child] {
			child++
		}
		if h[child] >= last {
			break
		}
		h[i] = h[child]
		i = child
	}
	h[i] = last
	*q = h[:len(h)-1]
	return least
}
