package numbering

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering/internal/anneal"
	"github.com/boomgate/boomgate/numbering/internal/peel"
)

// construct numbers the working routers as a whole mesh, by rule. The channels
// of failed routers get the rank 0.
func construct(ctx context.Context, spec mesh.Spec, opt Options) ([]int32, error) {
	working := spec.Working()
	ranks, err := byScheme(ctx, len(working), opt)
	if err != nil {
		return nil, err
	}

	place := slices.Repeat([]int{-1}, spec.Routers) // among the working routers
	for i, router := range working {
		place[router] = i
	}
	return rankMatrix(spec.Routers, func(a, b int) int {
		if place[a] < 0 || place[b] < 0 {
			return 0
		}
		return int(ranks[place[a]*len(working)+place[b]])
	}), nil
}

// byScheme numbers a whole mesh of n routers.
func byScheme(ctx context.Context, n int, opt Options) ([]int32, error) {
	switch {
	case opt.Scheme == enum.RINR:
		return upDown(n), nil
	case opt.Scheme == enum.SRINR:
		return byDistance(n), nil
	case opt.Scheme == enum.RandomRanks:
		return shuffled(n, opt.Seed), nil
	case opt.Goal == mesh.Pair:
		return byDistanceUntied(n), nil
	}
	return balanced(ctx, n, opt.Seed)
}

// balanced numbers a whole mesh so that it meets the per-node bound, or as
// nearly as it can. The construction has too little room at 5, 11 and 14
// routers, but there a search finds its way from RINR.
func balanced(ctx context.Context, n int, seed uint64) ([]int32, error) {
	ranks, err := peel.Ranks(ctx, n, seed)
	if ranks != nil || err != nil {
		return ranks, err
	}
	const attempts = 64
	perSource := (n - 1) * mesh.Bound(n)
	perPair := max(1, (n-2)/4) // modest, so that the search ends soon after it meets the bound
	problem := anneal.NewProblem(mesh.Spec{Routers: n}, perSource, perPair)
	start := problem.Best(upDown(n))
	round := anneal.Round{
		Chains:    attempts,
		Passes:    passesFor(n, polishWork, maxPolishPasses),
		Seed:      seed,
		AfterPass: func(anneal.Score) {},
	}
	best := problem.Improve(ctx, start, round)
	return anneal.Compact(best.Ranks), ctx.Err()
}

// rankMatrix fills the rank matrix of a whole mesh.
func rankMatrix(n int, rank func(a, b int) int) []int32 {
	ranks := make([]int32, n*n)
	for a := range n {
		for b := range n {
			ranks[a*n+b] = mesh.Absent
			if a != b {
				ranks[a*n+b] = int32(rank(a, b))
			}
		}
	}
	return ranks
}

// upDown is RINR.
func upDown(n int) []int32 {
	return rankMatrix(n, func(a, b int) int {
		if a < b {
			return a
		}
		return 2*(n-1) - a
	})
}

// byDistance is sRINR.
func byDistance(n int) []int32 {
	return rankMatrix(n, func(a, b int) int { return (b - a + n) % n })
}

// byDistanceUntied is sRINR with its ties broken, which gives the weakest pair
// of an even mesh one more detour. A pair has two tied detours there, a short
// and a long way round, and if the short one passes router 0 so does the long.
func byDistanceUntied(n int) []int32 {
	return rankMatrix(n, func(a, b int) int {
		distance := (b - a + n) % n
		if 2*distance > n {
			return distance*n + (n - 1 - a)
		}
		return distance*n + a
	})
}

func shuffled(n int, seed uint64) []int32 {
	order := rand.New(rand.NewPCG(seed, 0)).Perm(n * (n - 1))
	return rankMatrix(n, func(a, b int) int {
		port := b // among the other routers
		if b > a {
			port--
		}
		return order[a*(n-1)+port]
	})
}
