package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/verify"
)

func newExport(a *app) *cobra.Command {
	var to destination
	var reading boomgate.ReadOptions
	var opt verify.Options
	cmd := &cobra.Command{
		Use:   "export NETWORK…",
		Short: "Verify a table, and write it as a file that hardware loads",
		Long: `Export proves a table deadlock-free, and only then writes it in another format.

  format   a full-mesh table, with its OFC plan     routes on a network
  json     the table file                           the routes file
  csv      the route list, which has no plan        next hops
  memh     a $readmemh image; with -o FOLDER/,      likewise
           one for each router
  sv       a SystemVerilog module and test bench    a module
  c        a C header                               likewise
  opensm                                            tables for OpenSM's file engine
  dot      its topology                             the topology of the next hops

A full mesh from "route" or --routing keeps its own ports. For a larger network,
memh, sv and c hold leased credits, but no static OFC plan.

"verify" reads images back, and finds a flipped bit that closes a cycle.`,
		Example: `  boomgate export table.json --format memh -o table.memh
  boomgate export table.json --format memh --port-map ports.csv -o images/
  boomgate export table.json -o routes.sv
  boomgate export routes.json --format opensm -o lfts.txt`,
		Args: needPaths("the table to export"),
	}
	outputFlags(cmd, &to, boomgate.Formats()...)
	hardwareFlags(cmd, &to)
	designFlags(cmd, &reading)
	flowControlFlag(cmd, &opt.FlowControl)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := to.prepare(a); err != nil {
			return err
		}
		if to.path == "" {
			return errors.New("name the file to write with -o; without --json, --format alone writes to standard output")
		}
		design, err := a.load(cmd.Context(), paths, reading)
		if err != nil {
			return err
		}
		v, err := boomgate.Verify(cmd.Context(), design, opt)
		if err != nil {
			return err
		}
		if !v.Holds() {
			return a.answerVerdict(v, func(p *printer) { p.line("Nothing was written.") })
		}
		if err := to.save(cmd.Context(), v); err != nil {
			return err
		}
		if v.Plan != nil && (to.opt.Format == boomgate.CSV || to.opt.Format == boomgate.DOT) {
			v.Advice = append(v.Advice, "This format has no place for the OFC plan; json keeps it, and so do the formats for hardware.")
		}
		return a.answer(v, func(p *printer) {
			to.report(p)
			p.field("covers", "%s", v.Covers)
			p.assumptions(v.Assumptions, v.PassedOver...)
			for _, advice := range v.Advice {
				p.field("note", "%s", advice)
			}
			p.rings(v.Rings)
		})
	}
	return cmd
}
