// Package numbering ranks the channels of a full mesh so that packets may
// detour on one lane without deadlock. A detour is legal when its second
// channel outranks its first, so every numbering is free of deadlock; they
// differ in how many detours they leave, and to whom.
//
// [Build] makes the numbering of a named scheme. [Generate] also takes failures
// and demands, and can search for the strongest weakest pair. [Count] counts
// detours. The same arguments give the same numbering on every machine.
package numbering

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/boomgate/boomgate/mesh"
)

// Scheme names a way to number the channels of a whole mesh.
type Scheme string

const (
	// BRINR gives every source a mean of at least mesh.Bound detours to a
	// destination, and under that guarantee favours the weakest pair.
	BRINR Scheme = "brinr"
	// RINR is up*/down*: the most detours in all, and none for some pairs.
	RINR Scheme = "rinr"
	// SRINR ranks a→b by (b−a) mod N: half of all detours, evenly spread.
	SRINR Scheme = "srinr"
	// Random ranks the channels in a random order.
	Random Scheme = "random"
)

// Build numbers a whole mesh by the given scheme. RINR and SRINR ignore the seed.
func Build(ctx context.Context, scheme Scheme, routers int, seed uint64) (*mesh.Numbering, error) {
	n, err := Generate(ctx, mesh.Spec{Routers: routers}, Options{Scheme: scheme, Seed: seed})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return n, nil
}

// tabulate fills the rank matrix of a whole mesh.
func tabulate(n int, rank func(a, b int) int) []int32 {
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

func upDown(n int) []int32 {
	return tabulate(n, func(a, b int) int {
		if a < b {
			return a
		}
		return 2*(n-1) - a
	})
}

func byDistance(n int) []int32 {
	return tabulate(n, func(a, b int) int { return (b - a + n) % n })
}

// byDistanceUntied is sRINR with its ties broken, which gives the weakest pair
// of an even mesh one more detour. A pair has two tied detours there, a short
// and a long way round, and if the short one passes router 0 so does the long.
func byDistanceUntied(n int) []int32 {
	return tabulate(n, func(a, b int) int {
		distance := (b - a + n) % n
		if 2*distance > n {
			a = n - 1 - a
		}
		return distance*n + a
	})
}

func shuffled(n int, seed uint64) []int32 {
	order := rand.New(rand.NewPCG(seed, 0)).Perm(n * (n - 1))
	return tabulate(n, func(a, b int) int {
		if b > a {
			b--
		}
		return order[a*(n-1)+b]
	})
}
