package failures

import (
	"context"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/load"
)

// Load reads a design, and lists its cases of failed cables and routers, ready to be run.
func Load(ctx context.Context, paths []string, reading files.Options, opt Options) (*Analysis, error) {
	design, err := load.Loader(reading).Load(ctx, paths)
	if err != nil {
		return nil, err
	}
	// New has its own words for a topology without routes.
	if design.Routes != nil {
		if err := load.Check(ctx, design); err != nil {
			return nil, err
		}
	}
	return New(ctx, design, opt)
}
