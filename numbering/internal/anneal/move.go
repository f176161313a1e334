package anneal

import (
	"math"
)

// A move gives the channel a→b a new rank.
type move struct {
	a, b int
	rank int32
	dice uint64 // all the randomness that choosing the rank may use
}

// scratch is the memory that one goroutine prices moves in.
type scratch struct{ in, out []entry }

func newScratch(n int) *scratch { return &scratch{in: make([]entry, n+1), out: make([]entry, n+1)} }

// propose draws the move's rank by Boltzmann weight, among all places that the
// demands leave its channel. It changes nothing else, so that moves of channels
// that share no router can be proposed at once.
func (c *chain) propose(m *move, buf *scratch) {
	a, b := m.a, m.b
	m.rank = c.ranks[a*c.n+b]
	now := c.placeOf(a, b, m.rank)
	in, out := c.in[a], c.out[b]
	floor, ceiling := int32(0), c.top
	if c.demands != nil {
		floor, ceiling = c.demands.around(a*c.n+b, c.ranks, c.top)
		if ceiling-floor < 2 {
			return
		}
		lowest := c.placeOf(a, b, floor+1)
		highest := c.placeOf(a, b, ceiling-1)
		in = in[lowest.after:highest.after]
		out = out[lowest.passed:highest.passed]
		// A forbidden detour lets the channel tie with its floor or ceiling, just outside these lists.
		now.after = min(max(0, now.after-lowest.after), len(in))
		now.passed = min(max(0, now.passed-lowest.passed), len(out))
	}
	c.priceInbound(buf.in, in, b, now.after)
	c.priceOutbound(buf.out, out, a, now.passed)
	steps := len(in) + len(out)
	noise := c.noise[uint32(m.dice)%uint32(len(c.noise)-steps):][:steps+1]
	to := cheapest(buf.in, buf.out, noise)

	// The upper half of the dice picks a rank between the neighbours of that place.

	if to.after > 0 {
		floor = max(floor, in[to.after-1].rank())
	}
	if to.passed > 0 {
		floor = max(floor, out[to.passed-1].rank())
	}
	if to.after < len(in) {
		ceiling = min(ceiling, in[to.after].rank())
	}
	if to.passed < len(out) {
		ceiling = min(ceiling, out[to.passed].rank())
	}
	if ceiling-floor > 1 {
		m.rank = floor + 1 + int32(m.dice>>32*uint64(ceiling-floor-1)>>32)
	}
}

// A priced entry holds, in place of the other router, the change of energy when
// the moving channel rises past it.
func priced(e entry, change int32) entry { return e&^math.MaxUint32 | entry(uint32(change)) }

const endOfList = entry(math.MaxInt64)

// priceInbound prices the channels c→a. Rising past one gives c a detour to b;
// the first `legal` of them give it one now.
func (c *chain) priceInbound(prices, in []entry, b, legal int) {
	weights := c.pairs.byDst[b*c.n:][:c.n]
	prices[len(in)] = endOfList
	prices = prices[:len(in)]
	for i, e := range in {
		held := int32(i-legal) >> 31 // −1 when legal now
		prices[i] = priced(e, -max(0, weights[e.other()]+held&unit))
	}
	if c.nodes == nil {
		return
	}
	for i, e := range in {
		if src := e.other(); src != b {
			prices[i] = priced(e, int32(prices[i])-c.nodes.worth(src, int32(i-legal)>>31))
		}
	}
}

// priceOutbound prices the channels b→d. Rising past one takes a detour to d
// from a; the first `illegal` of them give it none now.
func (c *chain) priceOutbound(prices, out []entry, a, illegal int) {
	weights := c.pairs.bySrc[a*c.n:][:c.n]
	prices[len(out)] = endOfList
	prices = prices[:len(out)]
	for j, e := range out {
		held := int32(illegal-1-j) >> 31 // −1 when legal now
		prices[j] = priced(e, max(0, weights[e.other()]+held&unit))
	}
	if c.nodes == nil {
		return
	}
	// All of these are a's detours, so each is worth more than the one before.
	change := int32(illegal - 1)
	for _, e := range out[:illegal] {
		if e.other() == a {
			change--
		}
	}
	for j, e := range out {
		if e.other() != a {
			prices[j] = priced(e, int32(prices[j])+c.nodes.worth(a, change))
			change--
		}
	}
}

// cheapest merges the priced lists, and returns the place where the energy less
// the noise is least. The loop has no branch that depends on the data.
func cheapest(in, out []entry, noise []int64) place {
	// A place is packed below its energy, so that min keeps both. An index is less than limits.MeshRouters.
	const indexBits = 12
	const indexMask = 1<<indexBits - 1
	var energy int64
	best := int64(math.MaxInt64)
	i, j := 0, 0
	for _, n := range noise {
		best = min(best, (energy-n)<<(2*indexBits)|int64(i)<<indexBits|int64(j))
		x, y := in[i], out[j]
		inFirst := (x - y) >> 63 // −1 if x comes first, and otherwise 0
		energy += int64(int32(y + (x-y)&inFirst))
		i -= int(inFirst)
		j += 1 + int(inFirst)
	}
	return place{after: int(best >> indexBits & indexMask), passed: int(best & indexMask)}
}

// apply makes a move, and counts the detours that it changes.
func (c *chain) apply(a, b int, rank int32) {
	old := c.ranks[a*c.n+b]
	if rank == old {
		return
	}
	from := c.placeOf(a, b, old)
	to := c.placeOf(a, b, rank)
	gain := int32(1)
	if rank < old {
		from, to = to, from
		gain = -1
	}
	for _, e := range c.in[a][from.after:to.after] {
		c.credit(e.other(), b, gain)
	}
	for _, e := range c.out[b][from.passed:to.passed] {
		c.credit(a, e.other(), -gain)
	}
	c.setRank(a, b, rank)
}

// credit gives a pair more detours, or fewer, which lowers or raises the worth of the next.
func (c *chain) credit(src, dst int, detours int32) {
	if src != dst {
		c.pairs.bySrc[src*c.n+dst] -= detours * unit
		c.pairs.byDst[dst*c.n+src] -= detours * unit
		c.perSource[src] += detours
	}
}
