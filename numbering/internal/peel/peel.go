// Package peel constructs numberings that meet the per-node bound.
//
// The routers are peeled off in layers of one to six. Each router of a layer G
// sends some of its channels below everything among the inner routers O that
// remain, and the others above:
//
//	G→O low  <  (O among itself)  <  O→G  <  (G among itself)  <  G→O high
//
// Every directed triangle then keeps two legal detours. Its illegal one is
// charged to its source, and the bound is met when no router is charged more
// than its allowance. A router of G is charged
//
//	high·(|O|−1)  +  |O|·(|G|−1)  +  its charge within G
//	  +  (all low channels of outer layers)  −  (those that enter it)
//
// The first term moves in steps of |O|−1. Two things make the small change:
// how many low channels enter the router, and lifts. When all of G enters a
// router w of the next layer by high channels, a high channel of w may be
// lifted above them, which moves one unit of charge from each router of G to w.
//
// A layering (layering.go) settles these counts for every layer and names no
// channel. Wiring (wire.go) then finds channels that have those counts.
// At the start, where few low channels have entered anyone, drops give the lifts
// more freedom. docs/numberings.md has the argument in full.
package peel

import (
	"context"
	"math/rand/v2"

	"github.com/boomgate/boomgate/mesh"
)

// Ranks returns the rank matrix of a whole mesh of n routers that meets the
// per-node bound, with the strongest weakest pair that it finds. It returns nil
// when it finds none.
func Ranks(ctx context.Context, n int, seed uint64) ([]int32, error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	b := beamSearch{
		n:         n,
		allowance: (n - 1) * (n - 2 - mesh.Bound(n)),
		shapes:    sampleShapes(rng),
		width:     max(minWidth, totalWidth/n),
	}
	// The ceiling, the most illegal detours that a pair may have, comes to
	// about 0.53 N. It is approached from below in strides, and then by halving.
	var best *wiring
	failed := (n-2)/2 - 1
	reached := n - 1
	stride := 1 + n/64
	for failed+1 < reached {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		b.ceiling = min(failed+stride, (failed+reached)/2)
		w := firstWiring(b.layerings(), b.ceiling)
		if w != nil {
			best = w
			reached = b.ceiling
		} else {
			failed = b.ceiling
		}
	}
	if best == nil {
		return nil, nil
	}
	return best.ranks(), nil
}
