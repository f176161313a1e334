package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/cmd/boomgate/internal/sweepfile"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/report"
	"github.com/boomgate/boomgate/internal/report/chart"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/sim/sweep"
)

// sweepOutputs are the files that a sweep's results go to.
type sweepOutputs struct {
	file   sweepfile.File
	format boomgate.Format
	plot   string
	view   report.View
}

func (out *sweepOutputs) addFlags(cmd *cobra.Command) {
	outputFlag(cmd, &out.file.Path, "write the results to this `FILE`, as JSON or CSV; - is standard output")
	formatFlag(cmd, &out.format, "the format of the -o file, if its name does not tell", files.JSON, files.CSV)

	cmd.Flags().StringVar(&out.plot, "plot", "", "draw the curves in this `FILE`, which ends in .svg or .png")
	choiceFlag(cmd, &out.view.X, "x", "the horizontal axis of --plot", report.XNames()...)
	figure := new(string)
	choiceFlag(cmd, figure, "y", "the figures that --plot draws", sweep.FigureNames()...)
	takeWords(cmd, "y", figure, &out.view.Y)
}

// prepare checks the files before the work. A format without a file means
// standard output, unless --json has taken that.
func (out *sweepOutputs) prepare(a *app) error {
	switch out.format {
	case "":
	case files.JSON:
		out.file.Format = sweepfile.JSON
	case files.CSV:
		out.file.Format = sweepfile.CSV
	default:
		return fmt.Errorf("--format %s is for route tables; the results of a sweep are json or csv", out.format)
	}
	if out.file.Path == "" && out.format != "" && !a.json {
		out.file.Path = safefile.Stdout
	}

	if err := out.preparePlot(); err != nil {
		return err
	}
	return a.willWrite(out.file.Path, out.plot)
}

// preparePlot takes a picture after -o for the plot.
func (out *sweepOutputs) preparePlot() error {
	outputIsPicture := out.file.Path != safefile.Stdout && chart.CheckPath(out.file.Path) == nil
	if outputIsPicture {
		if out.plot != "" || out.format != "" {
			return fmt.Errorf("beside --plot or --format, -o names a file of results in JSON or CSV, not %s", out.file.Path)
		}
		out.plot = out.file.Path
		out.file.Path = ""
	}

	if out.plot != "" {
		return chart.CheckPath(out.plot)
	}
	if out.view.X != "" || out.view.Y != nil {
		return errors.New("--x and --y choose the axes of a plot, and need --plot")
	}
	return nil
}

// answer draws the plot and prints the results, which are printed even if the plot fails.
func (out *sweepOutputs) answer(ctx context.Context, a *app, o sweepOutcome) error {
	var plotErr error
	if out.plot != "" && !o.interrupted && len(o.Curves) > 0 {
		plotErr = out.draw(ctx, o.Results)
		if plotErr == nil {
			o.plotted = out.plot
		}
	}

	printErr := a.answer(o.Results, func(p *printer) { p.sweep(o, &out.file) })
	if err := errors.Join(printErr, plotErr); err != nil {
		return err
	}
	return o.code()
}

func (out *sweepOutputs) draw(ctx context.Context, results *sweep.Results) error {
	figure, err := report.Plot(results.Curves, out.view)
	if err != nil {
		return err
	}
	return figure.Save(ctx, out.plot)
}
