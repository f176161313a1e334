package balance

import (
	"math/rand/v2"
	"slices"
)

// A multicast tree stays where it is while unicast entries change, which rules out most waypoints. But routes that
// keep to that tree, the trunk, take only its turns. So they go with any tables that the tree goes with.

// mostTrunkTries bounds the tries to join the routers that the trunk lacks.
const mostTrunkTries = 16

// goAlongTrunk advances to goal by moving routes onto the trunk for a while, as few as will do.
// It reports whether it gets there.
func (t *transition) goAlongTrunk(goal state) bool {
	old := t.now()
	first := t.waypointOnTrunk(old)
	last := t.waypointOnTrunk(goal)
	if first == nil || last == nil {
		return false
	}

	for _, isMoved := range [][]bool{t.targetsInTheWay(goal), slices.Repeat([]bool{true}, len(t.own))} {
		start := len(t.states)
		onFirst := partly(old, t.stateOf(first), isMoved)
		onLast := partly(old, t.stateOf(last), isMoved)
		if t.advance(onFirst) && t.advance(onLast) && t.advance(goal) {
			return true
		}
		t.states = t.states[:start]
	}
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
// take a turn that has no place among those of the other. On a fat tree, those are the leaves that send packets up again.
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

// waypointOnTrunk looks for one that has the trunk in both its trees, and no cycle together with s.
func (t *transition) waypointOnTrunk(s state) *waypoint {
	start := t.turnsOf(s)
	if start == nil || t.trunk == nil {
		return nil
	}

	random := rand.New(rand.NewPCG(0, 0))
	for range mostTrunkTries {
		g := &trunkTry{turnSet: start.clone(), order: random.Perm(t.channels())}
		g.layTrunk()
		if g.grow(g.grown.in, g.admitInward) && g.grow(g.grown.out, g.admitOutward) {
			return &g.grown
		}
	}
	return nil
}

// trunkTry joins the other routers to the trunk, by turns that a set admits.
type trunkTry struct {
	*turnSet
	order   []int // in which the channels are tried
	onTrunk []bool
	grown   waypoint
}

func (g *trunkTry) layTrunk() {
	g.onTrunk = make([]bool, g.channels())
	for _, c := range g.trunk {
		g.onTrunk[c] = g.reverse(c) != none
	}

	w := &g.grown
	*w = waypoint{root: g.from[g.trunk[0]], in: g.newTree(), out: g.newTree()}
	queue := []int32{w.root}
	for i := 0; i < len(queue); i++ {
		for c := g.first[queue[i]]; c < g.first[queue[i]+1]; c++ {
			if r := g.to[c]; g.onTrunk[c] && r != w.root && w.out[r] == none {
				w.out[r] = c
				w.in[r] = g.reverse(c)
				queue = append(queue, r)
			}
		}
	}
}

// grow extends one of the two trees until no channel can be added, and reports whether it then spans the network.
// The function admit is shown a channel from a new router to one of the tree, and gives the tree's entry or none.
func (g *trunkTry) grow(t tree, admit func(inward int32) int32) bool {
	root := g.grown.root
	for hasGrown := true; hasGrown; {
		hasGrown = false
		joined := slices.Clone(t) // a round adds one level, which keeps the ways short
		for _, number := range g.order {
			c := int32(number)
			isNew := g.from[c] != root && t[g.from[c]] == none
			leadsIn := g.to[c] == root || joined[g.to[c]] != none
			if isNew && leadsIn && g.reverse(c) != none && g.mayUse(c, none) {
				t[g.from[c]] = admit(c)
				hasGrown = hasGrown || t[g.from[c]] != none
			}
		}
	}
	return g.spans(t, root)
}

// admitInward admits the turns from c toward the root, and along the trunk.
func (g *trunkTry) admitInward(c int32) int32 {
	at := g.to[c]
	for onto := g.first[at]; onto < g.first[at+1]; onto++ {
		isTaken := g.onTrunk[onto] || onto == g.grown.in[at]
		if isTaken && !g.admit(c, onto) {
			return none
		}
	}
	return c
}

// admitOutward admits the turns onto the reverse of a channel, from all that bring packets there on either tree.
func (g *trunkTry) admitOutward(inward int32) int32 {
	c := g.reverse(inward)
	at := g.from[c]
	for _, in := range g.into[at] {
		isTaken := in == g.grown.out[at] || in == g.grown.in[g.from[in]]
		if isTaken && in != inward && !g.admit(in, c) {
			return none
		}
	}
	return c
}
