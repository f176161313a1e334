package boomgate

import (
	"context"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/solver"
)

// solverAlone is the largest mesh whose questions go straight to a solver.
const solverAlone = 9

// start builds a numbering for the solver to begin from, or nil if it needs none.
func (opt SearchOptions) start(ctx context.Context, q solver.Question) (*mesh.Numbering, error) {
	if opt.NoHeuristic || q.Routers <= solverAlone && !opt.openEnded() || !q.Whole() {
		return nil, nil
	}
	return numbering.Build(context.WithoutCancel(ctx), numbering.BRINR, q.Routers, opt.Seed)
}
