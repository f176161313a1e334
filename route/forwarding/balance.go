package forwarding

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Options says what Balanced may use.
type Options struct {
	// Lanes is the most lanes to use; 0 means 1. All packets for one address
	// share a lane. Several are used only if that lowers the highest load.
	Lanes int
	// Internal counts the routers' own endpoints as senders and receivers.
	// They get entries either way.
	Internal bool
	Seed     uint64
}

// UpDown computes plain up*/down* tables on one lane: no packet turns from a
// channel away from root onto one toward it. Among ways of equal length it takes
// the least loaded port. A negative root means the most central of the routers
// with most hosts. Of the options only Internal matters.
func UpDown(ctx context.Context, f *fabric.Fabric, root fabric.RouterID, opt Options) (*route.Forwarding, error) {
	n, err := newNetwork(f, opt.Internal)
	switch {
	case err != nil:
		return nil, err
	case int(root) >= n.routers:
		return nil, fmt.Errorf("there is no router %d to be the root", root)
	case root < 0:
		root = fabric.RouterID(n.defaultRoot())
	}
	s := newSearch(ctx, n, 0)
	s.begin([]int32{int32(root)}, false)
	return s.result()
}

// Balanced computes tables whose busiest channel carries few of the paths
// between all hosts. It is never worse at that than UpDown from the default root.
// Hosts that no cables join get no entries for each other.
func Balanced(ctx context.Context, f *fabric.Fabric, opt Options) (*route.Forwarding, error) {
	if opt.Lanes < 0 || opt.Lanes > fabric.MaxLanes {
		return nil, fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, opt.Lanes)
	}
	n, err := newNetwork(f, opt.Internal)
	if err != nil {
		return nil, err
	}
	s, root := newSearch(ctx, n, opt.Seed), n.defaultRoot()
	floor, shortest := n.floors()
	done := func() bool { return s.best != nil && s.best.maxLoad() <= floor || ctx.Err() != nil }
	// Where up*/down* allows nearly all shortest paths, as on a fat tree, its ranks are hard to beat.
	if s.begin([]int32{root}, false); !done() && s.totalLoad() <= shortest+shortest/50 {
		s.settle(done)
	}
	if !done() && n.turns <= mostTurns && s.byPort() {
		s.settle(done)
	}
	for lanes := 1; n.turns*lanes <= mostTurns; lanes = min(2*lanes, opt.Lanes) {
		// A small fabric has time for several tries.
		for range min(4, max(1, smallPass/max(1, s.pass()))) {
			if !done() {
				s.begin(n.spreadRoots(root, lanes), true)
				s.negotiate()
				s.straighten()
				s.settle(done)
			}
		}
		if lanes >= opt.Lanes {
			break
		}
	}
	return s.result()
}

// The work is fixed, not timed, so that results do not depend on the machine.
const (
	mostTurns = 1 << 25 // that are counted, over all lanes
	rounds    = 48
	// Fabrics differ in how many channels one pass over their targets looks at.
	smallPass, largePass = 1 << 19, 1 << 24
)

// search improves a plan, and remembers the best sound one that it has seen.
type search struct {
	*plan
	ctx    context.Context
	random *rand.Rand
	best   *plan
	// routed are the targets that shape the ranks. The others are the own
	// addresses of routers with hosts, which any ranks that serve the hosts reach.
	routed  []int
	anchors [][]int // by lane
}

func newSearch(ctx context.Context, n *network, seed uint64) *search {
	s := &search{plan: &plan{network: n}, ctx: ctx, random: rand.New(rand.NewPCG(seed, 0))}
	for i, to := range n.targets {
		if to.receives || n.senders[to.router] == 0 {
			s.routed = append(s.routed, i)
		}
	}
	return s
}

func (s *search) pass() int   { return len(s.routed) * s.channels() }
func (s *search) large() bool { return s.pass() > largePass }

// begin routes by up*/down*, each target on the lane of the nearest root.
func (s *search) begin(roots []int32, countTurns bool) {
	s.plan, s.anchors = s.newPlan(make([]fabric.Lane, len(s.targets)), nil), nil
	nearest := s.distancesTo(roots[0])
	for lane, root := range roots {
		if s.ranks = append(s.ranks, s.upDown(root)); countTurns {
			s.use, s.anchors = append(s.use, make([]int64, s.turns)), append(s.anchors, s.network.anchors(root))
		}
		hops := s.distancesTo(root)
		for i, to := range s.targets {
			if uint32(hops[to.router]) < uint32(nearest[to.router]) {
				s.lane[i] = fabric.Lane(lane)
			}
		}
		takeNearer(nearest, hops)
	}
	s.reroute(s.routed, func(i int) {
		s.grow(i, forbidden)
		s.deal(i)
	})
	s.remember()
}

