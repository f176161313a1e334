package balance

import (
	"slices"

	"github.com/boomgate/boomgate/internal/queue"
	"github.com/boomgate/boomgate/route"
)

// plan is a tree for every target, with the ranks of the channels and the loads that result.
type plan struct {
	*network
	trees []tree // by target; nil until it is routed
	ranks *ranking
	use   []int64 // by turn: the paths that take it, and one for each entry; nil if not kept
	load  []int64 // paths, by wire
	// stranded counts, by target, the senders' routers that its tree leaves out.
	stranded []int32

	scale     []int64 // of prices, by wire; see aim
	surcharge int64

	queue        queue.Heap
	cost, flow   []int64
	order, marks []int32
	spare        tree
}

func (n *network) newPlan(ranks *ranking) *plan {
	return &plan{
		network:  n,
		trees:    make([]tree, len(n.targets)),
		ranks:    ranks,
		load:     make([]int64, len(n.width)),
		stranded: make([]int32, len(n.targets)),
		scale:    make([]int64, len(n.width)),
		cost:     make([]int64, n.routers),
		flow:     make([]int64, n.routers),
		marks:    make([]int32, n.routers),
		spare:    n.newTree(),
	}
}

// share is the most that one of several parts must take.
func share(load, parts int64) int64 { return (load + parts - 1) / max(1, parts) }

// maxLoad is the highest load for a flit of width.
func (p *plan) maxLoad() (highest int64) {
	for wire, load := range p.load {
		highest = max(highest, share(load, p.width[wire]))
	}
	return highest
}

// hop is the cost of crossing an idle channel, and 1 in fixed point.
const hop = 1 << 12

func sum(values []int64) (total int64) {
	for _, value := range values {
		total += value
	}
	return total
}

// aim makes prices rise steeply from halfway between the mean and the highest
// load, where a channel costs about surcharge hops more.
func (p *plan) aim(surcharge int64) {
	busy := (sum(p.load)/max(1, sum(p.width)) + p.maxLoad()) / 2
	for wire, width := range p.width {
		p.scale[wire] = hop << 32 / max(1, busy) / width
	}
	p.surcharge = surcharge
}

// price is the cost of crossing channel c with more paths on it. It is in whole
// numbers, which every machine rounds alike.
func (p *plan) price(c int32, more int64) int64 {
	wire := p.wire[c]
	x := int64(min(float64(p.load[wire]+more)*float64(p.scale[wire]), 2*hop<<32)) >> 32
	x2 := x * x >> 12
	x4 := x2 * x2 >> 12
	return hop + (x4*x4>>12+x2>>3)*p.surcharge
}

// weigh sets order to the routers that target i's tree reaches, and flow to the paths that leave each.
func (p *plan) weigh(i int) {
	t, to := p.trees[i], p.targets[i]
	p.order = p.outward(p.order, t, to.router, p.marks)
	copy(p.flow, to.sent)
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
		p.load[p.wire[t[r]]] += sign * p.flow[r]
		if onward := t[p.to[t[r]]]; onward != none && p.use != nil {
			p.use[p.turn(t[r], onward)] += sign * (p.flow[r] + 1)
		}
	}
}

// clone copies the routes and loads, without the use of turns.
func (p *plan) clone() *plan {
	c := p.newPlan(nil)
	if p.ranks != nil {
		c.ranks = newRanking(slices.Clone(p.ranks.order))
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
	p.surcharge = 0
	for i, to := range p.targets {
		if p.trees[i] == nil {
			p.grow(i, forbidden)
		}
		p.connect(p.trees[i], to.router)
		p.enter(tables, to, p.trees[i])
	}
	return tables
}
