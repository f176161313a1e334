package balance

import (
	"cmp"
	"context"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
)

// This file has the two arguments that no tables exist: the fabric has several parts, or it forces a cycle.

// tanglesOf groups the routers that can all reach each other. Each group comes before any that has a path to it.
func tanglesOf(ctx context.Context, f *fabric.Fabric) ([][]int32, error) {
	g := cdg.NewSparse(len(f.Routers()))
	for r := range f.Routers() {
		// With a loop of its own, a lone router is a tangle too.
		g.Add(r, r)
	}
	for _, c := range f.Channels() {
		g.Add(int(c.From), int(c.To))
	}
	return cdg.Tangles(ctx, g)
}

// partNumbers is network.part.
func partNumbers(f *fabric.Fabric) []int32 {
	tangles, _ := tanglesOf(context.Background(), f) // only a context can end it
	part := make([]int32, len(f.Routers()))
	for i, tangle := range tangles {
		for _, r := range tangle {
			part[r] = int32(len(tangles) - 1 - i)
		}
	}
	return part
}

// Parts groups the routers that can all reach each other, the largest group first.
func Parts(ctx context.Context, f *fabric.Fabric) ([][]fabric.RouterID, error) {
	tangles, err := tanglesOf(ctx, f)
	parts := make([][]fabric.RouterID, len(tangles))
	for i, tangle := range tangles {
		for _, r := range tangle {
			parts[i] = append(parts[i], fabric.RouterID(r))
		}
	}
	slices.SortFunc(parts, func(a, b []fabric.RouterID) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a[0], b[0]))
	})
	return parts, err
}

// mostForcedRouters bounds ForcedCycle, which searches the fabric once for each channel.
const mostForcedRouters = 1 << 12

// ForcedCycle finds channels such that, under any tables that deliver everything, some packet turns from
// each onto the next. Then one lane cannot be deadlock-free. It is nil if this simple argument shows nothing.
func ForcedCycle(ctx context.Context, f *fabric.Fabric, internal bool) ([]fabric.ChannelID, error) {
	n, err := newNetwork(f, internal, 1, nil)
	if err != nil || n.routers > mostForcedRouters {
		return nil, err
	}
	only := make([][]int32, n.routers) // by router, then destination
	for r := 0; r < n.routers && ctx.Err() == nil; r++ {
		only[r] = n.onlyWays(int32(r))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	forcedTurns := cdg.NewSparse(n.channels())
	hasHosts := n.sendingRouters()
	t := n.newTree()
	for _, targets := range n.receiversByRouter() {
		dst := targets[0].router
		for r := range t {
			t[r] = only[r][dst]
		}
		n.eachTurnTaken(t, hasHosts, func(a, b int32) { forcedTurns.Add(int(a), int(b)) })
	}

	found, err := cdg.ShortestCycle(ctx, forcedTurns, 2)
	var cycle []fabric.ChannelID
	for _, c := range found.Vertices {
		cycle = append(cycle, fabric.ChannelID(c))
	}
	return cycle, err
}

// onlyWays gives, for each destination, the one channel by which a packet can leave r and
// get there without coming back. It gives none where there are several, or none.
func (n *network) onlyWays(r int32) []int32 {
	const several = -2
	ways := slices.Repeat([]int32{none}, n.routers)
	seen := make([]bool, n.routers)
	for c := n.first[r]; c < n.first[r+1]; c++ {
		clear(seen)
		seen[r] = true
		seen[n.to[c]] = true
		for queue := []int32{n.to[c]}; len(queue) > 0; queue = queue[1:] {
			v := queue[0]
			if ways[v] == none {
				ways[v] = c
			} else {
				ways[v] = several
			}
			for _, next := range n.to[n.first[v]:n.first[v+1]] {
				if !seen[next] {
					seen[next] = true
					queue = append(queue, next)
				}
			}
		}
	}

	for v, way := range ways {
		if way == several {
			ways[v] = none
		}
	}
	return ways
}
