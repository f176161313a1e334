package balance

import (
	"cmp"
	"context"
	"slices"

	"github.com/boomgate/boomgate/cdg"
)

// state is a tree for each target of a transition. Trees are shared between states, and never written to.
type state []tree

// transition is a way from one state toward another, on one lane.
type transition struct {
	*network
	ctx  context.Context // also ends with the work
	work *budget

	own         []target // those on this lane
	delivered   [][]bool // as own, by router: packets start there, and the first state delivers them
	changesLane []bool   // by address
	paused      []bool   // as own: entries for the target are taken out at some moment
	states      []state  // the way so far
}

func (t *transition) now() state { return t.states[len(t.states)-1] }

// findWay sets the states, from old to goal.
func (t *transition) findWay(old, goal state, roundabout bool) {
	t.states = []state{old}
	t.paused = make([]bool, len(old))
	for i, to := range t.own {
		t.delivered = append(t.delivered, t.deliveredFrom(to, old[i]))
	}

	// Sound tables seem to have a cycle if they rest on lanes that are not modelled here.
	if t.turnsOf(old) == nil || t.turnsOf(goal) == nil {
		t.states = append(t.states, t.commonPart(old, goal), goal)
		return
	}

	arrived := t.tryAdvance(goal)
	if !arrived && roundabout {
		arrived = t.goAlongTrunk(goal) || t.goByWaypoints(goal)
	}
	if !arrived {
		t.states = t.states[:1]
		t.advanceWithPauses(goal)
	}
	t.states = append(t.states, goal)
	t.skipNeedlessStates()
}

// deliveredFrom marks the starts from which a tree leads to its target.
func (t *transition) deliveredFrom(to target, entries tree) []bool {
	delivered := make([]bool, t.routers)
	for _, r := range t.outward(nil, entries, to.router, make([]int32, t.routers)) {
		delivered[r] = to.starts[r]
	}
	return delivered
}

// commonPart has no entries for the targets that differ in any way.
func (t *transition) commonPart(old, goal state) state {
	common := slices.Clone(old)
	for i, to := range t.own {
		if !slices.Equal(old[i], goal[i]) || t.changesLane[to.address] {
			common[i] = t.newTree()
		}
	}
	return common
}

// tryAdvance is advance, but takes its states back if it gets stuck.
func (t *transition) tryAdvance(goal state) bool {
	start := len(t.states)
	arrived := t.advance(goal)
	if !arrived {
		t.states = t.states[:start]
	}
	return arrived
}

// advanceWithPauses takes entries out whenever advance gets stuck.
func (t *transition) advanceWithPauses(goal state) {
	for !t.advance(goal) {
		tookOut := t.pauseSome(goal)
		if !tookOut || t.ctx.Err() != nil {
			return
		}
	}
}

// pauseSome adds a state without the entries whose turns do not go with those of goal. It does so for
// the targets that are paused already, and for some of the others. It reports whether there were any.
func (t *transition) pauseSome(goal state) bool {
	// Pausing the worst quarter often frees the others, which then need no pause.
	const oneIn = 4
	next := slices.Clone(t.now())
	turns := t.turnsOf(goal)

	// The targets that are not paused have the first claim to the turns.
	inTheWay := make([][]int32, len(next))
	var blocking []int
	for i := range next {
		if t.paused[i] {
			continue
		}
		inTheWay[i] = t.routersInTheWay(i, next[i], goal[i], turns)
		if inTheWay[i] != nil {
			blocking = append(blocking, i)
		}
	}
	for i := range next {
		if t.paused[i] {
			inTheWay[i] = t.routersInTheWay(i, next[i], goal[i], turns)
		}
	}

	slices.SortStableFunc(blocking, func(a, b int) int { return cmp.Compare(len(inTheWay[b]), len(inTheWay[a])) })
	for _, i := range blocking[:(len(blocking)+oneIn-1)/oneIn] {
		t.paused[i] = true
	}

	tookOut := false
	for i, routers := range inTheWay {
		if routers == nil || !t.paused[i] {
			continue
		}
		next[i] = slices.Clone(next[i])
		for _, r := range routers {
			next[i][r] = none
		}
		tookOut = true
	}
	t.states = append(t.states, next)
	return tookOut
}

