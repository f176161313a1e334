package failures

import (
	"crypto/sha3"
	"fmt"
	"math/big"
	"slices"
	"sort"
)

// cases lists sets of parts: so many of the first kind, and so many of the second, whose numbers follow.
type cases struct {
	parts, failed [2]int
	possible      *big.Int
	count         int
	sampled       bool // only count of the possible sets are tried
	seed          uint64
}

func choose(n, k int) *big.Int { return new(big.Int).Binomial(int64(n), int64(k)) }

func newCases(parts, failed [2]int, most int, seed uint64) *cases {
	possible := new(big.Int).Mul(choose(parts[0], failed[0]), choose(parts[1], failed[1]))
	c := &cases{parts: parts, failed: failed, possible: possible, count: most, seed: seed}
	c.sampled = possible.Cmp(big.NewInt(int64(most))) > 0
	if !c.sampled {
		c.count = int(possible.Int64())
	}
	return c
}

// at is the i-th set, in ascending order. It needs no other, so a shard holds only its own.
func (c *cases) at(i int) (set []int) {
	number := big.NewInt(int64(i))
	if c.sampled {
		number = shuffled(number, c.possible, c.seed)
	}
	for kind := range 2 {
		rank := new(big.Int)
		number.QuoRem(number, choose(c.parts[kind], c.failed[kind]), rank)
		// A rank is one sum of binomials C(part, k), with k falling.
		for k := c.failed[kind]; k > 0; k-- {
			part := sort.Search(c.parts[kind], func(n int) bool { return choose(n+1, k).Cmp(rank) > 0 })
			set = append(set, kind*c.parts[0]+part)
			rank.Sub(rank, choose(part, k))
		}
	}
	slices.Sort(set)
	return set
}

// feistelRounds is enough to mix well even when a half has only a few bits.
const feistelRounds = 8

// shuffled is the place of a number in a random order of those below a limit. A Feistel network permutes
// all numbers of so many bits, and is applied again until it gives one below the limit.
func shuffled(number, limit *big.Int, seed uint64) *big.Int {
	halfBits := uint(limit.BitLen()+1) / 2
	halfSize := new(big.Int).Lsh(big.NewInt(1), halfBits)
	for {
		high, low := new(big.Int).QuoRem(number, halfSize, new(big.Int))
		for round := range feistelRounds {
			noise := sha3.SumSHAKE256(fmt.Appendln(nil, seed, round, low), int(halfBits+7)/8)
			high.Add(high, new(big.Int).SetBytes(noise))
			high, low = low, high.Mod(high, halfSize)
		}
		number = high.Add(high.Lsh(high, halfBits), low)
		if number.Cmp(limit) < 0 {
			return number
		}
	}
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
