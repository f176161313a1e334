package encoding

import (
	"math"
	"math/bits"

	"github.com/boomgate/boomgate/mesh"
)

// neighbours holds for each router a bit set of those that it has a cable to.
type neighbours [][]uint64

func neighbourSets(spec mesh.Spec) neighbours {
	n := spec.Routers
	sets := make(neighbours, n)
	for r := range sets {
		sets[r] = make([]uint64, (n+63)/64)
	}
	for channel, linked := range spec.Links() {
		if a, b := channel/n, channel%n; linked {
			sets[a][b/64] |= 1 << (b % 64)
		}
	}
	return sets
}

// shared counts the two-hop paths between a and b.
func (sets neighbours) shared(a, b int) int {
	count := 0
	for i, word := range sets[a] {
		count += bits.OnesCount64(word & sets[b][i])
	}
	return count
}

// fewestPaths counts the two-hop paths of the poorest pair and of the poorest source.
func (sets neighbours) fewestPaths(working []int) (ofPair, ofSource int) {
	ofPair, ofSource = math.MaxInt, math.MaxInt
	for _, src := range working {
		total := 0
		for _, dst := range working {
			if src != dst {
				paths := sets.shared(src, dst)
				ofPair, total = min(ofPair, paths), total+paths
			}
		}
		ofSource = min(ofSource, total)
	}
	return ofPair, ofSource
}
