package balance

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// shifter is the local search. It moves single routers of a tree, with all that they carry, to ways
// that are cheaper under the exact loads. It picks wires, and then fits the lanes to them.
type shifter struct {
	*forest
	random *rand.Rand

	tariff  []tariff // by wire
	penalty []int64  // by wire: further doublings of its price, for having been among the busiest
	noise   int64    // in 4096ths of the present way's price: by how much a dearer way may still be taken
	ceiling int64    // of loads, unless 0

	// Of the tree at hand.
	t    tree
	root int32
	need []int64 // by router: the rank that its channel must exceed, if all behind take their lowest

	// Of the router at hand. Its present way has been followed as far as tip, and another way beside it.
	present, other way
	tip            int32
}

// tariff makes a wire's price exp2(2×load×rate + offset).
type tariff struct {
	rate   float64
	offset int64
}

// noRank stands for the rank of a lane that does not exist.
const noRank = math.MaxInt64

// way marks the routers on a path, with the price of getting to each.
type way struct {
	stamp int64  // only stops with this stamp count, so that clearing takes no time
	stops []stop // by router
}

type stop struct{ stamp, price int64 }

func (w *way) clear()                   { w.stamp++ }
func (w *way) add(r int32, price int64) { w.stops[r] = stop{stamp: w.stamp, price: price} }
func (w *way) has(r int32) bool         { return w.stops[r].stamp == w.stamp }
func (w *way) priceTo(r int32) int64    { return w.stops[r].price }

func (f *forest) newShifter(random *rand.Rand) *shifter {
	return &shifter{
		forest:  f,
		random:  random,
		tariff:  make([]tariff, len(f.width)),
		penalty: make([]int64, len(f.width)),
		need:    make([]int64, f.routers),
		present: way{stops: make([]stop, f.routers)},
		other:   way{stops: make([]stop, f.routers)},
	}
}

// setTariffs makes prices double so many times between an idle wire and the busiest.
func (s *shifter) setTariffs(doublings float64, noise int64) {
	// The busiest wire is in the middle of exp2's range, which leaves room either way.
	const busiest = mostDoublings / 2 * hop
	rate := doublings * hop / float64(2*max(1, s.maxLoad()))
	idle := busiest - int64(doublings*hop)
	for wire, width := range s.width {
		// A path on a wire of twice the width costs half as much.
		halvings := int64(bits.Len64(uint64(width)) - bits.Len64(uint64(s.unit)))
		wireRate := rate * float64(s.unit) / float64(width)
		s.tariff[wire] = tariff{rate: wireRate, offset: idle + s.penalty[wire] - halvings*hop}
	}
	s.noise = noise
}

// setFlatTariffs makes every wire cost the same, and lets none carry more than the busiest does now.
func (s *shifter) setFlatTariffs() {
	s.ceiling = s.maxLoad()
	clear(s.tariff)
}

// penaliseAbove makes the wires dearer that carry more than goal, and lets the others recover. Without
// that, a search stops where each move that would relieve a wire overloads another.
func (s *shifter) penaliseAbove(goal int64) {
	const (
		step   = hop / 20 // so that twenty passes double a price
		memory = 128      // passes in which a penalty fades to about a third
	)
	for wire, load := range s.load {
		if load*s.unit > goal*s.width[wire] {
			s.penalty[wire] += step
		} else {
			s.penalty[wire] -= s.penalty[wire] / memory
		}
	}
}

// marginalPrice is the price of a path on c while its load changes by paths. It is taken
// halfway, so that a move and its undoing cost the same.
func (s *shifter) marginalPrice(c int32, paths int64) int64 {
	wire := s.wire[c]
	return exp2(int64(float64(2*s.load[wire]+paths)*s.tariff[wire].rate) + s.tariff[wire].offset)
}

// shift improves target i's tree, whose paths must be on the loads.
func (s *shifter) shift(i int) {
	s.t = s.trees[i]
	s.root = s.targets[i].router
	s.findFlows(i)

	// Find the needs, and take the tree's turns out of use until fitLanes puts them back.
	for r := range s.need {
		s.need[r] = -1
	}
	for _, u := range slices.Backward(s.order[1:]) {
		v := s.to[s.t[u]]
		s.need[v] = max(s.need[v], s.lowestRank(s.t[u], s.need[u]))
		if s.t[v] != none && s.use != nil {
			s.use[s.turn(s.t[u], s.t[v])] -= s.flow[u] + 1
		}
	}

	for _, u := range slices.Backward(s.order[1:]) {
		if s.flow[u] > 0 {
			s.improve(u)
		}
	}
	s.fitLanes()
}

// lowestRank is the lowest rank above need among the lanes of c's wire, or noRank.
func (s *shifter) lowestRank(c int32, need int64) int64 {
	lowest := int64(noRank)
	first := s.lane0(c)
	for _, rank := range s.ranks.rank[first : first+s.lanes] {
		if rank > need && rank < lowest {
			lowest = rank
		}
	}
	return lowest
}

