package verify

import "math/bits"

// headerSet is a set of the numbers of headers, 64 to a word, in ascending order.
type headerSet []headerWord

type headerWord struct {
	index int32
	bits  uint64
}

// all yields the numbers.
func (s headerSet) all(yield func(int32) bool) {
	for _, w := range s {
		for ; w.bits != 0; w.bits &= w.bits - 1 {
			if !yield(64*w.index + int32(bits.TrailingZeros64(w.bits))) {
				return
			}
		}
	}
}

// both appends what is in a and in b.
func both(buf, a, b headerSet) headerSet {
	for i, k := 0, 0; i < len(a) && k < len(b); {
		switch {
		case a[i].index < b[k].index:
			i++
		case a[i].index > b[k].index:
			k++
		default:
			if common := a[i].bits & b[k].bits; common != 0 {
				buf = append(buf, headerWord{index: a[i].index, bits: common})
			}
			i, k = i+1, k+1
		}
	}
	return buf
}

// either appends what is in a or in b.
func either(buf, a, b headerSet) headerSet {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].index < b[0].index:
			buf, a = append(buf, a[0]), a[1:]
		case a[0].index > b[0].index:
			buf, b = append(buf, b[0]), b[1:]
		default:
			buf = append(buf, headerWord{index: a[0].index, bits: a[0].bits | b[0].bits})
			a = a[1:]
			b = b[1:]
		}
	}
	return append(append(buf, a...), b...)
}
