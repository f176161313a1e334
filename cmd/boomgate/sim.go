package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/verify"
)

func newSim(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sim (-n N -c C --routing R | NETWORK…)",
		Short: "Simulate a routing flit by flit",
		Long: `Sim runs traffic over a full mesh, or over any fabric that "verify" reads, in a
cycle-level model of BookSim 2's router. It reports throughput and latency, or
the packets of a deadlock.

Traffic patterns:

  uniform               any terminal, the sender included
  next-router, shift:K  the terminals of the next router, or of the one K further on
  neighbor, tornado     those of the router one step, or almost halfway, further in every dimension
  next-group            the terminals of the next group of a Dragonfly
  complement, transpose, bit-reversal, shuffle
                        the usual permutations of the terminals
  permutation, router-permutation
                        a random one of the terminals, or of the routers
  hotspot[:SHARE[:T]]   that share (0.1) goes to terminal T (the first), the rest is uniform
  worst                 the permutation of routers that leaves a table the fewest paths

Exit status: 0 done, 1 deadlock or lost packets, 2 bad input, 3 --provoke found no deadlock.`,
		Example: `  boomgate sim -n 16 -c 16 --routing ugal --load 0.4
  boomgate sim -n 8 -c 8 --routing brinr --ofc leased --buffer 48 --traffic next-router --load 1
  boomgate sim dragonfly:8,4 --hosts 4 --routing ugal --global-latency 100 --buffer 256
  boomgate sim -n 8 -c 8 --routing unsafe --detour always --load 1
  boomgate sim --table table.json -c 32 --traffic worst --packet 4
  boomgate sim torus:4x4 --routing updown --hosts 2
  boomgate sim --provoke /var/log/opensm-dumps`,
	}
	flags := addSimFlags(cmd, a)
	addWorkload := traceFlags(cmd, a)
	cmd.Flags().BoolVar(&flags.Detail, "channels", false, "report the load and the buffer use of every channel")
	provoke := cmd.Flags().Bool("provoke", false, "verify the network, and send the traffic of its dependency cycle until it deadlocks")
	for _, name := range []string{"traffic", "matrix", "class", "load", "detour", "ofc"} {
		cmd.MarkFlagsMutuallyExclusive("provoke", name)
	}
	groupSimFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		ctx := cmd.Context()
		c, design, err := flags.resolve(ctx, paths)
		if err != nil {
			return err
		}
		traffic, err := addWorkload(ctx, &c)
		switch {
		case err != nil:
			return err
		case *provoke && c.Workload != nil:
			return errors.New("--provoke makes its own traffic, and takes no workload")
		case *provoke && design == nil:
			return errors.New("--provoke needs files, or a built-in topology such as fullmesh:8, in place of -n")
		case *provoke:
			return a.provoke(ctx, design, c)
		case c.Workload == nil && c.Matrix != nil:
			traffic = fmt.Sprintf("the matrix %s at load %g", flags.matrix, c.Load)
		case c.Workload == nil:
			traffic = fmt.Sprintf("%s at load %g", c.Traffic, c.Load)
		}
		s, err := simulateWithProgress(ctx, c)
		if err != nil {
			return err
		}
		result := struct {
			Traffic string `json:"traffic"`
			*boomgate.Simulation
			PassedOver []string `json:"passed_over,omitempty"`
		}{Traffic: traffic, Simulation: s}
		if design != nil {
			s.Assumptions = withCaveats(design, s.Assumptions)
			result.PassedOver = design.PassedOver
		}
		if flags.changed("link-latency") && (c.LinkLatency < s.LinkLatencyMin || c.LinkLatency > s.LinkLatencyMax) {
			s.Assumptions = append(s.Assumptions, "--link-latency applies to no link, as the files state every latency")
		}
		return a.conclude(exitForRun(s.Result), result, func(p *printer) { p.simulation(s, c, flags.reading.Routing, traffic, result.PassedOver) })
	}
	return cmd
}

// withCaveats puts first what the files of a design leave unsaid.
func withCaveats(design *boomgate.Design, others []string) []string {
	all := design.Scope.Assumptions()
	return append(all, slices.DeleteFunc(others, func(other string) bool { return slices.Contains(all, other) })...)
}

func simulateWithProgress(ctx context.Context, c sim.Config) (*boomgate.Simulation, error) {
	total := int64(c.Warmup + c.Cycles)
	if c.Workload != nil {
		total = unknownTotal
	}
	bar := newProgress(total, "simulating")
	defer bar.finish()
	c.Progress = bar.set
	return boomgate.Simulate(ctx, c)
}

func exitForRun(r *sim.Result) exitCode {
	if r.Deadlocked || r.Dropped > 0 {
		return exitRefuted
	}
	return exitDone
}

func (a *app) provoke(ctx context.Context, design *boomgate.Design, c sim.Config) error {
	attempt, err := boomgate.Provoke(ctx, design, c)
	if err != nil {
		return err
	}
	code := exitUndecided
	switch {
	case attempt.Verdict == verify.DeadlockFree:
		code = exitDone
	case attempt.Verdict == verify.Broken, attempt.Deadlocked && !attempt.Unsettled:
		code = exitRefuted
	}
	return a.conclude(code, attempt, func(p *printer) { p.provocation(attempt, code) })
}
