package sim

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// random is Wang Yi's wyrand generator. Unlike those of math/rand it inlines,
// which counts where a flit has a few dozen nanoseconds in all.
type random uint64

// Each use of chance has a stream of its own, so that two routings under one
// seed are offered much the same packets.
const (
	patternStream = iota
	trafficStream
	routingStream
)

func newRandom(seed, stream uint64) random { return random(rand.NewPCG(seed, stream).Uint64()) }

// Uint64 implements rand.Source.
func (r *random) Uint64() uint64 {
	*r += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*r), uint64(*r)^0xe7037ed1a0b428db)
	return high ^ low
}

func (r *random) below(n int32) int32 { return scale(uint32(r.Uint64()), n) }

// scale maps 32 random bits to 0..n-1.
func scale(draw uint32, n int32) int32 { return int32(uint64(draw) * uint64(n) >> 32) }

const (
	longestGap = 255 // cycles that one draw can span, so that a gap fits a byte
	guideBits  = 10  // of a draw, which pick where its search starts
)

// gaps draws the cycles from one packet of a Bernoulli process to the next, so
// that a terminal costs nothing between packets. It uses integers alone, since
// logarithms differ in their last bit from one processor to another.
type gaps struct {
	within [longestGap + 1]uint64 // at k: 2³² times the chance of a gap of at most k+1
	guide  [1 << guideBits]uint8  // by a draw's top bits: where in within to start
}

func newGaps(chance float64) *gaps {
	g := new(gaps)
	const one = 1 << 62 // chances are in fixed point
	miss := one - uint64(chance*one)
	none := uint64(one) // the chance of no packet so far
	for k := range longestGap {
		high, low := bits.Mul64(none, miss)
		none = high<<2 | low>>62
		g.within[k] = (one - none) >> 30
	}
	g.within[longestGap] = math.MaxUint64

	k := uint8(0)
	for top := range g.guide {
		for uint64(top)<<(32-guideBits) >= g.within[k] {
			k++
		}
		g.guide[top] = k
	}
	return g
}

// after gives the gap for 32 random bits. One above longestGap means that
// longestGap cycles pass without a packet.
func (g *gaps) after(draw uint32) cycle {
	k := g.guide[draw>>(32-guideBits)]
	for uint64(draw) >= g.within[k] {
		k++
	}
	return cycle(k) + 1
}
