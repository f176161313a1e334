package simulation

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

// WithRouting is c under a named routing or a script, on a full mesh of c.Routers.
func WithRouting(ctx context.Context, c sim.Config, name string) (sim.Config, error) {
	c.Scheme = ""
	c.Routing = nil
	if slices.Contains(catalog.RuleNames(), name) {
		c.Scheme = sim.Scheme(name)
		return c, nil
	}
	design, err := meshDesign(ctx, name, c.Routers, max(c.Terminals, 1))
	if err != nil {
		return c, err
	}
	c.Routing = design
	return c, nil
}

func meshDesign(ctx context.Context, name string, routers, hostsEach int) (*route.Design, error) {
	if err := limits.CheckMesh(routers); err != nil {
		return nil, err
	}
	if !files.IsScript(name) {
		return catalog.OnPlainMesh(ctx, name, routers, hostsEach, files.DefaultSeed)
	}
	network := fmt.Sprint("fullmesh:", routers)
	scripted, err := load.Design(ctx, []string{network}, files.Options{Routing: name, Hosts: hostsEach})
	if err != nil {
		return nil, err
	}
	return scripted.Routes, nil
}
