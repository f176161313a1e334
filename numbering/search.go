package numbering

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering/internal/anneal"
)

// Work is counted in steps of the annealer, of five to ten nanoseconds each.
const (
	polishWork      = 20_000_000 // on the weakest pair of a construction
	maxPolishPasses = 1500
	repairWork      = 60_000_000 // after failures or demands have spoilt one
)

// passesFor is how many passes over n routers fit into the work, up to most.
func passesFor(n int, work int64, most int) int {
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

	// These are for reports of progress.
	passesDone  int
	passesDue   int // 0 when the clock decides
	weakestPair int
}

// search improves on start, which is whole fitted to spec, and on opt.From.
func search(ctx context.Context, spec mesh.Spec, opt Options, began time.Time, whole, start []int32) []int32 {
	starts := [][]int32{start}
	if opt.From != nil {
		// start shows that the spec can be met, so a failure here only loses a hint.
		from, err := meet(ctx, spec, filledIn(opt.From))
		if err == nil {
			starts = [][]int32{from, start}
		}
	}
	floor := 0
	if opt.Goal == mesh.Node {
		floor = nodeFloor(spec, whole)
	}
	problem := anneal.NewProblem(spec, floor, enough(spec, opt))
	s := &searcher{Problem: problem, opt: opt, n: spec.Routers, began: began}
	s.best = s.Best(starts...)
	s.round = anneal.Round{Seed: opt.Seed, Refine: opt.From != nil, AfterPass: s.report}
	s.weakestPair = int(s.best.Weakest)
	if opt.Time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, began.Add(opt.Time))
		defer cancel()
	}
	switch {
	case opt.Goal == mesh.Node:
		spoilt := s.best.NodeShort > 0 || len(spec.FailedCables) > 0
		s.polish(ctx, spoilt)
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
	return rankMatrix(n.Routers(), func(a, b int) int { return int(max(0, ranks[a*n.Routers()+b])) })
}

// enough is the weakest pair at which there is no more to look for.
func enough(spec mesh.Spec, opt Options) int {
	k := len(spec.Working())
	most := mesh.Bound(k)
	if k%3 == 2 {
		most-- // the bound leaves no slack, and then it cannot hold for every pair
	}
	if opt.Enough > 0 {
		most = min(most, opt.Enough)
	}
	return most
}

// run makes one round.
func (s *searcher) run(ctx context.Context, chains, passes int) {
	s.round.Chains = chains
	s.round.Passes = passes
	s.best = s.Improve(ctx, s.best, s.round)
	s.round.Number++
}

func (s *searcher) report(score anneal.Score) {
	s.passesDone++
	if score.NodeShort <= s.best.NodeShort {
		s.weakestPair = max(s.weakestPair, int(score.Weakest))
	}
	if s.opt.Progress == nil {
		return
	}
	done := 0.0
	if s.passesDue > 0 {
		done = float64(s.passesDone) / float64(s.passesDue)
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
	passes := passesFor(s.n, work*int64(s.opt.Effort), maxPolishPasses*s.opt.Effort)
	if passes >= fewest {
		s.passesDue = chains * passes
		s.run(ctx, chains, passes)
	}
}

// The fixed work for the pair goal grows with the pairs, between two limits.
const (
	workPerPair   = 400_000
	minPairWork   = 120_000_000
	maxPairWork   = 5_000_000_000
	maxPairPasses = 8000
)

// pairRound is the fixed work for the pair goal: many short chains on a small
// mesh, and one long one on a large.
func (s *searcher) pairRound() (chains, passes int) {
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
	work := min(max(workPerPair*int64(s.n*s.n), minPairWork), maxPairWork) * int64(s.opt.Effort)
	return chains, passesFor(s.n, work/int64(chains), maxPairPasses*s.opt.Effort)
}

// fewestPasses is about what it takes a random order to pass sRINR on a large mesh.
const fewestPasses = 15

// raise spends the fixed work on the weakest pair, unless that is too little to gain anything.
func (s *searcher) raise(ctx context.Context) {
	chains, passes := s.pairRound()
	if passes >= fewestPasses || s.round.Refine {
		s.passesDue = chains * passes
		s.run(ctx, chains, max(1, passes))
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
	passes := max(fewestPasses, usual/8) // short, to learn the pace
	for ctx.Err() == nil && !s.Solved(s.best.Score) {
		roundBegan := time.Now()
		before := s.best.Weakest
		s.run(ctx, chains, passes)
		// sRINR itself is a poor start: a random order overtakes it.
		s.round.Refine = s.round.Refine || s.best.Weakest > before
		passes = s.nextRound(passes, time.Since(roundBegan))
	}
}

// nextRound is the passes of the round that follows one of so many, which took so long.
func (s *searcher) nextRound(last int, took time.Duration) int {
	longest := 20*s.n*s.n + 10_000
	next := min(4*last, longest)

	// A tenth of the time is kept in hand, so that the last round can cool before the deadline.
	usable := (s.opt.Time - time.Since(s.began)) * 9 / 10
	fits := int64(usable / max(1, took/time.Duration(last)))
	if fits < int64(2*next) {
		return max(fewestPasses, int(fits))
	}
	return next
}

// nodeFloor is the legal detours that every source should have. On a mesh with
// failed cables the bound is out of reach, so the floor lies halfway between
// the weakest source and the mean, once those cables are taken out of whole.
func nodeFloor(spec mesh.Spec, whole []int32) int {
	working := spec.Working()
	bound := (len(working) - 1) * mesh.Bound(len(working))
	if len(spec.FailedCables) == 0 {
		return bound
	}
	ranks := slices.Clone(whole)
	for channel, exists := range spec.Links() {
		if !exists {
			ranks[channel] = mesh.Absent
		}
	}
	counts := Counts{routers: spec.Routers, working: working, detours: anneal.CountDetours(spec.Routers, ranks)}

	weakest := bound
	total := 0
	for _, src := range working {
		detours := counts.source(src)
		weakest = min(weakest, detours)
		total += detours
	}
	return min(bound, (weakest+total/len(working))/2)
}
