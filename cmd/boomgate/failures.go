package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/analysis/failures"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/verify"
)

// saveEvery is how much work a killed job loses at most.
const saveEvery = 30 * time.Second

type failuresCommand struct {
	*app
	opt     failures.Options
	reading boomgate.ReadOptions
	typed   []string // the flags that each case shares
	output  string
	fresh   bool
}

func newFailures(a *app) *cobra.Command {
	c := &failuresCommand{app: a}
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
		Args: needPaths("the files, the folder or the built-in topology to try"),
		RunE: c.run,
	}
	designFlags(cmd, &c.reading)
	flowControlFlag(cmd, &c.opt.FlowControl)
	flags := cmd.Flags()
	flags.VisitAll(func(f *pflag.Flag) { f.Value = remembered{Value: f.Value, name: f.Name, typed: &c.typed} })
	flags.IntVar(&c.opt.Cables, "dead-cables", 0, "`K` cables fail at a time (default: one, unless routers fail)")
	flags.IntVar(&c.opt.Routers, "dead-routers", 0, "`K` routers fail at a time, and their hosts take no part")
	flags.BoolVar(&c.opt.Repair, "repair", false, "repair the tables in each case, as \"route --repair\" does")
	c.opt.MaxCases = failures.DefaultMaxCases
	flags.Var(countFlag{&c.opt.MaxCases}, "max-cases", "try at most `N` cases, drawn at random if there are more")
	flags.Uint64Var(&c.opt.Seed, "seed", 1, "seed of the sample that --max-cases draws")
	shardFlags(cmd, &c.opt.Shard, &c.opt.Shards)
	flags.IntVarP(&c.opt.Workers, "jobs", "j", 0, "cases at a time (default: one for each core)")
	flags.StringVarP(&c.output, "output", "o", "", "save the results in this `FILE`, as JSON")
	flags.BoolVar(&c.fresh, "fresh", false, "start anew, and do not resume from the results in the -o file")
	cmd.AddCommand(newFailuresMerge(a))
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
	c.opt.Command = func(failed []string) string { return c.command(paths, failed) }
	study, err := untilInterrupt(ctx, func() (*failures.Study, error) { return boomgate.Failures(ctx, paths, c.reading, c.opt) })
	if err != nil {
		return err
	}
	for _, file := range study.Files() {
		if err := c.spare(file.Path); err != nil {
			return err
		}
	}
	var earlier *failures.Results
	if info, err := os.Stat(c.output); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !c.fresh {
		if earlier, err = textio.ParseFile(c.output, failures.Read); err != nil {
			return fmt.Errorf("%w; --fresh replaces that file", err)
		}
	}
	bar := newProgress(int64(study.Cases()), "verifying")
	saved := time.Now()
	results, err := study.Run(ctx, earlier, func(r *failures.Results) error {
		bar.Set(int64(r.Cases))
		if c.output == "" || c.output == safefile.Stdout || time.Since(saved) < saveEvery {
			return nil
		}
		saved = time.Now()
		return safefile.Write(ctx, c.output, withFlags(r.Write))
	})
	_ = bar.Finish()
	if errors.Is(err, failures.ErrOtherStudy) {
		return fmt.Errorf("%s: %w; --fresh replaces them", c.output, err)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return c.answerFailures(context.WithoutCancel(ctx), results, c.output, results.Unfinished())
}

// command repeats one case.
func (c *failuresCommand) command(paths, failed []string) string {
	line := []string{"boomgate", "verify"}
	if c.opt.Repair {
		line = []string{"boomgate", "route", "--repair"}
	}
	var list strings.Builder
	out := csv.NewWriter(&list)
	_ = out.Write(failed)
	out.Flush()
	if len(failed) == 0 {
		return words.Shell(line, paths, c.typed)
	}
	return words.Shell(line, paths, c.typed, []string{"--fail=" + strings.TrimSuffix(list.String(), "\n")})
}

