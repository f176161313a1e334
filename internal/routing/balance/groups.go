package balance

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// pinGroups notes the turns of the multicast trees, which no search can move.
// Trees that loop by themselves are left to the verifier.
func (n *network) pinGroups(ctx context.Context, tables *route.Forwarding) error {
	if !route.DesignOf(tables).HasGroups() {
		return nil
	}
	turns := n.groupTurns(route.NewForwarding(n.fabric).WithGroupsOf(tables))
	slices.Sort(turns)
	n.pinned = slices.Compact(turns)

	_, acyclic, err := cdg.Sort(ctx, n.pinnedGraph())
	if !acyclic {
		n.pinned = nil
	}
	return err
}

// groupTurns lists the turns that multicast packets take, on lane 0.
func (n *network) groupTurns(trees *route.Forwarding) []int {
	type packet struct {
		channel fabric.ChannelID
		header  route.Header
	}
	var turns []int
	seen := map[packet]bool{}

	var follow func(from route.Hop, h route.Header)
	follow = func(from route.Hop, h route.Header) {
		for _, hop := range trees.Next(nil, from.Router(n.fabric), from, h) {
			if hop.Channel == fabric.NoChannel {
				continue
			}
			if from.Channel != fabric.NoChannel {
				turns = append(turns, n.turn(int32(from.Channel)*n.lanes, int32(hop.Channel)*n.lanes))
			}
			p := packet{channel: hop.Channel, header: h}
			if !seen[p] {
				seen[p] = true
				follow(hop, h)
			}
		}
	}

	for src := range fabric.TerminalID(len(n.fabric.Hosts())) {
		for _, h := range trees.Groups(nil, src) {
			follow(route.AtTerminal(src), h)
		}
	}
	return turns
}

// treeAroundPinned lists the turns of a spanning tree that has the cables of the pinned turns,
// as far as those form no ring. So it joins the parts of a group's tree that a failure has split.
func (n *network) treeAroundPinned() []int {
	var candidates []int32
	n.eachTurn(func(a, b int32, turn int) {
		if _, isPinned := slices.BinarySearch(n.pinned, turn); isPinned {
			candidates = append(candidates, a, b)
		}
	})
	for c := int32(0); int(c) < n.channels(); c += n.lanes {
		candidates = append(candidates, c)
	}
	inTree := n.spanningCables(candidates)

	var turns []int
	n.eachTurn(func(a, b int32, turn int) {
		if inTree[a] && inTree[b] && b != n.reverse(a) {
			turns = append(turns, turn)
		}
	})
	return turns
}

// spanningCables takes the candidates in order, and marks both directions of each that joins two parts.
func (n *network) spanningCables(candidates []int32) []bool {
	part := make([]int32, n.routers)
	for r := range part {
		part[r] = int32(r)
	}

	inTree := make([]bool, n.channels())
	for _, c := range candidates {
		one, other := part[n.from[c]], part[n.to[c]]
		if one == other || n.reverse(c) == none {
			continue
		}
		inTree[c] = true
		inTree[n.reverse(c)] = true
		for r := range part {
			if part[r] == other {
				part[r] = one
			}
		}
	}
	return inTree
}

// pinnedGraph is a dependency graph that has only the pinned turns so far.
func (n *network) pinnedGraph() *cdg.Sparse {
	if n.pinned == nil {
		return cdg.NewSparse(n.channels())
	}
	return n.graphOf(n.favouringPinned(make([]int64, n.turns)))
}

// favouringPinned makes the pinned turns outweigh all others.
func (n *network) favouringPinned(weight []int64) []int64 {
	if n.pinned == nil {
		return weight
	}
	return favouring(weight, n.pinned)
}

func (s *turnSet) holdsPinned() bool {
	for _, turn := range s.pinned {
		if s.state[turn] != admitted {
			return false
		}
	}
	return true
}
