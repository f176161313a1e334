package forwarding

import (
	"cmp"
	"context"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Figures compares tables with shortest paths. Hops are channels between
// routers, and the paths are those from every host to every address of the others.
type Figures struct {
	// LoadFloor is a load that the busiest channel has under any such tables.
	LoadFloor int64 `json:"load_floor"`
	// Stretch is the hops of all delivered paths over the fewest that they could have.
	Stretch float64 `json:"stretch"`
	// MaxStretch is the same for the worst single path.
	MaxStretch float64 `json:"max_stretch"`
	MaxHops    int     `json:"max_hops"`
}

// Measure follows every path of the tables.
func Measure(tables *route.Forwarding) (Figures, error) {
	n, err := newNetwork(tables.Fabric(), tables.Internal)
	if err != nil {
		return Figures{}, err
	}
	figures := Figures{Stretch: 1, MaxStretch: 1}
	figures.LoadFloor, _ = n.floors()
	var taken, fewest int64
	var order, shortest []int32
	hops := make([]int32, n.routers)
	for i, to := range n.targets {
		if i == 0 || n.targets[i-1].router != to.router {
			shortest = n.distancesTo(to.router)
		}
		if !to.receives {
			continue
		}
		t := n.treeOf(tables, to)
		order = n.outward(order, t, to.router, hops)
		hops[to.router] = 0
		for _, r := range order[1:] {
			if hops[r] = hops[n.to[t[r]]] + 1; n.senders[r] > 0 {
				taken, fewest = taken+n.senders[r]*int64(hops[r]), fewest+n.senders[r]*int64(shortest[r])
				figures.MaxHops = max(figures.MaxHops, int(hops[r]))
				figures.MaxStretch = max(figures.MaxStretch, float64(hops[r])/float64(shortest[r]))
			}
		}
	}
	if fewest > 0 {
		figures.Stretch = float64(taken) / float64(fewest)
	}
	return figures, nil
}

// floors gives a lower bound on the highest load, and the total load under
// shortest paths. The bound is the mean, or what one router must send or receive.
func (n *network) floors() (highest, total int64) {
	addresses, sentTo := make([]int64, n.routers), make([]int64, n.routers)
	for _, to := range n.targets {
		if to.receives {
			addresses[to.router]++
		}
	}
	share := func(load int64, among int) int64 { return (load + int64(among) - 1) / int64(max(1, among)) }
	for root, owned := range addresses {
		if owned == 0 {
			continue
		}
		var received int64
		for r, hops := range n.distancesTo(int32(root)) {
			if hops > 0 {
				sentTo[r] += owned
				received += owned * n.senders[r]
				total += owned * n.senders[r] * int64(hops)
			}
		}
		highest = max(highest, share(received, len(n.into[root])))
	}
	for r, count := range sentTo {
		highest = max(highest, n.senders[r]*share(count, int(n.first[r+1]-n.first[r])))
	}
	return max(highest, share(total, n.channels())), total
}

// Parts groups the routers that can all reach each other, the largest group first.
func Parts(ctx context.Context, f *fabric.Fabric) ([][]fabric.RouterID, error) {
	g := cdg.NewSparse(len(f.Routers()))
	for r := range f.Routers() {
		// With a loop of its own, a lone router is a tangle too.
		g.Add(r, r)
	}
	for _, c := range f.Channels() {
		g.Add(int(c.From), int(c.To))
	}
	tangles, err := cdg.Tangles(ctx, g)
	parts := make([][]fabric.RouterID, len(tangles))
	for i, tangle := range tangles {
		for _, r := range tangle {
			parts[i] = append(parts[i], fabric.RouterID(r))
		}
	}
	slices.SortFunc(parts, func(a, b []fabric.RouterID) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a[0], b[0])) })
	return parts, err
}
