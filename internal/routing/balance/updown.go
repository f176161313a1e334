package balance

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/internal/limits"
)

// direction says which way the channels of a spanning tree point.
type direction int

const (
	toRoot   direction = iota // on the first lane
	fromRoot                  // on the last lane
)

// breadthFirst numbers the routers from root, and each other part of the fabric from a root of its own.
// It also gives the channel between each router and its parent.
func (n *network) breadthFirst(root int32, d direction) (place []int32, link tree) {
	place = slices.Repeat([]int32{none}, n.routers)
	link = n.newTree()
	var queue []int32
	reach := func(r, by int32) {
		if place[r] == none && (by == none || !n.isBarred(by) && !n.leavesPart(by)) {
			place[r] = int32(len(queue))
			link[r] = by
			queue = append(queue, r)
		}
	}
	searchFrom := func(start int32) {
		next := len(queue)
		reach(start, none)
		for ; next < len(queue); next++ {
			r := queue[next]
			if n.isClosed(r) {
				continue
			}
			if d == toRoot {
				for _, c := range n.into[r] {
					reach(n.from[c], c)
				}
				continue
			}
			for c := n.first[r] + n.lanes - 1; c < n.first[r+1]; c += n.lanes {
				reach(n.to[c], c)
			}
		}
	}

	searchFrom(root)
	if len(queue) < n.routers && !n.fabric.HasPlainHosts() {
		for _, r := range n.rootsByMerit() {
			searchFrom(r)
		}
	}
	for r := range int32(n.routers) {
		searchFrom(r)
	}
	return place, link
}

// leavesPart reports whether no path leads back from the end of channel c to its start.
func (n *network) leavesPart(c int32) bool { return n.part[n.from[c]] != n.part[n.to[c]] }

// upDown ranks the channels toward the root below those away from it, one lane after the other. With
// several lanes the last leads from the root to everywhere, even where cables carry one direction.
// Parts are ranked in the order in which packets can pass them, each with the channels that leave it last.
func (n *network) upDown(root int32) *ranking {
	const keysALane = 2 * limits.Routers // a place, with either sign
	inward, _ := n.breadthFirst(root, toRoot)
	outward, _ := n.breadthFirst(root, fromRoot)
	key := func(c int32) int32 {
		lane := n.laneOf(c)
		place := inward
		if lane > 0 && lane == n.lanes-1 {
			place = outward
		}
		from := place[n.from[c]]
		goesUp := place[n.to[c]] <= from
		if goesUp {
			return lane*keysALane - from
		}
		return lane*keysALane + from
	}

	order := make([]int32, n.channels())
	for c := range order {
		order[c] = int32(c)
	}
	stage := func(c int32) int32 {
		if n.leavesPart(c) {
			return 2*n.part[n.from[c]] + 1
		}
		return 2 * n.part[n.from[c]]
	}
	slices.SortStableFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(stage(a), stage(b)), cmp.Compare(key(a), key(b)))
	})
	return newRanking(order)
}

// defaultRoot is the most central of the routers with most hosts. From a leaf,
// up*/down* allows every shortest path of a fat tree, and joins its spines too.
func (n *network) defaultRoot() int32 {
	roots := n.rootsByMerit()
	open := slices.IndexFunc(roots, func(r int32) bool { return !n.isClosed(r) })
	return roots[max(open, 0)]
}

// rootsByMerit lists all routers: those with most hosts first, and of those the most central.
func (n *network) rootsByMerit() []int32 {
	// Distances are measured to a sample, so that the choice stays cheap.
	const mostSamples = 64
	samples := min(mostSamples, n.routers)
	distance := make([]int64, n.routers)
	for i := range samples {
		for r, hops := range n.distancesTo(int32(i * n.routers / samples)) {
			if hops == none {
				hops = int32(n.routers - 1) // as far as any path is long
			}
			distance[r] += int64(hops)
		}
	}

	roots := make([]int32, n.routers)
	for r := range roots {
		roots[r] = int32(r)
	}
	slices.SortStableFunc(roots, func(a, b int32) int {
		return cmp.Or(cmp.Compare(n.senders[b], n.senders[a]), cmp.Compare(distance[a], distance[b]))
	})
	return roots
}

// spanningTrees gives one tree that leads to root, and another that leads away from it.
func (n *network) spanningTrees(root int32) (up, down tree) {
	_, up = n.breadthFirst(root, toRoot)
	if n.lanes == 1 {
		return up, n.reversed(up)
	}
	_, down = n.breadthFirst(root, fromRoot)
	return up, down
}

// spanningTurns lists the turns up one spanning tree to root and down another. They are forward under
// upDown(root). While they stay so, every router can reach all that lie in other branches of the root.
func (n *network) spanningTurns(root int32) []int {
	up, down := n.spanningTrees(root)
	var turns []int
	for r := range int32(n.routers) {
		if c := up[r]; c != none && up[n.to[c]] != none {
			turns = append(turns, n.turn(c, up[n.to[c]]))
		}

		c := down[r]
		if c == none {
			continue
		}
		parent := n.from[c]
		if down[parent] != none {
			turns = append(turns, n.turn(down[parent], c))
		}
		if up[parent] != none {
			continue
		}
		// At the root, packets turn from one tree onto the other.
		for _, in := range n.into[parent] {
			if sibling := n.from[in]; up[sibling] == in && sibling != r {
				turns = append(turns, n.turn(in, c))
			}
		}
	}
	return turns
}

// uTurnsAtRoot lists the turns from each branch of the root back into that branch. No packet takes them.
// But while they and the spanningTurns are forward, a branch's whole way up ranks below its way down,
// and so its routers can reach each other too.
func (n *network) uTurnsAtRoot(root int32) []int {
	up, down := n.spanningTrees(root)
	var turns []int
	for r := range n.routers {
		if up[r] == none || down[r] == none {
			continue
		}
		parent := n.to[up[r]]
		if up[parent] == none && n.from[down[r]] == parent {
			turns = append(turns, n.turn(up[r], down[r]))
		}
	}
	return turns
}

// reversed gives each router the other direction of its channel in t.
func (n *network) reversed(t tree) tree {
	back := n.newTree()
	for r, c := range t {
		if c != none {
			back[r] = n.reverse(c)
		}
	}
	return back
}
