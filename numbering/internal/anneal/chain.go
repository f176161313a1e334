package anneal

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering/internal/tally"
)

// A style says where a chain starts.
type style int

const (
	// refine starts cold from the best numbering so far.
	refine style = iota
	// reheat starts hot from it.
	reheat
	// fresh starts from a random order, or reheats if there are demands to keep.
	fresh
	// mirrored is fresh, and keeps each channel as far from the top as its
	// reverse is from the bottom. That halves a small search, but holds a large one back.
	mirrored
)

// chain is one run of the search.
type chain struct {
	*Problem
	order
	n         int
	style     style
	rng       *rand.Rand
	pairs     pairWeights
	nodes     *nodeWeights // nil without a floor
	detours   []int32      // of each pair, as of the last sweep
	perSource []int32
	noise     []int64
	scratch   []*scratch // one for each goroutine
}

func (p *Problem) newChain(start []int32, s style, rng *rand.Rand) *chain {
	n := p.n
	c := &chain{
		Problem:   p,
		order:     order{n: n, ranks: slices.Clone(start)},
		n:         n,
		style:     s,
		rng:       rng,
		perSource: make([]int32, n),
		noise:     make([]int64, min(noiseDraws, max(512, 8*n))),
		scratch:   []*scratch{newScratch(n)},
	}
	c.spread()
	c.scatter()
	c.spread()
	c.detours = tally.Detours(n, c.ranks)
	total := 0
	for pair, count := range c.detours {
		c.perSource[pair/n] += count
		total += int(count)
	}
	level := total / (len(p.sources) * (len(p.sources) - 1))
	c.pairs = pairWeights{
		bySrc: make([]int32, n*n),
		byDst: make([]int32, n*n),
		level: int32(level) * unit,
		extra: make([]int32, n*n),
	}
	if p.nodeFloor > 0 {
		c.nodes = c.newNodeWeights()
	}
	for n >= SharedFrom && len(c.scratch) < min(runtime.GOMAXPROCS(0), n/32) {
		c.scratch = append(c.scratch, newScratch(n))
	}
	return c
}

// scatter shuffles the channels for a fresh start. Otherwise it only breaks
// ties, which leave no room to move between and can only gain by it.
func (c *chain) scatter() {
	n := c.n
	gap := int32((math.MaxInt32 - 1) / (n*n + 1))
	for channel, rank := range c.ranks {
		a, b := channel/n, channel%n
		switch _, demanded := c.demands[channel]; {
		case rank == mesh.Absent || demanded:
		case c.style == mirrored && a > b:
			c.ranks[channel] = math.MaxInt32 - c.ranks[b*n+a]
		case c.style >= fresh && c.demands == nil:
			c.ranks[channel] = c.rng.Int32()
		default:
			c.ranks[channel] += c.rng.Int32N(gap)
		}
	}
}

// run makes so many sweeps, and returns the best solution that it met. It stops
// early when the problem is solved or ctx ends.
func (c *chain) run(ctx context.Context, sweeps int, afterSweep func(Score)) Solution {
	const spreadEvery = 16
	best := Solution{Ranks: slices.Clone(c.ranks), Score: c.score(c.detours)}
	target := best.Weakest + 1
	for sweep := 0; sweep < sweeps && !c.Solved(best.Score) && ctx.Err() == nil; sweep++ {
		if sweep%spreadEvery == spreadEvery-1 {
			c.spread()
		}
		c.setTemperature(c.reweigh(sweep, sweeps, target))
		c.sweep(ctx)
		c.readCounts()
		if score := c.score(c.detours); score.betterThan(best.Score) {
			best = Solution{Ranks: append(best.Ranks[:0], c.ranks...), Score: score}
			target = max(target, score.Weakest+1)
			if score.NodeShort > 0 {
				target = score.Weakest + 1
			}
		}
		afterSweep(best.Score)
	}
	return best
}

// reweigh sets the prices for a sweep, and returns its temperature. A run first
// cools while it levels all pairs, and then presses only those below the target.
// The constants were tuned on whole meshes of 8 to 256 routers.
func (c *chain) reweigh(sweep, sweeps int, target int32) (temperature int32) {
	levelling := sweeps * 2 / 3
	if c.n <= smallMesh {
		levelling = sweeps / 10
	}
	if sweep < levelling && c.style != refine {
		left := int64(unit * (levelling - sweep) / levelling)
		if sweep > 0 {
			c.evenOut(int32(min(max(16*unit/sweeps, unit/10), unit/2)))
		}
		c.setMeanPull(unit*7/10 + int32(left))
		hottest := min(2*unit, unit/2+int64(sweeps)*unit/64)
		temperature = unit*3/10 + int32(hottest*left*left/unit/unit)
	} else {
		rise, fade := int32(unit/4), int32(unit/128)
		temperature = unit / 10
		if c.n <= smallMesh {
			rise = unit / 8
			fade = unit / 16
			temperature = unit * 16 / 100
		}
		c.focusOn(target, rise, fade)
		c.setMeanPull(unit * 6 / 10)
		c.pairs.level = min(c.pairs.level, target*unit)
	}
	if c.nodes != nil {
		c.nodes.update()
	}
	c.favourUnserved()
	c.writeWeights()
	return temperature
}

func (c *chain) setTemperature(temperature int32) {
	draws := gumbel()
	first := c.rng.IntN(noiseDraws)
	for i := range c.noise {
		c.noise[i] = int64(draws[(first+i)%noiseDraws]) * int64(temperature) >> noiseBits
	}
}

// sweep moves every channel once.
func (c *chain) sweep(ctx context.Context) {
	if c.n >= SharedFrom {
		c.sweepShared(ctx)
		return
	}
	for channel, rank := range c.ranks {
		m := move{a: channel / c.n, b: channel % c.n, dice: c.rng.Uint64()}
		if rank == mesh.Absent || c.style == mirrored && m.a > m.b {
			continue
		}
		c.propose(&m, c.scratch[0])
		c.apply(m.a, m.b, m.rank)
		if c.style == mirrored {
			c.apply(m.b, m.a, c.top-m.rank)
		}
	}
}

// sweepShared takes the channels in batches of which no two share a router,
// as a round-robin tournament does. The cores propose a batch together, from
// the same state, so their number does not matter.
func (c *chain) sweepShared(ctx context.Context) {
	var batch []move
	for round := 0; round < 2*c.n && ctx.Err() == nil; round++ {
		batch = batch[:0]
		for a := range c.n {
			b := (round/2 + c.n - a) % c.n
			if (a < b) == (round%2 == 0) && c.ranks[a*c.n+b] != mesh.Absent {
				batch = append(batch, move{a: a, b: b, dice: c.rng.Uint64()})
			}
		}
		var workers sync.WaitGroup
		for w, buf := range c.scratch {
			workers.Go(func() {
				for i := w * len(batch) / len(c.scratch); i < (w+1)*len(batch)/len(c.scratch); i++ {
					c.propose(&batch[i], buf)
				}
			})
		}
		workers.Wait()
		for _, m := range batch {
			c.apply(m.a, m.b, m.rank)
		}
	}
}
