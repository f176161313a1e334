package sweepplan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"sync"
	"weak"

	"github.com/boomgate/boomgate/internal/mpi"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
	"github.com/boomgate/boomgate/sim/trace"
)

// Application is closed-loop traffic: a Trace, or else a synthetic one that is
// generated to fit the network.
type Application struct {
	Trace     *trace.Trace
	Synthetic mpi.Synthetic // with no Ranks, it has one for each terminal
	Machine   trace.Machine
}

// TraceFor is the trace that the application has on c's network.
func (a Application) TraceFor(c sim.Config) (*trace.Trace, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	if err := a.Machine.Check(); err != nil {
		return nil, err
	}
	if a.Trace != nil {
		return a.Trace, nil
	}
	a.Synthetic.Ranks = cmp.Or(a.Synthetic.Ranks, workingTerminals(c))
	program, err := mpi.Generate(a.Synthetic)
	return (*trace.Trace)(program), err
}

// workingTerminals counts the hosts of c's network, but for those of failed routers.
func workingTerminals(c sim.Config) int {
	if c.Routing == nil {
		return c.Routers * c.Terminals
	}
	if table := c.PlainTable(); table != nil {
		return len(table.Spec().Working()) * cmp.Or(c.Terminals, table.Hosts(0))
	}
	return len(c.Routing.Fabric().Hosts())
}

// sweepTraffic is the part of a case that an application decides.
func (a Application) sweepTraffic(c sim.Config) (sweep.Case, error) {
	t, err := a.TraceFor(c)
	if err != nil {
		return sweep.Case{}, err
	}
	hash := sha256.New()
	name := "synthetic " + string(a.Synthetic.Pattern)
	fmt.Fprintln(hash, a.Machine)
	if a.Trace == nil {
		fmt.Fprintln(hash, t)
	} else {
		name = t.String()
		err = mpi.Write(hash, (*mpi.Program)(t))
	}
	again := a.recall(c, t)
	return sweep.Case{
		Traffic:  oneLine(name),
		Inputs:   fmt.Sprintf("%x", hash.Sum(nil)),
		Memory:   t.Memory(),
		Workload: func(seed uint64) sim.Workload { return again().Replay(a.Machine, seed) },
	}, err
}

// recall gives t whenever it is asked. A synthetic trace that no run uses may be
// dropped and made again, so that a sweep does not hold those of all its cases.
func (a Application) recall(c sim.Config, t *trace.Trace) func() *trace.Trace {
	var mu sync.Mutex
	kept := weak.Make(t)
	return func() *trace.Trace {
		mu.Lock()
		defer mu.Unlock()
		t := kept.Value()
		if t == nil {
			t, _ = a.TraceFor(c) // it has succeeded before
			kept = weak.Make(t)
		}
		return t
	}
}
