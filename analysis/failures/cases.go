package failures

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"sort"
)

// cases lists sets of parts: so many of the first kind, and so many of the second, whose numbers follow.
type cases struct {
	parts, failed [2]int
	possible      *big.Int
	count         int
	drawn         [][]int // nil if all are tried
}

func choose(n, k int) *big.Int { return new(big.Int).Binomial(int64(n), int64(k)) }

func newCases(parts, failed [2]int, most int, seed uint64) *cases {
	c := &cases{parts: parts, failed: failed, possible: new(big.Int).Mul(choose(parts[0], failed[0]), choose(parts[1], failed[1])), count: most}
	if c.possible.Cmp(big.NewInt(int64(most))) <= 0 {
		c.count = int(c.possible.Int64())
		return c
	}
	random, seen := rand.New(rand.NewPCG(seed, 1)), map[string]bool{}
	for len(c.drawn) < most {
		var set []int
		for kind := range 2 {
			for wanted := len(set) + failed[kind]; len(set) < wanted; {
				if part := kind*parts[0] + random.IntN(parts[kind]); !slices.Contains(set, part) {
					set = append(set, part)
				}
			}
		}
		if slices.Sort(set); !seen[fmt.Sprint(set)] {
			seen[fmt.Sprint(set)], c.drawn = true, append(c.drawn, set)
		}
	}
	return c
}

// at is the i-th set, in ascending order.
func (c *cases) at(i int) (set []int) {
	if c.drawn != nil {
		return c.drawn[i]
	}
	for kind := range 2 {
		sets := int(choose(c.parts[kind], c.failed[kind]).Int64())
		// A rank is one sum of binomials C(part, k), with k falling.
		for k, rank := c.failed[kind], big.NewInt(int64(i%sets)); k > 0; k-- {
			part := sort.Search(c.parts[kind], func(n int) bool { return choose(n+1, k).Cmp(rank) > 0 })
			set, rank = append(set, kind*c.parts[0]+part), rank.Sub(rank, choose(part, k))
		}
		i /= sets
	}
	slices.Sort(set)
	return set
}

// first and next go through the ways to pick so many of n, and end in nil.
func first(size int) []int {
	picks := make([]int, size)
	for i := range picks {
		picks[i] = i
	}
	return picks
}

func next(picks []int, n int) []int {
	for i := len(picks) - 1; i >= 0; i-- {
		if picks[i] < n-len(picks)+i {
			for picks[i]++; i+1 < len(picks); i++ {
				picks[i+1] = picks[i] + 1
			}
			return picks
		}
	}
	return nil
}
