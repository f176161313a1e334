package refutation

import (
	"math"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/internal/encoding"
)

// pathCounter counts the two-hop paths that the working cables leave. It does
// not use package pairs, because the solver does.
type pathCounter struct {
	working []int
	// unlinked holds a bit set for each router, of the working routers to which
	// it has no channel: itself, and the far ends of its failed cables.
	unlinked [][]uint64
}

func newPathCounter(q encoding.Question, working []int) pathCounter {
	unlinked := make([][]uint64, q.Routers)
	unlink := func(a, b int) {
		if !slices.Contains(q.FailedRouters, b) {
			unlinked[a][b/64] |= 1 << (b % 64)
		}
	}

	for r := range unlinked {
		unlinked[r] = make([]uint64, q.Routers/64+1)
		unlink(r, r)
	}
	for _, c := range q.FailedCables {
		unlink(c.A, c.B)
		unlink(c.B, c.A)
	}
	return pathCounter{working: working, unlinked: unlinked}
}

// between counts the working routers that are linked to both a and b.
func (p pathCounter) between(a, b int) int64 {
	paths := len(p.working)
	for w := range p.unlinked[a] {
		paths -= bits.OnesCount64(p.unlinked[a][w] | p.unlinked[b][w])
	}
	return int64(paths)
}

func (p pathCounter) fewestOfAPair() int64 {
	fewest := int64(math.MaxInt64)
	for _, src := range p.working {
		for _, dst := range p.working {
			if src != dst {
				fewest = min(fewest, p.between(src, dst))
			}
		}
	}
	return fewest
}

func (p pathCounter) fewestOfASource() int64 {
	fewest := int64(math.MaxInt64)
	for _, src := range p.working {
		var total int64
		for _, dst := range p.working {
			if src != dst {
				total += p.between(src, dst)
			}
		}
		fewest = min(fewest, total)
	}
	return fewest
}
