package cdg

import (
	"context"
	"slices"
)

// Cycle is a closed walk: each vertex has an edge to the next, and the last to the first.
type Cycle struct {
	Vertices []int32 // the lowest first; none if the graph is acyclic
	Shortest bool    // false if the search for a shorter one ran out of work
	Tangles  int     // how many Tangles the graph has
}

// cycleWork bounds the search, in requests for successors. No known method
// finds the girth of a dense graph in less than about quadratic time.
const cycleWork = 1 << 27

// ShortestCycle finds a shortest cycle. The caller's promise that none has fewer
// than floor vertices lets it stop early.
func ShortestCycle(ctx context.Context, g Graph, floor int) (Cycle, error) {
	n := g.Vertices()
	s := &cycleSearch{
		reader: reader{ctx: ctx, graph: g},
		floor:  floor,
		alive:  fullSet(n),
		parent: make([]int32, n),
	}

	// Once searched, a vertex is removed. That often breaks up its component, so the
	// components are found anew whenever the searches have cost as much as that does.
	for round := 0; s.err == nil && s.calls < cycleWork && !s.best.Shortest; round++ {
		before := s.calls
		components := s.components.tangles(&s.reader, s.alive)
		if round == 0 {
			s.best.Tangles = len(components)
		}
		// Even a cheap search for components passes over every vertex.
		work := max(s.calls-before, n/8, 1)
		s.searchWithin(slices.Concat(components...), work)
	}
	if s.err != nil {
		return Cycle{}, s.err
	}

	if v := s.best.Vertices; v != nil {
		lowest := slices.Index(v, slices.Min(v))
		s.best.Vertices = slices.Concat(v[lowest:], v[:lowest])
	}
	return s.best, nil
}

type cycleSearch struct {
	reader
	floor int
	best  Cycle
	alive set // the vertices that a shorter cycle may still pass through

	components componentSearch

	// These belong to one breadth-first search.
	parent, queue []int32
}

// searchWithin keeps only the given vertices alive, and looks for a shorter
// cycle through each in turn until it has made so many requests for successors.
func (s *cycleSearch) searchWithin(vertices []int32, work int) {
	clear(s.alive)
	for _, v := range vertices {
		s.alive.add(int(v))
	}

	// The last are searched first. When one bad edge makes all the cycles, it is on the one already found.
	starts := append(vertices, s.best.Vertices...)
	until := s.calls + work
	for len(starts) > 0 && s.calls < until && !s.best.Shortest {
		start := int(starts[len(starts)-1])
		starts = starts[:len(starts)-1]
		if !s.alive.has(start) {
			continue
		}
		shorter := s.through(start, len(s.best.Vertices))
		if shorter != nil {
			s.best.Vertices = shorter
			s.best.Shortest = len(shorter) <= s.floor
			starts = append(starts, shorter...)
		}
	}
	if len(starts) == 0 {
		s.best.Shortest = true
	}
}

// through searches breadth first for a cycle through start, shorter than limit
// unless that is 0, and removes start from the graph.
func (s *cycleSearch) through(start, limit int) []int32 {
	s.alive.remove(start)
	s.queue = append(s.queue[:0], int32(start))
	// A vertex is marked as seen by taking it out of alive for the time being.
	defer func() {
		for _, v := range s.queue[1:] {
			s.alive.add(int(v))
		}
	}()

	head := 0
	for length := 1; head < len(s.queue) && length != limit; length++ {
		for end := len(s.queue); head < end; head++ {
			v := s.queue[head]
			for _, w := range s.successors(int(v)) {
				if w.has(start) {
					return s.pathTo(v, length)
				}
				if length+1 == limit {
					continue
				}
				w.Bits &= s.alive[w.Index]
				s.alive[w.Index] &^= w.Bits
				for ; w.Bits != 0; w.Bits &= w.Bits - 1 {
					s.parent[w.first()] = v
					s.queue = append(s.queue, int32(w.first()))
				}
			}
		}
	}
	return nil
}

func (s *cycleSearch) pathTo(v int32, length int) []int32 {
	path := make([]int32, length)
	for i := length - 1; i >= 0; i-- {
		path[i] = v
		v = s.parent[v]
	}
	return path
}
