package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/cmd/boomgate/internal/study"
	"github.com/boomgate/boomgate/internal/words"
)

func newStudy(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study [-o FOLDER]",
		Short: "Repeat the BoomGate paper's evaluation, and test its claims",
		Long: `Study simulates every scheme on 64 terminals (8×8) and on 1,024 (32×32): latency
against load under uniform and worst-case traffic, packet size, buffer size and
use, synthetic applications, and the time until the unsafe routing deadlocks.

It writes each sweep as CSV and draws the plots, and says for each claim of the
paper whether the results show it. It takes about a quarter of a CPU hour, uses
all cores, and goes on from the folder's results after an interrupt.`,
		Example: `  boomgate study -o study
  boomgate study -n 8 --png
  boomgate study --quick -o glance`,
		Args: cobra.NoArgs,
	}
	var opt study.Options
	flags := cmd.Flags()
	flags.StringVarP(&opt.Folder, "output", "o", "study", "the `FOLDER` for the results and the plots")
	flags.IntSliceVarP(&opt.Routers, "routers", "n", nil, "only the mesh of 8 routers, or only that of 32")
	flags.BoolVar(&opt.Quick, "quick", false, "a few short runs on 8 routers, which show the files and prove little")
	flags.BoolVar(&opt.Fresh, "fresh", false, "replace the folder's results, and do not go on from them")
	flags.BoolVar(&opt.PNG, "png", false, "draw PNG in place of SVG")
	jobsFlag(cmd, &opt.Workers)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		bar := new(sweepBar)
		opt.Progress = func(sweep string, done, tasks int) {
			if sweep != bar.what {
				bar.finish()
			}
			bar.what = sweep
			_ = bar.show(nil, done, tasks)
		}
		report, err := study.Run(cmd.Context(), opt)
		if bar.finish(); errors.Is(err, context.Canceled) {
			fmt.Fprintln(os.Stderr, "The results so far are saved; the same command goes on from them.")
		}
		if err != nil {
			return err
		}
		return a.answer(report, func(p *printer) { p.study(report, opt.Folder) })
	}
	return cmd
}

func (p *printer) study(r *study.Report, folder string) {
	seen, tests := 0, 0
	for _, n := range r.Networks {
		for _, claim := range n.Claims {
			if tests++; claim.Seen {
				seen++
			}
		}
	}
	p.headline(exitDone, "done", fmt.Sprintf("the paper's claims are seen in %d of %d tests", seen, tests))
	if r.Quick {
		p.line("  The runs of --quick are too short to trust.")
	}
	for _, n := range r.Networks {
		p.heading("%d×%d. Saturation point, and in brackets the worst source's throughput at load 1:", n.Routers, n.Routers)
		p.standings(n.Standings)
		p.line("")
		var rows []string
		for _, claim := range n.Claims {
			verdict := map[bool]string{true: "seen", false: "not seen"}[claim.Seen]
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s", verdict, claim.Traffic, claim.Claim, claim.Evidence))
		}
		p.columns(rows)
	}
	p.heading("With every detour allowed on one lane, at load 1:")
	for _, d := range r.Deadlock {
		times := ""
		if d.Deadlocked > 0 {
			times = fmt.Sprintf(", on average after %.0f to %.0f", d.Soonest, d.Latest)
		}
		p.line("  --detour %s: %d of %d runs deadlocked within %d cycles%s", d.Detour, d.Deadlocked, d.Runs, d.Cycles, times)
	}
	p.line("")
	p.wrote("the results and "+words.Count(len(r.Plots), "plot"), folder)
}

func (p *printer) standings(standings []study.Standing) {
	rows := []string{"scheme\tbuffer\tuniform\tnext-router\tworst"}
	for _, s := range standings {
		row := fmt.Sprintf("%s\t%d", s.Scheme, s.Buffer)
		for _, limit := range []study.Limit{s.Uniform, s.NextRouter, s.Worst} {
			row += fmt.Sprintf("\t%.2f (%.3f)", limit.Saturation, limit.AcceptedMin)
		}
		rows = append(rows, row)
	}
	p.columns(rows)
}
