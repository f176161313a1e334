package cdg

import (
	"cmp"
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
	for range siftPasses {
		if ctx.Err() != nil {
			break
		}
		gained := l.sift()
		if !gained {
			break
		}
	}

	backward := l.takeBackward()
	cut := append(l.spare(backward), loops...)
	slices.SortFunc(cut, lighter)
	return cut, ctx.Err()
}

const (
	// siftPasses bounds how often each vertex is moved to its best place.
	siftPasses = 3
	// spareWork bounds the search for edges to spare, in edges looked at.
	spareWork = 1 << 17
	// sparePatience ends it sooner, once so many have been looked at since an edge was last spared.
	sparePatience = 1 << 14
)

func lighter(a, b Edge) int {
	switch {
	case a.Weight != b.Weight:
		return cmp.Compare(a.Weight, b.Weight)
	case a.From != b.From:
		return cmp.Compare(a.From, b.From)
	}
	return cmp.Compare(a.To, b.To)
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

// newLayout keeps the edges within each tangle. It lists the edges from a vertex
// to itself apart, since no order makes them point forward.
func newLayout(g Graph, tangles [][]int32, weight func(from, to int) int64) (l *layout, loops []Edge) {
	n := g.Vertices()
	l = &layout{
		out:   make([][]arc, n),
		in:    make([][]arc, n),
		order: slices.Concat(tangles...),
		place: make([]int64, n),
	}
	tangleOf := make([]int32, n) // counted from 1; 0 for a vertex in none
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
				to := int32(w.first())
				if to == v {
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
		l.in[v] = make([]arc, 0, incoming[v])
	}
	for _, v := range l.order {
		for _, a := range l.out[v] {
			l.in[a.other] = append(l.in[a.other], arc{other: v, weight: a.weight})
		}
	}
	// A vertex whose only cycle is its own loop needs no place.
	l.order = slices.DeleteFunc(l.order, func(v int32) bool { return len(l.out[v]) == 0 })
	return l, loops
}

// number sets the places from the order, with room between them.
func (l *layout) number(spacing int64) {
	for i, v := range l.order {
		l.place[v] = int64(i) * spacing
	}
}

// siftSpacing leaves room between places, so that a vertex can move between two others without renumbering.
const siftSpacing = 1 << 24

// A crossing is a neighbour's place, and what passing it adds to a vertex's backward weight.
type crossing struct{ place, change int64 }

// sift moves each vertex to where least of its weight points backward, and reports whether any gained.
func (l *layout) sift() bool {
	l.number(siftSpacing)
	gained := false
	var crossings []crossing
	for _, v := range l.order {
		crossings = l.appendCrossings(crossings[:0], v)
		if place, better := bestPlace(crossings, l.place[v]); better {
			l.place[v] = place
			gained = true
		}
	}
	slices.SortStableFunc(l.order, func(u, v int32) int { return cmp.Compare(l.place[u], l.place[v]) })
	return gained
}

// appendCrossings lists the crossings of v in order, and one more that marks the end of the row.
func (l *layout) appendCrossings(crossings []crossing, v int32) []crossing {
	for _, a := range l.out[v] {
		crossings = append(crossings, crossing{place: l.place[a.other], change: a.weight})
	}
	for _, a := range l.in[v] {
		crossings = append(crossings, crossing{place: l.place[a.other], change: -a.weight})
	}
	sortByPlace(crossings)
	return append(crossings, crossing{place: crossings[len(crossings)-1].place + siftSpacing})
}

// sortByPlace sorts the usual short list by insertion, which is some times as fast without a call to compare.
func sortByPlace(crossings []crossing) {
	const short = 64
	if len(crossings) > short {
		slices.SortFunc(crossings, func(a, b crossing) int { return cmp.Compare(a.place, b.place) })
		return
	}
	for i, c := range crossings {
		for ; i > 0 && crossings[i-1].place > c.place; i-- {
			crossings[i] = crossings[i-1]
		}
		crossings[i] = c
	}
}

// bestPlace finds the gap between crossings with the least backward weight, and reports whether it beats now.
func bestPlace(crossings []crossing, now int64) (int64, bool) {
	// Costs are relative to a place before all neighbours.
	var cost, present, least int64
	best := crossings[0].place - siftSpacing/2
	for i, c := range crossings[:len(crossings)-1] {
		cost += c.change
		if c.place < now {
			present = cost
		}
		next := crossings[i+1].place
		if cost < least && next-c.place > 1 {
			least = cost
			best = (c.place + next) / 2
		}
	}
	return best, least < present
}

// takeBackward removes the edges that point backward from out, and lists them.
func (l *layout) takeBackward() []Edge {
	l.number(1)
	var backward []Edge
	for _, v := range l.order {
		forward := l.out[v][:0]
		for _, a := range l.out[v] {
			if l.place[a.other] < l.place[v] {
				backward = append(backward, Edge{From: v, To: a.other, Weight: a.weight})
			} else {
				forward = append(forward, a)
			}
		}
		l.out[v] = forward
	}
	return backward
}

// spare puts back each edge that closes no cycle, the heaviest first, and lists
// the rest. Every edge in out points forward throughout.
func (l *layout) spare(backward []Edge) []Edge {
	slices.SortFunc(backward, func(a, b Edge) int { return lighter(b, a) })
	reached := emptySet(len(l.out))
	var found []int32
	cut := backward[:0]
	work := 0
	limit := sparePatience
	for _, e := range backward {
		// The edge closes a cycle if its head reaches its tail, which it can only through the places between them.
		first := l.place[e.To]
		last := l.place[e.From]
		found = append(found[:0], e.To)
		reached.add(int(e.To))
		for i := 0; i < len(found) && !reached.has(int(e.From)) && work < limit; i++ {
			work += len(l.out[found[i]])
			for _, a := range l.out[found[i]] {
				if l.place[a.other] <= last && !reached.has(int(a.other)) {
					reached.add(int(a.other))
					found = append(found, a.other)
				}
			}
		}
		if reached.has(int(e.From)) || work >= limit {
			cut = append(cut, e)
		} else {
			l.out[e.From] = append(l.out[e.From], arc{other: e.To, weight: e.Weight})
			if first < last {
				l.moveBehind(reached, first, last)
				work += int(last - first)
			}
			limit = min(work+sparePatience, spareWork)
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
