package balance

import (
	"context"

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
	// Load is that of the busiest channel, for the unit of fabric.Capacities.
	Load int64
	// Weights, by channel, show the floor: the lightest paths of all traffic, over the weight of all
	// channels. They are nil if what the hosts of one router must send by one port shows it.
	Weights []int64
}

// Assess follows every path of the tables that the demand uses. A nil demand uses them all.
func Assess(ctx context.Context, tables *route.Forwarding, demand *Demand) (Assessment, error) {
	n, err := newNetwork(tables.Fabric(), tables.Internal, 1, demand)
	if err != nil {
		return Assessment{}, err
	}
	a := n.measurePaths(tables)
	floor := n.newFloorSearch().raise(ctx, a.Load)
	a.LoadFloor = floor.load
	a.Weights = floor.weights
	return a, ctx.Err()
}

// measurePaths fills in all but the floor.
func (n *network) measurePaths(tables *route.Forwarding) Assessment {
	a := Assessment{Figures: Figures{Stretch: 1, MaxStretch: 1}}
	f := n.newForest(nil)
	var hopsTaken, fewestHops int64
	var shortest []int32
	hops := make([]int32, n.routers)

	for i, to := range n.targets {
		if i == 0 || n.targets[i-1].router != to.router {
			shortest = n.distancesTo(to.router)
		}
		t := n.readTree(tables, to)
		f.trees[i] = t
		f.addPaths(i)    // which also sets f.order
		f.trees[i] = nil // so that only one tree is in memory

		hops[to.router] = 0
		for _, r := range f.order[1:] {
			hops[r] = hops[n.to[t[r]]] + 1
			if to.sent[r] > 0 {
				hopsTaken += to.sent[r] * int64(hops[r])
				fewestHops += to.sent[r] * int64(shortest[r])
				a.MaxHops = max(a.MaxHops, int(hops[r]))
				a.MaxStretch = max(a.MaxStretch, float64(hops[r])/float64(shortest[r]))
			}
		}
	}

	a.Load = f.maxLoad()
	if fewestHops > 0 {
		a.Stretch = float64(hopsTaken) / float64(fewestHops)
	}
	return a
}
