package refutation

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/internal/encoding"
)

// figures are the two sides of a counting argument, which holds if more is needed than available.
type figures struct{ needed, available int64 }

// count works out a rule against one demand of q, from the proofs in
// docs/formats/refutation.md and with none of the solver's arithmetic. It is an
// error if the rule does not speak of that demand.
func count(rule encoding.Rule, q encoding.Question, d encoding.Demand) (figures, error) {
	var working []int
	for r := range q.Routers {
		if !slices.Contains(q.FailedRouters, r) {
			working = append(working, r)
		}
	}
	n, k := int64(len(working)), int64(d.Min)
	channels := n * (n - 1)
	// A channel and a third router make a directed triangle, which has three channels.
	triangles := channels * (n - 2) / 3
	slack := 2*triangles - k*channels
	illegal := n - 2 - k
	ofPairs := d.Kind == encoding.PerPair
	ofSources := d.Kind == encoding.PerNode
	switch {
	case rule == encoding.Triangles && (ofPairs || ofSources):
		return figures{needed: k * channels, available: 2 * triangles}, nil
	case rule == encoding.LowestChannel && ofPairs && slack == 0:
		return figures{needed: n - 2, available: k}, nil
	case rule == encoding.Ends && ofPairs && slack >= 0 && 2*illegal <= n:
		var poor int64
		for j := int64(1); j <= illegal; j++ {
			poor += j * (j + 1)
		}
		return figures{needed: poor, available: 2 * slack}, nil
	case rule == encoding.Cables && (ofPairs || ofSources || d.Kind == encoding.Bypass):
		return countPaths(q, working, d), nil
	}
	return figures{}, fmt.Errorf("the rule %.40q says nothing of the demand %q here", rule, d)
}

// countPaths counts the two-hop paths that the working cables leave.
func countPaths(q encoding.Question, working []int, d encoding.Demand) figures {
	// apart marks, for each router, those to which its cable has failed, and itself.
	apart := make([][]uint64, q.Routers)
	part := func(a, b int) {
		if !slices.Contains(q.FailedRouters, b) {
			apart[a][b/64] |= 1 << (b % 64)
		}
	}
	for r := range apart {
		apart[r] = make([]uint64, q.Routers/64+1)
		part(r, r)
	}
	for _, c := range q.FailedCables {
		part(c.A, c.B)
		part(c.B, c.A)
	}
	paths := func(a, b int) int64 {
		left := len(working)
		for w := range apart[a] {
			left -= bits.OnesCount64(apart[a][w] | apart[b][w])
		}
		return int64(left)
	}
	if d.Kind == encoding.Bypass {
		return figures{needed: 1, available: paths(d.Cable.A, d.Cable.B)}
	}
	pair := figures{needed: int64(d.Min), available: math.MaxInt64}
	source := figures{needed: int64(d.Min) * int64(len(working)-1), available: math.MaxInt64}
	for _, a := range working {
		var total int64
		for _, b := range working {
			if a != b {
				pair.available, total = min(pair.available, paths(a, b)), total+paths(a, b)
			}
		}
		source.available = min(source.available, total)
	}
	if d.Kind == encoding.PerPair {
		return pair
	}
	return source
}
