package balance

import (
	"math/rand/v2"
	"slices"
)

// A multicast tree stays where it is while unicast entries change, which rules out most waypoints. But routes that
// keep to that tree, the trunk, take only its turns. So they go with any tables that the tree goes with.

// mostTrunkTries bounds the ways of joining the routers that the trunk lacks.
const mostTrunkTries = 8

// goAlongTrunk advances to goal by moving routes onto the trunk for a while, as few as will do.
// It reports whether it gets there.
func (t *transition) goAlongTrunk(goal state) bool {
	if t.trunk == nil {
		return false
	}
	old := t.now()
	for _, isMoved := range [][]bool{t.targetsInTheWay(goal), slices.Repeat([]bool{true}, len(t.own))} {
		random := rand.New(rand.NewPCG(0, 0))
		for try := 0; try < mostTrunkTries && t.ctx.Err() == nil; try++ {
			w := t.waypointOnTrunk(random)
			if w == nil {
				return false
			}
			onTrunk := t.stateOf(w)
			if t.goThrough(partly(old, onTrunk, isMoved), partly(goal, onTrunk, isMoved), goal) {
				return true
			}
		}
	}
	return false
}

// goThrough advances to goal by two states that take few turns, or else takes its states back. It is easier to
// advance toward such a state than away from it, and a mix is the same either way. So the last part is found backward.
func (t *transition) goThrough(first, second, goal state) bool {
	sofar := t.states
	t.states = []state{goal}
	isFound := t.advance(second)
	lastPart := t.states
	slices.Reverse(lastPart)

	t.states = sofar
	if isFound && t.advance(first) && t.advance(lastPart[0]) {
		t.states = append(t.states, lastPart...)
		return true
	}
	t.states = sofar
	return false
}

// partly is s with the trees of other for some targets.
func partly(s, other state, isTaken []bool) state {
	mixed := slices.Clone(s)
	for i, takes := range isTaken {
		if takes {
			mixed[i] = other[i]
		}
	}
	return mixed
}

// targetsInTheWay marks the routers' own endpoints, and the targets on routers where the present tables or goal
// take a turn that has no place among those of the other.
// On a fat tree, those are the leaves that send packets up again.
func (t *transition) targetsInTheWay(goal state) []bool {
	clashes := make([]bool, t.routers)
	for _, pair := range [][2]state{{t.now(), goal}, {goal, t.now()}} {
		turns := t.turnsOf(pair[0])
		for i, entries := range pair[1] {
			t.eachTurnTaken(entries, t.own[i].starts, func(a, b int32) {
				if !turns.admit(a, b) {
					clashes[t.to[a]] = true
				}
			})
		}
	}

	inTheWay := make([]bool, len(t.own))
	for i, to := range t.own {
		inTheWay[i] = clashes[to.router] || !t.isHost(to)
	}
	return inTheWay
}

// waypointOnTrunk routes on the trunk, and joins each other router to it by a short way. It is nil if some has none.
func (n *network) waypointOnTrunk(random *rand.Rand) *waypoint {
	root := n.from[n.trunk[0]]
	in := n.newTree()
	isJoined := func(t tree, r int32) bool { return r == root || t[r] != none }
	grow := func(channels []int32) {
		for hasGrown := true; hasGrown; {
			hasGrown = false
			before := slices.Clone(in) // a round adds one level
			for _, c := range channels {
				if !isJoined(in, n.from[c]) && isJoined(before, n.to[c]) && n.reverse(c) != none {
					in[n.from[c]] = c
					hasGrown = true
				}
			}
		}
	}

	others := slices.DeleteFunc(n.firstLanes(), func(c int32) bool { return !n.mayUse(c, none) })
	random.Shuffle(len(others), func(a, b int) { others[a], others[b] = others[b], others[a] })
	grow(n.trunk)
	grow(others)
	if !n.spans(in, root) {
		return nil
	}
	return &waypoint{root: root, in: in, out: n.reversed(in)}
}
