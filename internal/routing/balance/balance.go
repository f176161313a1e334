package balance

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Options says what Balanced may use.
type Options struct {
	// Lanes is the most lanes to use; 0 means 1. Each entry has a lane, so a packet may
	// change lanes on its way. Several are used only if that lowers the highest load.
	Lanes int
	// Internal counts the routers' own endpoints as senders and receivers.
	// They get entries either way.
	Internal bool
	Seed     uint64
	// Demand, if set, is the traffic whose load is lowered. The tables serve all pairs either way.
	Demand *Demand
	// Quick takes the better of up*/down* and dimension order, with no search for ranks.
	Quick bool
}

// UpDown computes plain up*/down* tables on one lane: no packet turns from a
// channel away from root onto one toward it. Among ways of equal length it takes
// the least loaded port. A negative root means the most central of the routers
// with most hosts. Of the options only Internal and Demand matter.
func UpDown(ctx context.Context, f *fabric.Fabric, root fabric.RouterID, opt Options) (*route.Forwarding, error) {
	n, err := newNetwork(f, opt.Internal, 1, opt.Demand)
	switch {
	case err != nil:
		return nil, err
	case int(root) >= n.routers:
		return nil, fmt.Errorf("there is no router %d to be the root", root)
	case root < 0:
		root = fabric.RouterID(n.defaultRoot())
	}
	s := newSearch(ctx, n, 0)
	s.begin(n, int32(root), false)
	return s.result()
}

// Balanced computes tables whose busiest channel carries few of the paths
// between all hosts. It is never worse at that than UpDown from the default root.
// Hosts that no cables join get no entries for each other.
func Balanced(ctx context.Context, f *fabric.Fabric, opt Options) (*route.Forwarding, error) {
	if opt.Lanes < 0 || opt.Lanes > fabric.MaxLanes {
		return nil, fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, opt.Lanes)
	}
	n, err := newNetwork(f, opt.Internal, 1, opt.Demand)
	if err != nil {
		return nil, err
	}
	s := newSearch(ctx, n, opt.Seed)
	root := n.defaultRoot()
	w, shortest := n.newWeigher()
	floor := w.best.load
	done := func() bool { return s.best != nil && s.best.maxLoad() <= floor || ctx.Err() != nil }
	// Where up*/down* allows nearly all shortest paths, as on a fat tree, its ranks are hard to beat.
	s.begin(n, root, false)
	if !done() && sum(s.load) <= shortest+shortest/50 {
		s.settle(done)
	}
	if !done() && n.turns <= mostTurns && s.byPort() {
		s.settle(done)
	}
	if opt.Quick {
		return s.result()
	}
	lanes := 1
	if opt.Lanes > 1 && s.pass() > largePass/4 && 4*n.turns <= mostTurns {
		lanes = 2
	}
	for ; n.turns*lanes*lanes <= mostTurns && !done(); lanes = min(2*lanes, opt.Lanes) {
		laned, err := newNetwork(f, opt.Internal, lanes, opt.Demand)
		if err != nil {
			break
		}
		// A small fabric has time for several tries.
		for try := range min(4, max(1, smallPass/max(1, s.pass()))) {
			if !done() && (try == 0 || lanes == 1) {
				s.begin(laned, root, true)
				s.negotiate()
				s.straighten()
				s.settle(done)
			}
		}
		if lanes >= opt.Lanes {
			break
		}
	}
	if s.best == nil || s.best.turns > mostTurns {
		return s.result()
	}
	if !done() && (opt.Lanes > 1 || opt.Demand != nil) {
		if !s.large() && s.pass() < largePass/4 {
			floor = w.raise(ctx, s.best.maxLoad()).load
		}
		// Where loads are high, the last few paths are not worth the time.
		s.polish(func() bool { return done() || s.best.maxLoad() <= floor+floor/256 })
	}
	s.tighten()
	return s.result()
}

