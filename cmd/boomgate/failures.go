package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/analysis/failures"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/verify"
)

// saveEvery is how much work a killed job loses at most.
const saveEvery = 30 * time.Second

const failuresOutputUsage = "save the results in this `FILE`, as JSON"

type failuresCommand struct {
	*app
	opt     failures.Options
	reading boomgate.ReadOptions
	typed   []string // the flags that each case shares
	output  string
	fresh   bool
}

func newFailures(a *app) *cobra.Command {
	c := &failuresCommand{app: a, opt: failures.Options{MaxCases: failures.DefaultMaxCases}}
	cmd := &cobra.Command{
		Use:   "failures NETWORK…",
		Short: "Verify a design under every set of failed cables or routers",
		Long: `Failures verifies a design once for every set of K cables or routers that could fail
together, and lists the smallest sets that deadlock or cut traffic off. A routing by name
or a script is run anew in each case, and the routes of an Ethernet capture settle anew.
Tables stay as they are, unless --repair is given.

With -o the results are saved as they come, and the same command goes on from them.

Exit status: 1 if a case, or the design as it stands, deadlocks or is broken; else 3 if
one is undecided, or the cases were sampled or interrupted; else 0. 2 is bad input.`,
		Example: `  boomgate failures fattree:4,2 --routing ecmp --dead-cables 2
  boomgate failures dumps --dead-routers 1 --repair
  boomgate failures dumps --dead-cables 2 --repair --shard 3/8 -o part3.json
  boomgate failures merge part*.json`,
		Args: needArgs("the files, the folder or the built-in topology to try"),
		RunE: c.run,
	}
	cmd.AddCommand(newFailuresMerge(a))

	designFlags(cmd, &c.reading)
	flowControlFlag(cmd, &c.opt.FlowControl, flowControlUsage)
	// Each case comes with a command that repeats it, with the flags above.
	rememberFlags(cmd, &c.typed)

	flags := cmd.Flags()
	flags.IntVar(&c.opt.Cables, "dead-cables", 0, "`K` cables fail at a time (default: one, unless routers fail)")
	flags.IntVar(&c.opt.Routers, "dead-routers", 0, "`K` routers fail at a time, and their hosts take no part")
	repairFlag(cmd, &c.opt.Repair, "repair the tables in each case, as \"route --repair\" does")
	flags.Var(count{&c.opt.MaxCases}, "max-cases", "try at most `N` cases, drawn at random if there are more")
	seedFlag(cmd, &c.opt.Seed, "seed of the sample that --max-cases draws")

	shardFlag(cmd, &c.opt.Shard, &c.opt.Shards)
	jobsFlag(cmd, &c.opt.Workers, "cases")
	outputFlag(cmd, &c.output, failuresOutputUsage)
	freshFlag(cmd, &c.fresh, "file")
	return cmd
}

func (c *failuresCommand) run(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	if c.opt.Cables == 0 && c.opt.Routers == 0 && cmd.Flags().Changed("dead-cables") {
		return errors.New("nothing would fail; `boomgate verify` judges the design as it is")
	}
	if err := c.willWrite(c.output); err != nil {
		return err
	}

	c.opt.Command = func(failed []string) string { return c.commandLine(paths, failed) }
	cases, err := untilInterrupt(ctx, func() (*failures.Analysis, error) {
		return failures.Load(ctx, paths, c.reading, c.opt)
	})
	if err != nil {
		return err
	}
	for _, file := range cases.Files() {
		if err := c.spare(file.Path); err != nil {
			return err
		}
	}

	results, err := c.verifyCases(ctx, cases)
	if errors.Is(err, failures.ErrOtherAnalysis) {
		return fmt.Errorf("%s: %w; --fresh replaces them", c.output, err)
	}
	// What was done before an interrupt is saved and printed.
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return c.answerFailures(context.WithoutCancel(ctx), results, c.output, results.Unfinished())
}

// verifyCases goes on from the results in the -o file, and saves them there now and then.
func (c *failuresCommand) verifyCases(ctx context.Context, cases *failures.Analysis) (*failures.Results, error) {
	earlier, err := c.earlierResults()
	if err != nil {
		return nil, err
	}

	bar := newProgress(int64(cases.Cases()), "verifying")
	defer bar.finish()

	resumable := c.output != "" && c.output != safefile.Stdout
	saved := time.Now()
	return cases.Run(ctx, earlier, func(soFar *failures.Results) error {
		bar.set(int64(soFar.Cases))
		if !resumable || time.Since(saved) < saveEvery {
			return nil
		}
		saved = time.Now()
		return safefile.Write(ctx, c.output, withFlags(soFar.Write))
	})
}

// earlierResults is nil if there are none to go on from.
func (c *failuresCommand) earlierResults() (*failures.Results, error) {
	info, err := os.Stat(c.output)
	hasContent := err == nil && info.Mode().IsRegular() && info.Size() > 0
	if c.fresh || !hasContent {
		return nil, nil
	}

	earlier, err := textio.ParseFile(c.output, failures.Read)
	if err != nil {
		return nil, fmt.Errorf("%w; --fresh replaces that file", err)
	}
	return earlier, nil
}

// commandLine repeats one case.
func (c *failuresCommand) commandLine(paths, failed []string) string {
	command := []string{"boomgate", "verify"}
	if c.opt.Repair {
		command = []string{"boomgate", "route", "--repair"}
	}
	var fail []string
	if len(failed) > 0 {
		fail = []string{"--fail=" + joinNames(failed)}
	}
	return words.Shell(command, paths, c.typed, fail)
}

type failuresMergeCommand struct {
	*app
	output  string
	partial bool
}

func newFailuresMerge(a *app) *cobra.Command {
	c := &failuresMergeCommand{app: a}
	cmd := &cobra.Command{
		Use:     "merge FILE…",
		Short:   "Join the shards of a study of failures",
		Example: `  boomgate failures merge part*.json -o all.json`,
		Args:    needArgs("the files that failures wrote"),
		RunE:    c.run,
	}
	outputFlag(cmd, &c.output, failuresOutputUsage)
	partialFlag(cmd, &c.partial)
	return cmd
}

func (c *failuresMergeCommand) run(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	if err := c.willWrite(c.output); err != nil {
		return err
	}

	all, err := parseInput(ctx, c.app, paths[0], failures.Read)
	if err != nil {
		return err
	}
	for _, path := range paths[1:] {
		part, err := parseInput(ctx, c.app, path, failures.Read)
		if err != nil {
			return err
		}
		if err := all.Merge(part); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}

	if all.Missing() && !c.partial {
		return fmt.Errorf("some of the %d shards are missing or unfinished. "+
			"Run them again, which skips what is done, or give --partial", all.Shards[0].Of)
	}
	return c.answerFailures(ctx, all, c.output, all.Missing())
}

// answerFailures saves and prints results. Unfinished ones prove nothing.
func (a *app) answerFailures(ctx context.Context, r *failures.Results, output string, unfinished bool) error {
	if err := writeIfNamed(ctx, output, withFlags(r.Write)); err != nil {
		return err
	}

	code := exitDone
	if r.Verdict == verify.Broken || r.Verdict == verify.Deadlock {
		code = exitRefuted
	} else if unfinished || !r.ProvesItsShards() {
		code = exitUndecided
	}
	return a.conclude(code, r, func(p *printer) {
		p.failures(r)
		p.wrote("the results", output)
	})
}
