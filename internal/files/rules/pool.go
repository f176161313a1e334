package rules

import (
	"hash/maphash"
	"slices"
)

// pool keeps each list once.
type pool[T comparable] struct {
	lists  [][]T
	byHash map[uint64][]int32
	size   int // of all lists together
}

var seed = maphash.MakeSeed()

// place is where the list stands among the lists. A new one is copied and added.
func (p *pool[T]) place(list []T) int32 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, item := range list {
		maphash.WriteComparable(&h, item)
	}
	sum := h.Sum64()

	for _, i := range p.byHash[sum] {
		if slices.Equal(p.lists[i], list) {
			return i
		}
	}

	if p.byHash == nil {
		p.byHash = map[uint64][]int32{}
	}
	i := int32(len(p.lists))
	p.lists = append(p.lists, append([]T{}, list...))
	p.byHash[sum] = append(p.byHash[sum], i)
	p.size += len(list)
	return i
}
