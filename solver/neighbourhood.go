package solver

import (
	"context"
	"errors"
	"slices"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

// The limits of re-solving. docs/figures.md measures what it gains.
const (
	resolveMissing = 12  // detours; it never made up for more
	resolveBand    = 3   // ranks for each router; wider bands lose to local search
	resolveBudget  = 500 // conflicts for one neighbourhood
)

// resolve mends a numbering that meets all of q but for a few weak pairs, and
// returns it as far as it got. Each step lets every channel pass those within
// some ranks of it, and asks for one more detour for one weak pair at no cost to
// any other. That gained more than setting free the channels of a pair or of a
// few routers. It ends when every weak pair has failed in turn.
func (s *search) resolve(ctx context.Context, q Question, n *mesh.Numbering) (*mesh.Numbering, error) {
	n, err := breakTies(q, n)
	band := int32(resolveBand * len(q.Working()))
	for tries, failures := 0, 0; err == nil; tries++ {
		counts := numbering.Count(n)
		ranks := n.Ranks()
		weak := weakPairs(q, counts)
		if failures >= len(weak) {
			break
		}
		s.progress("solving neighbourhoods: %d detours to go", len(weak))
		t := task{question: q, guess: n}
		t.NoLemma, t.Within = s.NoLemma, &encoding.Neighbourhood{
			Centre: n,
			Loose:  func(e, f int) bool { return max(ranks[e]-ranks[f], ranks[f]-ranks[e]) <= band },
			Least: func(src, dst int) int {
				if weak[tries%len(weak)] == [2]int{src, dst} {
					return counts.Pair(src, dst) + 1
				}
				return min(counts.Pair(src, dst), q.MinPair)
			},
		}
		out, solveErr := embedded{resolveBudget}.solve(ctx, t)
		if solveErr != nil && !errors.Is(solveErr, errGaveUp) {
			return nil, solveErr
		}
		failures++
		if out.numbering != nil {
			n, err = breakTies(q, out.numbering)
			failures = 0
		}
	}
	return n, err
}

// weakPairs lists each pair once for every detour that it lacks.
func weakPairs(q Question, counts *numbering.Counts) (weak [][2]int) {
	working := q.Working()
	for _, src := range working {
		for _, dst := range working {
			if lack := q.MinPair - counts.Pair(src, dst); src != dst && lack > 0 {
				weak = append(weak, slices.Repeat([][2]int{{src, dst}}, lack)...)
			}
		}
	}
	return weak
}
