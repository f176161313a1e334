package cdg

import (
	"context"
	"slices"
)

// Tangles lists the strongly connected components that hold a cycle, each in
// ascending order, and each before any that has a path to it. Every cycle lies
// within one of them.
func Tangles(ctx context.Context, g Graph) ([][]int32, error) {
	r := &reader{ctx: ctx, graph: g}
	found := tangles(r, fullSet(g.Vertices()))
	if r.err != nil {
		return nil, r.err
	}
	return found, nil
}

// tangles is the path-based component search on the vertices in within.
func tangles(r *reader, within set) (found [][]int32) {
	n := r.graph.Vertices()
	unseen := slices.Clone(within)
	open := emptySet(n)
	place := make([]int32, n) // of an open vertex in stack
	var path, stack, starts []int32
	enter := func(v int) {
		unseen.remove(v)
		open.add(v)
		place[v] = int32(len(stack))
		path = append(path, int32(v))
		stack = append(stack, int32(v))
		starts = append(starts, place[v])
	}
	for root := range n {
		if unseen.has(root) {
			enter(root)
		}
		for len(path) > 0 {
			v := int(path[len(path)-1])
			successors := r.successors(v)
			if next := unseen.firstOf(successors); next >= 0 {
				enter(next)
				continue
			}
			path = path[:len(path)-1]
			// An edge to an open vertex closes a cycle through all opened since.
			cyclic := false
			for _, w := range successors {
				for w.Bits &= open[w.Index]; w.Bits != 0; w.Bits &= w.Bits - 1 {
					cyclic = true
					for starts[len(starts)-1] > place[w.first()] {
						starts = starts[:len(starts)-1]
					}
				}
			}
			if starts[len(starts)-1] != place[v] {
				continue
			}
			component := stack[place[v]:]
			starts = starts[:len(starts)-1]
			stack = stack[:place[v]]
			for _, u := range component {
				open.remove(int(u))
			}
			if cyclic {
				found = append(found, slices.Sorted(slices.Values(component)))
			}
		}
	}
	return found
}