// routersInTheWay adds the turns of now to the set. For each that is refused, it lists
// one of the turn's two routers, and prefers one whose entry has to change anyway.
func (t *transition) routersInTheWay(i int, now, goal tree, turns *turnSet) []int32 {
	var routers []int32
	t.eachTurnTaken(now, t.own[i].starts, func(a, b int32) {
		if turns.admit(a, b) {
			return
		}
		first, second := t.from[a], t.from[b]
		if a == goal[first] && b != goal[second] {
			routers = append(routers, second)
		} else {
			routers = append(routers, first)
		}
	})
	return routers
}

// skipNeedlessStates leaves out the states that can be jumped safely.
func (t *transition) skipNeedlessStates() {
	const lookAhead = 6 // states that are tried past the longest safe jump so far
	kept := []state{t.states[0]}
	at := 0
	for at < len(t.states)-1 && t.ctx.Err() == nil {
		farthest := at + 1
		for to := farthest + 1; to < len(t.states) && to <= farthest+lookAhead; to++ {
			if t.safeTogether(t.states[at], t.states[to]) {
				farthest = to
			}
		}
		kept = append(kept, t.states[farthest])
		at = farthest
	}
	t.states = kept
}

// safeTogether reports whether any mix of two states has no cycle, and loses
// only packets that were lost before, or are for paused targets.
func (t *transition) safeTogether(a, b state) bool {
	g := t.pinnedGraph()
	addTurn := func(from, onto int32) { g.Add(int(from), int(onto)) }
	for i := range a {
		loses := t.eachMixedTurn(i, t.own[i].starts, a[i], b[i], addTurn)
		if loses && !t.paused[i] && t.eachMixedTurn(i, t.delivered[i], a[i], b[i], addTurn) {
			return false
		}
	}
	_, acyclic, _ := cdg.Sort(t.ctx, g)
	return acyclic
}

// turnsOf holds the turns that each of the states has by itself. It is nil if together they have a cycle.
func (t *transition) turnsOf(states ...state) *turnSet {
	t.work.spend(t.turns)
	used := make([]int64, t.turns)
	for _, turn := range t.pinned {
		used[turn]++
	}
	for _, s := range states {
		for i, entries := range s {
			t.eachMixedTurn(i, t.own[i].starts, entries, entries, func(from, onto int32) { used[t.turn(from, onto)]++ })
		}
	}

	// A sort that was cut short would look like a cycle.
	order, acyclic, _ := cdg.Sort(context.WithoutCancel(t.ctx), t.graphOf(used))
	if !acyclic {
		return nil
	}
	return t.newTurnSet(newRanking(order), used)
}

// eachMixedTurn visits each turn that a packet for target i can take from the starts while every
// router has its entry of either tree. It reports whether a packet can meet a missing entry.
func (t *transition) eachMixedTurn(i int, starts []bool, a, b tree, visit func(from, onto int32)) bool {
	t.work.spend(t.routers)
	reached := slices.Clone(starts)
	var todo []int32
	for r, sends := range starts {
		if sends {
			todo = append(todo, int32(r))
		}
	}
	follow := func(c int32) {
		next := t.to[c]
		if a[next] != none {
			visit(c, a[next])
		}
		if b[next] != none && b[next] != a[next] {
			visit(c, b[next])
		}
		if !reached[next] {
			reached[next] = true
			todo = append(todo, next)
		}
	}

	loses := false
	for len(todo) > 0 {
		r := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if min(a[r], b[r]) == none && r != t.own[i].router {
			loses = true
		}
		if a[r] != none {
			follow(a[r])
		}
		if b[r] != none && b[r] != a[r] {
			follow(b[r])
		}
	}
	return loses
}
