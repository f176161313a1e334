package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/verify"
)

type generateCommand struct {
	*app
	opt  boomgate.GenerateOptions
	to   destination
	from string
	plan *planFlags
}

func newGenerate(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "generate -n N",
		Short: "Build a one-lane route table for a full mesh, and prove it deadlock-free",
		Long: `Generate numbers the channels of a full mesh, allows the two-hop detours that climb,
and proves the table deadlock-free before it is written. There are two goals:

  node   every source has a mean of at least ⌊2(N−2)/3⌋ detours to a destination (the default)
  pair   the weakest pair of routers has as many detours as the search can find

The same flags and seed give the same table, unless --time or Ctrl-C ends the search.
Either way the best table so far is proved and written.

Exit status: 0 done, 1 the demands conflict, 2 bad input, 3 the per-node bound or the
demands were not reached.`,
		Example: `  boomgate generate -n 32 --ofc=leased --buffer 48 --stress -o table.json
  boomgate generate -n 64 --goal pair --time 30s -o best.json
  boomgate generate --from best.json --goal pair --effort 10 -o better.json
  boomgate generate -n 16 --fail 0-1,4-9 --fail-router 7 --forbid 2-3-5 -o routes.csv
  boomgate generate -n 32 --ofc --buffer 512 -o table.json`,
	}
	c := &generateCommand{app: a}
	c.opt.Scheme = numbering.BRINR
	c.opt.Goal = mesh.Node
	flags := cmd.Flags()
	specFlags(cmd, &c.opt.Spec)
	choiceFlag(cmd, &c.opt.Scheme, "scheme", "how to number the channels", numbering.BRINR, numbering.RINR, numbering.SRINR, numbering.Random)
	choiceFlag(cmd, &c.opt.Goal, "goal", "what brinr guarantees detours for", mesh.Node, mesh.Pair)
	flags.Uint64Var(&c.opt.Seed, "seed", 1, "the seed of all random choices")
	flags.DurationVar(&c.opt.Time, "time", 0, "end the search after this long, such as 30s; --goal pair uses all of it")
	flags.IntVar(&c.opt.Effort, "effort", 1, "do `K` times the fixed work, reproducibly")
	flags.IntVar(&c.opt.Enough, "enough", 0, "end the search once the weakest pair has `K` detours")
	inputFlag(cmd, &c.from, "from", "start from this `TABLE` or route list, and keep its failures")
	flags.BoolVar(&c.opt.Stress, "stress", false, "then simulate at full load, with forced detours and OFC")
	c.plan = addPlanFlags(cmd)
	saveFlags(cmd, &c.to)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.resolve(cmd, args); err != nil {
			return err
		}
		return c.generate(cmd.Context())
	}
	return cmd
}

// resolve checks the flags against each other, and reads the table to start from.
func (c *generateCommand) resolve(cmd *cobra.Command, args []string) (err error) {
	c.opt.OFC, args, err = c.plan.resolve(cmd, args)
	switch err := cmp.Or(err, onlyFlags(cmd, args)); {
	case err != nil:
		return err
	case !cmd.Flags().Changed("routers") && c.from == "":
		return errors.New("give the number of routers, such as -n 32, or a table to start from with --from")
	case c.opt.OFC != nil && c.to.opt.For(c.to.path).Format == boomgate.CSV:
		return errors.New("a route list cannot hold an OFC plan: choose another format, or leave out --ofc")
	}
	if err := c.to.prepare(c.app); err != nil {
		return err
	}
	c.opt.Start, err = c.loadStart(cmd.Context(), c.from, c.to)
	return err
}

func (c *generateCommand) generate(ctx context.Context) error {
	const ticks = 1000
	bar := newProgress(ticks, "searching")
	weakest := -1
	c.opt.Progress = func(p numbering.Progress) {
		if p.WeakestPair != weakest {
			weakest = p.WeakestPair
			bar.Describe(fmt.Sprintf("weakest pair %d", weakest))
		}
		bar.Set(int64(p.Done * (ticks - 1)))
	}
	g, err := boomgate.Generate(ctx, c.opt)
	_ = bar.Finish()
	if err != nil {
		return c.unmet(err)
	}
	g.Assumptions = append(g.Assumptions, c.ofStart...)
	// The best so far is written after an interrupt too.
	if err := c.to.save(context.WithoutCancel(ctx), g.Verification); err != nil {
		return err
	}
	if err := c.answer(g, func(p *printer) { c.summary(p, g) }); err != nil {
		return err
	}
	switch {
	case g.Stress != nil && g.Stress.Deadlocked:
		return exitRefuted
	case g.Shortfall != "" || c.opt.Stress && g.Stress == nil:
		return exitUndecided
	}
	return exitDone
}

