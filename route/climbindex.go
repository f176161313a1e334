package route

import (
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// climbStride trades memory for time: a mask for every channel would take
// 1 GiB at 2,048 routers, and one in 16 takes 64 MiB.
const climbStride = 16

// climbIndex finds the channels that outrank a given one. With the channels
// out of a router in descending rank, those are always the first few.
type climbIndex struct {
	routers, words int
	marks          int      // stored masks for each router
	descending     []uint16 // at via*routers: far ends of via's channels, highest rank first
	higher         []uint16 // at src*routers+via: how many of them outrank src→via
	masks          []uint64 // at (via*marks+k)*words: the first k*climbStride of them
}

func indexClimbs(numbering *mesh.Numbering, words int) *climbIndex {
	n := numbering.Routers()
	x := &climbIndex{routers: n, words: words, marks: n/climbStride + 1}
	x.descending = make([]uint16, n*n)
	x.higher = make([]uint16, n*n)
	x.masks = make([]uint64, n*x.marks*words)
	// A key is a rank above the far router's number. An incoming channel sorts
	// after the outgoing ones of its own rank, which it may not step to.
	const incoming = 1 << 16
	keys := make([]uint64, 0, 2*n)
	mask := make([]uint64, words)
	for via := range n {
		keys = keys[:0]
		for other := range n {
			if rank := numbering.Rank(via, other); rank != mesh.Absent {
				keys = append(keys, uint64(rank)<<32|uint64(other))
			}
			if rank := numbering.Rank(other, via); rank != mesh.Absent {
				keys = append(keys, uint64(rank)<<32|incoming|uint64(other))
			}
		}
		slices.Sort(keys)
		clear(mask)
		count := 0
		for _, key := range slices.Backward(keys) {
			other := int(uint16(key))
			if key&incoming != 0 {
				x.higher[other*n+via] = uint16(count)
				continue
			}
			x.descending[via*n+count] = uint16(other)
			mask[other/64] |= 1 << (other % 64)
			count++
			if count%climbStride == 0 {
				copy(x.masks[(via*x.marks+count/climbStride)*words:], mask)
			}
		}
	}
	return x
}

func (x *climbIndex) onward(mask []uint64, src, via int) {
	count := int(x.higher[src*x.routers+via])
	mark := count / climbStride
	copy(mask, x.masks[(via*x.marks+mark)*x.words:])
	for _, dst := range x.descending[via*x.routers:][mark*climbStride : count] {
		mask[dst/64] |= 1 << (dst % 64)
	}
	mask[src/64] &^= 1 << (src % 64)
}
