package check

import "math/bits"

// smallSetSize is the most buffers, and the most headers, that an exhaustion can handle.
const smallSetSize = 256

// smallSet is a set of buffers, or of the numbers of headers. Its operations make a new set.
type smallSet [smallSetSize / 64]uint64

var fullSet = smallSet{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}

func setOf(i int32) smallSet { return smallSet{}.with(i) }

func (s smallSet) with(i int32) smallSet {
	s[i/64] |= 1 << (i % 64)
	return s
}

func (s smallSet) union(t smallSet) smallSet {
	return smallSet{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]}
}

func (s smallSet) intersection(t smallSet) smallSet {
	return smallSet{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]}
}

func (s smallSet) minus(t smallSet) smallSet {
	return smallSet{s[0] &^ t[0], s[1] &^ t[1], s[2] &^ t[2], s[3] &^ t[3]}
}

func (s smallSet) has(i int32) bool         { return s[i/64]>>(i%64)&1 != 0 }
func (s smallSet) isEmpty() bool            { return s == smallSet{} }
func (s smallSet) meets(t smallSet) bool    { return !s.intersection(t).isEmpty() }
func (s smallSet) isWithin(t smallSet) bool { return s.minus(t).isEmpty() }

// members yields the set in ascending order.
func (s smallSet) members(yield func(int32) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(int32(64*i + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// least is the smallest member, if there is any.
func (s smallSet) least() (int32, bool) {
	for i := range s.members {
		return i, true
	}
	return 0, false
}
