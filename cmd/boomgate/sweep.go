package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/cmd/boomgate/internal/sweepfile"
	"github.com/boomgate/boomgate/internal/report"
	"github.com/boomgate/boomgate/internal/report/chart"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

func newSweep(a *app) *cobra.Command {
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
	}
	cmd.AddCommand(newSweepMerge(a))
	flags := addSweepFlags(cmd, a)
	out := addSweepOutputs(cmd)
	var opt sweep.Options
	shardFlag(cmd, &opt.Shard, &opt.Shards)
	jobsFlag(cmd, &opt.Workers, "simulations")
	freshFlag(cmd, &out.file.Fresh, "file")
	groupSimFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := out.prepare(a); err != nil {
			return err
		}
		plan, err := flags.plan(cmd, paths)
		if err != nil {
			return err
		}
		bar := new(sweepBar)
		opt.Progress = func(_ *sweep.Results, done, tasks int) error {
			bar.show("", done, tasks)
			return nil
		}
		assumptions := gatherNotes(plan, flags.Designs)
		results, err := out.file.Run(cmd.Context(), plan, opt)
		bar.finish()
		if results == nil || err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
		outcome := sweepOutcome{
			Results:     results,
			resumed:     bar.first,
			interrupted: err != nil,
			shard:       opt.Shard,
			shards:      opt.Shards,
			assumptions: assumptions(),
		}
		// The JSON is a file of results, which has no place for them.
		for i := 0; a.json && i < len(outcome.assumptions); i++ {
			fmt.Fprintln(os.Stderr, "assumes:", printable(outcome.assumptions[i]))
		}
		return out.answer(cmd.Context(), a, outcome)
	}
	return cmd
}

// gatherNotes listens to the runs of a plan. It gives a way to ask what they and their designs took on trust or left out.
func gatherNotes(plan *sweep.Plan, designs []boomgate.NamedDesign) func() []string {
	var notes sync.Map
	simulate := plan.Simulate
	plan.Simulate = func(ctx context.Context, c sim.Config) (*sim.Result, error) {
		r, err := simulate(ctx, c)
		for i := 0; err == nil && i < len(r.Notes); i++ {
			notes.Store(r.Notes[i], true)
		}
		return r, err
	}
	return func() (all []string) {
		for note := range notes.Range {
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
}

func newSweepMerge(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge FILE…",
		Short: "Join the shards of a sweep, or convert or draw saved results",
		Example: `  boomgate sweep merge part*.json -o results.csv
  boomgate sweep merge results.csv --plot tail.svg --y latency_p99`,
		Args: needArgs("the files that sweep wrote"),
	}
	out := addSweepOutputs(cmd)
	partial := new(bool)
	partialFlag(cmd, partial)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		ctx := cmd.Context()
		if err := cmp.Or(out.prepare(a), a.spare(paths...)); err != nil {
			return err
		}
		results, err := untilInterrupt(ctx, func() (*sweep.Results, error) { return sweepfile.Merge(paths) })
		if err != nil {
			return err
		}
		if missing := results.Tasks - results.Done(); missing > 0 && !*partial {
			return fmt.Errorf("the files lack %d of the sweep's %d tasks: a shard is missing or unfinished. Run the shards again, which skips what is done, or give --partial", missing, results.Tasks)
		}
		if err := out.file.Save(ctx, results); err != nil {
			return err
		}
		return out.answer(ctx, a, sweepOutcome{Results: results})
	}
	return cmd
}

// sweepOutputs are the files that a sweep's results go to.
type sweepOutputs struct {
	file   sweepfile.File
	format boomgate.Format
	plot   string
	view   report.View
}

func addSweepOutputs(cmd *cobra.Command) *sweepOutputs {
	out := new(sweepOutputs)
	figure := new(string)
	outputFlag(cmd, &out.file.Path, "write the results to this `FILE`, as JSON or CSV; - is standard output")
	formatFlag(cmd, &out.format, "the format of the -o file, if its name does not tell", boomgate.JSON, boomgate.CSV)
	cmd.Flags().StringVar(&out.plot, "plot", "", "draw the curves in this `FILE`, which ends in .svg or .png")
	choiceFlag(cmd, &out.view.X, "x", "the horizontal axis of --plot", report.XNames()...)
	choiceFlag(cmd, figure, "y", "the figures that --plot draws", sweep.FigureNames()...)
	takeWords(cmd, "y", figure, &out.view.Y)
	return out
}

// prepare checks the files before the work.
func (out *sweepOutputs) prepare(a *app) error {
	switch out.format {
	case "":
	case boomgate.JSON:
		out.file.Format = sweepfile.JSON
	case boomgate.CSV:
		out.file.Format = sweepfile.CSV
	default:
		return fmt.Errorf("--format %s is for route tables; the results of a sweep are json or csv", out.format)
	}

	if out.file.Path == "" && out.file.Format != "" && !a.json {
		out.file.Path = safefile.Stdout
	}
	if out.file.Path != safefile.Stdout && chart.CheckPath(out.file.Path) == nil {
		if out.plot != "" || out.file.Format != "" {
			return fmt.Errorf("beside --plot or --format, -o names a file of results in JSON or CSV, not %s", out.file.Path)
		}
		out.plot, out.file.Path = out.file.Path, ""
	}
	switch {
	case out.plot == "" && (out.view.X != "" || out.view.Y != nil):
		return errors.New("--x and --y choose the axes of a plot, and need --plot")
	case out.plot != "":
		if err := chart.CheckPath(out.plot); err != nil {
			return err
		}
	}
	return a.willWrite(out.file.Path, out.plot)
}

// answer draws the plot and prints the results, which are printed even if the plot fails.
func (out *sweepOutputs) answer(ctx context.Context, a *app, o sweepOutcome) error {
	var plotErr error
	if o.interrupted || len(o.Curves) == 0 {
		out.plot = ""
	} else if out.plot != "" {
		plotErr = out.draw(ctx, o.Results)
		if plotErr != nil {
			out.plot = ""
		}
	}
	if err := errors.Join(a.answer(o.Results, func(p *printer) { p.sweep(o, out) }), plotErr); err != nil {
		return err
	}
	return o.code()
}

func (out *sweepOutputs) draw(ctx context.Context, results *sweep.Results) error {
	figure, err := report.Plot(results.Curves, out.view)
	if err != nil {
		return err
	}
	return figure.Save(ctx, out.plot)
}

// sweepBar shows the progress of one sweep after another.
type sweepBar struct {
	bar   *progress
	what  string
	first int // tasks that were done at the start
}

func (s *sweepBar) show(what string, done, tasks int) {
	if what != s.what {
		s.finish()
		s.what = what
	}
	if s.bar == nil {
		s.bar = newProgress(int64(max(tasks-done, 1)), "simulating "+what)
		s.first = done
	}
	s.bar.set(int64(done - s.first))
}

func (s *sweepBar) finish() {
	if s.bar != nil {
		s.bar.finish()
	}
	s.bar = nil
}
