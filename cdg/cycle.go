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
	s := &cycleSearch{reader: reader{ctx: ctx, graph: g}, alive: fullSet(n), parent: make([]int32, n)}
	var result Cycle
	// Once searched, a vertex is removed. That often unties the rest, so the
	// tangles are found anew whenever the searches have cost as much as that does.
	for first := true; s.err == nil && s.calls < cycleWork && !result.Shortest; first = false {
		before := s.calls
		found := tangles(&s.reader, s.alive)
		if first {
			result.Tangles = len(found)
		}
		starts := slices.Concat(found...)
		clear(s.alive)
		for _, v := range starts {
			s.alive.add(int(v))
		}
		// When one bad edge makes all the cycles, it is on the one already found.
		starts = append(starts, result.Vertices...)
		until := s.calls + max(s.calls-before, n/8, 1)
		for len(starts) > 0 && s.calls < until && !result.Shortest {
			start := int(starts[len(starts)-1])
			starts = starts[:len(starts)-1]
			if !s.alive.has(start) {
				continue
			}
			if shorter := s.through(start, len(result.Vertices)); shorter != nil {
				result.Vertices = shorter
				result.Shortest = len(shorter) <= floor
				starts = append(starts, shorter...)
			}
		}
		result.Shortest = result.Shortest || len(starts) == 0
	}
	if s.err != nil {
		return Cycle{}, s.err
	}
	if v := result.Vertices; v != nil {
		lowest := slices.Index(v, slices.Min(v))
		result.Vertices = slices.Concat(v[lowest:], v[:lowest])
	}
	return result, nil
}

type cycleSearch struct {
	reader
	alive         set
	parent, queue []int32
}

// through searches breadth first for a cycle through start, shorter than limit
// unless that is 0, and removes start from the graph.
func (s *cycleSearch) through(start, limit int) []int32 {
	s.alive.remove(start)
	s.queue = append(s.queue[:0], int32(start))
	defer func() {
		for _, v := range s.queue[1:] {
			s.alive.add(int(v))
		}
	}()
	for length, head := 1, 0; head < len(s.queue) && length != limit; length++ {
		for end := len(s.queue); head < end; head++ {
			v := s.queue[head]
			for _, w := range s.successors(int(v)) {
				if w.Index == start/64 && w.Bits>>(start%64)&1 != 0 {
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
		path[i], v = v, s.parent[v]
	}
	return path
}
