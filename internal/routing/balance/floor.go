package balance

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/internal/queue"
)

// floor is a load that some channel must bear under any tables, and the weights that show it.
//
// Give each channel a weight. No routes weigh less than the lightest paths, and none weigh more than
// the highest load times the weight of all channels. So the quotient is a floor, whatever the weights.
type floor struct {
	load    int64
	weights []int64 // by wire; nil if what one router must send shows it
}

// heaviest is the highest weight of a wire.
const heaviest = 1 << 16

// weigher searches for a floor, on a network of one lane.
type weigher struct {
	*network
	best  floor
	roots [][]target // that receive, router by router

	queue      queue.Heap
	dist, flow []int64
	t          tree
	order      []int32
}

// newWeigher starts with equal weights, which give the mean load under shortest paths, and with the
// channels of single routers. It also gives the total load under shortest paths.
func (n *network) newWeigher() (w *weigher, shortest int64) {
	w = &weigher{network: n, dist: make([]int64, n.routers), flow: make([]int64, n.routers), t: n.newTree()}
	for i, to := range n.targets {
		if last := len(w.roots) - 1; to.receives && last >= 0 && w.roots[last][0].router == to.router {
			w.roots[last] = append(w.roots[last], to)
		} else if to.receives {
			w.roots = append(w.roots, n.targets[i:i+1:i+1])
		}
	}
	sent := make([]int64, n.routers)
	received := make([]int64, n.routers)
	addresses := make([]int64, n.routers)
	for _, targets := range w.roots {
		w.gather(targets)
		for r, hops := range n.distancesTo(targets[0].router) {
			if hops > 0 {
				sent[r], addresses[r] = sent[r]+w.flow[r], addresses[r]+int64(len(targets))
				received[targets[0].router] += w.flow[r]
				shortest += w.flow[r] * int64(hops)
			}
		}
	}
	w.best = floor{load: share(shortest, sum(n.width)), weights: slices.Repeat([]int64{1}, len(n.width))}
	for r := range int32(n.routers) {
		var in int64
		for _, c := range n.into[r] {
			in += n.width[c]
		}
		out := sum(n.width[n.first[r]:n.first[r+1]])
		w.tryCut(share(received[r], in), n.to, r)
		w.tryCut(share(sent[r], out), n.from, r)
		// All hosts of a router leave by the same port for an address, so some port gets the larger part.
		if load := n.senders[r] * share(addresses[r], out); n.demand == nil && out == int64(n.first[r+1]-n.first[r]) && load > w.best.load {
			w.best = floor{load: load}
		}
	}
	return w, shortest
}

// tryCut takes a floor that rests on the channels with one end at r.
func (w *weigher) tryCut(load int64, end []int32, r int32) {
	if load > w.best.load {
		w.best = floor{load: load, weights: make([]int64, len(end))}
		for c := range end {
			if end[c] == r {
				w.best.weights[c] = 1
			}
		}
	}
}

// gather sets flow to what each router sends to the targets.
func (w *weigher) gather(targets []target) {
	clear(w.flow)
	for _, to := range targets {
		for r, sent := range to.sent {
			w.flow[r] += sent
		}
	}
}

// lightest finds the lightest paths to root, and lists the routers in order from there.
func (w *weigher) lightest(root int32, weights []int64) {
	for r := range w.dist {
		w.dist[r] = math.MaxInt64
	}
	w.dist[root] = 0
	w.queue = append(w.queue[:0], uint64(root))
	w.order = w.order[:0]
	for len(w.queue) > 0 {
		top := w.queue.Pop()
		v := int32(uint16(top))
		sofar := int64(top >> 16)
		if sofar > w.dist[v] {
			continue
		}
		w.order = append(w.order, v)
		for _, c := range w.into[v] {
			if u, dist := w.from[c], sofar+weights[c]; dist < w.dist[u] {
				w.dist[u], w.t[u] = dist, c
				w.queue.Push(uint64(dist)<<16 | uint64(u))
			}
		}
	}
}

