package main

import (
	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/audit"
	"github.com/boomgate/boomgate/internal/load"
)

type checkCommand struct {
	*app
	reading boomgate.ReadOptions
}

func newCheck(a *app) *cobra.Command {
	c := &checkCommand{app: a}
	cmd := &cobra.Command{
		Use:   "check EVIDENCE [NETWORK…]",
		Short: "Re-check a bundle, a certificate or a refutation",
		Long: `Check replays saved evidence with a small checker that shares no code with the
searches or the graph algorithms. A certificate from "verify" needs the files that it was
made for, and keeps the flags. So does the evidence of a plan from "change". A refutation
from "search" stands alone, and so does a bundle. If files are named after a bundle, it holds
only if its flat design is what they say.
The program boomgate-check does the same, and holds nothing but the readers and the checkers.

Exit status: 0 if the evidence holds, whatever it shows, and 1 if it does not.`,
		Example: `  boomgate check proof.json table.json
  boomgate check proof.bundle
  boomgate check no-such-numbering.proof`,
		Args: needArgs("the bundle, certificate or refutation to check"),
		RunE: c.run,
	}
	routingFlags(cmd, &c.reading)
	hostsFlag(cmd, &c.reading.Hosts, hostsUsage)
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	evidence, paths := args[0], args[1:]
	checked, err := untilInterrupt(ctx, func() (*boomgate.Checked, error) {
		return audit.Check(ctx, evidence, paths, load.Loader(c.reading))
	})
	if err != nil {
		return err
	}

	code := exitRefuted
	if checked.Holds {
		code = exitDone
	}
	answer, reason := checked.Headline()
	return c.conclude(code, checked, func(p *printer) {
		p.headline(code, answer, reason)
		for _, field := range checked.Fields() {
			p.field(field.Label, "%s", field.Text)
		}
		p.assumptions(nil, checked.PassedOver...)
	})
}
