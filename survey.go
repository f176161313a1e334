package boomgate

import (
	"cmp"
	"context"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

// Surveyed compares the weakest pairs of the numberings of one whole mesh.
type Surveyed struct {
	Routers int `json:"routers"`
	Bound   int `json:"bound"`
	SRINR   int `json:"srinr"`
	// BRINR is under the per-node guarantee, and Best without it.
	BRINR int `json:"brinr"`
	Best  int `json:"best"`
	// Ceiling is what no numbering passes, so Best is Optimal if it gets there.
	Ceiling int  `json:"ceiling"`
	Optimal bool `json:"optimal"`
}

// Survey generates and proves the tables of one size that Surveyed compares.
// The seed and the effort are those of [numbering.Options].
func Survey(ctx context.Context, routers int, seed uint64, effort int) (*Surveyed, error) {
	s := &Surveyed{Routers: routers, Bound: mesh.Bound(routers)}
	for _, column := range []struct {
		weakestPair *int
		numbering.Options
	}{
		{weakestPair: &s.SRINR, Options: numbering.Options{Scheme: enum.SRINR}},
		{weakestPair: &s.BRINR, Options: numbering.Options{Seed: seed, Effort: effort}},
		{weakestPair: &s.Best, Options: numbering.Options{Seed: seed, Effort: effort, Goal: mesh.Pair}},
	} {
		g, err := Generate(ctx, GenerateOptions{Spec: mesh.Spec{Routers: routers}, Options: column.Options})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		*column.weakestPair, s.Ceiling = g.MinPerPair, g.PairCeiling
	}
	s.Best = max(s.Best, s.BRINR)
	s.Optimal = s.Best == s.Ceiling
	return s, nil
}