// unmet answers for demands that were not met, and passes other errors on.
func (c *generateCommand) unmet(err error) error {
	result := struct {
		Result   string     `json:"result"`
		Reason   string     `json:"reason"`
		Conflict *mesh.Spec `json:"conflict,omitempty"`
		// There is no table, but scripts read these keys of every answer.
		Verdict     verify.Verdict `json:"verdict"`
		Cycle       []verify.Step  `json:"cycle"`
		Paths       int            `json:"paths"`
		Undelivered int            `json:"undelivered"`
	}{
		Result:  "unknown",
		Reason:  err.Error(),
		Verdict: verify.Undecided,
		Cycle:   []verify.Step{},
	}
	code := exitUndecided
	next := "`boomgate search` with the same flags puts the question to a solver."
	if conflict, ok := errors.AsType[*numbering.ConflictError](err); ok {
		result.Result = "impossible"
		result.Verdict = verify.Broken
		result.Conflict = &conflict.Demands
		code = exitRefuted
		next = "Drop one of those demands, or mend what has failed."
	} else if !errors.Is(err, numbering.ErrUndecided) {
		return err
	}
	return c.conclude(code, result, func(p *printer) {
		p.headline(code, result.Result, result.Reason)
		if result.Conflict != nil {
			p.line("  %s", whyConflict(*result.Conflict))
		}
		p.next(next)
	})
}

func whyConflict(s mesh.Spec) string {
	switch {
	case s.Whole():
		return "They order channels in a circle, so one would have to outrank itself."
	case len(s.Allow) == 1 && len(s.Forbid) == 0 && len(s.FailedCables)+len(s.FailedRouters) == 1:
		return "The detour needs what has failed."
	}
	return "A pair whose cable has failed needs a legal detour each way, and some pair is left without one."
}

func (c *generateCommand) summary(p *printer, g *boomgate.Generated) {
	p.verdict(g.Verification)
	if g.Goal == "" {
		p.field("scheme", "%s", g.Scheme)
	} else {
		p.field("scheme", "%s for the %s goal, seed %d", g.Scheme, g.Goal, g.Seed)
	}
	if g.MinPerPair == g.PairCeiling {
		p.field("pair limit", "%d, so the weakest pair is optimal", g.PairCeiling)
	} else {
		p.field("pair limit", "no numbering gives every pair more than %d", g.PairCeiling)
	}
	if g.Stress != nil {
		p.stress(g.Stress)
	}
	if g.Interrupted {
		p.heading("Interrupted: this is the best table so far.")
	}
	if c.to.path != "" {
		p.line("")
		c.to.report(p)
	}
	p.next(c.advice(g)...)
}

func (c *generateCommand) advice(g *boomgate.Generated) (next []string) {
	improvable := g.MinPerPair < g.PairCeiling
	switch {
	case g.Shortfall != "":
		next = append(next, "Try more --effort or another --seed; `boomgate search` can prove that the demands rule the bound out.")
	case g.Goal == mesh.Node && improvable:
		next = append(next, "--goal pair gives up the per-node guarantee for a stronger weakest pair.")
	case g.Goal == mesh.Pair && improvable:
		next = append(next, "More --time or --effort may raise the weakest pair; --from goes on from a saved table.")
	}
	if h := c.opt.OFC; h != nil && h.Buffer < h.Least() {
		next = append(next, fmt.Sprintf("The OFC plan is empty: ordinary traffic needs the whole buffer. Try --ofc=leased, or --buffer %d or more.", h.Least()))
	}
	if c.to.path == "" {
		next = append(next, "-o FILE writes the table.")
	}
	return next
}
