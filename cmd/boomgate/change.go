package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/analysis/change"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

func newChange(a *app) *cobra.Command {
	var reading boomgate.ReadOptions
	var opt change.Options
	var folder string
	cmd := &cobra.Command{
		Use:   "change NETWORK… (--to TABLES | --drain LIST) [-o FOLDER]",
		Short: "Prove a change of tables safe under traffic, or plan it in stages",
		Long: `Two tables that are each deadlock-free can deadlock while one replaces the other.
Change proves the swap safe for any order in which entries change, with packets of
both in flight, or shows the mix that deadlocks.

With -o it writes stages, each safe in any order after the one before, and evidence
for "check". With --drain it picks new tables that avoid some cables or switches.

Exit status: 0 safe at once, or a proved plan was written; 1 refuted; 2 bad input; 3 undecided.`,
		Example: `  boomgate change dumps --to new.lfts
  boomgate change dumps --drain spine-3 -o window
  boomgate check window/evidence.json dumps`,
		Args: needPaths("the network with its present tables"),
	}
	cmd.Flags().StringArrayVar(&opt.To, "to", nil, "the new tables: a `FILE` or folder; may be repeated")
	listFlagOf(cmd, &opt.Drain, "drain", "take all traffic off a `LIST` of cables and routers, named as for --fail")
	cmd.Flags().BoolVar(&opt.Direct, "direct", false, "use only entries of the two tables, and pause traffic where that is not enough")
	cmd.Flags().Var(countFlag{&opt.Effort}, "effort", "allow planning `N` times its usual work, which takes some seconds")
	cmd.Flags().StringVarP(&folder, "output", "o", "", "write the stages and their evidence into this `FOLDER`")
	routingFlags(cmd, &reading)
	hostsFlag(cmd, &reading.Hosts)
	readFlags(cmd, &reading)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if folder == safefile.Stdout {
			return errors.New("the stages are several files, so -o names a folder")
		}
		if err := change.CheckFolder(folder); err != nil {
			return err
		}
		if !a.json {
			opt.Judged = func(r *change.Result) { _ = a.say(func(p *printer) { p.change(r) }) }
		}
		r, err := untilInterrupt(cmd.Context(), func() (*change.Result, error) { return boomgate.Change(cmd.Context(), paths, reading, opt) })
		if err != nil {
			return err
		}
		code := exitFor(&verify.Result{Verdict: r.Verdict})
		if folder != "" && r.Stages > 0 {
			code, err = exitDone, r.Save(cmd.Context(), folder)
			if err != nil {
				return err
			}
		}
		return a.conclude(code, r, func(p *printer) { p.stages(r, folder) })
	}
	return cmd
}

func (p *printer) change(r *change.Result) {
	p.headline(exitFor(&verify.Result{Verdict: r.Verdict}), string(r.Verdict), r.Reason)
	p.field("alone", "the old routes are %s, and the new ones %s", r.Before, r.After)
	if r.Changed > 0 {
		p.field("changed", "%d of the tables' entries", r.Changed)
	}
	p.field("covers", "%s", r.Covers)
	p.assumptions(r.Assumptions, r.PassedOver...)
	if len(r.Cycle) > 0 {
		p.heading("Each channel waits for the next:")
		p.steps(new(verify.Result), r.Cycle)
	}
	if len(r.Mix) > 0 {
		p.heading("The entries that these packets meet:")
	}
	for _, e := range r.Mix[:min(len(r.Mix), stepsShown)] {
		p.line("  %s: %s", e.Tables, entryText(e.Entry))
	}
	p.more(len(r.Mix), stepsShown)
}

func (p *printer) stages(r *change.Result, folder string) {
	if r.Stages == 0 {
		if folder != "" {
			p.heading("Nothing was written.")
		}
		p.next(r.Advice...)
		return
	}
	pauses := "no traffic pauses"
	if r.Paused > 0 {
		pauses = "traffic pauses for " + words.Count(r.Paused, "address")
	}
	if r.Unreached > 0 {
		pauses += fmt.Sprintf(", of which the old routes already fail %d", r.Unreached)
	}
	p.heading("A proved plan of %s; %s:", words.Count(r.Stages, "stage"), pauses)
	for _, s := range r.Plan {
		line := fmt.Sprintf("  %s  holds the new routes", s.File)
		if s.Changed > 0 { // only tables have entries to count
			line = fmt.Sprintf("  %s  changes %d of the entries", s.File, s.Changed)
		}
		if s.MaxLinkLoad > 0 {
			line += fmt.Sprintf("; the busiest channel then has %s (now %d)", words.Count(s.MaxLinkLoad, "path"), r.LoadBefore)
		}
		p.line("%s", line)
		if s.Paused != nil {
			p.line("      paused: %s", listOf(s.Paused))
		}
	}
	if r.Stages > 1 {
		p.field("assumes", "%s", check.StagesDrain)
	}
	if folder == "" {
		p.next("-o FOLDER writes the stages, with their evidence.")
		return
	}
	p.line("")
	p.wrote("the stages", folder)
	p.wrote("their evidence", filepath.Join(folder, change.EvidenceName))
}
