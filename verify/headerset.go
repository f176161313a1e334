package verify

import "math/bits"

// headerSet is a sparse bit set of the numbers that waits gives to headers. Its words are in ascending order.
type headerSet []headerWord

// headerWord holds the numbers from 64×index to 64×index+63. It is never empty.
type headerWord struct {
	index int32
	bits  uint64
}

// onlyHeader is the set of one number.
func onlyHeader(number int32) headerSet {
	return headerSet{{index: number / 64, bits: 1 << (number % 64)}}
}

// with appends a number that is higher than all in s.
func (s headerSet) with(number int32) headerSet {
	if len(s) == 0 || s[len(s)-1].index != number/64 {
		s = append(s, headerWord{index: number / 64})
	}
	s[len(s)-1].bits |= 1 << (number % 64)
	return s
}

// all yields the numbers.
func (s headerSet) all(yield func(int32) bool) {
	for _, word := range s {
		for left := word.bits; left != 0; left &= left - 1 {
			if !yield(64*word.index + int32(bits.TrailingZeros64(left))) {
				return
			}
		}
	}
}

// last is the highest number of a set that is not empty.
func (s headerSet) last() int32 {
	word := s[len(s)-1]
	return 64*word.index + int32(bits.Len64(word.bits)) - 1
}

// appendIntersection appends what is in a and in b.
func appendIntersection(buf, a, b headerSet) headerSet {
	i, k := 0, 0
	for i < len(a) && k < len(b) {
		switch {
		case a[i].index < b[k].index:
			i++
		case a[i].index > b[k].index:
			k++
		default:
			if common := a[i].bits & b[k].bits; common != 0 {
				buf = append(buf, headerWord{index: a[i].index, bits: common})
			}
			i++
			k++
		}
	}
	return buf
}

// appendUnion appends what is in a or in b.
func appendUnion(buf, a, b headerSet) headerSet {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].index < b[0].index:
			buf = append(buf, a[0])
			a = a[1:]
		case a[0].index > b[0].index:
			buf = append(buf, b[0])
			b = b[1:]
		default:
			buf = append(buf, headerWord{index: a[0].index, bits: a[0].bits | b[0].bits})
			a = a[1:]
			b = b[1:]
		}
	}
	buf = append(buf, a...)
	return append(buf, b...)
}

// intersection is a new set, or nil if it is empty.
func intersection(a, b headerSet) headerSet { return appendIntersection(nil, a, b) }

// union is a new set, or nil if it is empty.
func union(a, b headerSet) headerSet { return appendUnion(nil, a, b) }
