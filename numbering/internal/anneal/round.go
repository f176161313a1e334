package anneal

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	// smallMesh is the largest size at which luck counts for more than slow cooling.
	smallMesh = 20
	// SharedFrom is the size from which all cores work on each chain.
	SharedFrom = 256
)

// A Round is a number of independent chains, which make so many passes each.
// A pass moves every channel once, and costs about 2N³ steps.
type Round struct {
	Chains, Passes int
	Seed, Number   uint64 // together they fix all random choices
	// Refine says that the start is good: some chains then build on it.
	Refine bool
	// AfterPass is called with a chain's best score, by one chain at a time.
	AfterPass func(Score)
}

// Improve runs a round on all cores, and returns the best solution, which is
// start unless a chain beats it. When ctx ends, it returns the best so far.
func (p *Problem) Improve(ctx context.Context, start Solution, r Round) Solution {
	// A chain that solves the problem stops only the later ones, which lose a
	// tie to it. So the winner is the same in whatever order they run.
	contexts := make([]context.Context, r.Chains)
	stops := make([]context.CancelFunc, r.Chains)
	parent := ctx
	for i := range r.Chains {
		contexts[i], stops[i] = context.WithCancel(parent)
		defer stops[i]()
		parent = contexts[i]
	}
	var reporting sync.Mutex
	report := func(s Score) {
		reporting.Lock()
		defer reporting.Unlock()
		r.AfterPass(s)
	}
	results := make([]Solution, r.Chains)
	var chains errgroup.Group
	chains.SetLimit(runtime.GOMAXPROCS(0))
	for i := range r.Chains {
		chains.Go(func() error {
			results[i] = start
			if contexts[i].Err() != nil || p.Solved(start.Score) {
				return nil
			}
			rng := rand.New(rand.NewPCG(r.Seed, r.Number<<32|uint64(i)))
			c := p.newChain(start.Ranks, p.styleOf(r, i), rng)
			results[i] = c.run(contexts[i], r.Passes, report)
			if p.Solved(results[i].Score) && i+1 < r.Chains {
				stops[i+1]()
			}
			return nil
		})
	}
	_ = chains.Wait() // no chain fails
	best := start
	for _, result := range results {
		if !p.Solved(best.Score) && result.betterThan(best.Score) {
			best = result
		}
	}
	return best
}

// styleOf has the chains take turns at the styles that suit the problem.
func (p *Problem) styleOf(r Round, chain int) style {
	turn := chain + int(r.Number)*r.Chains
	switch {
	case p.nodeFloor > 0:
		return refine // from a random order the floor is rarely reached
	case p.symmetric && p.n <= smallMesh && turn%4 != 0:
		return mirrored
	case r.Refine && (turn%2 == 0 || p.n >= SharedFrom):
		return reheat
	}
	return fresh
}
