package encoding

import (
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
