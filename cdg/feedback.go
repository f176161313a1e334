package cdg

import (
	"cmp"
	"container/heap"
	"context"
	"slices"
)

// Edge is an edge of a Graph with the cost of removing it.
type Edge struct {
	From, To int32
	Weight   int64
}

// Feedback finds edges without which g has no cycle, the lightest first. The
// least total weight is NP-hard to find, so this only tries for a small one:
// it orders the vertices greedily, moves each to its best place, and of the
// edges that still point backward spares those that close no cycle. Only edges
// that lie on a cycle are weighed, and weights must be positive.
func Feedback(ctx context.Context, g Graph, weight func(from, to int) int64) ([]Edge, error) {
	found, err := Tangles(ctx, g)
	if err != nil {
		return nil, err
	}
	l, loops := newLayout(g, found, weight)
	l.orderGreedily()
	for pass := 0; pass < siftPasses && ctx.Err() == nil && l.sift(); pass++ {
	}
	cut := append(l.spare(l.takeBackward()), loops...)
	slices.SortFunc(cut, lighter)
	return cut, ctx.Err()
}

const (
	siftPasses = 3
	// spareWork bounds the search for edges to spare, in edges looked at.
	spareWork = 1 << 17
)

func lighter(a, b Edge) int {
	return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
}

// arc is an edge as seen from one of its ends.
type arc struct {
	other  int32
	weight int64
}

// layout is the tangled part of a graph, with its vertices in a row.
type layout struct {
	out, in [][]arc
	order   []int32
	place   []int64 // by vertex; ascending along order
}

