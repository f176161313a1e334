package balance

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// shifter moves single routers of a tree, with all that they carry, to ways that
// are cheaper under the exact loads. It picks wires, and fits the lanes to them.
type shifter struct {
	*plan
	random *rand.Rand
	// A wire's price is doubling(load×rate + offset).
	tariff []tariff
	grudge []int64 // by wire: further doublings, for having been among the busiest
	// noise, in parts of a hop, is by how much a dearer way may still be taken.
	noise   int64
	ceiling int64 // of loads, unless 0

	// Of the tree at hand.
	t    tree
	root int32
	need []int64 // by router: the rank that its channel must exceed, if all behind take their lowest
	// The present way of the router at hand is followed as far as tip, and another way beside it.
	present, other way
	tip            int32
}

type tariff struct {
	rate   float64
	offset int64
}

// way marks the routers on a path, with the price of getting to each.
type way struct {
	stamp int64
	stops []struct{ stamp, price int64 }
}

func (w *way) pass(r int32, price int64) {
	w.stops[r].stamp = w.stamp
	w.stops[r].price = price
}
func (w *way) has(r int32) bool { return w.stops[r].stamp == w.stamp }

func (p *plan) newShifter(random *rand.Rand) *shifter {
	s := &shifter{
		plan:   p,
		random: random,
		tariff: make([]tariff, len(p.width)),
		grudge: make([]int64, len(p.width)),
		need:   make([]int64, p.routers),
	}
	s.present.stops, s.other.stops = make([]struct{ stamp, price int64 }, p.routers), make([]struct{ stamp, price int64 }, p.routers)
	return s
}

const mostDoublings = 32

// doubling is 2 to the power of x, in fixed point, and straight between whole powers.
func doubling(x int64) int64 {
	x = min(max(x, 0), mostDoublings*hop)
	return (hop + x&(hop-1)) << (x >> 12)
}

// focus makes prices double so many times between an idle wire and the busiest.
func (s *shifter) focus(doublings float64, noise int64) {
	const busiest = 16 * hop // doublings of a hop's price
	rate := doublings * hop / float64(2*max(1, s.maxLoad()))
	for wire, width := range s.width {
		s.tariff[wire] = tariff{rate: rate / float64(width), offset: busiest - int64(doublings*hop) + s.grudge[wire] - hop*int64(bits.Len64(uint64(width))-1)}
	}
	s.noise = noise
}

// limit makes every wire cost the same, until it would carry more than the busiest does now.
func (s *shifter) limit() {
	s.ceiling = s.maxLoad()
	for wire := range s.tariff {
		s.tariff[wire] = tariff{}
	}
}

// fits reports whether the way from c to the router met has room for more paths under the ceiling.
func (s *shifter) fits(c, met int32, paths int64) bool {
	for ; s.ceiling > 0; c = s.t[s.to[c]] {
		if wire := s.wire[c]; s.load[wire]+paths > s.ceiling*s.width[wire] {
			return false
		}
		if s.to[c] == met {
			break
		}
	}
	return true
}

// blame makes the wires dearer that carry more than goal, and lets the others recover. Without
// that, a search stops where each move that would relieve a wire overloads another.
func (s *shifter) blame(goal int64) {
	const step, memory = hop / 20, 128
	for wire, load := range s.load {
		if load > goal*s.width[wire] {
			s.grudge[wire] += step
		} else {
			s.grudge[wire] -= s.grudge[wire] / memory
		}
	}
}

// toll is the price of a path on c while its load changes by paths. It is taken
// halfway, so that a move and its undoing cost the same.
func (s *shifter) toll(c int32, paths int64) int64 {
	wire := s.wire[c]
	return doubling(int64(float64(2*s.load[wire]+paths)*s.tariff[wire].rate) + s.tariff[wire].offset)
}

