package balance

import (
	"context"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
)

// ForcedCycle finds channels such that, under any tables that deliver everything, some packet turns from
// each onto the next. Then one lane cannot be deadlock-free. It is nil if this simple argument shows nothing.
func ForcedCycle(ctx context.Context, f *fabric.Fabric, internal bool) ([]fabric.ChannelID, error) {
	const mostRouters = 1 << 12
	n, err := newNetwork(f, internal, 1, nil)
	if err != nil || n.routers > mostRouters {
		return nil, err
	}
	only := make([]tree, n.routers) // by router, then destination
	for r := 0; r < n.routers && ctx.Err() == nil; r++ {
		only[r] = n.onlyWays(int32(r))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	graph := cdg.NewSparse(n.channels())
	senders := n.senderMarks()
	t := n.newTree()
	for dst, hosts := range n.senders {
		if hosts == 0 {
			continue
		}
		for r := range t {
			t[r] = only[r][dst]
		}
		for r, busy := range n.busyRouters(t, senders) {
			if busy && t[r] != none && t[n.to[t[r]]] != none {
				graph.Add(int(t[r]), int(t[n.to[t[r]]]))
			}
		}
	}
	found, err := cdg.ShortestCycle(ctx, graph, 2)
	var cycle []fabric.ChannelID
	for _, c := range found.Vertices {
		cycle = append(cycle, fabric.ChannelID(c))
	}
	return cycle, err
}

// onlyWays gives, for each destination, the one channel by which a packet can leave r and never return, or none.
func (n *network) onlyWays(r int32) tree {
	const several = -2
	ways := n.newTree()
	seen := make([]bool, n.routers)
	for c := n.first[r]; c < n.first[r+1]; c++ {
		clear(seen)
		seen[r], seen[n.to[c]] = true, true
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
	for v := range ways {
		ways[v] = max(ways[v], none)
	}
	return ways
}
