package boomgate

import (
	"cmp"

	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/trace"
)

// Application is closed-loop traffic: a Trace, or else a synthetic one that is
// generated to fit the network.
type Application struct {
	Trace     *trace.Trace
	Synthetic trace.Synthetic // with no Ranks, it has one for each terminal
	Machine   trace.Machine
}

// TraceFor is the trace that the application has on c's network.
func (a Application) TraceFor(c sim.Config) (*trace.Trace, error) {
	if err := cmp.Or(c.Check(), a.Machine.Check()); err != nil {
		return nil, err
	}
	if a.Trace != nil {
		return a.Trace, nil
	}
	a.Synthetic.Ranks = cmp.Or(a.Synthetic.Ranks, workingTerminals(c))
	return trace.Generate(a.Synthetic)
}

func workingTerminals(c sim.Config) int {
	switch {
	case c.Routing != nil:
		return len(c.Routing.Fabric().Hosts())
	case c.Table != nil:
		return (c.Table.Routers() - len(c.Table.Spec().FailedRouters)) * c.Terminals
	}
	return c.Routers * c.Terminals
}
