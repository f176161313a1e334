package numbering

import (
	"context"
	"runtime"
	"time"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering/internal/anneal"
)

// Work is counted in steps of the annealer, of five to ten nanoseconds each.
const (
	polishWork      = 20_000_000 // on the weakest pair of a construction
	maxPolishSweeps = 1500
	repairWork      = 60_000_000 // after failures or demands have spoilt one
	maxPairWork     = 5_000_000_000
)

func sweepsFor(n int, work int64, most int) int {
	return int(min(int64(most), work/int64(2*n)/int64(n*n)))
}

// searcher improves a numbering round by round.
type searcher struct {
	*anneal.Problem
	opt   Options
	n     int
	began time.Time
	best  anneal.Solution
	round anneal.Round

	swept, planned int // sweeps; none are planned when the clock decides
	weakestPair    int
}

// search improves on start, which is whole fitted to spec, and on opt.From.
func search(ctx context.Context, spec mesh.Spec, opt Options, began time.Time, whole, start []int32) []int32 {
	starts := [][]int32{start}
	if opt.From != nil {
		// start shows that the spec can be met, so a failure here only loses a hint.
		if from, err := meet(ctx, spec, filledIn(opt.From)); err == nil {
			starts = [][]int32{from, start}
		}
	}
	floor := 0
	if opt.Goal == mesh.Node {
		floor = nodeFloor(spec, whole)
	}
	s := &searcher{Problem: anneal.NewProblem(spec, floor, enough(spec, opt)), opt: opt, n: spec.Routers, began: began}
	s.best = s.Best(starts...)
	s.round = anneal.Round{Seed: opt.Seed, Refine: opt.From != nil, AfterSweep: s.report}
	s.weakestPair = int(s.best.Weakest)
	if opt.Time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, began.Add(opt.Time))
		defer cancel()
	}
	switch {
	case opt.Goal == mesh.Node:
		s.polish(ctx, s.best.NodeShort > 0 || len(spec.FailedCables) > 0)
	case opt.Time > 0:
		s.raiseUntilDeadline(ctx)
	default:
		s.raise(ctx)
	}
	return s.best.Ranks
}

// filledIn is the ranks of n, made small, with 0 for its absent channels.
func filledIn(n *mesh.Numbering) []int32 {
	ranks := anneal.Compact(n.Ranks())
	return tabulate(n.Routers(), func(a, b int) int { return int(max(0, ranks[a*n.Routers()+b])) })
}

// enough is the weakest pair at which there is no more to look for.
func enough(spec mesh.Spec, opt Options) int {
	k := len(spec.Working())
	most := mesh.Bound(k)
	if k%3 == 2 {
		most-- // see docs/numberings.md
	}
	if opt.Enough > 0 {
		most = min(most, opt.Enough)
	}
	return most
}

func (s *searcher) run(ctx context.Context, chains, sweeps int) {
	s.round.Chains = chains
	s.round.Sweeps = sweeps
	s.best = s.Improve(ctx, s.best, s.round)
	s.round.Number++
}

func (s *searcher) report(score anneal.Score) {
	s.swept++
	if score.NodeShort <= s.best.NodeShort {
		s.weakestPair = max(s.weakestPair, int(score.Weakest))
	}
	if s.opt.Progress == nil {
		return
	}
	done := 0.0
	if s.planned > 0 {
		done = float64(s.swept) / float64(s.planned)
	}
	if s.opt.Time > 0 {
		done = max(done, float64(time.Since(s.began))/float64(s.opt.Time))
	}
	s.opt.Progress(Progress{Done: min(done, 1), WeakestPair: s.weakestPair})
}

// polish raises the weakest pair a little, while it holds or regains the floor.
func (s *searcher) polish(ctx context.Context, spoilt bool) {
	chains := 1
	work := int64(polishWork)
	fewest := 100 // a shorter run gains nothing on a construction
	if spoilt {
		chains = 2
		work = repairWork
		fewest = 1
	}
	sweeps := sweepsFor(s.n, work*int64(s.opt.Effort), maxPolishSweeps*s.opt.Effort)
	if sweeps >= fewest {
		s.planned = chains * sweeps
		s.run(ctx, chains, sweeps)
	}
}

// pairRound is the fixed work for the pair goal: many short chains on a small
// mesh, and one long one on a large.
func (s *searcher) pairRound() (chains, sweeps int) {
	switch {
	case s.n <= 24:
		chains = 8
	case s.n <= 80:
		chains = 4
	case s.n < anneal.SharedFrom:
		chains = 2
	default:
		chains = 1
	}
	work := min(max(400_000*int64(s.n*s.n), 120_000_000), maxPairWork) * int64(s.opt.Effort)
	return chains, sweepsFor(s.n, work/int64(chains), 8000*s.opt.Effort)
}

// fewestSweeps is about what it takes a random order to pass sRINR on a large mesh.
const fewestSweeps = 15

func (s *searcher) raise(ctx context.Context) {
	if chains, sweeps := s.pairRound(); sweeps >= fewestSweeps || s.round.Refine {
		s.planned = chains * sweeps
		s.run(ctx, chains, max(1, sweeps))
	}
}

// raiseUntilDeadline runs a chain on every core, each round four times as long
// as the last, or as long as fits. Small meshes keep to short rounds.
func (s *searcher) raiseUntilDeadline(ctx context.Context) {
	chains := runtime.GOMAXPROCS(0)
	if s.n >= anneal.SharedFrom {
		chains = 1
	}
	_, usual := s.pairRound()
	for sweeps := max(fewestSweeps, usual/8); ctx.Err() == nil && !s.Solved(s.best.Score); {
		roundBegan := time.Now()
		before := s.best.Weakest
		s.run(ctx, chains, sweeps)
		// sRINR itself is a poor start: a random order overtakes it.
		s.round.Refine = s.round.Refine || s.best.Weakest > before
		perSweep := max(1, time.Since(roundBegan)/time.Duration(sweeps))
		fits := int64((s.opt.Time - time.Since(s.began)) * 9 / 10 / perSweep)
		sweeps = min(4*sweeps, 20*s.n*s.n+10_000)
		if fits < int64(2*sweeps) {
			sweeps = max(fewestSweeps, int(fits))
		}
	}
}
