package main

import (
	"cmp"
	"context"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

// surveyRow compares the weakest pairs of the numberings of one whole mesh.
type surveyRow struct {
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

// surveySize generates and proves the tables of one size that a surveyRow compares.
func surveySize(ctx context.Context, routers int, seed uint64, effort int) (*surveyRow, error) {
	var tables []*boomgate.Generated
	for _, opt := range []numbering.Options{
		{Scheme: enum.SRINR},
		{Seed: seed, Effort: effort},
		{Seed: seed, Effort: effort, Goal: mesh.Pair},
	} {
		table, err := boomgate.Generate(ctx, boomgate.GenerateOptions{Spec: mesh.Spec{Routers: routers}, Options: opt})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}

	srinr := tables[0]
	brinr := tables[1]
	byPair := tables[2]
	best := max(brinr.MinPerPair, byPair.MinPerPair)
	return &surveyRow{
		Routers: routers,
		Bound:   mesh.Bound(routers),
		SRINR:   srinr.MinPerPair,
		BRINR:   brinr.MinPerPair,
		Best:    best,
		Ceiling: byPair.PairCeiling,
		Optimal: best == byPair.PairCeiling,
	}, nil
}
