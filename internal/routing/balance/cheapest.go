package balance

import (
	"math"
	"slices"
)

// forwardOnly is the toll that forbids backward turns.
const forwardOnly = -1

// A low rank shuts out the routers behind it, so while loads have a price, the lowest rank costs this much more.
const (
	lowestRankCost = 3 * hop / 2
	biasBits       = 16 // further binary places of the cost of one rank
)

// routeCheapest routes target i by the cheapest paths, where a backward turn costs toll.
// It is Dijkstra's search from the target, and the hottest loop of Balanced.
func (f *forest) routeCheapest(i int, toll int64) {
	if f.trees[i] == nil {
		f.trees[i] = f.newTree()
	}
	t := f.trees[i]
	root := f.targets[i].router
	sent := f.targets[i].sent
	k := f.ranks
	channels := int64(len(k.rank))
	bias := f.surcharge * (lowestRankCost << biasBits) / max(1, channels)

	for r := range t {
		t[r] = none
		f.cost[r] = math.MaxInt64
	}
	f.cost[root] = 0
	f.queue = append(f.queue[:0], routerKey(0, root))
	reached := 0

	for len(f.queue) > 0 {
		sofar, v := splitRouterKey(f.queue.Pop())
		if sofar > f.cost[v] {
			continue
		}
		reached++
		onwardRank := int64(math.MaxInt64)
		if v != root {
			onwardRank = k.rank[t[v]]
		}

		for _, c := range f.into[v] {
			u := f.from[c]
			if f.cost[u] <= sofar {
				continue
			}
			cost := sofar
			if k.rank[c] > onwardRank {
				if toll == forwardOnly {
					continue
				}
				cost += toll
			}
			cost += f.price(c, sent[u]) + (bias*(channels-k.place(c)))>>biasBits

			if cost < f.cost[u] {
				f.cost[u] = cost
				t[u] = c
				f.queue.Push(routerKey(cost, u))
			} else if cost == f.cost[u] && k.forward(t[u], c) {
				// Of equal ways, the higher rank leaves more turns open to those behind.
				t[u] = c
			}
		}
	}

	f.stranded[i] = 0
	if reached < f.routers {
		f.joinShutOut(i)
	}
}

// joinShutOut joins the routers that cheap choices nearer the target have left with no forward turn.
// It counts as stranded the senders that have a path, but none of forward turns.
func (f *forest) joinShutOut(i int) {
	t := f.trees[i]
	to := f.targets[i]
	highest := f.spare
	f.highestTree(highest, f.ranks, to.router)

	var hops []int32 // seldom needed
	for u := range int32(f.routers) {
		if t[u] != none || u == to.router {
			continue
		}
		if highest[u] != none {
			f.lift(t, highest, f.ranks, to.router, u)
			continue
		}
		if !to.receives || f.senders[u] == 0 {
			continue
		}
		if hops == nil {
			hops = f.distancesTo(to.router)
		}
		if hops[u] != none {
			f.stranded[i]++
		}
	}
}

// spreadEvenly moves each router of target i, the farthest first, to its least loaded
// channel among those of equal length. On a fat tree that deals the addresses
// out evenly at every level.
func (f *forest) spreadEvenly(i int) {
	t := f.trees[i]
	root := f.targets[i].router
	k := f.ranks
	f.order = f.outward(f.order, t, root, f.marks)
	hops := f.cost
	hops[root] = 0
	for _, r := range f.order[1:] {
		hops[r] = hops[f.to[t[r]]] + 1
	}

	for _, u := range slices.Backward(f.order[1:]) {
		entering := f.highestRankInto(t, u)
		best := int32(none)
		for c := f.first[u]; c < f.first[u+1]; c++ {
			isBetter := hops[f.to[c]] == hops[u]-1 && (best == none || f.isLessLoaded(c, best))
			// Ranks go on climbing along every path, so the move cannot close a loop.
			if isBetter && k.rank[c] > entering && f.goesOnForward(t, k, root, c) {
				best = c
			}
		}
		t[u] = best
	}
}

// highestRankInto is the highest rank by which t enters router u, or −1.
func (f *forest) highestRankInto(t tree, u int32) int64 {
	highest := int64(-1)
	for _, c := range f.into[u] {
		if t[f.from[c]] == c {
			highest = max(highest, f.ranks.rank[c])
		}
	}
	return highest
}

// isLessLoaded compares the loads of two channels for a unit of width.
func (f *forest) isLessLoaded(c, than int32) bool {
	a, b := f.wire[c], f.wire[than]
	var more int64
	if f.unit > 1 {
		more = 1 // or a slow cable would seem as good as any while it is idle
	}
	return (f.load[a]+more)*f.width[b] < (f.load[b]+more)*f.width[a]
}
