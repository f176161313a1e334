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
	"context"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
)

// Scheme names a way to number the channels of a whole mesh:
//
//	"brinr"   see [BRINR]
//	"rinr"    up*/down*: the most detours in all, and none for some pairs
//	"srinr"   a→b has the rank (b−a) mod N: half of all detours, evenly spread
//	"random"  the channels in a random order
type Scheme = enum.NumberingScheme

// BRINR gives every source a mean of at least mesh.Bound detours to a
// destination, and under that guarantee favours the weakest pair.
const BRINR Scheme = enum.BRINR

// Build numbers a whole mesh by the given scheme. RINR and SRINR ignore the seed.
func Build(ctx context.Context, scheme Scheme, routers int, seed uint64) (*mesh.Numbering, error) {
	n, err := Generate(ctx, mesh.Spec{Routers: routers}, Options{Scheme: scheme, Seed: seed})
	if err != nil {
		return nil, err
	}
	// A search that was cut short would not give the scheme's one numbering.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return n, nil
}
