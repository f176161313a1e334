package balance

import (
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/internal/queue"
)

// waypoint is a routing on two spanning trees: one into a root, and another out of it. Packets follow the
// first until they meet the way of the second to their destination. Such routes take so few turns that
// any waypoint can be changed into any other, a level of a tree at a time.
type waypoint struct {
	root int32
	in   tree // each router's channel toward the root
	out  tree // the channel by which each router is reached from it
}

// goByWaypoints advances to goal through a chain of waypoints, and skips those that it can.
// It reports whether it gets there.
func (t *transition) goByWaypoints(goal state) bool {
	first := t.findWaypoint(t.states[0])
	last := t.findWaypoint(goal)
	if first == nil || last == nil {
		return false
	}

	ahead := t.chain(first, last)
	for t.ctx.Err() == nil {
		jump := len(ahead)
		for jump > 0 && !t.tryAdvance(t.stateOf(ahead[jump-1])) {
			jump /= 2
		}
		if jump == 0 || t.ctx.Err() != nil {
			return false
		}
		ahead = ahead[jump:]
		if t.tryAdvance(goal) {
			return true
		}
	}
	return false
}

// Bounds on the search for a waypoint.
const (
	mostWaypointWork   = 1 << 25 // turns, of which every try copies all
	leastWaypointTries = 16      // however many turns there are
	triesARouter       = 64      // as the root, on average

	// The noise on the ranks grows each time that every router has had a try,
	// and spans all ranks after so many steps.
	noiseSteps = 4
)

// findWaypoint looks for one whose turns have no cycle together with those of s. It needs two-way cables.
func (t *transition) findWaypoint(s state) *waypoint {
	start := t.turnsOf(s)
	isOneWay := func(c int32) bool { return t.reverse(c) == none }
	if start == nil || slices.ContainsFunc(start.order, isOneWay) {
		return nil
	}

	random := rand.New(rand.NewPCG(0, 0))
	affordable := max(mostWaypointWork/max(t.turns, 1), leastWaypointTries)
	tries := min(triesARouter*t.routers, affordable)
	for try := 0; try < tries && t.ctx.Err() == nil; try++ {
		root := t.own[random.IntN(len(t.own))].router
		if t.isClosed(root) {
			root = t.defaultRoot()
		}
		mostNoise := t.channels() * min(try/t.routers, noiseSteps) / noiseSteps
		g := &waypointTry{
			turnSet: start.clone(),
			random:  random,
			noise:   1 + random.IntN(1+mostNoise),
			grown:   waypoint{root: root, in: t.newTree(), out: t.newTree()},
		}
		if g.growIn() && g.growOut() {
			return &g.grown
		}
	}
	return nil
}

// waypointTry grows the two trees of a waypoint, by turns that a set admits.
type waypointTry struct {
	*turnSet
	random *rand.Rand
	noise  int // bounds what is added at random to the place of each channel
	grown  waypoint
}

// growIn prefers low channels, which leave most of the others free for the way out.
// It reports whether the tree spans the network.
func (g *waypointTry) growIn() bool {
	w := &g.grown
	var frontier queue.Heap
	extend := func(r int32) {
		for _, c := range g.into[r] {
			frontier.Push(channelKey(g.place(c)+int64(g.random.IntN(g.noise)), c))
		}
	}

	extend(w.root)
	for len(frontier) > 0 {
		c := channelOfKey(frontier.Pop())
		r := g.from[c]
		isNew := r != w.root && w.in[r] == none
		if isNew && g.mayUse(c, w.root) && g.admit(c, w.in[g.to[c]]) {
			w.in[r] = c
			extend(r)
		}
	}
	return g.spans(w.in, w.root)
}

