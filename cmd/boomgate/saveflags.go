package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/safefile"
)

// destination is where, and in which format, a command writes its design.
type destination struct {
	path string
	opt  boomgate.ExportOptions
}

func saveFlags(cmd *cobra.Command, to *destination) {
	cmd.Flags().StringVarP(&to.path, "output", "o", "", "write the table to this `FILE`; - is standard output")
	choiceFlag(cmd, &to.opt.Format, "format", "the file's format, if its name does not tell", boomgate.JSON, boomgate.CSV)
}

// prepare checks the destination before the work. A format without a file
// means standard output, unless --json has taken that.
func (to *destination) prepare(a *app) error {
	if to.path == "" && to.opt.Format != "" && !a.json {
		to.path = safefile.Stdout
	}
	if err := to.opt.Check(); err != nil {
		return err
	}
	return a.willWrite(to.path)
}

// save writes the design, if a file was asked for.
func (to *destination) save(ctx context.Context, v *boomgate.Verification) error {
	if to.path == "" {
		return nil
	}
	return v.Save(ctx, to.path, to.opt)
}
