package balance

import (
	"slices"

	"github.com/boomgate/boomgate/internal/queue"
	"github.com/boomgate/boomgate/route"
)

// forest is a tree for every target, with the ranks of the channels and the loads that result.
type forest struct {
	*network
	trees []tree // by target; nil until it is routed
	ranks *ranking
	use   []int64 // by turn: the paths that take it, and one for each entry; nil if not kept
	load  []int64 // by wire
	// stranded counts, by target, the senders' routers that its tree leaves out.
	stranded []int32

	// Prices; see priceByLoad.
	scale     []int64 // by wire
	surcharge int64   // 0 while every channel costs one hop

	// Room to work on one tree at a time. All but the queue and the order go by router.
	queue queue.Heap
	order []int32
	cost  []int64
	flow  []int64
	marks []int32
	spare tree
}

func (n *network) newForest(ranks *ranking) *forest {
	return &forest{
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

// clone copies the routes, ranks and loads, without the use of turns.
func (f *forest) clone() *forest {
	c := f.newForest(nil)
	if f.ranks != nil {
		c.ranks = f.ranks.clone()
	}
	for i, t := range f.trees {
		c.trees[i] = slices.Clone(t)
	}
	copy(c.load, f.load)
	return c
}

// maxLoad is the highest load for a unit of width.
func (f *forest) maxLoad() int64 {
	var highest int64
	for wire, load := range f.load {
		highest = max(highest, share(load*f.unit, f.width[wire]))
	}
	return highest
}

// findFlows sets order to the routers that target i's tree reaches, and flow to the paths that leave each.
func (f *forest) findFlows(i int) {
	t := f.trees[i]
	to := f.targets[i]
	f.order = f.outward(f.order, t, to.router, f.marks)
	copy(f.flow, to.sent)
	for _, r := range slices.Backward(f.order[1:]) {
		f.flow[f.to[t[r]]] += f.flow[r]
	}
}

// addPaths puts target i's paths on the loads and on the use of turns, and removePaths takes them off.
func (f *forest) addPaths(i int)    { f.countPaths(i, 1) }
func (f *forest) removePaths(i int) { f.countPaths(i, -1) }

func (f *forest) countPaths(i int, sign int64) {
	t := f.trees[i]
	if t == nil {
		return
	}
	f.findFlows(i)
	for _, r := range f.order[1:] {
		c := t[r]
		f.load[f.wire[c]] += sign * f.flow[r]
		if onward := t[f.to[c]]; onward != none && f.use != nil {
			f.use[f.turn(c, onward)] += sign * (f.flow[r] + 1)
		}
	}
}

// scaleBits are the further binary places that scale has.
const scaleBits = 32

// priceByLoad makes prices rise steeply from halfway between the mean and the highest
// load, where a channel costs about one hop more.
func (f *forest) priceByLoad() {
	mean := sum(f.load) * f.unit / max(1, sum(f.width))
	busy := max(1, (mean+f.maxLoad())/2)
	for wire, width := range f.width {
		f.scale[wire] = (hop << scaleBits) * f.unit / busy / width
	}
	f.surcharge = 1
}

// price is the cost of crossing channel c with more paths on it: 1 + x⁸ + x²/8 hops,
// where x is its load over that of a busy channel, and at most 2.
func (f *forest) price(c int32, more int64) int64 {
	wire := f.wire[c]
	x := int64(min(float64(f.load[wire]+more)*float64(f.scale[wire]), 2*hop<<scaleBits)) >> scaleBits
	x2 := (x * x) >> hopBits
	x4 := (x2 * x2) >> hopBits
	return hop + ((x4*x4)>>hopBits+x2>>3)*f.surcharge
}

// priceOfEntry is the price of c to an entry whose paths are not known yet. Where cables have several rates it
// goes on rising with the load, since price alone would not tell a busy fast cable from one that is far too slow.
func (f *forest) priceOfEntry(c int32) int64 {
	if f.unit == 1 {
		return f.price(c, 0)
	}
	const mostHops = 1 << 12
	wire := f.wire[c]
	x := min(float64(f.load[wire]+1)*float64(f.scale[wire]), mostHops*hop<<scaleBits)
	return f.price(c, 1) + int64(x)>>scaleBits
}

// tables routes the targets that are left, and writes everything down.
func (f *forest) tables() *route.Forwarding {
	tables := route.NewForwarding(f.fabric)
	tables.Internal = f.internal
	f.surcharge = 0
	for i, to := range f.targets {
		if f.trees[i] == nil {
			f.routeCheapest(i, forwardOnly)
		}
		f.connect(f.trees[i], to.router)
		f.writeTree(tables, to, f.trees[i])
	}
	return tables
}
