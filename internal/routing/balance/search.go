package balance

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/route"
)

// search improves a forest, and remembers the best sound one that it has seen.
// This file has its starting points and its bookkeeping, and phases.go has the improvements.
type search struct {
	*forest
	ctx    context.Context
	random *rand.Rand

	best      *forest
	bestFits  bool  // it closes no cycle with the pinned turns
	loadFloor int64 // no forest has a lower highest load

	// routed are the targets that shape the ranks. The others are the own
	// addresses of routers with hosts, which any ranks that serve the hosts reach.
	routed []int
	// spanning are the turns that must stay forward, so that few routers, if any, are stranded.
	spanning []int
}

func newSearch(ctx context.Context, n *network, seed uint64) *search {
	s := &search{
		forest: &forest{network: n},
		ctx:    ctx,
		random: rand.New(rand.NewPCG(seed, 0)),
	}
	for i, to := range n.targets {
		if to.receives || n.senders[to.router] == 0 {
			s.routed = append(s.routed, i)
		}
	}
	return s
}

// passSize is how many channels one pass over the targets looks at.
func (s *search) passSize() int { return len(s.routed) * s.channels() }

// passes picks a phase's number of passes by the size of the fabric.
func (s *search) passes(usual, ifLarge int) int {
	if s.passSize() > largePass {
		return ifLarge
	}
	return usual
}

// done reports whether nothing better can be found, or the caller has given up.
func (s *search) done() bool {
	optimal := s.bestFits && s.best.maxLoad() <= s.loadFloor
	return optimal || s.ctx.Err() != nil
}

// rankMode says whether later phases may move the ranks, for which the use of every turn must be counted.
type rankMode int

const (
	keepRanks rankMode = iota
	moveRanks
)

// startFromUpDown routes by up*/down* on n.
func (s *search) startFromUpDown(n *network, root int32, mode rankMode) {
	s.forest = n.newForest(n.upDown(root))
	s.spanning = s.pinned
	if mode == moveRanks {
		s.use = make([]int64, s.turns)
		s.spanning = n.spanningTurns(root)
		if n.pinned != nil {
			s.spanning = slices.Concat(n.pinned, n.treeAroundPinned())
		}
	}

	s.reroute(s.routed, func(i int) {
		s.routeCheapest(i, forwardOnly)
		s.spreadEvenly(i)
	})
	s.keepIfBest()
}

// startFromLowestPorts routes by shortest paths that leave by the lowest port, and reports
// whether they have no cycle. On a regularly cabled mesh or hypercube that is
// dimension order, which no search would find.
func (s *search) startFromLowestPorts() (acyclic bool) {
	s.forest = s.newForest(nil)
	s.spanning = s.pinned
	s.use = make([]int64, s.turns)
	s.reroute(s.routed, func(i int) {
		s.trees[i] = s.lowestPortTree(s.targets[i].router)
	})

	turns := s.graphOf(s.favouringPinned(slices.Clone(s.use)))
	order, acyclic, _ := cdg.Sort(s.ctx, turns) // result reports a cancellation
	if acyclic {
		s.ranks = newRanking(order)
		s.keepIfBest()
	}
	return acyclic
}

// startFromBest goes back to the best forest so far.
func (s *search) startFromBest() {
	s.forest = s.best.clone()
	s.spanning = s.pinned
	s.use = make([]int64, s.turns)
	clear(s.load)
	for _, i := range s.routed {
		s.addPaths(i)
	}
}

// reroute changes the trees of some targets, one at a time, while each one's own paths are off the loads.
func (s *search) reroute(targets []int, change func(i int)) {
	for _, i := range targets {
		if s.ctx.Err() != nil {
			return
		}
		s.removePaths(i)
		change(i)
		s.addPaths(i)
	}
}

// keepIfBest remembers the forest if it serves every sender and is the best so far.
func (s *search) keepIfBest() {
	strandsSenders := slices.ContainsFunc(s.stranded, func(count int32) bool { return count > 0 })
	if strandsSenders || s.ctx.Err() != nil {
		return
	}
	fits := s.keepsPinnedForward(s.ranks)
	if s.bestFits && !fits {
		return
	}
	if s.best == nil || fits != s.bestFits || s.beats(s.best) {
		s.best = s.clone()
		s.bestFits = fits
	}
}

// beats prefers the lower highest load, then fewer lanes, then fewer hops.
func (f *forest) beats(other *forest) bool {
	order := cmp.Or(
		cmp.Compare(f.maxLoad(), other.maxLoad()),
		cmp.Compare(f.lanes, other.lanes),
		cmp.Compare(sum(f.load), sum(other.load)),
	)
	return order < 0
}

func (s *search) result() (*route.Forwarding, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	if s.best == nil {
		return nil, ErrNoRoutes
	}
	return s.best.tables(), nil
}
