package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/trace"
)

// workloadFlags replace open-loop traffic by a trace or a synthetic application.
type workloadFlags struct {
	boomgate.Application
	app     *app
	file    string
	changed func(flag string) bool
}

func addWorkloadFlags(cmd *cobra.Command, a *app) *workloadFlags {
	flags := cmd.Flags()
	w := &workloadFlags{app: a, changed: flags.Changed}
	w.Machine = trace.DefaultMachine()
	inputFlag(cmd, &w.file, "trace", "replay the MPI trace in this GOAL `FILE`, and report its completion time")
	choiceFlag(cmd, &w.Synthetic.Pattern, "workload", "replay a synthetic application", trace.Patterns()...)
	syntheticFlags(cmd, &w.Synthetic, "ranks of the synthetic application (default: one for each terminal)")
	flags.IntVar(&w.Machine.FlitBytes, "flit-bytes", w.Machine.FlitBytes, "bytes of a message that one flit carries")
	flags.Float64Var(&w.Machine.CycleNanos, "cycle-ns", w.Machine.CycleNanos, "nanoseconds of a trace that one cycle lasts")
	flags.Int64Var(&w.Machine.EagerBytes, "eager-bytes", w.Machine.EagerBytes, "the send of a message with more bytes than this waits until it is received")
	choiceFlag(cmd, &w.Machine.Placement, "placement", "how ranks are put on terminals", trace.Packed, trace.Spread, trace.Random)
	return w
}

// syntheticFlags adds the flags that size a synthetic application.
func syntheticFlags(cmd *cobra.Command, s *trace.Synthetic, ranksUsage string) {
	flags := cmd.Flags()
	flags.IntVar(&s.Ranks, "ranks", 0, ranksUsage)
	flags.Int64Var(&s.Bytes, "message-bytes", 1024, "bytes in a message of the synthetic application")
	flags.IntVar(&s.Iterations, "iterations", 1, "iterations of the synthetic application")
	flags.Int64Var(&s.Compute, "compute-ns", 0, "nanoseconds that the synthetic application computes in each iteration")
}

// resolve reads the trace. The application is nil if the flags ask for none.
func (w *workloadFlags) resolve(ctx context.Context) (_ *boomgate.Application, err error) {
	sizes := []string{"ranks", "message-bytes", "iterations", "compute-ns"}
	const needsWorkload = "sizes a synthetic application, and needs --workload"
	if w.file == "" && w.Synthetic.Pattern == "" {
		return nil, cmp.Or(w.refuse(needsWorkload, sizes...), w.refuse("needs --trace or --workload", "flit-bytes", "cycle-ns", "eager-bytes", "placement"))
	}
	if err := w.refuse("does not apply to a trace or a workload, which makes its own traffic and runs to its end",
		"traffic", "matrix", "load", "warmup", "cycles"); err != nil {
		return nil, err
	}
	if w.file == "" {
		return &w.Application, nil
	}
	if w.Synthetic.Pattern != "" {
		return nil, errors.New("give either --trace or --workload")
	}
	if err := w.refuse(needsWorkload, sizes...); err != nil {
		return nil, err
	}
	w.Trace, err = parseInput(ctx, w.app, w.file, trace.Read)
	return &w.Application, err
}

// refuse names the first of these flags that was given.
func (w *workloadFlags) refuse(reason string, flags ...string) error {
	for _, name := range flags {
		if w.changed(name) {
			return fmt.Errorf("--%s %s", name, reason)
		}
	}
	return nil
}

// traceFlags adds the flags that replace open-loop traffic by a closed-loop
// workload. If they were given, the function that it returns sets the
// Workload of an otherwise finished Config, and says in a few words what it is.
func traceFlags(cmd *cobra.Command, a *app) func(context.Context, *sim.Config) (what string, err error) {
	flags := addWorkloadFlags(cmd, a)
	return func(ctx context.Context, c *sim.Config) (string, error) {
		application, err := flags.resolve(ctx)
		if application == nil || err != nil {
			return "", err
		}
		t, err := untilInterrupt(ctx, func() (*trace.Trace, error) { return application.TraceFor(*c) })
		if err != nil {
			return "", err
		}
		c.Workload = t.Replay(application.Machine, c.Seed)
		return t.String(), nil
	}
}
