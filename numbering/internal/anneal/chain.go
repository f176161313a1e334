package anneal

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/mesh"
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
	detours   []int32      // of each pair, as of the last pass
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
	c.detours = CountDetours(n, c.ranks)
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
	const routersPerWorker = 32 // with fewer, a batch is too short to be worth a goroutine
	for n >= SharedFrom && len(c.scratch) < min(runtime.GOMAXPROCS(0), n/routersPerWorker) {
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
		_, demanded := c.demands[channel]
		switch {
		case rank == mesh.Absent || demanded:
		// It stays.
		case c.style == mirrored && a > b:
			c.ranks[channel] = math.MaxInt32 - c.ranks[b*n+a]
		case c.style >= fresh && c.demands == nil:
			c.ranks[channel] = c.rng.Int32()
		default:
			c.ranks[channel] += c.rng.Int32N(gap)
		}
	}
}

// run makes so many passes, and returns the best solution that it met. It stops
// early when the problem is solved or ctx ends.
func (c *chain) run(ctx context.Context, passes int, afterPass func(Score)) Solution {
	const spreadEvery = 16 // passes, before the gaps between ranks are used up
	best := Solution{Ranks: slices.Clone(c.ranks), Score: c.score(c.detours)}
	target := best.Weakest + 1
	for pass := 0; pass < passes && !c.Solved(best.Score) && ctx.Err() == nil; pass++ {
		if pass%spreadEvery == spreadEvery-1 {
			c.spread()
		}
		temperature := c.reweigh(pass, passes, target)
		c.setTemperature(temperature)
		c.pass(ctx)
		c.readCounts()
		score := c.score(c.detours)
		if score.betterThan(best.Score) {
			best = Solution{Ranks: append(best.Ranks[:0], c.ranks...), Score: score}
			target = max(target, score.Weakest+1)
			if score.NodeShort > 0 {
				target = score.Weakest + 1
			}
		}
		afterPass(best.Score)
	}
	return best
}

// pass moves every channel once.
func (c *chain) pass(ctx context.Context) {
	if c.n >= SharedFrom {
		c.passShared(ctx)
		return
	}
	for channel, rank := range c.ranks {
		m := move{a: channel / c.n, b: channel % c.n, dice: c.rng.Uint64()}
		followsItsReverse := c.style == mirrored && m.a > m.b
		if rank == mesh.Absent || followsItsReverse {
			continue
		}
		c.propose(&m, c.scratch[0])
		c.apply(m.a, m.b, m.rank)
		if c.style == mirrored {
			c.apply(m.b, m.a, c.top-m.rank)
		}
	}
}

// passShared takes the channels in batches of which no two share a router,
// as a round-robin tournament does. The cores propose a batch together, from
// the same state, so their number does not matter.
func (c *chain) passShared(ctx context.Context) {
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
				from := w * len(batch) / len(c.scratch)
				to := (w + 1) * len(batch) / len(c.scratch)
				for i := from; i < to; i++ {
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
