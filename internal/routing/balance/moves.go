package balance

import (
	"math"
	"slices"
)

// forbidden is the toll that keeps every turn forward.
const forbidden = -1

// grow routes target i by the cheapest paths, where a backward turn costs toll.
func (p *plan) grow(i int, toll int64) {
	if p.trees[i] == nil {
		p.trees[i] = p.newTree()
	}
	t := p.trees[i]
	root := p.targets[i].router
	k := p.ranks
	for r := range t {
		t[r], p.cost[r] = none, math.MaxInt64
	}
	p.cost[root] = 0
	p.queue = append(p.queue[:0], uint64(root))
	reached, sent := 0, p.targets[i].sent
	// A low rank shuts out the routers behind, so the lowest costs a hop and a half more.
	bias := min(p.surcharge, 1) * 3 * hop / 2 << 16 / int64(max(1, len(k.rank)))
	for len(p.queue) > 0 {
		top := p.queue.Pop()
		v := int32(uint16(top))
		sofar := int64(top >> 16)
		if sofar > p.cost[v] {
			continue
		}
		ceiling := int64(math.MaxInt64)
		reached++
		if v != root {
			ceiling = k.rank[t[v]]
		}
		for _, c := range p.into[v] {
			u := p.from[c]
			if p.cost[u] <= sofar {
				continue
			}
			cost := sofar + p.price(c, sent[u]) + bias*(int64(len(k.rank))-k.rank[c]/spacing)>>16
			if k.rank[c] > ceiling {
				cost += toll
				if toll == forbidden {
					continue
				}
			}
			// Of equal ways, the higher rank leaves more turns open to those behind.
			if cost < p.cost[u] {
				p.cost[u], t[u] = cost, c
				p.queue.Push(uint64(cost)<<16 | uint64(u))
			} else if cost == p.cost[u] && k.forward(t[u], c) {
				t[u] = c
			}
		}
	}
	p.stranded[i] = 0
	if reached < p.routers {
		p.liftRest(i)
	}
}

// liftRest joins the routers that cheap choices nearer the target have shut out.
func (p *plan) liftRest(i int) {
	t := p.trees[i]
	to := p.targets[i]
	k := p.ranks
	p.latest(p.spare, k, to.router)
	var hops []int32
	for u := range int32(p.routers) {
		switch {
		case t[u] != none || u == to.router:
		case p.spare[u] != none:
			p.lift(t, p.spare, k, to.router, u)
		case to.receives && p.senders[u] > 0:
			if hops == nil {
				hops = p.distancesTo(to.router)
			}
			if hops[u] != none {
				p.stranded[i]++
			}
		}
	}
}

// floor is the highest rank by which t enters router u.
func (p *plan) floor(t tree, k *ranking, u int32) int64 {
	floor := int64(-1)
	for _, c := range p.into[u] {
		if t[p.from[c]] == c {
			floor = max(floor, k.rank[c])
		}
	}
	return floor
}

// opens reports whether t may leave by c, above floor, and go on forward.
// Ranks climb along every path, so that cannot close a loop.
func (p *plan) opens(t tree, k *ranking, root, c int32, floor int64) bool {
	v := p.to[c]
	return k.rank[c] > floor && (v == root || t[v] != none && k.forward(c, t[v]))
}

// deal moves each router of target i, the farthest first, to its least loaded
// channel among those of equal length. On a fat tree that deals the addresses
// out evenly at every level.
func (p *plan) deal(i int) {
	t := p.trees[i]
	root := p.targets[i].router
	k := p.ranks
	p.order = p.outward(p.order, t, root, p.marks)
	hops := p.cost
	hops[root] = 0
	for _, r := range p.order[1:] {
		hops[r] = hops[p.to[t[r]]] + 1
	}
	for _, u := range slices.Backward(p.order[1:]) {
		floor, best := p.floor(t, k, u), int32(none)
		for c := p.first[u]; c < p.first[u+1]; c++ {
			if hops[p.to[c]] == hops[u]-1 && (best == none || p.load[p.wire[c]]*p.width[p.wire[best]] < p.load[p.wire[best]]*p.width[p.wire[c]]) && p.opens(t, k, root, c, floor) {
				best = c
			}
		}
		t[u] = best
	}
}
