package solver

import (
	"context"
	"errors"
	"slices"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/solver/encoding"
)

// The limits of re-solving. docs/benchmarks/search.md measures what it gains.
const (
	resolveRouters  = 32   // past this, stating one neighbourhood takes seconds
	resolveBudget   = 2000 // conflicts for one neighbourhood
	resolvePatience = 16   // neighbourhoods in a row that gain nothing
)

// resolve mends a numbering that meets all of q but for a few weak pairs, and
// returns it as far as it got. Each step lets every channel pass those within
// some ranks of it, and asks for one more detour for one weak pair at no cost to
// any other. That gained more than setting free the channels of a pair or of a
// few routers. The band widens when it holds no answer, and narrows when the
// solver cannot tell.
func (s *search) resolve(ctx context.Context, q Question, n *mesh.Numbering) (*mesh.Numbering, error) {
	n, err := breakTies(q, n)
	band := 2 * int32(len(q.Working()))
	for tries, failures := 0, 0; err == nil && failures < resolvePatience; tries++ {
		counts, ranks := numbering.Count(n), n.Ranks()
		weak := weakPairs(q, counts)
		if len(weak) == 0 {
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
		failures++
		switch out, solveErr := (embedded{resolveBudget}).solve(ctx, t); {
		case errors.Is(solveErr, errGaveUp) && ctx.Err() == nil:
			band -= band / 6
		case solveErr != nil:
			err = solveErr
		case out.numbering == nil:
			band += band / 5
		default:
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
