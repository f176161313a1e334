package hardware

import (
	"iter"
	"math"
	"math/bits"
)

// mask is a row of bits, such as one word of a memory. It is kept in limbs of 64 bits, the lowest first.
type mask []uint64

const digitsPerLimb = 16 // in hex

func newMask(width int) mask { return make(mask, (width+63)/64) }

func (m mask) set(i int) { m[i/64] |= 1 << (i % 64) }

func (m mask) has(i int) bool { return i/64 < len(m) && m[i/64]>>(i%64)&1 != 0 }

// ones yields the bits that are set, the lowest first.
func (m mask) ones() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, limb := range m {
			for ; limb != 0; limb &= limb - 1 {
				if !yield(64*i + bits.TrailingZeros64(limb)) {
					return
				}
			}
		}
	}
}

// trimmed is m without its leading limbs of 0.
func (m mask) trimmed() mask {
	for len(m) > 0 && m[len(m)-1] == 0 {
		m = m[:len(m)-1]
	}
	return m
}

// width counts the bits up to the highest that is set.
func (m mask) width() int {
	m = m.trimmed()
	if len(m) == 0 {
		return 0
	}
	return 64*(len(m)-1) + bits.Len64(m[len(m)-1])
}

func (m mask) isZero() bool { return len(m.trimmed()) == 0 }

// half is the i-th run of 32 bits. The C headers keep masks as arrays of those.
func (m mask) half(i int) uint64 { return m[i/2] >> (i % 2 * 32) & math.MaxUint32 }

// halvesFor is how many runs of 32 bits hold width bits.
func halvesFor(width int) int { return (width + 31) / 32 }

// digitsFor is how many hex digits hold width bits.
func digitsFor(width int) int { return (width + 3) / 4 }

// bitsFor is how many bits tell so many values apart.
func bitsFor(values int) int { return bits.Len(uint(values - 1)) }

// lowBits is the number whose lowest count bits are set.
func lowBits(count int) int { return 1<<count - 1 }

// appendHex writes the digits that hold width bits.
func (m mask) appendHex(text []byte, width int) []byte {
	for digit := digitsFor(width) - 1; digit >= 0; digit-- {
		var value uint64
		if digit/digitsPerLimb < len(m) {
			value = m[digit/digitsPerLimb] >> (digit % digitsPerLimb * 4) & 0xf
		}
		text = append(text, "0123456789abcdef"[value])
	}
	return text
}