// growOut prefers high channels. It reports whether the tree spans the network.
func (g *waypointTry) growOut() bool {
	w := &g.grown
	var frontier queue.Heap
	extend := func(r int32) {
		for c := g.first[r]; c < g.first[r+1]; c++ {
			fromTop := int64(g.channels()) - g.place(c)
			frontier.Push(channelKey(fromTop+int64(g.random.IntN(g.noise)), c))
		}
	}

	extend(w.root)
	for len(frontier) > 0 {
		c := channelOfKey(frontier.Pop())
		r := g.to[c]
		isNew := r != w.root && w.out[r] == none
		if isNew && g.mayUse(g.reverse(c), w.root) && g.admitOutward(c) {
			w.out[r] = c
			extend(r)
		}
	}
	return g.spans(w.out, w.root)
}

// admitOutward admits the turns onto channel c of the way out. With every way in ranked before
// every way out at the root, the turns from one tree to the other are forward everywhere.
func (g *waypointTry) admitOutward(c int32) bool {
	w := &g.grown
	at := g.from[c]
	for _, in := range g.into[at] {
		leadsOut := in == w.out[at]
		entersRoot := at == w.root && in == w.in[g.from[in]]
		if (leadsOut || entersRoot) && !g.admit(in, c) {
			return false
		}
	}
	return true
}

// spans reports whether t has every router that has a cable.
func (n *network) spans(t tree, root int32) bool {
	for r := range int32(n.routers) {
		if r != root && t[r] == none && len(n.into[r]) > 0 {
			return false
		}
	}
	return true
}

// stateOf routes every target by a waypoint.
func (t *transition) stateOf(w *waypoint) state {
	s := make(state, len(t.own))
	for i, to := range t.own {
		if i > 0 && t.own[i-1].router == to.router {
			s[i] = s[i-1]
			continue
		}
		s[i] = slices.Clone(w.in)
		for c := w.out[to.router]; c != none; c = w.out[t.from[c]] {
			s[i][t.from[c]] = c
		}
		s[i][to.router] = none
	}
	return s
}

// chain lists waypoints from a to b, of which each has a common order of channels with the next.
//
// It first makes the way out the reverse of the way in. Routes on such a single tree are the same
// from any root, so a's tree can then be changed into b's. The last part is the first one for b, backward.
func (n *network) chain(a, b *waypoint) []*waypoint {
	chain := n.towardSingleTree(a)

	goal := n.rerooted(b.in, a.root)
	for _, in := range n.levelByLevel(a.in, goal, goal, a.root) {
		chain = append(chain, &waypoint{root: a.root, in: in, out: n.reversed(in)})
	}

	back := n.towardSingleTree(b)
	slices.Reverse(back)
	return append(chain, back...)
}

// towardSingleTree lists waypoints from w to one whose way out is the reverse of its way in.
func (n *network) towardSingleTree(w *waypoint) []*waypoint {
	chain := []*waypoint{w}
	for _, out := range n.levelByLevel(w.out, n.reversed(w.in), w.in, w.root) {
		chain = append(chain, &waypoint{root: w.root, in: w.in, out: out})
	}
	return chain
}

// rerooted has the cables of t, and leads to root.
func (n *network) rerooted(t tree, root int32) tree {
	turned := slices.Clone(t)
	turned[root] = none
	for c := t[root]; c != none; c = t[n.to[c]] {
		turned[n.to[c]] = n.reverse(c)
	}
	return turned
}

// levelByLevel lists trees that lead from start to goal. In each, the routers of
// one more level take their channels from goal. Levels are depths in guide.
func (n *network) levelByLevel(start, goal, guide tree, root int32) []tree {
	order := n.outward(nil, guide, root, make([]int32, n.routers))
	depth := make([]int32, n.routers)
	for _, r := range order[1:] {
		depth[r] = depth[n.to[guide[r]]] + 1
	}

	var trees []tree
	last := start
	deepest := slices.Max(depth)
	for level := int32(1); level <= deepest; level++ {
		t := slices.Clone(last)
		for _, r := range order {
			if depth[r] == level {
				t[r] = goal[r]
			}
		}
		if !slices.Equal(t, last) {
			trees = append(trees, t)
			last = t
		}
	}
	return trees
}
