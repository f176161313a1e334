package failures

import (
	"crypto/sha3"
	"fmt"
	"iter"
	"math/big"
	"slices"
	"sort"
)

// partKind says how many parts there are of one kind, and how many of them fail in each case.
type partKind struct{ count, failed int }

// sets counts the ways in which they can.
func (k partKind) sets() *big.Int { return choose(k.count, k.failed) }

func choose(n, k int) *big.Int { return new(big.Int).Binomial(int64(n), int64(k)) }

// cases numbers the sets of failed parts. The parts of each kind are numbered after those of the kinds before.
type cases struct {
	kinds    []partKind
	possible *big.Int
	count    int  // to be tried
	sampled  bool // that is fewer than are possible
	seed     uint64
}

func newCases(kinds []partKind, most int, seed uint64) *cases {
	possible := big.NewInt(1)
	for _, kind := range kinds {
		possible.Mul(possible, kind.sets())
	}

	c := &cases{kinds: kinds, possible: possible, count: most, seed: seed}
	c.sampled = possible.Cmp(big.NewInt(int64(most))) > 0
	if !c.sampled {
		c.count = int(possible.Int64())
	}
	return c
}

// at is case i, with its parts in ascending order. It is computed from i alone, so no shard has to list the cases.
func (c *cases) at(i int) []int {
	number := big.NewInt(int64(i))
	if c.sampled {
		number = shuffled(number, c.possible, c.seed)
	}

	// The number has one digit for each kind, which picks one of that kind's sets.
	var set []int
	firstPart := 0
	for _, kind := range c.kinds {
		digit := new(big.Int)
		number.QuoRem(number, kind.sets(), digit)
		for _, part := range kind.setAt(digit) {
			set = append(set, firstPart+part)
		}
		firstPart += kind.count
	}
	slices.Sort(set)
	return set
}

// setAt is the set of a given rank in the combinatorial number system.
// There the parts p₁ < p₂ < … have the rank C(p₁, 1) + C(p₂, 2) + ….
func (k partKind) setAt(rank *big.Int) []int {
	var set []int
	rest := new(big.Int).Set(rank)
	for size := k.failed; size > 0; size-- {
		part := sort.Search(k.count, func(n int) bool { return choose(n+1, size).Cmp(rest) > 0 })
		set = append(set, part)
		rest.Sub(rest, choose(part, size))
	}
	return set
}

// feistelRounds is enough to mix well even when a half has only a few bits.
const feistelRounds = 8

// shuffled is the place of a number in a random order of those below a limit. A Feistel network permutes
// all numbers of so many bits, and is applied again until it gives one below the limit.
func shuffled(number, limit *big.Int, seed uint64) *big.Int {
	halfBits := uint(limit.BitLen()+1) / 2
	halfBytes := int(halfBits+7) / 8
	halfSize := new(big.Int).Lsh(big.NewInt(1), halfBits)
	for {
		high, low := new(big.Int).QuoRem(number, halfSize, new(big.Int))
		for round := range feistelRounds {
			noise := sha3.SumSHAKE256(fmt.Appendln(nil, seed, round, low), halfBytes)
			high.Add(high, new(big.Int).SetBytes(noise))
			high.Mod(high, halfSize)
			high, low = low, high
		}

		number = new(big.Int).Lsh(high, halfBits)
		number.Add(number, low)
		if number.Cmp(limit) < 0 {
			return number
		}
	}
}

// properSubsets yields every subset but the set itself: the smaller first, and those of one size in lexical order.
func properSubsets(set []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for size := range len(set) {
			if !yieldSubsets([]int{}, set, size, yield) {
				return
			}
		}
	}
}

// yieldSubsets yields each way to add so many of the rest to the chosen ones. It reports whether more are wanted.
func yieldSubsets(chosen, rest []int, more int, yield func([]int) bool) bool {
	if more == 0 {
		return yield(chosen)
	}
	for i := range len(rest) - more + 1 {
		if !yieldSubsets(append(slices.Clip(chosen), rest[i]), rest[i+1:], more-1, yield) {
			return false
		}
	}
	return true
}