func newLayout(g Graph, tangles [][]int32, weight func(from, to int) int64) (l *layout, loops []Edge) {
	n := g.Vertices()
	l = &layout{out: make([][]arc, n), in: make([][]arc, n), order: slices.Concat(tangles...), place: make([]int64, n)}
	tangleOf := make([]int32, n)
	for i, tangle := range tangles {
		for _, v := range tangle {
			tangleOf[v] = int32(i + 1)
		}
	}
	var words []Word
	var arcs []arc
	incoming := make([]int32, n)
	for _, v := range l.order {
		words = g.Successors(words[:0], int(v))
		arcs = arcs[:0]
		for _, w := range words {
			for ; w.Bits != 0; w.Bits &= w.Bits - 1 {
				if to := int32(w.first()); to == v {
					loops = append(loops, Edge{From: v, To: v, Weight: weight(int(v), int(v))})
				} else if tangleOf[to] == tangleOf[v] {
					arcs = append(arcs, arc{other: to, weight: weight(int(v), int(to))})
					incoming[to]++
				}
			}
		}
		l.out[v] = slices.Clone(arcs)
	}
	for _, v := range l.order {
		for _, a := range l.out[v] {
			l.in[a.other] = append(slices.Grow(l.in[a.other], int(incoming[a.other])), arc{other: v, weight: a.weight})
			incoming[a.other]--
		}
	}
	// A vertex whose only cycle is its own loop needs no place.
	l.order = slices.DeleteFunc(l.order, func(v int32) bool { return len(l.out[v]) == 0 })
	return l, loops
}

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
	for front, back := 0, len(l.order)-1; c.Len() > 0; {
		v := heap.Pop(c).(int32)
		if c.out[v] == 0 {
			l.order[back], back = v, back-1
		} else {
			l.order[front], front = v, front+1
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

func (c *candidates) lighten(weights []int64, arcs []arc) {
	for _, a := range arcs {
		if c.index[a.other] >= 0 {
			weights[a.other] -= a.weight
			heap.Fix(c, c.index[a.other])
		}
	}
}

func (c *candidates) Len() int { return len(c.left) }

func (c *candidates) Less(i, j int) bool {
	u, v := c.left[i], c.left[j]
	if free := min(c.out[u], c.in[u]) == 0; free != (min(c.out[v], c.in[v]) == 0) {
		return free
	}
	return cmp.Or(cmp.Compare(c.out[v]-c.in[v], c.out[u]-c.in[u]), cmp.Compare(u, v)) < 0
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

// number sets the places from the order, with room between them.
func (l *layout) number(spacing int64) {
	for i, v := range l.order {
		l.place[v] = int64(i) * spacing
	}
}

// sift moves each vertex to where least of its weight points backward, and reports whether any gained.
func (l *layout) sift() (gained bool) {
	const spacing = 1 << 24
	l.number(spacing)
	// Passing a neighbour's place changes the backward weight by change.
	type crossing struct{ place, change int64 }
	var crossings []crossing
	for _, v := range l.order {
		crossings = crossings[:0]
		for _, a := range l.out[v] {
			crossings = append(crossings, crossing{place: l.place[a.other], change: a.weight})
		}
		for _, a := range l.in[v] {
			crossings = append(crossings, crossing{place: l.place[a.other], change: -a.weight})
		}
		slices.SortFunc(crossings, func(a, b crossing) int { return cmp.Compare(a.place, b.place) })
		crossings = append(crossings, crossing{place: crossings[len(crossings)-1].place + spacing, change: 0})
		var cost, present, least int64
		best := crossings[0].place - spacing/2
		for i, c := range crossings[:len(crossings)-1] {
			cost += c.change
			if c.place < l.place[v] {
				present = cost
			}
			if next := crossings[i+1].place; cost < least && next-c.place > 1 {
				least, best = cost, (c.place+next)/2
			}
		}
		if least < present {
			l.place[v], gained = best, true
		}
	}
	slices.SortStableFunc(l.order, func(u, v int32) int { return cmp.Compare(l.place[u], l.place[v]) })
	return gained
}

// takeBackward removes the edges that point backward from out, and lists them.
func (l *layout) takeBackward() (backward []Edge) {
	l.number(1)
	for _, v := range l.order {
		l.out[v] = slices.DeleteFunc(l.out[v], func(a arc) bool {
			if l.place[a.other] < l.place[v] {
				backward = append(backward, Edge{From: v, To: a.other, Weight: a.weight})
			}
			return l.place[a.other] < l.place[v]
		})
	}
	return backward
}

// spare puts back each edge that closes no cycle, the heaviest first, and lists
// the rest. Every edge in out points forward throughout.
func (l *layout) spare(backward []Edge) (cut []Edge) {
	slices.SortFunc(backward, func(a, b Edge) int { return lighter(b, a) })
	reached := emptySet(len(l.out))
	var found []int32
	cut, work := backward[:0], 0
	for _, e := range backward {
		first := l.place[e.To]
		last := l.place[e.From]
		found = append(found[:0], e.To)
		reached.add(int(e.To))
		for i := 0; i < len(found) && !reached.has(int(e.From)) && work < spareWork; i++ {
			work += len(l.out[found[i]])
			for _, a := range l.out[found[i]] {
				if l.place[a.other] <= last && !reached.has(int(a.other)) {
					reached.add(int(a.other))
					found = append(found, a.other)
				}
			}
		}
		if reached.has(int(e.From)) || work >= spareWork {
			cut = append(cut, e)
		} else if l.out[e.From] = append(l.out[e.From], arc{other: e.To, weight: e.Weight}); first < last {
			l.moveBehind(reached, first, last)
			work += int(last - first)
		}
		for _, v := range found {
			reached.remove(int(v))
		}
	}
	return cut
}

// moveBehind puts the moved vertices last among the places from first to last.
func (l *layout) moveBehind(moved set, first, last int64) {
	var behind []int32
	kept := l.order[first:first]
	for _, v := range l.order[first : last+1] {
		if moved.has(int(v)) {
			behind = append(behind, v)
		} else {
			kept = append(kept, v)
		}
	}
	for i, v := range append(kept, behind...) {
		l.place[v] = first + int64(i)
	}
}