func newFailuresMerge(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "merge FILE…",
		Short:   "Join the shards of a study of failures",
		Example: `  boomgate failures merge part*.json -o all.json`,
		Args:    needPaths("the files that failures wrote"),
	}
	output := cmd.Flags().StringP("output", "o", "", "save the results in this `FILE`, as JSON")
	partial := cmd.Flags().Bool("partial", false, "go on even if some results are missing")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := a.willWrite(*output); err != nil {
			return err
		}
		var all *failures.Results
		for _, path := range paths {
			part, err := parseInput(cmd.Context(), a, path, failures.Read)
			if err != nil {
				return err
			}
			if all == nil {
				all = part
			} else if err := all.Merge(part); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		if all.Missing() && !*partial {
			return fmt.Errorf("some of the %d shards are missing or unfinished. Run them again, which skips what is done, or give --partial", all.Shards[0].Of)
		}
		return a.answerFailures(cmd.Context(), all, *output, all.Missing())
	}
	return cmd
}

func (a *app) answerFailures(ctx context.Context, r *failures.Results, output string, unfinished bool) error {
	if output != "" {
		if err := safefile.Write(ctx, output, withFlags(r.Write)); err != nil {
			return err
		}
	}
	code := exitDone
	if r.Verdict == verify.Broken || r.Verdict == verify.Deadlock {
		code = exitRefuted
	} else if !r.ProvesItsShards() || unfinished {
		code = exitUndecided
	}
	return a.conclude(code, r, func(p *printer) {
		p.failures(r)
		p.wrote("the results", output)
	})
}

func (p *printer) failures(r *failures.Results) {
	var dead, counts []string
	if r.DeadCables > 0 {
		dead = append(dead, words.Count(r.DeadCables, "cable"))
	}
	if r.DeadRouters > 0 {
		dead = append(dead, words.Count(r.DeadRouters, "router"))
	}
	for _, verdict := range []verify.Verdict{verify.DeadlockFree, verify.Deadlock, verify.Broken, verify.Undecided} {
		if r.Counts[verdict] > 0 {
			counts = append(counts, fmt.Sprint(r.Counts[verdict], " ", verdict))
		}
	}
	summary := fmt.Sprintf("%s with %s failed: %s",
		words.Count(r.Cases, "case"), strings.Join(dead, " and "), cmp.Or(strings.Join(counts, ", "), "none"))
	if r.Intact.Verdict != verify.DeadlockFree {
		summary += "; with nothing failed, " + r.Intact.Reason
	}
	p.headline(exitFor(&verify.Result{Verdict: r.Verdict}), string(r.Verdict), summary)
	if r.Sampled {
		p.field("sampled", "from %s cases, with seed %d; that proves nothing of the others", r.Possible, r.Seed)
	}
	for i := 0; r.Missing() && i < min(len(r.Shards), shown); i++ {
		s := r.Shards[i]
		p.field("only a part", "shard %d/%d has done %d of its %s", s.Shard, s.Of, s.Done, words.Count(s.Cases, "case"))
	}
	p.field("routes", "%s in each case; with nothing failed the verdict is %s", r.Routes, r.Intact.Verdict)
	p.field("covers", "%s", r.Covers)
	p.assumptions(r.Assumptions, r.PassedOver...)
	for _, group := range []struct {
		verdict verify.Verdict
		does    string
	}{{verdict: verify.Deadlock, does: "deadlock"}, {verdict: verify.Broken, does: "cut traffic off"}, {verdict: verify.Undecided, does: "are undecided"}} {
		sets := slices.DeleteFunc(slices.Clone(r.Smallest), func(c failures.Case) bool { return c.Verdict != group.verdict })
		if len(sets) > 0 {
			p.heading("The smallest sets that %s:", group.does)
		}
		for _, c := range sets[:min(len(sets), shown)] {
			p.failureCase(c, c.Reason)
		}
		p.more(len(sets), shown)
	}
	if c := r.Busiest; c != nil {
		p.heading("The worst load, of the cases that deliver everything:")
		text := fmt.Sprintf("%g paths on a channel", c.Load)
		if r.Intact.Load > 0 {
			text += fmt.Sprintf(", against %g with nothing failed", r.Intact.Load)
		}
		p.failureCase(*c, text)
	}
}

func (p *printer) failureCase(c failures.Case, text string) {
	p.line("  %s: %s", cmp.Or(strings.Join(c.Failed, " and "), "nothing failed"), text)
	if c.UpDown != "" {
		p.line("      with routes that go only up and then down: %s", c.UpDown)
	}
	p.line("      %s", c.Command)
}
