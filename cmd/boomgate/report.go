package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/safefile"
)

type reportCommand struct {
	*app
	opt    boomgate.ReportOptions
	output string
}

func newReport(a *app) *cobra.Command {
	c := &reportCommand{app: a, opt: boomgate.ReportOptions{Version: version()}}
	cmd := &cobra.Command{
		Use:   "report NETWORK… -o FILE.html",
		Short: "Write a verdict and its evidence as one HTML page",
		Long: `Report verifies a design, as "verify" does, and writes one HTML file that needs no
network: the verdict, the network with any cycle on it, heat maps of detours and loads, and
how to re-check it. Results of "sweep" among the paths are drawn as curves.

The page is written whatever the verdict. The exit status is that of "verify".`,
		Example: `  boomgate report table.json sweep.json -o review.html
  boomgate report /var/log/opensm-dumps -o cluster.html`,
		Args: needArgs("the files or the folder to report on"),
		RunE: c.run,
	}
	judgeFlags(cmd, &c.opt.Verify)
	designFlags(cmd, &c.opt.Reading)
	plannedFlag(cmd, &c.opt.Reading)
	// The page shows a command that repeats its verdict, with the flags above.
	rememberFlags(cmd, &c.opt.Flags)
	outputFlag(cmd, &c.output, "write the page to this `FILE`; - is standard output")
	return cmd
}

func (c *reportCommand) run(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	if c.output == "" {
		return errors.New("name the page to write with -o FILE.html")
	}
	if err := c.willWrite(c.output); err != nil {
		return err
	}

	r, err := untilInterrupt(ctx, func() (*boomgate.Report, error) { return boomgate.NewReport(ctx, paths, c.opt) })
	if err != nil {
		return err
	}
	if err := c.spareFiles(r.Inputs()); err != nil {
		return err
	}
	if err := safefile.Write(ctx, c.output, withFlags(r.WriteHTML)); err != nil {
		return err
	}

	hasVerdict := r.Verification != nil
	code := exitDone
	if hasVerdict {
		code = exitForAll(r.Verification)
	}
	return c.conclude(code, r, func(p *printer) {
		if hasVerdict {
			p.verdictLines(r.Verification)
			p.slowCables(r.Verification)
			p.assumptions(r.Assumptions, r.PassedOver...)
			p.differences(r.Planned)
		}
		p.wrote("the report", c.output)
	})
}