// improve moves router u to the wire that gains most, if any is as cheap as its present one.
func (s *shifter) improve(u int32) {
	s.present.clear()
	s.present.add(u, 0)
	s.tip = u
	best := int32(none)
	bestMeeting := int32(none)
	bestGain := int64(-1)

	for c := s.first[u]; c < s.first[u+1]; c += s.lanes {
		v := s.to[c]
		isDeadEnd := v != s.root && s.t[v] == none
		if isDeadEnd || s.wire[c] == s.wire[s.t[u]] {
			continue
		}
		meeting, price := s.compare(c, s.flow[u])
		if meeting == u || meeting == none {
			continue // it loops, or is dearer
		}
		gain := s.noisyGain(s.present.priceTo(meeting), price)
		if gain > bestGain && s.climbs(c, s.need[u]) && s.fitsCeiling(c, meeting, s.flow[u]) {
			best = c
			bestMeeting = meeting
			bestGain = gain
		}
	}
	if best != none {
		s.move(u, best, bestMeeting)
	}
}

// noisyGain is what a move gains. Noise is drawn only where it could make the move worth taking.
func (s *shifter) noisyGain(saved, paid int64) int64 {
	gain := saved - paid
	unit := saved >> hopBits
	if s.noise > 0 && gain+unit*s.noise >= 0 {
		gain += unit * s.random.Int64N(s.noise)
	}
	return gain
}

// climbs reports whether the tree can go on from c with rising ranks.
func (s *shifter) climbs(c int32, need int64) bool {
	for {
		v := s.to[c]
		need = s.lowestRank(c, need)
		if need == noRank {
			return false
		}
		if v == s.root || need <= s.need[v] {
			return true
		}
		c = s.t[v]
	}
}

// fitsCeiling reports whether the way from c to the router meeting has room for more paths.
func (s *shifter) fitsCeiling(c, meeting int32, paths int64) bool {
	if s.ceiling == 0 {
		return true
	}
	for {
		wire := s.wire[c]
		if (s.load[wire]+paths)*s.unit > s.ceiling*s.width[wire] {
			return false
		}
		if s.to[c] == meeting {
			return true
		}
		c = s.t[s.to[c]]
	}
}

// compare follows the way that starts with c until it meets the present one, and gives the router where
// it does, with its price up to there. It gives none as soon as the way is sure to be dearer.
// Both ways are followed only as far as need be, for a ring's paths are as long as the ring.
func (s *shifter) compare(c int32, paths int64) (meeting int32, price int64) {
	// The present way is followed faster, since all of a router's other ways share that work.
	const stride = 8
	s.other.clear()
	for {
		v := s.to[c]
		price += s.marginalPrice(c, paths)
		if s.present.has(v) {
			return v, price
		}
		if s.tip == s.root {
			whole := s.present.priceTo(s.root)
			if price > whole+(whole>>hopBits)*s.noise {
				return none, 0
			}
		}
		s.other.add(v, price)

		for step := 0; s.tip != s.root && (step < stride || v == s.root); step++ {
			onward := s.t[s.tip]
			next := s.to[onward]
			s.present.add(next, s.present.priceTo(s.tip)+s.marginalPrice(onward, -paths))
			s.tip = next
			if s.other.has(next) {
				return next, s.other.priceTo(next)
			}
		}
		c = s.t[v]
	}
}

// move sends router u's paths by channel c. From the router meeting on, their way is the same as before.
func (s *shifter) move(u, c, meeting int32) {
	formerNext := s.to[s.t[u]]
	s.carry(u, meeting, -s.flow[u])
	s.t[u] = c
	s.carry(u, meeting, s.flow[u])
	s.updateNeeds(formerNext)
	s.updateNeeds(s.to[c])
}

// carry adds paths to the way from one router to another.
func (s *shifter) carry(from, to int32, paths int64) {
	for r := from; r != to; r = s.to[s.t[r]] {
		s.load[s.wire[s.t[r]]] += paths
		if r != from {
			s.flow[r] += paths
		}
	}
}

// updateNeeds brings the need of v, and of those after it, up to date.
func (s *shifter) updateNeeds(v int32) {
	for ; v != s.root; v = s.to[s.t[v]] {
		need := int64(-1)
		for _, c := range s.into[v] {
			if u := s.from[c]; s.t[u] == c {
				need = max(need, s.lowestRank(c, s.need[u]))
			}
		}
		if need == s.need[v] {
			return
		}
		s.need[v] = need
	}
}

// fitLanes gives each hop a lane that climbs. It prefers turns that are much in use,
// since the fewer there are, the more freely the ranks can move. The last hop takes its highest lane.
func (s *shifter) fitLanes() {
	if s.use == nil {
		return // fixed ranks have only one lane
	}
	s.order = s.outward(s.order, s.t, s.root, s.marks)
	for _, u := range s.order[1:] {
		onward := s.t[s.to[s.t[u]]]
		first := s.lane0(s.t[u])
		best := int32(none)
		bestScore := int64(-1)
		for c := first; c < first+s.lanes; c++ {
			climbs := s.ranks.rank[c] > s.need[u] && (onward == none || s.ranks.forward(c, onward))
			if !climbs {
				continue
			}
			score := s.ranks.rank[c]
			if onward != none {
				score = s.use[s.turn(c, onward)]
			}
			if score > bestScore {
				best = c
				bestScore = score
			}
		}

		s.t[u] = best
		if onward != none {
			s.use[s.turn(best, onward)] += s.flow[u] + 1
		}
	}
}
