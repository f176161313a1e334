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
	found := new(componentSearch).tangles(r, fullSet(g.Vertices()))
	if r.err != nil {
		return nil, r.err
	}
	return found, nil
}

// tangles is Tangles for the vertices in within. A later search uses the same memory.
func (s *componentSearch) tangles(r *reader, within set) [][]int32 {
	n := r.graph.Vertices()
	if s.place == nil {
		s.open = emptySet(n)
		s.place = make([]int32, n)
	}
	s.unseen = append(s.unseen[:0], within...)
	s.found = nil
	for root := range n {
		if s.unseen.has(root) {
			s.enter(root)
		}
		for len(s.path) > 0 {
			v := int(s.path[len(s.path)-1])
			successors := r.successors(v)
			if next := s.unseen.firstOf(successors); next >= 0 {
				s.enter(next)
			} else {
				s.leave(v, successors)
			}
		}
	}
	return s.found
}

// componentSearch is Gabow's path-based search for strongly connected components.
type componentSearch struct {
	unseen set
	open   set     // seen, and in no finished component yet
	path   []int32 // of the depth-first search
	stack  []int32 // the open vertices, in the order in which they were seen
	place  []int32 // of each open vertex in stack
	starts []int32 // the places in stack at which a component may begin
	found  [][]int32
}

func (s *componentSearch) enter(v int) {
	s.unseen.remove(v)
	s.open.add(v)
	s.place[v] = int32(len(s.stack))
	s.path = append(s.path, int32(v))
	s.stack = append(s.stack, int32(v))
	s.starts = append(s.starts, s.place[v])
}

// leave steps back from v, all of whose successors have been seen, and finishes the component that v begins, if any.
func (s *componentSearch) leave(v int, successors []Word) {
	s.path = s.path[:len(s.path)-1]

	// An edge to an open vertex closes a cycle through all opened since.
	cyclic := false
	starts := s.starts
	for _, w := range successors {
		for w.Bits &= s.open[w.Index]; w.Bits != 0; w.Bits &= w.Bits - 1 {
			cyclic = true
			for starts[len(starts)-1] > s.place[w.first()] {
				starts = starts[:len(starts)-1]
			}
		}
	}
	s.starts = starts
	if starts[len(starts)-1] != s.place[v] {
		return
	}

	component := s.stack[s.place[v]:]
	s.starts = starts[:len(starts)-1]
	s.stack = s.stack[:s.place[v]]
	for _, u := range component {
		s.open.remove(int(u))
	}
	if cyclic {
		s.found = append(s.found, ascending(component, len(s.place)))
	}
}

// ascending is a sorted copy of some of so many vertices. A large share of them is sorted faster by way of a set.
func ascending(some []int32, vertices int) []int32 {
	sorted := make([]int32, 0, len(some))
	if len(some) < vertices/64 {
		sorted = append(sorted, some...)
		slices.Sort(sorted)
		return sorted
	}
	members := emptySet(vertices)
	for _, v := range some {
		members.add(int(v))
	}
	for i, word := range members {
		for w := (Word{Index: i, Bits: word}); w.Bits != 0; w.Bits &= w.Bits - 1 {
			sorted = append(sorted, int32(w.first()))
		}
	}
	return sorted
}
