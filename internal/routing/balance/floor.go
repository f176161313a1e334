package balance

import (
	"math"
	"math/bits"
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

// floorSearch looks for a high floor. Its network has one lane, so its channels are the wires.
type floorSearch struct {
	*network
	best floor
	// shortestHops is the sum of all loads under shortest paths.
	shortestHops int64
	// receivers are the targets that receive, router by router.
	receivers [][]target

	// Room to work on one destination at a time.
	queue      queue.Heap
	order      []int32
	dist, flow []int64 // by router
	t          tree
}

// routerTraffic is what passes between one router and all others.
type routerTraffic struct {
	sent, received int64 // paths
	addresses      int64 // that it reaches
}

// newFloorSearch starts with the floors that are quick to find: equal weights, which give
// the mean load under shortest paths, and those that rest on the channels of one router.
func (n *network) newFloorSearch() *floorSearch {
	s := &floorSearch{
		network:   n,
		receivers: n.receiversByRouter(),
		dist:      make([]int64, n.routers),
		flow:      make([]int64, n.routers),
		t:         n.newTree(),
	}

	traffic := make([]routerTraffic, n.routers)
	for _, targets := range s.receivers {
		root := targets[0].router
		s.sumSent(targets)
		for r, hops := range n.distancesTo(root) {
			if hops > 0 {
				traffic[r].sent += s.flow[r]
				traffic[r].addresses += int64(len(targets))
				traffic[root].received += s.flow[r]
				s.shortestHops += s.flow[r] * int64(hops)
			}
		}
	}

	s.best = floor{load: share(s.shortestHops*n.unit, sum(n.width)), weights: slices.Repeat([]int64{1}, len(n.width))}
	for r := range int32(n.routers) {
		s.tryRouter(r, traffic[r])
	}
	return s
}

func (n *network) receiversByRouter() [][]target {
	var groups [][]target
	for _, to := range n.targets {
		if !to.receives {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1][0].router != to.router {
			groups = append(groups, nil)
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], to)
	}
	return groups
}

// tryRouter tries the floors that rest on the channels into router r, and on those out of it.
func (s *floorSearch) tryRouter(r int32, traffic routerTraffic) {
	var widthIn int64
	for _, c := range s.into[r] {
		widthIn += s.width[c]
	}
	widthOut := sum(s.width[s.first[r]:s.first[r+1]])
	s.tryCut(share(traffic.received*s.unit, widthIn), s.to, r)
	s.tryCut(share(traffic.sent*s.unit, widthOut), s.from, r)

	// All hosts of a router leave by the same port for an address, so some port gets the larger part.
	// That holds if all send alike, and no port is wide.
	ports := s.width[s.first[r]:s.first[r+1]]
	isWide := s.unit == 1 && widthOut != int64(len(ports))
	if s.demand != nil || isWide || len(ports) == 0 {
		return
	}
	load := leastLoadOfPorts(ports, s.senders[r]*s.unit, traffic.addresses)
	if load > s.best.load {
		s.best = floor{load: load}
	}
}

// leastLoadOfPorts is the least load under which ports of these widths have room for the addresses.
// Each address puts perAddress on its port, for the whole of its width.
func leastLoadOfPorts(widths []int64, perAddress, addresses int64) int64 {
	low, high := int64(0), share(perAddress*addresses, slices.Max(widths))
	for low < high {
		load := (low + high) / 2
		var room int64
		for _, width := range widths {
			room += load * width / perAddress
		}
		if room >= addresses {
			high = load
		} else {
			low = load + 1
		}
	}
	return low
}

// tryCut takes a floor that rests on the channels with one end at r.
func (s *floorSearch) tryCut(load int64, ends []int32, r int32) {
	if load <= s.best.load {
		return
	}
	s.best = floor{load: load, weights: make([]int64, len(ends))}
	for c, end := range ends {
		if end == r {
			s.best.weights[c] = 1
		}
	}
}

// tryWeights keeps the weights if they raise the floor.
func (s *floorSearch) tryWeights(weights []int64) {
	var capacity uint64
	for c, weight := range weights {
		capacity += uint64(weight * s.width[c])
	}

	var high, low uint64 // the weight of all lightest paths, in 128 bits
	for _, targets := range s.receivers {
		s.sumSent(targets)
		s.findLightest(targets[0].router, weights)
		for _, r := range s.order {
			productHigh, productLow := bits.Mul64(uint64(s.flow[r]*s.unit), uint64(s.dist[r]))
			var carry uint64
			low, carry = bits.Add64(low, productLow, 0)
			high += productHigh + carry
		}
	}
	if high >= capacity {
		return // there is no weight at all, or the quotient would overflow
	}

	load, rest := bits.Div64(high, low, capacity)
	if rest > 0 {
		load++
	}
	if int64(load) > s.best.load {
		s.best = floor{load: int64(load), weights: weights}
	}
}

// sumSent sets flow to what each router sends to the targets.
func (s *floorSearch) sumSent(targets []target) {
	clear(s.flow)
	for _, to := range targets {
		for r, sent := range to.sent {
			s.flow[r] += sent
		}
	}
}

// findLightest sets t to the lightest paths to root, dist to their weights, and order to their routers, nearest first.
func (s *floorSearch) findLightest(root int32, weights []int64) {
	for r := range s.dist {
		s.dist[r] = math.MaxInt64
	}
	s.dist[root] = 0
	s.queue = append(s.queue[:0], routerKey(0, root))
	s.order = s.order[:0]

	for len(s.queue) > 0 {
		sofar, v := splitRouterKey(s.queue.Pop())
		if sofar > s.dist[v] {
			continue
		}
		s.order = append(s.order, v)
		for _, c := range s.into[v] {
			u := s.from[c]
			dist := sofar + weights[c]
			if dist < s.dist[u] {
				s.dist[u] = dist
				s.t[u] = c
				s.queue.Push(routerKey(dist, u))
			}
		}
	}
}
