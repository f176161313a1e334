package forwarding

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/queue"
	"github.com/boomgate/boomgate/route"
)

// plan is a tree for every target, with the ranks of each lane and the loads that result.
type plan struct {
	*network
	trees []tree        // by target; nil until it is routed
	lane  []fabric.Lane // by target
	ranks []*ranking
	use   [][]int64 // by lane, then turn: the paths that take it, and one for each entry; nil if not kept
	load  []int64   // paths, by channel
	// stranded counts, by target, the senders' routers that its tree leaves out.
	stranded []int32

	scale, surcharge int64 // of prices; see aim

	queue        queue.Heap
	cost, flow   []int64
	order, marks []int32
	spare        tree
}

func (n *network) newPlan(lane []fabric.Lane, ranks []*ranking) *plan {
	return &plan{network: n, trees: make([]tree, len(n.targets)), lane: lane, ranks: ranks, load: make([]int64, n.channels()),
		stranded: make([]int32, len(n.targets)),
		cost:     make([]int64, n.routers), flow: make([]int64, n.routers), marks: make([]int32, n.routers), spare: n.newTree()}
}

func (p *plan) maxLoad() int64 {
	if len(p.load) == 0 {
		return 0
	}
	return slices.Max(p.load)
}

// hop is the cost of crossing an idle channel, and 1 in fixed point.
const hop = 1 << 12

func (p *plan) totalLoad() (total int64) {
	for _, load := range p.load {
		total += load
	}
	return total
}

// aim makes prices rise steeply from halfway between the mean and the highest
// load, where a channel costs about surcharge hops more.
func (p *plan) aim(surcharge int64) {
	busy := (p.totalLoad()/int64(max(1, len(p.load))) + p.maxLoad()) / 2
	p.scale, p.surcharge = hop<<24/max(1, busy), surcharge
}

// price is the cost of crossing a channel that would then carry load paths. It
// is in whole numbers, which every machine rounds alike.
func (p *plan) price(load int64) int64 {
	x := min(load*p.scale>>24, 2*hop)
	x2 := x * x >> 12
	x4 := x2 * x2 >> 12
	return hop + (x4*x4>>12+x2>>3)*p.surcharge
}

// weigh sets order to the routers that target i's tree reaches, and flow to the paths that leave each.
func (p *plan) weigh(i int) {
	t, to := p.trees[i], p.targets[i]
	p.order = p.outward(p.order, t, to.router, p.marks)
	if clear(p.flow); !to.receives {
		return
	}
	copy(p.flow, p.senders)
	for _, r := range slices.Backward(p.order[1:]) {
		p.flow[p.to[t[r]]] += p.flow[r]
	}
}

// count adds target i's paths to the loads, or with sign −1 takes them off.
func (p *plan) count(i int, sign int64) {
	t := p.trees[i]
	if t == nil {
		return
	}
	p.weigh(i)
	for _, r := range p.order[1:] {
		p.load[t[r]] += sign * p.flow[r]
		if onward := t[p.to[t[r]]]; onward != none && p.use != nil {
			p.use[p.lane[i]][p.turn(t[r], onward)] += sign * (p.flow[r] + 1)
		}
	}
}

// clone copies the routes and loads, without the use of turns.
func (p *plan) clone() *plan {
	c := p.newPlan(p.lane, nil)
	for _, k := range p.ranks {
		c.ranks = append(c.ranks, newRanking(slices.Clone(k.order)))
	}
	for i, t := range p.trees {
		c.trees[i] = slices.Clone(t)
	}
	copy(c.load, p.load)
	return c
}

// tables routes what is left, and writes everything down.
func (p *plan) tables() *route.Forwarding {
	tables := route.NewForwarding(p.fabric)
	tables.Internal = p.internal
	lanes := make(route.AddressLanes, p.fabric.Addresses())
	p.surcharge = 0
	for i, to := range p.targets {
		if p.trees[i] == nil {
			p.grow(i, forbidden)
		}
		p.connect(p.trees[i], to.router)
		p.enter(tables, to, p.trees[i])
		lanes[to.address] = p.lane[i]
	}
	if lanes.Lanes() > 1 {
		tables.LaneMap = lanes
	}
	return tables
}