// The work is fixed, not timed, so that results do not depend on the machine.
const (
	mostTurns = 1 << 25 // that are counted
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
	anchors []int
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

// begin routes by up*/down*.
func (s *search) begin(n *network, root int32, countTurns bool) {
	s.plan = n.newPlan(n.upDown(root))
	s.anchors = nil
	if countTurns {
		s.use, s.anchors = make([]int64, s.turns), n.anchors(root)
	}
	s.reroute(s.routed, func(i int) {
		s.grow(i, forbidden)
		s.deal(i)
	})
	s.remember()
}

// resume goes on from the best plan.
func (s *search) resume() *shifter {
	s.plan, s.anchors = s.best.clone(), nil
	s.use = make([]int64, s.turns)
	clear(s.load)
	for _, i := range s.routed {
		s.count(i, 1)
	}
	return s.newShifter(s.random)
}

// byPort routes by shortest paths that leave by the lowest port, and reports
// whether they have no cycle. On a regularly cabled mesh or hypercube that is
// dimension order, which no search would find.
func (s *search) byPort() bool {
	s.plan, s.anchors = s.newPlan(nil), nil
	s.use = make([]int64, s.turns)
	s.reroute(s.routed, func(i int) {
		hops := s.distancesTo(s.targets[i].router)
		s.trees[i] = s.newTree()
		for c, u := range slices.Backward(s.from) {
			if hops[u] > 0 && hops[s.to[c]] == hops[u]-1 {
				s.trees[i][u] = int32(c)
			}
		}
	})
	order, acyclic, _ := cdg.Sort(s.ctx, s.graphOf(s.use))
	if acyclic {
		s.ranks = newRanking(order)
		s.remember()
	}
	return acyclic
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
	grudge := make([]int32, s.turns)
	weight := make([]int64, s.turns)
	toll := int64(hop / 4)
	for round := 0; round < rounds && s.ctx.Err() == nil; round++ {
		s.aim(1)
		s.reroute(order[:batch], func(i int) { s.grow(i, toll) })
		order = append(order[batch:], order[:batch]...)
		toll = toll + toll/10
		s.eachTurn(func(a, b int32, turn int) {
			use, g := s.use[turn], &grudge[turn]
			if use > 0 && round >= patience && !s.ranks.forward(a, b) {
				*g = min(*g+*g/2+1, mostGrudge)
			}
			weight[turn] = use * int64(*g+4)
		})
		s.sift(s.ranks, anchored(weight, s.anchors), s.random)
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
	if s.use != nil {
		s.sift(s.ranks, anchored(slices.Clone(s.use), s.anchors), s.random)
	}
}

// straighten routes every target anew with forward turns only.
func (s *search) straighten() {
	shifter := s.newShifter(s.random)
	for pass := 0; pass < 3 && (pass < 1 || !s.large()); pass++ {
		s.aim(1)
		shifter.focus(6, 0)
		for _, i := range s.routed {
			s.reroute([]int{i}, func(i int) { s.grow(i, forbidden) })
			shifter.shift(i)
		}
		s.remember()
		s.loosen()
	}
}

// sweep shifts every tree once.
func (s *search) sweep(shifter *shifter) {
	for _, i := range s.routed {
		if s.ctx.Err() == nil {
			shifter.shift(i)
		}
	}
	s.remember()
	s.loosen()
}

// settle takes load off the busiest channels, at ever steeper prices.
func (s *search) settle(done func() bool) {
	shifter := s.newShifter(s.random)
	for pass := 0; pass < 8 && (pass < 3 || !s.large()) && !done(); pass++ {
		shifter.focus(float64(8+8*pass), 0)
		s.sweep(shifter)
	}
}

// polish goes after the last few paths, with noise that dies down again and again.
func (s *search) polish(done func() bool) {
	const work, period = 3 << 25, 150
	shifter := s.resume()
	passes := min(6*period, work/max(1, s.pass()/int(s.lanes)))
	for pass := 0; pass < passes && !done(); pass++ {
		left := float64((passes-1-pass)%period) / float64(min(period, passes))
		shifter.focus(32-float64(16*left), int64(300*left))
		s.sweep(shifter)
		shifter.blame(s.best.maxLoad() - 1)
	}
}

// tighten shortens the paths that can do without their detours.
func (s *search) tighten() {
	shifter := s.resume()
	shifter.limit()
	for pass, before := 0, int64(math.MaxInt64); pass < 8 && sum(s.load) < before && (pass < 1 || !s.large()); pass++ {
		before = sum(s.load)
		s.sweep(shifter)
	}
}

// remember keeps the plan if it serves every sender and is the best so far.
func (s *search) remember() {
	if s.ctx.Err() != nil || slices.ContainsFunc(s.stranded, func(count int32) bool { return count > 0 }) {
		return
	}
	if s.best == nil || cmp.Or(cmp.Compare(s.maxLoad(), s.best.maxLoad()),
		cmp.Compare(s.lanes, s.best.lanes), cmp.Compare(sum(s.load), sum(s.best.load))) < 0 {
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
