package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/cmd/boomgate/internal/sweepfile"
	"github.com/boomgate/boomgate/internal/analysis/sweepplan"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

type sweepCommand struct {
	*app
	flags *sweepFlags
	opt   sweep.Options
	out   sweepOutputs
}

func newSweep(a *app) *cobra.Command {
	c := &sweepCommand{app: a}
	cmd := &cobra.Command{
		Use:   "sweep (-n N --routing R,… | --table FILE… | NETWORK…)",
		Short: "Simulate many settings on all cores, and draw the curves",
		Long: `Sweep takes the flags of "sim" with lists and ranges, and measures a curve of
latency and throughput against load for each combination.

  min,ugal,brinr   a list        0.1:0.9:0.2   from, to and step
  1:5              a step of 1   16:512:x2     from, to and factor

With -o the results are saved as they come, and the same command goes on from
them after an interrupt. They do not depend on the number of cores or shards.

Exit status: 0 done, 1 a run deadlocked or lost packets, 2 bad input, 3 interrupted.`,
		Example: `  boomgate sweep -n 8 --routing min,val,ugal --traffic uniform,next-router --plot curves.svg
  boomgate sweep -n 16 --routing ugal,brinr --ofc off,dynamic --buffer 128 --seeds 5 -o results.csv
  boomgate sweep --table table.json --ofc dynamic --load 1 --buffer 32:512:x2 --plot buffers.png
  boomgate sweep torus:4x4 --routing updown,balanced --hosts 2
  boomgate sweep -n 32 --routing val,ugal,tera --shard 2/8 -o part2.json
  boomgate sweep merge part*.json -o results.csv --plot curves.svg`,
		Args: cobra.ArbitraryArgs,
		RunE: c.run,
	}
	cmd.AddCommand(newSweepMerge(a))

	c.flags = addSweepFlags(cmd, a)
	c.out.addFlags(cmd)
	shardFlag(cmd, &c.opt.Shard, &c.opt.Shards)
	jobsFlag(cmd, &c.opt.Workers, "simulations")
	freshFlag(cmd, &c.out.file.Fresh, "file")
	groupSimFlags(cmd)
	return cmd
}

func (c *sweepCommand) run(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	if err := c.out.prepare(c.app); err != nil {
		return err
	}
	plan, err := c.flags.plan(cmd, paths)
	if err != nil {
		return err
	}

	notes := listenToRuns(plan)
	bar := new(sweepBar)
	c.opt.Progress = func(_ *sweep.Results, done, tasks int) error {
		bar.show("", done, tasks)
		return nil
	}
	results, err := c.out.file.Run(ctx, plan, c.opt)
	bar.finish()
	interrupted := results != nil && errors.Is(err, context.Canceled)
	if err != nil && !interrupted {
		return err
	}

	outcome := sweepOutcome{
		Results:     results,
		resumed:     bar.doneAtStart,
		interrupted: interrupted,
		shard:       c.opt.Shard,
		shards:      c.opt.Shards,
		assumptions: notes.withThoseOf(c.flags.Designs),
	}
	// The JSON is a file of results, which has no place for assumptions.
	if c.json {
		for _, assumption := range outcome.assumptions {
			fmt.Fprintln(os.Stderr, "assumes:", printable(assumption))
		}
	}
	return c.out.answer(ctx, c.app, outcome)
}

// runNotes is the set of what the runs of a sweep took on trust or left out.
type runNotes struct{ seen sync.Map }

func listenToRuns(plan *sweep.Plan) *runNotes {
	notes := new(runNotes)
	simulate := plan.Simulate
	plan.Simulate = func(ctx context.Context, c sim.Config) (*sim.Result, error) {
		r, err := simulate(ctx, c)
		if err != nil {
			return nil, err
		}
		for _, note := range r.Notes {
			notes.seen.Store(note, true)
		}
		return r, nil
	}
	return notes
}

// withThoseOf lists the notes, and what the files of the designs leave unsaid.
func (n *runNotes) withThoseOf(designs []sweepplan.NamedDesign) []string {
	var all []string
	for note := range n.seen.Range {
		all = append(all, note.(string))
	}
	slices.Sort(all)

	for _, d := range designs {
		all = withCaveats(d.Design, all)
		if d.PassedOver != nil {
			all = append(all, "these are no part of the design: "+listOf(baseNames(d.PassedOver)))
		}
	}
	return all
}

// sweepBar shows the progress of one sweep after another.
type sweepBar struct {
	bar         *progress
	name        string
	doneAtStart int
}

func (s *sweepBar) show(name string, done, tasks int) {
	if name != s.name {
		s.finish()
		s.name = name
	}
	if s.bar == nil {
		s.bar = newProgress(int64(max(tasks-done, 1)), "simulating "+name)
		s.doneAtStart = done
	}
	s.bar.set(int64(done - s.doneAtStart))
}

func (s *sweepBar) finish() {
	if s.bar != nil {
		s.bar.finish()
	}
	s.bar = nil
}

type sweepMergeCommand struct {
	*app
	out     sweepOutputs
	partial bool
}

func newSweepMerge(a *app) *cobra.Command {
	c := &sweepMergeCommand{app: a}
	cmd := &cobra.Command{
		Use:   "merge FILE…",
		Short: "Join the shards of a sweep, or convert or draw saved results",
		Example: `  boomgate sweep merge part*.json -o results.csv
  boomgate sweep merge results.csv --plot tail.svg --y latency_p99`,
		Args: needArgs("the files that sweep wrote"),
		RunE: c.run,
	}
	c.out.addFlags(cmd)
	partialFlag(cmd, &c.partial)
	return cmd
}

func (c *sweepMergeCommand) run(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	if err := c.out.prepare(c.app); err != nil {
		return err
	}
	if err := c.spare(paths...); err != nil {
		return err
	}

	results, err := untilInterrupt(ctx, func() (*sweep.Results, error) { return sweepfile.Merge(paths) })
	if err != nil {
		return err
	}
	missing := results.Tasks - results.Done()
	if missing > 0 && !c.partial {
		return fmt.Errorf("the files lack %d of the sweep's %d tasks: a shard is missing or unfinished. "+
			"Run the shards again, which skips what is done, or give --partial", missing, results.Tasks)
	}

	if err := c.out.file.Save(ctx, results); err != nil {
		return err
	}
	return c.out.answer(ctx, c.app, sweepOutcome{Results: results})
}

// withCaveats puts first what the files of a design leave unsaid.
func withCaveats(design *route.Design, others []string) []string {
	caveats := design.Scope.Assumptions()
	isCaveat := func(other string) bool { return slices.Contains(caveats, other) }
	return append(caveats, slices.DeleteFunc(others, isCaveat)...)
}
