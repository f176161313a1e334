package balance

import (
	"context"
	"math/rand/v2"
	"slices"
)

const (
	// mostRerankings bounds the tries from the ranks that suit the old entries. Each doubles the pressure on them.
	mostRerankings = 16
	// siftsBeforeRepair is how often ranks that come from a spanning tree are moved toward the old entries.
	siftsBeforeRepair = 16
)

// laneRepair tries several rankings for the targets of one lane, and keeps the repair that changes least.
type laneRepair struct {
	ctx     context.Context
	old     *forest
	targets []int
	weight  []int64 // by turn: the old entries that take it
	random  *rand.Rand
	best    *mender
}

// repairLane gives a forest in which the trees of the targets deliver, and have no cycle among them.
func repairLane(ctx context.Context, old *forest, targets []int) (*forest, error) {
	r := &laneRepair{
		ctx:     ctx,
		old:     old,
		targets: targets,
		weight:  old.favouringPinned(old.entriesByTurn(targets)),
		random:  rand.New(rand.NewPCG(0, 0)),
	}
	if err := r.tryUsualTurns(); err != nil {
		return nil, err
	}
	// A spanning tree's turns nearly always leave every host a way.
	if r.canImprove() {
		root := old.defaultRoot()
		r.tryKeeping(old.upDown(root), old.spanningTurns(root))
	}
	// With the U-turns they are sure to, but leave the ranks less room to suit the old entries.
	if r.best == nil && old.pinned == nil {
		root := old.defaultRoot()
		r.tryKeeping(old.upDown(root), slices.Concat(old.spanningTurns(root), old.uTurnsAtRoot(root)))
	}
	if old.pinned != nil && r.canImprove() {
		if err := r.tryMulticastTree(); err != nil {
			return nil, err
		}
	}

	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case r.best != nil:
		return r.best.forest, nil
	default:
		return nil, ErrNoRoutes
	}
}

func (r *laneRepair) canImprove() bool { return r.best == nil || r.best.changed > 0 }

// try mends all trees, starting from the turns that have weight and are forward under k.
// It gives the turns that are wanted by any senders that were shut out.
func (r *laneRepair) try(k *ranking, weight []int64) (wanted []int) {
	m := &mender{forest: r.old.clone(), turns: r.old.newTurnSet(k, weight)}
	m.mendAll(r.ctx, r.targets)
	isSound := m.wanted == nil && m.turns.holdsPinned()
	if isSound && (r.best == nil || m.changed < r.best.changed) {
		r.best = m
	}
	return m.wanted
}

// tryUsualTurns keeps the turns that most entries make. Those may shut a host out.
// Then the turns that it wants gain weight, until they push others aside.
func (r *laneRepair) tryUsualTurns() error {
	k, err := r.old.rankByWeight(r.ctx, r.weight)
	if err != nil {
		return err
	}
	weight := slices.Clone(r.weight)
	for round := 0; round < mostRerankings && r.best == nil; round++ {
		for _, turn := range r.try(k, weight) {
			weight[turn] += 1 << round
		}
		r.old.sift(k, weight, r.random)
	}
	return nil
}

// tryMulticastTree keeps the turns of a spanning tree that follows the multicast groups.
func (r *laneRepair) tryMulticastTree() error {
	spanning := r.old.treeAroundPinned()
	weight := favouring(make([]int64, r.old.turns), slices.Concat(spanning, r.old.pinned))
	k, err := r.old.rankByWeight(r.ctx, weight)
	if err != nil {
		return err
	}
	r.tryKeeping(k, spanning)
	return nil
}

// tryKeeping starts from k, and moves it to suit the old entries as far as the spanning and pinned turns allow.
func (r *laneRepair) tryKeeping(k *ranking, spanning []int) {
	weight := favouring(slices.Clone(r.weight), slices.Concat(spanning, r.old.pinned))
	for range siftsBeforeRepair {
		r.old.sift(k, weight, r.random)
	}
	r.try(k, weight)
}

// entriesByTurn counts, for each turn, the targets whose packets take it.
func (f *forest) entriesByTurn(targets []int) []int64 {
	entries := make([]int64, f.turns)
	for _, i := range targets {
		f.eachTurnTaken(f.trees[i], f.targets[i].starts, func(a, b int32) { entries[f.turn(a, b)]++ })
	}
	if f.internal || !slices.ContainsFunc(targets, func(i int) bool { return !f.isHost(f.targets[i]) }) {
		return entries
	}

	// The hosts' turns count for more, so that the routes of the routers' own endpoints give way first.
	const hostWeight = 64
	sends := f.sendingRouters()
	for _, i := range targets {
		if f.isHost(f.targets[i]) {
			f.eachTurnTaken(f.trees[i], sends, func(a, b int32) { entries[f.turn(a, b)] += hostWeight })
		}
	}
	return entries
}