// byPort routes by shortest paths that leave by the lowest port, and reports
// whether they have no cycle. On a regularly cabled mesh or hypercube that is
// dimension order, which no search would find.
func (s *search) byPort() bool {
	s.plan, s.anchors = s.newPlan(make([]fabric.Lane, len(s.targets)), nil), make([][]int, 1)
	s.use = [][]int64{make([]int64, s.turns)}
	s.reroute(s.routed, func(i int) {
		hops := s.distancesTo(s.targets[i].router)
		s.trees[i] = s.newTree()
		for c, u := range slices.Backward(s.from) {
			if hops[u] > 0 && hops[s.to[c]] == hops[u]-1 {
				s.trees[i][u] = int32(c)
			}
		}
	})
	order, acyclic, _ := cdg.Sort(s.ctx, s.graphOf(s.use[0]))
	if acyclic {
		s.ranks = []*ranking{newRanking(order)}
		s.remember()
	}
	return acyclic
}

// takeNearer lowers each distance to the other's. As unsigned numbers, none is the farthest.
func takeNearer(hops, other []int32) {
	for r := range hops {
		hops[r] = int32(min(uint32(hops[r]), uint32(other[r])))
	}
}

// spreadRoots adds to first the routers with hosts that lie farthest from those before.
func (n *network) spreadRoots(first int32, count int) []int32 {
	roots, nearest := []int32{first}, n.distancesTo(first)
	for len(roots) < count {
		farthest := first
		for r := range int32(n.routers) {
			if n.senders[r] > 0 && nearest[r] > nearest[farthest] {
				farthest = r
			}
		}
		if farthest == first {
			break
		}
		roots = append(roots, farthest)
		takeNearer(nearest, n.distancesTo(farthest))
	}
	return roots
}

func (s *search) reroute(targets []int, move func(i int)) {
	for _, i := range targets {
		if s.ctx.Err() != nil {
			return
		}
		s.count(i, -1)
		move(i)
		s.count(i, 1)
	}
}

// negotiate lets routes and ranks adapt to each other. Routes may turn backward
// for a toll that rises from a quarter of a hop to some twenty, and after each batch the
// channels move so as to make the turns in use forward. A turn that stays
// backward gains weight, until it wins its place or its routes give it up.
func (s *search) negotiate() {
	const (
		patience   = rounds / 8 // rounds before backward turns gain weight
		mostGrudge = 1 << 16
	)
	order := slices.Clone(s.routed)
	s.random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	batch := max(len(order)/4, min(len(order), 1<<16/max(1, s.channels())))
	if s.large() {
		batch = max(1, len(order)/32, largePass/4/s.channels())
	}
	grudge, weight := make([]int32, len(s.ranks)*s.turns), make([]int64, s.turns)
	toll := int64(hop / 4)
	for round := 0; round < rounds && s.ctx.Err() == nil; round++ {
		s.aim(1)
		s.reroute(order[:batch], func(i int) { s.grow(i, toll) })
		order, toll = append(order[batch:], order[:batch]...), toll+toll/10
		for lane, k := range s.ranks {
			s.eachTurn(func(a, b int32, turn int) {
				use, g := s.use[lane][turn], &grudge[lane*s.turns+turn]
				if use > 0 && round >= patience && !k.forward(a, b) {
					*g = min(*g+*g/2+1, mostGrudge)
				}
				weight[turn] = use * int64(*g+4)
			})
			s.sift(k, anchored(weight, s.anchors[lane]), s.random)
		}
	}
}

// anchored gives some turns more weight than all others can have together.
func anchored(weight []int64, anchors []int) []int64 {
	const heavy, mostOther = 1 << 50, 1 << 36
	for turn := range weight {
		weight[turn] = min(weight[turn], mostOther)
	}
	for _, turn := range anchors {
		weight[turn] = heavy
	}
	return weight
}

// loosen moves the channels as far as the turns in use allow, which opens others.
func (s *search) loosen() {
	for lane, use := range s.use {
		s.sift(s.ranks[lane], anchored(slices.Clone(use), s.anchors[lane]), s.random)
	}
}

// straighten routes every target anew with forward turns only.
func (s *search) straighten() {
	for pass := 0; pass < 3 && (pass < 1 || !s.large()); pass++ {
		s.aim(1)
		s.reroute(s.routed, func(i int) {
			s.grow(i, forbidden)
			s.shift(i)
		})
		s.remember()
		s.loosen()
	}
}

// settle takes load off the busiest channels, at ever higher prices.
func (s *search) settle(done func() bool) {
	for pass := 0; pass < 8 && (pass < 3 || !s.large()) && !done(); pass++ {
		s.aim(8 << min(pass, 4))
		s.reroute(s.routed, s.shift)
		s.remember()
		s.loosen()
	}
}

// remember keeps the plan if it serves every sender and is the best so far.
func (s *search) remember() {
	if s.ctx.Err() != nil || slices.ContainsFunc(s.stranded, func(count int32) bool { return count > 0 }) {
		return
	}
	if s.best == nil || cmp.Or(cmp.Compare(s.maxLoad(), s.best.maxLoad()),
		cmp.Compare(len(s.ranks), len(s.best.ranks)), cmp.Compare(s.totalLoad(), s.best.totalLoad())) < 0 {
		s.best = s.clone()
	}
}

func (s *search) result() (*route.Forwarding, error) {
	switch {
	case s.ctx.Err() != nil:
		return nil, s.ctx.Err()
	case s.best == nil:
		return nil, ErrNoRoutes
	}
	return s.best.tables(), nil
}
