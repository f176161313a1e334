package balance

import (
	"cmp"
	"context"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/route"
)

// mostTreeRoots bounds the tries for a multicast tree, of which each copies all turns.
const mostTreeRoots = 64

// MulticastTree looks for cables that join the members of all groups, and all hosts, in one tree. Any multicast
// along them closes no cycle with the tables, and keeps off what is avoided. It is nil if none is found.
func MulticastTree(
	ctx context.Context, tables *route.Forwarding, groups opensm.Groups, avoid fabric.Damage,
) (opensm.Cables, error) {
	n, err := newNetwork(tables.Fabric(), tables.Internal, 1, nil)
	if err != nil {
		return nil, err
	}
	n.avoid(avoid)
	n.serve(tables.Served())
	unicast := n.turnsOfTables(ctx, tables)
	if unicast == nil {
		return nil, ctx.Err()
	}

	needed := n.routersWithMembers(groups)
	for _, root := range n.centralRouters(needed) {
		g := &treeGrower{turnSet: unicast.clone(), branches: make([][]int32, n.routers), parent: n.newTree()}
		if g.grow(root, needed) {
			return g.cablesTo(needed), nil
		}
	}
	return nil, ctx.Err()
}

// turnsOfTables holds the pinned turns, and those that the tables' packets take.
// It is nil if they have a cycle, or the context has ended.
func (n *network) turnsOfTables(ctx context.Context, tables *route.Forwarding) *turnSet {
	used := n.favouringPinned(make([]int64, n.turns))
	for _, to := range n.targets {
		if to.receives {
			n.eachTurnTaken(n.readTree(tables, to), to.starts, func(a, b int32) { used[n.turn(a, b)]++ })
		}
	}
	order, acyclic, _ := cdg.Sort(ctx, n.graphOf(used))
	if !acyclic {
		return nil
	}
	return n.newTurnSet(newRanking(order), used)
}

func (n *network) routersWithMembers(groups opensm.Groups) []bool {
	has := make([]bool, n.routers)
	for _, host := range n.fabric.Hosts() {
		has[host.Router] = true
	}
	for _, members := range groups {
		for _, member := range members {
			has[member.Router] = true
		}
	}
	return has
}

// centralRouters lists the open routers from which the farthest needed one is nearest.
func (n *network) centralRouters(needed []bool) []int32 {
	farthest := make([]int32, n.routers)
	var open []int32
	for r := range int32(n.routers) {
		if !n.isClosed(r) {
			open = append(open, r)
		}
		if !needed[r] {
			continue
		}
		for from, hops := range n.distancesTo(r) {
			if hops == none {
				hops = int32(n.routers)
			}
			farthest[from] = max(farthest[from], hops)
		}
	}
	slices.SortStableFunc(open, func(a, b int32) int { return cmp.Compare(farthest[a], farthest[b]) })
	return open[:min(len(open), mostTreeRoots)]
}

// treeGrower grows a tree breadth first, by cables whose turns the set admits in both directions.
type treeGrower struct {
	*turnSet
	branches [][]int32 // by router: the channels of the tree that leave it
	parent   tree      // by router: its channel toward the root
}

// grow reports whether the tree reaches every needed router.
func (g *treeGrower) grow(root int32, needed []bool) bool {
	missing := slices.Clone(needed)
	missing[root] = false
	queue := []int32{root}
	for i := 0; i < len(queue) && slices.Contains(missing, true); i++ {
		at := queue[i]
		for c := g.first[at]; c < g.first[at+1] && !g.isClosed(at); c++ {
			next := g.to[c]
			isNew := next != root && g.parent[next] == none
			isOfUse := needed[next] || !g.isClosed(next)
			if isNew && isOfUse && g.admitBranch(c) {
				missing[next] = false
				queue = append(queue, next)
			}
		}
	}
	return !slices.Contains(missing, true)
}

// admitBranch adds c's cable if packets may turn between it and every other cable of the tree at its router.
func (g *treeGrower) admitBranch(c int32) bool {
	back := g.reverse(c)
	if back == none || g.isBarred(c) || g.isBarred(back) {
		return false
	}

	at := g.from[c]
	var tried []int
	admit := func(a, b int32) bool {
		if turn := g.turn(a, b); g.state[turn] == untried {
			tried = append(tried, turn)
		}
		return g.admit(a, b)
	}
	for _, other := range g.branches[at] {
		if !admit(back, other) || !admit(g.reverse(other), c) {
			for _, turn := range tried {
				g.state[turn] = untried
			}
			return false
		}
	}

	g.branches[at] = append(g.branches[at], c)
	g.branches[g.to[c]] = append(g.branches[g.to[c]], back)
	g.parent[g.to[c]] = back
	return true
}

// cablesTo marks the cables between the root and the needed routers.
func (g *treeGrower) cablesTo(needed []bool) opensm.Cables {
	cables := make(opensm.Cables, g.channels())
	for r, isNeeded := range needed {
		for c := g.parent[r]; isNeeded && c != none; c = g.parent[g.to[c]] {
			cables[c] = true
			cables[g.reverse(c)] = true
		}
	}
	return cables
}

// SpanningCables adds to some cables just enough others to join every switch, and leads none through what is avoided
// while there is another way. OpenSM builds no tree for a group that has a member on a switch which its matrix lacks.
func SpanningCables(f *fabric.Fabric, cables opensm.Cables, avoid fabric.Damage) (opensm.Cables, error) {
	n, err := newNetwork(f, false, 1, nil)
	if err != nil {
		return nil, err
	}
	n.avoid(avoid)

	var given []int32
	for c, isGiven := range cables {
		if isGiven {
			given = append(given, int32(c))
		}
	}
	spanning := n.spanningCables(slices.Concat(given, n.byPreference(n.firstLanes())))
	for _, c := range given {
		spanning[c] = true
	}
	return spanning, nil
}
