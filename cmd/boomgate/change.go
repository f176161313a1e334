package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/analysis/change"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/words"
)

type changeCommand struct {
	*app
	reading boomgate.ReadOptions
	opt     change.Options
	folder  string
}

func newChange(a *app) *cobra.Command {
	c := &changeCommand{app: a}
	cmd := &cobra.Command{
		Use:   "change NETWORK… (--to TABLES | --drain LIST) [-o FOLDER]",
		Short: "Prove a change of tables safe under traffic, or plan it in stages",
		Long: `Two tables that are each deadlock-free can deadlock while one replaces the other.
Change proves the swap safe for any order in which entries change, with packets of
both in flight, or shows the mix that deadlocks.

With -o it writes stages, each safe in any order after the one before, and evidence
for "check". With --drain it picks new tables that avoid some cables or switches.

For an InfiniBand subnet the plan covers all that OpenSM does as it loads the stages,
multicast and the traffic of the switches included. Its folder has the steps to take.

Exit status: 0 safe at once, or a proved plan was written; 1 refuted; 2 bad input; 3 undecided.`,
		Example: `  boomgate change dumps --to new.lfts
  boomgate change dumps --drain spine-3 -o window
  boomgate check window/evidence.json dumps`,
		Args: needArgs("the network with its present tables"),
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.opt.To, "to", nil, "the new tables: a `FILE` or folder; may be repeated")
	namesFlag(cmd, &c.opt.Drain, "drain", "take all traffic off a `LIST` of cables and routers, named as for --fail")
	flags.BoolVar(&c.opt.Direct, "direct", false,
		"use only entries of the two tables, and pause traffic where that is not enough")
	flags.BoolVar(&c.opt.PauseMulticast, "pause-multicast", false,
		"InfiniBand: stop multicast while the stages load, so that they need not keep clear of its trees")
	effortFlag(cmd, &c.opt.Effort, "allow planning `N` times its usual work, which takes some seconds")
	outputFlag(cmd, &c.folder, "write the stages and their evidence into this `FOLDER`")

	routingFlags(cmd, &c.reading)
	hostsFlag(cmd, &c.reading.Hosts, hostsUsage)
	readFlags(cmd, &c.reading)
	return cmd
}

func (c *changeCommand) run(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	if c.folder == safefile.Stdout {
		return errors.New("the stages are several files, so -o names a folder")
	}
	if err := change.CheckFolder(c.folder); err != nil {
		return err
	}

	// Planning may take long, so a person sees the verdict first.
	if !c.json {
		c.opt.Judged = func(r *change.Result) {
			_ = c.say(func(p *printer) { p.changeVerdict(r) })
		}
	}
	r, err := untilInterrupt(ctx, func() (*change.Result, error) {
		return change.Judge(ctx, load.Loader(c.reading), paths, c.opt)
	})
	if err != nil {
		return err
	}

	code := exitForVerdict(r.Verdict)
	if c.folder != "" && r.Stages > 0 {
		if err := r.Save(ctx, c.folder); err != nil {
			return err
		}
		code = exitDone
	} else if c.folder != "" && code == exitDone {
		code = exitUndecided
	}
	return c.conclude(code, r, func(p *printer) { p.changePlan(r, c.folder) })
}

func (p *printer) changeVerdict(r *change.Result) {
	if r.Warning != "" {
		p.line("Warning: %s.", r.Warning)
		p.line("")
	}
	p.headline(exitForVerdict(r.Verdict), string(r.Verdict), r.Reason)
	p.field("alone", "the old routes are %s, and the new ones %s", r.Before, r.After)
	if r.Changed > 0 {
		p.field("changed", "%d of the tables' entries", r.Changed)
	}
	p.field("covers", "%s", r.Covers)
	p.assumptions(r.Assumptions, r.PassedOver...)

	if len(r.Cycle) > 0 {
		p.heading("Each channel waits for the next:")
		p.steps(r.Cycle)
	}
	if len(r.Mix) > 0 {
		p.heading("The entries that these packets meet:")
		for _, e := range first(r.Mix, stepsShown) {
			p.line("  %s: %s", e.Tables, entryText(e))
		}
		p.more(len(r.Mix), stepsShown)
	}
}

func (p *printer) changePlan(r *change.Result, folder string) {
	if r.Stages == 0 {
		p.notes(r.Notes)
		if folder != "" {
			p.heading("Nothing was written.")
		}
		p.next(r.Advice...)
		return
	}

	p.heading("A proved plan of %s; %s:", words.Count(r.Stages, "stage"), pausesText(r))
	for _, stage := range r.Plan {
		p.stage(stage, r)
	}
	if r.LoadRate != "" {
		p.field("paths", "are counted at %s, so one on a cable of half that rate counts as two", r.LoadRate)
	}
	if r.OpenSM != nil {
		p.openSMSteps(r.OpenSM)
	} else if r.Stages > 1 {
		p.field("assumes", "%s", proofs.StagesDrain)
	}
	p.notes(r.Notes)

	if folder == "" {
		p.next("-o FOLDER writes the stages, with their evidence.")
		return
	}
	p.line("")
	p.wrote("the stages", folder)
	p.wrote("their evidence", filepath.Join(folder, change.EvidenceName))
	if r.OpenSM != nil {
		p.next("Follow " + filepath.Join(folder, change.StepsName) + ". OpenSM does not route around failures meanwhile.")
	}
}

func (p *printer) openSMSteps(steps *change.Steps) {
	p.field("covers", "%s, from the change to OpenSM's file engine on", steps.Covers)
	if steps.MulticastPauses {
		p.field("multicast", "is interrupted while its trees move, as they cannot move at once without a loop")
	}
	for _, assumption := range steps.Assumptions {
		p.field("assumes", "%s", assumption)
	}
}

func (p *printer) notes(notes []string) {
	for _, note := range notes {
		p.field("note", "%s", note)
	}
}

// losesNothingNew reports whether a plan is proved to deliver all along whatever the old routes do.
func losesNothingNew(r *change.Result) bool { return r.OpenSM != nil && r.OpenSM.Lost == 0 }

func pausesText(r *change.Result) string {
	traffic := "traffic"
	if r.OpenSM != nil && r.OpenSM.MulticastPauses {
		traffic = "unicast traffic"
	}

	switch {
	case r.Paused == 0 && (r.OpenSM == nil || losesNothingNew(r)):
		return fmt.Sprintf("no %s pauses", traffic)
	case r.Paused == 0:
		return fmt.Sprintf("no %s between hosts pauses", traffic)
	case losesNothingNew(r):
		return fmt.Sprintf("no %s pauses that the old routes deliver", traffic)
	}
	text := "traffic pauses for " + words.Count(r.Paused, "address")
	if r.Unreached > 0 {
		text += fmt.Sprintf(", of which the old routes already fail %d", r.Unreached)
	}
	return text
}

func (p *printer) stage(s change.Stage, r *change.Result) {
	does := "holds the new routes"
	if s.Changed > 0 { // only tables have entries to count
		does = fmt.Sprintf("changes %d of the entries", s.Changed)
	}
	if s.MaxLinkLoad > 0 {
		does += fmt.Sprintf("; the busiest channel then has %s (now %d)", words.Count(s.MaxLinkLoad, "path"), r.LoadBefore)
	}
	p.line("  %s  %s", s.File, does)

	if s.Paused != nil && !losesNothingNew(r) {
		p.line("      paused: %s", listOf(s.Paused))
	}
}
