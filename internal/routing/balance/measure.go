package balance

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

// Assessment is the Figures of tables under some traffic, with what shows their floor.
type Assessment struct {
	Figures
	// Load is that of the busiest channel, for a flit of its width.
	Load int64
	// Weights, by channel, show the floor: the lightest paths of all traffic, over the weight of all
	// channels. They are nil if what the hosts of one router must send by one port shows it.
	Weights []int64
}

// Measure follows every path of the tables.
func Measure(tables *route.Forwarding) (Figures, error) {
	a, err := Assess(context.Background(), tables, nil)
	return a.Figures, err
}

// Assess is Measure for some traffic.
func Assess(ctx context.Context, tables *route.Forwarding, demand *Demand) (Assessment, error) {
	n, err := newNetwork(tables.Fabric(), tables.Internal, 1, demand)
	if err != nil {
		return Assessment{}, err
	}
	a := Assessment{Figures: Figures{Stretch: 1, MaxStretch: 1}}
	p := n.newPlan(nil)
	var taken, fewest int64
	var shortest []int32
	hops := make([]int32, n.routers)
	for i, to := range n.targets {
		if i == 0 || n.targets[i-1].router != to.router {
			shortest = n.distancesTo(to.router)
		}
		t := n.treeOf(tables, to)
		p.trees[i] = t
		p.count(i, 1)
		p.trees[i], hops[to.router] = nil, 0
		for _, r := range p.order[1:] {
			hops[r] = hops[n.to[t[r]]] + 1
			if to.sent[r] > 0 {
				taken = taken + to.sent[r]*int64(hops[r])
				fewest = fewest + to.sent[r]*int64(shortest[r])
				a.MaxHops = max(a.MaxHops, int(hops[r]))
				a.MaxStretch = max(a.MaxStretch, float64(hops[r])/float64(shortest[r]))
			}
		}
	}
	a.Load = p.maxLoad()
	if fewest > 0 {
		a.Stretch = float64(taken) / float64(fewest)
	}
	w, _ := n.newWeigher()
	floor := w.raise(ctx, a.Load)
	a.LoadFloor = floor.load
	a.Weights = floor.weights
	return a, ctx.Err()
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