// shift improves target i's tree, which must be counted.
func (s *shifter) shift(i int) {
	s.t = s.trees[i]
	s.root = s.targets[i].router
	s.weigh(i)
	for r := range s.need {
		s.need[r] = -1
	}
	for _, u := range slices.Backward(s.order[1:]) {
		v := s.to[s.t[u]]
		s.need[v] = max(s.need[v], s.lowest(s.t[u], s.need[u]))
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

// lowest is the lowest rank above need among the lanes of c's wire.
func (s *shifter) lowest(c int32, need int64) int64 {
	lowest := int64(math.MaxInt64)
	first := s.lane0(c)
	for _, rank := range s.ranks.rank[first : first+s.lanes] {
		if rank > need && rank < lowest {
			lowest = rank
		}
	}
	return lowest
}

func (s *shifter) improve(u int32) {
	s.present.stamp++
	s.present.pass(u, 0)
	s.tip = u
	best := int32(none)
	meeting := int32(none)
	gain := int64(math.MinInt64)
	for c := s.first[u]; c < s.first[u+1]; c += s.lanes {
		if v := s.to[c]; s.wire[c] == s.wire[s.t[u]] || v != s.root && s.t[v] == none {
			continue
		}
		met, price := s.compare(c, s.flow[u])
		if met == u || met == none {
			continue
		}
		saved := s.present.stops[met].price
		g := saved - price
		if g+saved>>12*s.noise >= 0 && s.noise > 0 {
			g += saved >> 12 * s.random.Int64N(s.noise)
		}
		if g >= 0 && g > gain && s.climbs(c, s.need[u]) && s.fits(c, met, s.flow[u]) {
			best = c
			meeting = met
			gain = g
		}
	}
	if best != none {
		s.move(u, best, meeting)
	}
}

// climbs reports whether the tree can go on from c with rising ranks.
func (s *shifter) climbs(c int32, need int64) bool {
	for {
		v := s.to[c]
		need = s.lowest(c, need)
		if need == math.MaxInt64 {
			return false
		}
		if v == s.root || need <= s.need[v] {
			return true
		}
		c = s.t[v]
	}
}

// compare follows the way that starts with c until it meets the present one, and gives its price
// up to there, or none if it is dearer. Both are followed only as far as need be, for a ring's paths are as long as the ring.
func (s *shifter) compare(c int32, paths int64) (met int32, price int64) {
	const stride = 8
	s.other.stamp++
	for {
		v := s.to[c]
		price += s.toll(c, paths)
		if s.present.has(v) {
			return v, price
		}
		if whole := s.present.stops[s.root].price; s.tip == s.root && price > whole+whole>>12*s.noise {
			return none, 0
		}
		s.other.pass(v, price)
		for step := 0; (step < stride || v == s.root) && s.tip != s.root; step++ {
			next := s.to[s.t[s.tip]]
			s.present.pass(next, s.present.stops[s.tip].price+s.toll(s.t[s.tip], -paths))
			s.tip = next
			if s.other.has(next) {
				return next, s.other.stops[next].price
			}
		}
		c = s.t[v]
	}
}

func (s *shifter) move(u, c, meeting int32) {
	carry := func(paths int64) {
		for r := u; r != meeting; r = s.to[s.t[r]] {
			s.load[s.wire[s.t[r]]] += paths
			if r != u {
				s.flow[r] += paths
			}
		}
	}
	left := s.to[s.t[u]]
	carry(-s.flow[u])
	s.t[u] = c
	carry(s.flow[u])
	s.reckon(left)
	s.reckon(s.to[c])
}

// reckon brings the need of v, and of those after it, up to date.
func (s *shifter) reckon(v int32) {
	for ; v != s.root; v = s.to[s.t[v]] {
		need := int64(-1)
		for _, c := range s.into[v] {
			if u := s.from[c]; s.t[u] == c {
				need = max(need, s.lowest(c, s.need[u]))
			}
		}
		if need == s.need[v] {
			return
		}
		s.need[v] = need
	}
}

// fitLanes gives each hop a lane that climbs. It prefers turns that are much in use,
// since the fewer there are, the more freely the ranks can move.
func (s *shifter) fitLanes() {
	if s.use == nil {
		return
	}
	s.order = s.outward(s.order, s.t, s.root, s.marks)
	for _, u := range s.order[1:] {
		onward := s.t[s.to[s.t[u]]]
		first := s.lane0(s.t[u])
		best, most := int32(none), int64(-1)
		for c := first; c < first+s.lanes; c++ {
			if s.ranks.rank[c] <= s.need[u] || onward != none && !s.ranks.forward(c, onward) {
				continue
			}
			liking := s.ranks.rank[c]
			if onward != none {
				liking = s.use[s.turn(c, onward)]
			}
			if liking > most {
				best, most = c, liking
			}
		}
		s.t[u] = best
		if onward != none {
			s.use[s.turn(best, onward)] += s.flow[u] + 1
		}
	}
}
