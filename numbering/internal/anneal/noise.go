package anneal

import (
	"math/bits"
	"math/rand/v2"
	"sync"
)

// Subtracting Gumbel noise from each energy and taking the least draws a state
// by its Boltzmann weight, in one pass. Everything is in integers, because
// floating point rounds differently from one processor to the next.

const (
	noiseBits  = 8 // of fraction
	noiseDraws = 1 << 13
)

// gumbel holds draws of −ln(−ln u), for uniform u, up to a constant.
var gumbel = sync.OnceValue(func() []int32 {
	const ln2 = 177 // in noiseBits
	rng := rand.New(rand.NewPCG(0, 0))
	draws := make([]int32, noiseDraws)
	for i := range draws {
		exponential := 32<<logBits - log2(uint64(rng.Uint32())+1) + 1
		draws[i] = int32((logBits<<logBits - log2(uint64(exponential))) * ln2 >> logBits)
	}
	return draws
})

const logBits = 20 // of fraction

// log2 is the logarithm of a positive x in fixed point, found by repeated squaring.
func log2(x uint64) int64 {
	whole := bits.Len64(x) - 1
	log := int64(whole)
	mantissa := x << (63 - whole) >> 32 // in [1, 2), with 31 bits of fraction
	for range logBits {
		mantissa = mantissa * mantissa >> 31
		carry := mantissa >> 32
		log = log<<1 | int64(carry)
		mantissa = mantissa >> carry
	}
	return log
}
