package balance

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/route"
)

// pinGroups notes the turns of some multicast trees, which no search can move. It leaves out those that
// have a cycle, alone or with the ones before them. Trees that loop by themselves are left to the verifier.
func (n *network) pinGroups(ctx context.Context, all []*route.Forwarding) error {
	n.pinned = nil
	n.trunk = nil
	for _, trees := range all {
		before := n.pinned
		turns := slices.Concat(before, n.groupTurns(route.NewForwarding(n.fabric).WithGroupsOf(trees)))
		slices.Sort(turns)
		n.pinned = slices.Compact(turns)

		_, acyclic, err := cdg.Sort(ctx, n.pinnedGraph())
		if err != nil {
			return err
		}
		if !acyclic {
			n.pinned = before
		} else if n.trunk == nil {
			n.trunk = n.widestTree(trees)
		}
	}
	return nil
}

// widestTree lists the channels of the group that has most.
func (n *network) widestTree(trees *route.Forwarding) []int32 {
	byGroup := map[fabric.Address][]int32{}
	inUse := opensm.InUse(route.NewForwarding(n.fabric).WithGroupsOf(trees))
	inUse.EachGroup(func(r fabric.RouterID, group fabric.Address, ports []fabric.Port) {
		for _, port := range ports {
			if wire, _ := n.fabric.AtPort(r, port); wire != fabric.NoChannel {
				byGroup[group] = append(byGroup[group], int32(wire)*n.lanes)
			}
		}
	})

	var widest []int32
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		if len(byGroup[group]) > len(widest) {
			widest = byGroup[group]
		}
	}
	return widest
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

	trees.Internal = true // any terminal may send
	for src := range fabric.TerminalID(len(n.fabric.Terminals())) {
		for _, h := range trees.Groups(nil, src) {
			follow(route.AtTerminal(src), h)
		}
	}
	return turns
}

// treeAroundPinned lists the turns of a spanning tree that has the cables of the pinned turns,
// as far as those form no ring. So it joins the parts of a group's tree that a failure has split.
func (n *network) treeAroundPinned() []int {
	candidates := slices.Clone(n.trunk)
	n.eachTurn(func(a, b int32, turn int) {
		if _, isPinned := slices.BinarySearch(n.pinned, turn); isPinned {
			candidates = append(candidates, a, b)
		}
	})
	inTree := n.spanningCables(n.byPreference(append(candidates, n.firstLanes()...)))

	var turns []int
	n.eachTurn(func(a, b int32, turn int) {
		if inTree[a] && inTree[b] && b != n.reverse(a) {
			turns = append(turns, turn)
		}
	})
	return turns
}

// firstLanes lists a channel for each wire.
func (n *network) firstLanes() []int32 {
	var channels []int32
	for c := int32(0); int(c) < n.channels(); c += n.lanes {
		channels = append(channels, c)
	}
	return channels
}

// byPreference drops the barred channels, and puts those of closed routers last, so that one cable joins each of these.
func (n *network) byPreference(channels []int32) []int32 {
	closedEnds := func(c int32) int {
		ends := slices.DeleteFunc([]int32{n.from[c], n.to[c]}, func(r int32) bool { return !n.isClosed(r) })
		return len(ends)
	}
	channels = slices.DeleteFunc(channels, n.isBarred)
	slices.SortStableFunc(channels, func(a, b int32) int { return cmp.Compare(closedEnds(a), closedEnds(b)) })
	return channels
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

// keepsPinnedForward reports whether the pinned turns climb under k, so that no forward turns close a cycle with them.
func (n *network) keepsPinnedForward(k *ranking) bool {
	if n.pinned == nil {
		return true
	}
	forward := 0
	n.eachTurn(func(a, b int32, turn int) {
		if forward < len(n.pinned) && n.pinned[forward] == turn && k.forward(a, b) {
			forward++
		}
	})
	return forward == len(n.pinned)
}
