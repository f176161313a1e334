package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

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
It then sets leased credits against their rivals at equal memory, on a full mesh,
a HyperX and a Dragonfly.

It writes each sweep as CSV and draws the plots, and says for each claim of the
paper whether the results show it. It takes about 20 CPU minutes, uses
all cores, and goes on from the folder's results after an interrupt.`,
		Example: `  boomgate study -o study
  boomgate study -n 8 --png
  boomgate study --quick -o glance`,
		Args: cobra.NoArgs,
	}
	var opt study.Options
	flags := cmd.Flags()
	flags.StringVarP(&opt.Folder, "output", "o", "study", "the `FOLDER` for the results and the plots")
	flags.IntSliceVarP(&opt.Routers, "routers", "n", nil, "only the mesh of 8 routers, or only that of 32 with the rivals")
	flags.BoolVar(&opt.Quick, "quick", false, "a few short runs on 8 routers, which show the files and prove little")
	flags.BoolVar(&opt.Fresh, "fresh", false, "start anew, and do not resume from the results in the -o folder")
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
		bar.finish()
		if errors.Is(err, context.Canceled) {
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
			tests++
			if claim.Seen {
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
		p.completions(n.Applications)
	}
	for _, c := range r.Contests {
		p.contest(c)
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

func (p *printer) completions(all []study.Completion) {
	p.heading("Cycles to complete, against UGAL's. The schemes of one lane have half its memory:")
	rows := []string{"application\t" + strings.Join(study.ComparedInApplications, "\t")}
	for _, c := range all {
		yardstick := c.Cycles[study.ComparedInApplications[0]]
		row := fmt.Sprintf("%s\t%.0f", c.Application, yardstick)
		for _, scheme := range study.ComparedInApplications[1:] {
			row += fmt.Sprintf("\t%+.1f%%", 100*(c.Cycles[scheme]/yardstick-1))
		}
		rows = append(rows, row)
	}
	p.columns(rows)
}

// contest marks a rival whose mean passes that of leases, on their memory, by more than chance.
func (p *printer) contest(c study.Contest) {
	const chance = 0.01
	p.heading("%s under %s traffic at load 1. The worst source, and in brackets the mean; * is ahead of leases on %d flits:", c.Network, c.Traffic, c.Memory)
	rows := []string{fmt.Sprintf("scheme\tlanes\t%d flits\t%d flits", c.Memory, 2*c.Memory)}
	ours := c.Entries[0].At(c.Memory)
	for i, e := range c.Entries {
		row := fmt.Sprintf("%s\t%d", e.Scheme, e.Lanes)
		for _, at := range []study.Throughput{e.At(c.Memory), e.At(2 * c.Memory)} {
			row += fmt.Sprintf("\t%.3f (%.3f)", at.AcceptedMin, at.Accepted)
			if at.Deadlocked {
				row += " deadlock"
			} else if i > 0 && at.Accepted > ours.Accepted+chance {
				row += " *"
			}
		}
		rows = append(rows, row)
	}
	p.columns(rows)
}
