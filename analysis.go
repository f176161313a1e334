package boomgate

import (
	"context"

	"github.com/boomgate/boomgate/internal/analysis/change"
	"github.com/boomgate/boomgate/internal/analysis/failures"
	"github.com/boomgate/boomgate/internal/load"
)

// Failures reads a design as Load does, and lists its cases of failed cables and routers, ready to be run.
func Failures(ctx context.Context, paths []string, reading ReadOptions, opt failures.Options) (*failures.Analysis, error) {
	design, err := reading.loader().Load(ctx, paths)
	if err != nil {
		return nil, err
	}
	if err := load.Check(ctx, design); err != nil && design.Routes != nil {
		return nil, err
	}
	return failures.New(ctx, design, opt)
}

// Change reads a design as Load does, judges the replacement of its routes under traffic, and plans it in stages.
func Change(ctx context.Context, paths []string, reading ReadOptions, opt change.Options) (*change.Result, error) {
	return change.Judge(ctx, reading.loader(), paths, opt)
}
