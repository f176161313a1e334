package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/safefile"
)

// formatName is a format, under any of its names, such as readmemh.
type formatName struct{ value *boomgate.Format }

func (f formatName) String() string { return string(*f.value) }
func (formatName) Type() string     { return "name" }

func (f formatName) Set(text string) error {
	format, err := files.ParseFormat(text)
	*f.value = format
	return err
}

// formatFlag adds --format. The help offers only the formats that cmd writes.
func formatFlag(cmd *cobra.Command, format *boomgate.Format, usage string, offered ...boomgate.Format) {
	cmd.Flags().Var(formatName{format}, "format", usage+": "+joined(offered))
	completeWith(cmd, "format", offered)
}

// destination is where, and in which format, a command writes its design.
type destination struct {
	path string
	opt  boomgate.ExportOptions
}

func (to *destination) addFlags(cmd *cobra.Command, formats ...boomgate.Format) {
	outputFlag(cmd, &to.path, "write the table to this `FILE`; - is standard output")
	formatFlag(cmd, &to.opt.Format, "the file's format, if its name does not tell", formats...)
	inputFlag(cmd, &to.opt.PortMap, "port-map", "for memh, sv and c: a `FILE` of router,port,neighbour "+
		"(default: the network's ports, or port p leads to router p)")
	cmd.Flags().StringVar(&to.opt.Prefix, "prefix", "",
		"for sv and c: start identifiers with this `NAME` (default boomgate)")
}

// prepare checks the destination before the work. A format without a file
// means standard output, unless --json has taken that.
func (to *destination) prepare(a *app) error {
	if to.path == "" && to.opt.Format != "" && !a.json {
		to.path = safefile.Stdout
	}
	if to.path != "" {
		to.opt = to.opt.For(to.path)
	}
	if err := to.opt.Check(); err != nil {
		return err
	}

	// A folder of images is checked as it is written.
	if to.opt.SplitsInto(to.path) {
		return a.noteOutput(to.path)
	}
	if err := a.willWrite(to.path); err != nil {
		return err
	}
	return a.spare(to.opt.PortMap)
}

// save writes the design, if a file was asked for.
func (to *destination) save(ctx context.Context, v *boomgate.Verification) error {
	if to.path == "" {
		return nil
	}
	return v.Save(ctx, to.path, to.opt)
}

// report names the format too, as an unknown ending means JSON.
func (to *destination) report(p *printer) {
	p.wrote(fmt.Sprintf("the proved table, as %s,", to.opt.Format), to.path)

	hasIdentifiers := to.opt.Format == files.SystemVerilog || to.opt.Format == files.CHeader
	if to.opt.Prefix != "" && !hasIdentifiers {
		p.field("note", "--prefix changes only sv and c")
	}
}
