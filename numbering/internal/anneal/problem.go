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
// Start at [Problem.Improve], which runs the chains of chain.go.
package anneal

import (
	"github.com/boomgate/boomgate/internal/pairs"
	"github.com/boomgate/boomgate/mesh"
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
		possible:  twoHopPaths(n, links),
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

// twoHopPaths counts the paths of each pair, at src*n+dst.
func twoHopPaths(n int, links []bool) []int32 {
	neighbours := pairs.NewNeighbours(n, links)
	paths := make([]int32, n*n)
	for a := range n {
		for b := range a {
			count := int32(neighbours.Paths(a, b))
			paths[a*n+b] = count
			paths[b*n+a] = count
		}
	}
	return paths
}

// A Score says what a numbering lacks, the gravest first.
type Score struct {
	Unserved  int   // pairs with neither a channel nor a detour
	NodeShort int32 // the detours that the weakest source is below the floor
	Weakest   int32 // the detours of the weakest pair, leaving out those that have all they can
	AtWeakest int   // how many pairs have so few
}

func (s Score) betterThan(t Score) bool {
	switch {
	case s.Unserved != t.Unserved:
		return s.Unserved < t.Unserved
	case s.NodeShort != t.NodeShort:
		return s.NodeShort < t.NodeShort
	case s.Weakest != t.Weakest:
		return s.Weakest > t.Weakest
	}
	return s.AtWeakest < t.AtWeakest
}

// A Solution is a rank matrix that obeys the allowed and forbidden detours.
type Solution struct {
	Ranks []int32
	Score
}

// Best scores the rank matrices, and returns the first of the best.
func (p *Problem) Best(candidates ...[]int32) Solution {
	var best Solution
	for i, ranks := range candidates {
		score := p.score(CountDetours(p.n, ranks))
		if i == 0 || score.betterThan(best.Score) {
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
					s.Weakest = count
					s.AtWeakest = 0
				}
				s.AtWeakest++
			}
		}
		s.NodeShort = max(s.NodeShort, p.nodeFloor-total)
	}
	return s
}
