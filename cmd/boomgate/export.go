package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

type exportCommand struct {
	*app
	reading boomgate.ReadOptions
	opt     verify.Options
	to      destination
}

func newExport(a *app) *cobra.Command {
	c := &exportCommand{app: a}
	cmd := &cobra.Command{
		Use:   "export NETWORK… [FLOWS]",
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

With a file of flows or messages, the proof is for that traffic. The file that is
written has the routes of one class, and its header states the traffic.

"verify" reads images back, and finds a flipped bit that closes a cycle.`,
		Example: `  boomgate export table.json --format memh -o table.memh
  boomgate export table.json --format memh --port-map ports.csv -o images/
  boomgate export table.json -o routes.sv
  boomgate export mesh:4x4 --routing dor messages.csv -o routes.sv
  boomgate export routes.json --format opensm -o lfts.txt`,
		Args: needArgs("the table to export"),
		RunE: c.run,
	}
	c.to.addFlags(cmd, files.Formats()...)
	designFlags(cmd, &c.reading)
	flowControlFlag(cmd, &c.opt.FlowControl, flowControlUsage)
	return cmd
}

func (c *exportCommand) run(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	if err := c.to.prepare(c.app); err != nil {
		return err
	}
	if c.to.path == "" {
		return errors.New("name the file to write with -o; without --json, --format alone writes to standard output")
	}

	design, err := c.load(ctx, paths, c.reading)
	if err != nil {
		return err
	}
	if route.TableOf(design.Design) != nil || isUnderFlows(design) {
		if err := refuseUnmappedPorts(c.reading.Fail, c.to.opt.PortMap); err != nil {
			return err
		}
	}
	v, err := boomgate.Verify(ctx, design, c.opt)
	if err != nil {
		return err
	}
	if !v.Holds() {
		return c.answerVerdict(v, func(p *printer) { p.line("Nothing was written.") })
	}

	if err := c.to.save(ctx, v); err != nil {
		return err
	}
	dropsPlans := c.to.opt.Format == files.CSV || c.to.opt.Format == files.DOT
	if v.Plan != nil && dropsPlans {
		v.Advice = append(v.Advice,
			"This format has no place for the OFC plan; json keeps it, and so do the formats for hardware.")
	}
	return c.answer(v, func(p *printer) { c.print(p, v) })
}

// isUnderFlows reports whether flows hide the routing that is written, which may be a table too.
func isUnderFlows(design *boomgate.Design) bool {
	return slices.ContainsFunc(design.Files, func(f boomgate.InputFile) bool { return f.Kind == files.FlowsKind })
}

func (c *exportCommand) print(p *printer, v *boomgate.Verification) {
	c.to.report(p)
	p.field("covers", "%s", v.Covers)
	p.assumptions(v.Assumptions, v.PassedOver...)
	for _, advice := range v.Advice {
		p.field("note", "%s", advice)
	}
	p.rings(v.Rings)
}
