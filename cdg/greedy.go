package cdg

import (
	"container/heap"
	"slices"
)

// orderGreedily is the rule of Eades, Lin and Smyth: sinks go last, sources
// first, and otherwise the vertex whose outgoing weight most exceeds its incoming.
func (l *layout) orderGreedily() {
	c := &candidates{
		out:   make([]int64, len(l.out)),
		in:    make([]int64, len(l.out)),
		index: make([]int, len(l.out)),
		left:  slices.Clone(l.order),
	}
	for i, v := range c.left {
		c.index[v] = i
		for _, a := range l.out[v] {
			c.out[v] += a.weight
			c.in[a.other] += a.weight
		}
	}
	heap.Init(c)
	front := 0
	back := len(l.order) - 1
	for c.Len() > 0 {
		v := heap.Pop(c).(int32)
		if c.out[v] == 0 {
			l.order[back] = v
			back--
		} else {
			l.order[front] = v
			front++
		}
		c.lighten(c.in, l.out[v])
		c.lighten(c.out, l.in[v])
	}
}

// candidates is a heap of the vertices that have no place yet.
type candidates struct {
	out, in []int64 // the weight to and from the other candidates
	index   []int   // in left, or −1
	left    []int32
}

// lighten takes the arcs of a vertex that has been placed off the weights of its neighbours.
func (c *candidates) lighten(weights []int64, arcs []arc) {
	for _, a := range arcs {
		if c.index[a.other] >= 0 {
			weights[a.other] -= a.weight
			heap.Fix(c, c.index[a.other])
		}
	}
}

func (c *candidates) Len() int { return len(c.left) }

func (c *candidates) sourceOrSink(v int32) bool { return min(c.out[v], c.in[v]) == 0 }

func (c *candidates) Less(i, j int) bool {
	u, v := c.left[i], c.left[j]
	if c.sourceOrSink(u) != c.sourceOrSink(v) {
		return c.sourceOrSink(u)
	}
	excessU := c.out[u] - c.in[u]
	excessV := c.out[v] - c.in[v]
	if excessU != excessV {
		return excessU > excessV
	}
	return u < v
}

func (c *candidates) Swap(i, j int) {
	c.left[i], c.left[j] = c.left[j], c.left[i]
	c.index[c.left[i]] = i
	c.index[c.left[j]] = j
}

func (c *candidates) Push(any) { panic("cdg: no vertex returns to the heap") }

func (c *candidates) Pop() any {
	v := c.left[len(c.left)-1]
	c.left = c.left[:len(c.left)-1]
	c.index[v] = -1
	return v
}
