package anneal

// unit is one detour in the fixed point that prices and temperatures use.
const unit = 1 << 10

// maxWeight keeps every sum of prices far from overflow.
const maxWeight = unit << 12

// pairWeights holds what one more detour is worth to each pair, where that is
// positive: level + extra − unit·detours. Moves read it by rows and by columns,
// so it is kept both ways.
type pairWeights struct {
	bySrc, byDst []int32
	level        int32   // the same for all pairs
	extra        []int32 // each pair's multiplier
}

// worthless is the weight of a router to itself.
const worthless = -4 * unit

// readCounts brings the chain's counts up to date from the weights, which are
// all that a move changes.
func (c *chain) readCounts() {
	w := &c.pairs
	for pair, weight := range w.bySrc {
		c.detours[pair] = (w.level + w.extra[pair] - weight) / unit
	}
	for r := range c.n {
		c.detours[r*c.n+r] = 0
	}
}

// writeWeights is the reverse of readCounts.
func (c *chain) writeWeights() {
	w := &c.pairs
	n := c.n
	for src := range n {
		for dst := range n {
			weight := w.level + w.extra[src*n+dst] - unit*c.detours[src*n+dst]
			if src == dst {
				weight = worthless
			}
			w.bySrc[src*n+dst] = weight
			w.byDst[dst*n+src] = weight
		}
	}
}

// pull is the mean of what a pair would gain by one more detour and lose by one less.
func (c *chain) pull(pair int) int32 {
	return max(0, c.pairs.level+c.pairs.extra[pair]-unit*c.detours[pair]+unit/2)
}

// open reports whether a pair could have more detours than it has.
func (c *chain) open(pair int) bool { return c.detours[pair] < c.possible[pair] }

// setMeanPull moves the level so that the pairs pull so hard on average. That
// keeps prices in scale with the temperature, whatever counts can be reached.
func (c *chain) setMeanPull(mean int32) {
	const newtonSteps = 2
	for range newtonSteps {
		var excess, pulling int64
		for pair := range c.detours {
			if c.open(pair) {
				pull := c.pull(pair)
				excess += int64(pull - mean)
				pulling += int64(min(pull, 1))
			}
		}
		c.pairs.level -= int32(min(max(excess/(pulling+1), -2*unit), 2*unit))
	}
}

// evenOut moves each multiplier a share of the way to its pair's pull, as an
// augmented Lagrangian does. They come to rest when all pairs that pull are level.
func (c *chain) evenOut(share int32) {
	for pair, extra := range c.pairs.extra {
		if c.open(pair) {
			c.pairs.extra[pair] = min(maxWeight, extra+int32(int64(c.pull(pair)-extra)*int64(share)/unit))
		}
	}
}

// focusOn raises the multipliers of pairs below the target, and lets the others fade.
func (c *chain) focusOn(target, rise, fade int32) {
	for pair, extra := range c.pairs.extra {
		short := target - c.detours[pair]
		if short <= 0 {
			c.pairs.extra[pair] = max(0, extra-fade*(1-short))
		} else if c.open(pair) {
			c.pairs.extra[pair] = min(maxWeight, extra+rise*short)
		}
	}
}

// favourUnserved makes a route for every pair outweigh all else.
func (c *chain) favourUnserved() {
	for _, pair := range c.cut {
		if c.detours[pair] == 0 {
			c.pairs.extra[pair] = min(maxWeight, c.pairs.extra[pair]+unit)
		}
	}
}

// nodeWeights prices the detours of each source against the floor.
type nodeWeights struct {
	perSource  []int32 // the detours of each
	extra      []int32 // each source's multiplier
	floor      int32
	base       int32 // the price of a detour at the floor, less the multiplier
	slope      int32 // what each detour below the floor adds to that
	rise, fade int32 // how fast a multiplier grows below the floor, and shrinks above it
}

func (c *chain) newNodeWeights() *nodeWeights {
	w := &nodeWeights{
		perSource: c.perSource,
		extra:     make([]int32, c.n),
		floor:     c.nodeFloor,
		slope:     unit / 4,
		rise:      unit / 8,
		fade:      unit / 32,
	}
	k := len(c.sources)
	if 3*int(c.nodeFloor) == 2*(k-1)*(k-2) {
		// With no slack, a detour lost anywhere leaves some source short. Every
		// detour gets a high price, so that moves only pass them between sources.
		w.base = 64 * unit
		w.slope = unit
		w.rise = unit / 4
		w.fade = unit / 4
	}
	return w
}

// worth is the price of one more detour from src, once it has `change` more than now.
func (w *nodeWeights) worth(src int, change int32) int32 {
	short := int64(w.floor - w.perSource[src] - change)
	return int32(max(0, min(maxWeight, int64(w.base+w.extra[src])+short*int64(w.slope))))
}

// update raises the multipliers of the sources below the floor, and lets the others fade.
func (w *nodeWeights) update() {
	const mostHeeded = 4 // detours above or below the floor
	for src, have := range w.perSource {
		short := min(max(w.floor-have, -mostHeeded), mostHeeded)
		change := short * w.rise
		if short <= 0 {
			change = min(short*w.fade, -unit/64)
		}
		w.extra[src] = min(max(0, w.extra[src]+change), maxWeight)
	}
}
