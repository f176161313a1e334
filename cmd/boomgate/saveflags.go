package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/safefile"
)

// destination is where, and in which format, a command writes its design.
type destination struct {
	path string
	opt  boomgate.ExportOptions
}

// formatFlag takes the other names of a format too, such as readmemh.
type formatFlag struct{ choice[boomgate.Format] }

func (f formatFlag) Set(text string) (err error) {
	*f.value, err = boomgate.ParseFormat(text)
	return err
}

// saveFlags adds the flags that write a full-mesh table.
func saveFlags(cmd *cobra.Command, to *destination) {
	outputFlags(cmd, to, boomgate.JSON, boomgate.CSV, boomgate.Memh, boomgate.SystemVerilog, boomgate.CHeader)
	hardwareFlags(cmd, to)
}

func outputFlags(cmd *cobra.Command, to *destination, formats ...boomgate.Format) {
	cmd.Flags().StringVarP(&to.path, "output", "o", "", "write the table to this `FILE`; - is standard output")
	flag := formatFlag{choice[boomgate.Format]{value: &to.opt.Format, options: formats}}
	cmd.Flags().Var(flag, "format", "the file's format, if its name does not tell: "+strings.Join(flag.words(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(flag.words(), cobra.ShellCompDirectiveNoFileComp))
}

func hardwareFlags(cmd *cobra.Command, to *destination) {
	inputFlag(cmd, &to.opt.PortMap, "port-map", "for memh, sv and c: a `FILE` of router,port,neighbour (default: the network's ports, or port p leads to router p)")
	cmd.Flags().StringVar(&to.opt.Prefix, "prefix", "", "for sv and c: start identifiers with this `NAME` (default boomgate)")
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
	if err := to.opt.Check(); err != nil || to.opt.SplitsInto(to.path) {
		return err
	}
	return cmp.Or(a.willWrite(to.path), a.spare(to.opt.PortMap))
}

// report names the format too, as an unknown ending means JSON.
func (to *destination) report(p *printer) {
	p.wrote(fmt.Sprintf("the proved table, as %s,", to.opt.Format), to.path)
	if to.opt.Prefix != "" && to.opt.Format != boomgate.SystemVerilog && to.opt.Format != boomgate.CHeader {
		p.field("note", "--prefix changes only sv and c")
	}
}

// save writes the design, if a file was asked for.
func (to *destination) save(ctx context.Context, v *boomgate.Verification) error {
	if to.path == "" {
		return nil
	}
	return v.Save(ctx, to.path, to.opt)
}
