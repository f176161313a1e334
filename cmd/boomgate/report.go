package main

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/safefile"
)

func newReport(a *app) *cobra.Command {
	opt := boomgate.ReportOptions{Version: version()}
	var output string
	cmd := &cobra.Command{
		Use:   "report NETWORK… -o FILE.html",
		Short: "Write a verdict and its evidence as one HTML page",
		Long: `Report verifies a design, as "verify" does, and writes one HTML file that needs no
network: the verdict, the network with any cycle on it, heat maps of detours and loads, and
how to re-check it. Results of "sweep" among the paths are drawn as curves.

The page is written whatever the verdict. The exit status is that of "verify".`,
		Example: `  boomgate report table.json sweep.json -o review.html
  boomgate report /var/log/opensm-dumps -o cluster.html`,
		Args: needPaths("the files or the folder to report on"),
	}
	judgeFlags(cmd, &opt.Verify)
	designFlags(cmd, &opt.Reading)
	cmd.Flags().VisitAll(func(f *pflag.Flag) { f.Value = remembered{Value: f.Value, name: f.Name, typed: &opt.Flags} })
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the page to this `FILE`; - is standard output")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if output == "" {
			return errors.New("name the page to write with -o FILE.html")
		}
		if err := a.willWrite(output); err != nil {
			return err
		}
		r, err := untilInterrupt(cmd.Context(), func() (*boomgate.Report, error) { return boomgate.NewReport(cmd.Context(), paths, opt) })
		if err != nil {
			return err
		}
		if err := a.spareFiles(r.Inputs()); err != nil {
			return err
		}
		if err := safefile.Write(cmd.Context(), output, withFlags(r.WriteHTML)); err != nil {
			return err
		}
		code := exitDone
		if r.Verification != nil {
			code = exitFor(r.Result)
		}
		return a.conclude(code, r, func(p *printer) {
			if r.Verification != nil {
				p.verdictLine(r.Verification)
				p.assumptions(r.Assumptions, r.PassedOver...)
			}
			p.wrote("the report", output)
		})
	}
	return cmd
}

// remembered is a flag that notes how it was typed, so that a report can repeat it.
type remembered struct {
	pflag.Value
	name  string
	typed *[]string
}

func (r remembered) Set(text string) error {
	*r.typed = append(*r.typed, "--"+r.name+"="+text)
	return r.Value.Set(text)
}
