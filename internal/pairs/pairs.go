// Package pairs counts over the ordered pairs of routers of a full mesh: the
// two-hop paths that failures leave them, and the least that any of them has.
package pairs

import (
	"math"
	"math/bits"
)

// Least holds the minima of something that pairs of routers have, such as legal detours.
type Least struct {
	OfPair   int
	OfSource int // of the sums over each source's destinations
}

// FindLeast calls count for every ordered pair of the working routers, of which there must be two or more.
func FindLeast(working []int, count func(src, dst int) int) Least {
	least := Least{OfPair: math.MaxInt, OfSource: math.MaxInt}
	for _, src := range working {
		total := 0
		for _, dst := range working {
			if dst == src {
				continue
			}
			has := count(src, dst)
			total += has
			least.OfPair = min(least.OfPair, has)
		}
		least.OfSource = min(least.OfSource, total)
	}
	return least
}

// Neighbours holds, for each router, a bit set of the routers that it has a cable to.
type Neighbours [][]uint64

// NewNeighbours takes the channels that exist, laid out as mesh.Spec.Links returns them.
func NewNeighbours(routers int, links []bool) Neighbours {
	sets := make(Neighbours, routers)
	for a := range sets {
		sets[a] = make([]uint64, (routers+63)/64)
		for b, linked := range links[a*routers:][:routers] {
			if linked {
				sets[a][b/64] |= 1 << (b % 64)
			}
		}
	}
	return sets
}

// Paths counts the two-hop paths between a and b.
func (sets Neighbours) Paths(a, b int) int {
	count := 0
	ofB := sets[b]
	for i, word := range sets[a] {
		count += bits.OnesCount64(word & ofB[i])
	}
	return count
}