// try keeps the weights if they raise the floor.
func (w *weigher) try(weights []int64) {
	var high, low, capacity uint64
	for c, weight := range weights {
		capacity += uint64(weight * w.width[c])
	}
	for _, targets := range w.roots {
		w.gather(targets)
		w.lightest(targets[0].router, weights)
		for _, r := range w.order {
			above, part := bits.Mul64(uint64(w.flow[r]), uint64(w.dist[r]))
			low, part = bits.Add64(low, part, 0)
			high += above + part
		}
	}
	if high >= capacity {
		return
	}
	load, rest := bits.Div64(high, low, capacity)
	load += min(rest, 1)
	if int64(load) > w.best.load {
		w.best = floor{load: int64(load), weights: weights}
	}
}

// floorWork bounds the search, in channels looked at.
const floorWork = 1 << 27

// raise searches for better weights, until the floor is within 1% of the best, or reaches a load that tables are known to have.
//
// It routes all traffic again and again by the lightest paths, and makes each wire heavier with what it has borne. The mean of those
// routes comes down toward the best fractional load, and the mean of the weights gives a floor that comes up toward it.
func (w *weigher) raise(ctx context.Context, known int64) floor {
	passes := min(512, floorWork/max(1, len(w.roots)*len(w.width)))
	if passes < 4 || w.best.load == 0 || len(w.width) == 0 {
		return w.best
	}
	random := rand.New(rand.NewPCG(0, 0))
	roots := slices.Clone(w.roots)
	borne := make([]int64, len(w.width))
	before := make([]int64, len(w.width))
	weights := make([]int64, len(w.width))
	mean := make([]int64, len(w.width))
	// A weight doubles with each floor's worth of load. Faster is noisier, and ends lower.
	rate := hop / float64(w.best.load)
	top := int64(0)
	checked := 0
	exponent := func(c int32) int64 { return int64(float64(borne[c]) * rate / float64(w.width[c])) }
	weigh := func(c int32) { weights[c] = doubling(min(exponent(c)-top+16*hop, 24*hop)) >> 12 }
	for c := range int32(len(weights)) {
		weigh(c)
	}
	percent := int64(math.MaxInt64) // a hundred times the least fractional load so far
	for pass := 1; pass <= passes && w.best.load < known && 101*w.best.load < percent && ctx.Err() == nil; pass++ {
		random.Shuffle(len(roots), func(a, b int) { roots[a], roots[b] = roots[b], roots[a] })
		for _, targets := range roots {
			w.gather(targets)
			w.lightest(targets[0].router, weights)
			for _, r := range slices.Backward(w.order[1:]) {
				w.flow[w.to[w.t[r]]] += w.flow[r]
				borne[w.t[r]] += w.flow[r]
				weigh(w.t[r])
			}
		}
		var fractional int64
		for c := range int32(len(weights)) {
			top, fractional = max(top, exponent(c)), max(fractional, share(100*(borne[c]-before[c]), w.width[c]*int64(pass-checked)))
		}
		for c := range int32(len(weights)) {
			weigh(c)
		}
		for c, total := 0, sum(weights); c < len(weights); c++ {
			mean[c] += weights[c] << 30 / total
		}
		// The means start anew at each halving of the passes, since the early ones are far off.
		percent = min(percent, fractional)
		if pass >= 4 && pass == passes>>(bits.Len(uint(passes/pass))-1) {
			w.tryRounded(mean)
			checked = pass
			copy(before, borne)
			clear(mean)
		}
	}
	return w.best
}

// tryRounded tries the weights as they are, and as 0 or 1, which makes a cut exact.
func (w *weigher) tryRounded(mean []int64) {
	highest := slices.Max(mean)
	total := sum(mean)
	scaled := make([]int64, len(mean))
	cut := make([]int64, len(mean))
	for c, weight := range mean {
		scaled[c] = weight * heaviest / max(1, highest)
		if weight*int64(len(mean))*4 > total {
			cut[c] = 1
		}
	}
	w.try(scaled)
	w.try(cut)
}
