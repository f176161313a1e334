package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/analysis/compare"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/words"
)

type compareCommand struct {
	*app
	with []string
}

func newCompare(a *app) *cobra.Command {
	c := &compareCommand{app: a}
	cmd := &cobra.Command{
		Use:   "compare DUMPS… --with FILE",
		Short: "Confirm that the switches hold a stage, or any other tables",
		Long: `Compare says whether a fresh dump shows what some files say. Each file is one of:

  tables            every entry must be the same
  a LID matrix      the multicast trees must keep to its cables
  multicast tables  the groups must have members on the same switches
  a topology        its switches and cables must be there, though hosts may be missing

Exit status: 0 the same, 1 different, 2 bad input, 3 undecided.`,
		Example: `  boomgate compare now --with window/stage-01.lfts --with window/trees-1.matrix`,
		Args:    needArgs("the dumps of the network"),
		RunE:    c.run,
	}
	cmd.Flags().StringArrayVar(&c.with, "with", nil, "a `FILE` to compare the dumps with; may be repeated")
	return cmd
}

func (c *compareCommand) run(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	if c.with == nil {
		return errors.New("name the tables to compare the dumps with, after --with")
	}
	r, err := untilInterrupt(ctx, func() (*compare.Result, error) {
		return compare.Files(ctx, load.Loader(boomgate.ReadOptions{}), paths, c.with)
	})
	if err != nil {
		return err
	}

	if r.Same {
		return c.conclude(exitDone, r, func(p *printer) { p.comparison(r, exitDone, "same", "nothing differs") })
	}
	if r.Undecided != "" {
		return c.conclude(exitUndecided, r, func(p *printer) { p.comparison(r, exitUndecided, "undecided", r.Undecided) })
	}
	reason := words.Count(r.Count, "difference")
	return c.conclude(exitRefuted, r, func(p *printer) { p.comparison(r, exitRefuted, "different", reason) })
}

func (p *printer) comparison(r *compare.Result, code exitCode, answer, reason string) {
	p.headline(code, answer, reason)
	for _, what := range r.Compared {
		p.field("compared", "%s", what)
	}
	p.notes(r.Notes)
	if r.Count == 0 {
		return
	}

	p.line("")
	for _, difference := range first(r.Differences, shown) {
		p.line("  %s", difference)
	}
	p.more(r.Count, shown)
}
