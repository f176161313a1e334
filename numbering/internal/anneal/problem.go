// Package anneal raises the weakest pair of a numbering by local search.
//
// One move takes a channel out and puts it back. Its rank matters only against
// the channels that it forms detours with, so one merge of two sorted lists
// prices every place, and one is drawn by Boltzmann weight (move.go). The price
// of a detour follows from how short its pair is, plus a multiplier that grows
// while the pair stays short (weights.go). The multipliers are what lifts the
// last few pairs, which plain annealing leaves behind.
//
// All arithmetic is in integers, and no result depends on the number of cores.
package anneal

import (
	"cmp"
	"math/bits"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering/internal/tally"
)

// A Problem is a mesh, its demands, and what is wanted of it.
type Problem struct {
	n         int
	symmetric bool // reversing every channel and the order changes no demand
	demands   demands
	possible  []int32 // for each pair, the detours that are neither failed nor forbidden
	cut       []int   // the pairs that have no channel
	sources   []int   // the working routers
	nodeFloor int32
	enough    int32
}

// NewProblem asks first for nodeFloor legal detours from every source, which
// may be 0, and then for the strongest weakest pair, up to enough.
func NewProblem(spec mesh.Spec, nodeFloor, enough int) *Problem {
	n, links := spec.Routers, spec.Links()
	p := &Problem{
		n:         n,
		sources:   spec.Working(),
		nodeFloor: int32(nodeFloor),
		enough:    int32(enough),
		demands:   newDemands(spec, links),
		possible:  commonNeighbours(n, links),
	}
	p.symmetric = p.demands == nil && nodeFloor == 0 && len(spec.FailedCables) == 0
	counted := map[mesh.Detour]bool{}
	for _, d := range spec.Forbid {
		if links[d.Src*n+d.Via] && links[d.Via*n+d.Dst] && !counted[d] {
			counted[d] = true
			p.possible[d.Src*n+d.Dst]--
		}
	}
	for _, src := range p.sources {
		for _, dst := range p.sources {
			if src != dst && !links[src*n+dst] {
				p.cut = append(p.cut, src*n+dst)
			}
		}
	}
	return p
}

func commonNeighbours(n int, links []bool) []int32 {
	words := (n + 63) / 64
	masks := make([]uint64, n*words)
	for channel, exists := range links {
		if a, b := channel/n, channel%n; exists {
			masks[a*words+b/64] |= 1 << (b % 64)
		}
	}
	common := make([]int32, n*n)
	for a := range n {
		for b := range a {
			both := 0
			for i, word := range masks[a*words:][:words] {
				both += bits.OnesCount64(word & masks[b*words+i])
			}
			common[a*n+b] = int32(both)
			common[b*n+a] = int32(both)
		}
	}
	return common
}

// A Score says what a numbering lacks, the gravest first.
type Score struct {
	Unserved  int   // pairs with neither a channel nor a detour
	NodeShort int32 // the detours that the weakest source is below the floor
	Weakest   int32 // the detours of the weakest pair, leaving out those that have all they can
	AtWeakest int   // how many pairs have so few
}

func (s Score) betterThan(t Score) bool {
	return cmp.Or(cmp.Compare(t.Unserved, s.Unserved), cmp.Compare(t.NodeShort, s.NodeShort),
		cmp.Compare(s.Weakest, t.Weakest), cmp.Compare(t.AtWeakest, s.AtWeakest)) > 0
}

// A Solution is a rank matrix that obeys the allowed and forbidden detours.
type Solution struct {
	Ranks []int32
	Score
}

// Best scores the rank matrices, and returns the first of the best.
func (p *Problem) Best(candidates ...[]int32) (best Solution) {
	for i, ranks := range candidates {
		if score := p.score(tally.Detours(p.n, ranks)); i == 0 || score.betterThan(best.Score) {
			best = Solution{Ranks: ranks, Score: score}
		}
	}
	return best
}

// Solved reports whether s has all that was asked for.
func (p *Problem) Solved(s Score) bool {
	return s.Unserved == 0 && s.NodeShort == 0 && s.Weakest >= p.enough
}

func (p *Problem) score(detours []int32) Score {
	s := Score{Weakest: int32(p.n)}
	for _, pair := range p.cut {
		if detours[pair] == 0 {
			s.Unserved++
		}
	}
	for _, src := range p.sources {
		total := int32(0)
		for pair := src * p.n; pair < (src+1)*p.n; pair++ {
			count := detours[pair]
			total += count
			if count <= s.Weakest && count < p.possible[pair] {
				if count < s.Weakest {
					s.Weakest, s.AtWeakest = count, 0
				}
				s.AtWeakest++
			}
		}
		s.NodeShort = max(s.NodeShort, p.nodeFloor-total)
	}
	return s
}

// demands lists for each channel those that it must stay above and below. It
// is nil when there are none.
type demands map[int]struct{ above, below []int }

func newDemands(spec mesh.Spec, links []bool) (d demands) {
	order := func(lower, upper int) {
		if !links[lower] || !links[upper] {
			return
		}
		if d == nil {
			d = demands{}
		}
		low, up := d[lower], d[upper]
		low.below = append(low.below, upper)
		up.above = append(up.above, lower)
		d[lower], d[upper] = low, up
	}
	n := spec.Routers
	for _, a := range spec.Allow {
		order(a.Src*n+a.Via, a.Via*n+a.Dst)
	}
	for _, f := range spec.Forbid {
		order(f.Via*n+f.Dst, f.Src*n+f.Via)
	}
	return d
}

// around returns the ranks that the channel may move between, neither included.
// Channels on a cycle of forbidden detours are tied, and so never move.
func (d demands) around(channel int, ranks []int32, top int32) (floor, ceiling int32) {
	ceiling = top
	neighbours := d[channel]
	for _, lower := range neighbours.above {
		floor = max(floor, ranks[lower])
	}
	for _, upper := range neighbours.below {
		ceiling = min(ceiling, ranks[upper])
	}
	return floor, ceiling
}
