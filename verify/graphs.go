package verify

import (
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/cdg"
)

// successors lists the vertices that v has an edge to.
func successors(g cdg.Graph, v int32) []int32 {
	var all []int32
	for _, word := range g.Successors(nil, int(v)) {
		for left := word.Bits; left != 0; left &= left - 1 {
			all = append(all, int32(64*word.Index+bits.TrailingZeros64(left)))
		}
	}
	return all
}

// successorsWithin lists those that are in a tangle.
func successorsWithin(g cdg.Graph, v int32, tangle []int32) []int32 {
	return slices.DeleteFunc(successors(g, v), func(to int32) bool { return !inTangle(tangle, to) })
}

// inTangle reports whether v is in one of cdg.Tangles, which are sorted.
func inTangle(tangle []int32, v int32) bool {
	_, found := slices.BinarySearch(tangle, v)
	return found
}

// isClosed reports whether no edge leaves a tangle.
func isClosed(g cdg.Graph, tangle []int32) bool {
	for _, from := range tangle {
		for _, to := range successors(g, from) {
			if !inTangle(tangle, to) {
				return false
			}
		}
	}
	return true
}

// cycleThrough is a shortest cycle within a tangle that starts at start, and whose second vertex is not avoid.
// It is nil if there is none.
func cycleThrough(g cdg.Graph, tangle []int32, start, avoid int32) []int32 {
	parent := map[int32]int32{}
	queue := []int32{start}
	for i := 0; i < len(queue); i++ {
		from := queue[i]
		for _, to := range successorsWithin(g, from, tangle) {
			_, seen := parent[to]
			if seen || from == start && to == avoid {
				continue
			}
			if to == start {
				return pathFrom(start, from, parent)
			}
			parent[to] = from
			queue = append(queue, to)
		}
	}
	return nil
}

// pathFrom retraces the way of a search from start to end.
func pathFrom[V comparable](start, end V, parent map[V]V) []V {
	var path []V
	for v := end; v != start; v = parent[v] {
		path = append(path, v)
	}
	path = append(path, start)
	slices.Reverse(path)
	return path
}
