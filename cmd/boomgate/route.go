package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/solver"
	"github.com/boomgate/boomgate/verify"
)

type routeCommand struct {
	*app
	opt      boomgate.RouteOptions
	to       destination
	repair   bool
	plan     *planFlags
	matrix   string
	evidence evidenceFiles
}

func newRoute(a *app) *cobra.Command {
	c := &routeCommand{app: a}
	cmd := &cobra.Command{
		Use:   "route TOPOLOGY [FLOWS]",
		Short: "Compute deadlock-free routes for a HyperX, a Dragonfly or any fabric",
		Long: `Route computes routes that deliver everything and cannot deadlock, and proves
them for the whole network before it writes them.

TOPOLOGY is any files or folder that "verify" reads, or one of:

` + topologyHelp() + `
By default full meshes, HyperX, flattened butterflies and Dragonflies get brinr,
and all else gets balanced. With a file of flows or --matrix, balanced spreads that traffic.

Exit status: 0 proved, 1 impossible (as in a disconnected network), 2 bad input, 3 none found.`,
		Example: `  boomgate route hyperx:8x8 -o routes.json
  boomgate route dragonfly:8,4 --hosts 4 --ofc=leased --buffer 96 -o routes.json
  boomgate route torus:6x6x6 --hosts 4 --fail-random 5 --lanes 2
  boomgate route ibnetdiscover.txt --format opensm -o lfts.txt
  boomgate route ibnetdiscover.txt opensm-lfts.dump --repair --fail leaf-1-spine-0`,
		Args: needPaths("a topology, such as hyperx:8x8, or its file"),
		RunE: c.run,
	}
	flags := cmd.Flags()
	routingFlag(cmd, (*string)(&c.opt.Algorithm), "algorithm", "how to route (default: brinr where it applies, else balanced)")
	flags.Var(flags.Lookup("algorithm").Value, "routing", "the same as --algorithm")
	cmd.MarkFlagsMutuallyExclusive("algorithm", "routing")
	flags.BoolVar(&c.repair, "repair", false, "change few entries of the tables that were read, and show the difference")
	lanesFlag(cmd, &c.opt.Lanes)
	flags.StringVar(&c.opt.Root, "root", "", "the root of updown: a `ROUTER`'s name, GUID or number")
	hostsFlag(cmd, &c.opt.Hosts)
	failFlag(cmd, &c.opt.Fail)
	flags.IntVar(&c.opt.FailRandom, "fail-random", 0, "fail `N` cables at random, keeping the network connected")
	flags.Uint64Var(&c.opt.Seed, "seed", 1, "seed of random topologies, random failures and the search")
	inputFlag(cmd, &c.matrix, "matrix", "lower the load of the traffic matrix in this `FILE`")
	flags.StringVar(&c.evidence.certificate, "certificate", "", "write the evidence of the proof and the floor to this `FILE`, for \"check\"")
	flowControlFlag(cmd, &c.opt.FlowControl)
	c.plan = addPlanFlags(cmd)
	outputFlags(cmd, &c.to, boomgate.Formats()...)
	hardwareFlags(cmd, &c.to)
	readFlags(cmd, &c.opt.Reading)
	flags.Lookup("adaptive-routing").Usage = "InfiniBand: say that adaptive routing is `off`, as only static tables are computed"
	flags.Lookup("roots").Usage = "the top `SWITCHES` of --settle up-down (default: those furthest from the hosts)"
	return cmd
}

func topologyHelp() string {
	var text strings.Builder
	for _, kind := range topology.Kinds() {
		fmt.Fprintf(&text, "  %-22s %s\n", kind.Name+":"+kind.Parameters, kind.Meaning)
	}
	text.WriteString("\nThe routings, for --algorithm here and --routing elsewhere, are:\n\n")
	for _, routing := range catalog.Entries() {
		fmt.Fprintf(&text, "  %-15s %s\n", routing.Name, routing.Meaning)
	}
	return text.String()
}

func (c *routeCommand) checkFlags() error {
	if c.repair && c.opt.Algorithm != "" {
		return errors.New("--repair keeps the tables that were read, so it takes no --algorithm")
	}
	if c.repair {
		c.opt.Algorithm = boomgate.Repair
	}
	if err := cmp.Or(c.to.prepare(c.app), c.willWrite(c.evidence.certificate)); err != nil {
		return err
	}
	c.opt.Certificate = c.evidence.certificate != ""
	c.opt.For = c.to.opt
	return nil
}

func (c *routeCommand) run(cmd *cobra.Command, source []string) (err error) {
	c.opt.OFC, source, err = c.plan.resolve(cmd, source)
	if err := cmp.Or(err, c.checkFlags()); err != nil {
		return err
	}
	if c.matrix != "" {
		c.opt.Matrix, err = parseInput(cmd.Context(), c.app, c.matrix, sim.ReadMatrix)
		if err != nil {
			return err
		}
	}
	r, err := untilInterrupt(cmd.Context(), func() (*boomgate.Routes, error) { return boomgate.Route(cmd.Context(), source, c.opt) })
	if err != nil {
		return err
	}
	if r.Holds() {
		if err = c.spareFiles(r.Files); err == nil {
			err = c.to.save(cmd.Context(), r.Verification)
		}
		if err == nil {
			err = c.evidence.write(cmd.Context(), r.Verification)
		}
		if err != nil {
			return err
		}
	}
	return c.conclude(exitFor(r.Result), r, func(p *printer) {
		if r.Answer == solver.Impossible && r.Parts == nil {
			p.headline(exitRefuted, string(r.Answer), r.Reason)
			p.next(r.Advice...)
		} else {
			p.verdict(r.Verification)
			p.routes(r)
		}
		c.reportFile(p, r)
	})
}

func (c *routeCommand) reportFile(p *printer, r *boomgate.Routes) {
	switch {
	case !r.Holds():
		p.heading("Nothing was written.")
	case c.to.path != "":
		p.line("")
		c.to.report(p)
	case r.Repair == nil || r.Repair.Changed > 0:
		p.next("-o FILE writes the routes; add --format opensm for OpenSM.")
	}
	if c.to.path == "" && c.to.opt.PortMap != "" {
		p.field("note", "--port-map is not read, as no file is written")
	}
	if r.Holds() {
		p.wrote("the certificate", c.evidence.certificate)
	}
}

var switchLIDWords = map[verify.Verdict]string{
	verify.DeadlockFree: "reachable from everywhere, and loop-free together with the hosts' traffic",
	verify.Deadlock:     "reachable from everywhere, but their traffic is not loop-free; --switch-lids demands that too",
	verify.Undecided:    "undecided, as for the hosts",
	verify.Broken:       "not reachable from everywhere; --switch-lids demands that too",
}

func (p *printer) routes(r *boomgate.Routes) {
	routing, _ := catalog.Find(string(r.Algorithm))
	if r.Algorithm == boomgate.Repair {
		routing.Meaning = "the tables that were read, repaired"
	}
	p.heading("Routes: %s", cmp.Or(routing.Meaning, "those of "+string(r.Algorithm)))
	if r.UsualLanes > 0 {
		p.field("lanes", "%d; the usual scheme, Valiant's lane for each hop, needs %d for the same detours", r.Lanes, r.UsualLanes)
	}
	if r.Figures != nil {
		floor := words.Count(r.LoadFloor, "path") + " on some channel under any tables"
		if m := r.Matrix; m != nil {
			p.field("load floor", "%s", floor)
			p.field("matrix", "%.6g on the busiest channel, and %.6g under any tables%s", m.Load, m.Floor, gapWords(r.OverFloor))
		} else {
			p.field("load floor", "%s%s", floor, gapWords(r.OverFloor))
		}
		p.field("stretch", "%.3f times the shortest paths, %.2f at worst; at most %s", r.Stretch, r.MaxStretch, words.Count(r.MaxHops, "hop"))
	}
	if r.SwitchLIDs != "" {
		p.field("switch LIDs", "%s", switchLIDWords[r.SwitchLIDs])
	}
	if r.FailedCables != nil {
		p.field("failed cables", "%s", listOf(r.FailedCables))
	}
	if r.FailedRouters != nil {
		p.field("failed routers", "%s", listOf(r.FailedRouters))
	}
	for _, note := range r.Notes {
		p.field("note", "%s", note)
	}
	if r.Parts != nil {
		p.heading("The network has %d parts:", len(r.Parts))
		for _, part := range r.Parts[:min(len(r.Parts), shown)] {
			p.line("  %s: %s", words.Count(len(part), "router"), listOf(part))
		}
		p.more(len(r.Parts), shown)
	}
	if r.Repair != nil {
		p.repair(r.Repair)
	}
}

func gapWords(over *float64) string {
	switch {
	case over == nil:
		return ""
	case *over == 0:
		return ", so these are optimal"
	}
	return fmt.Sprintf(", so these are at most %.1f%% above the best", math.Ceil(*over*1000)/10)
}

func (p *printer) repair(r *boomgate.Repaired) {
	const changesShown = 40
	p.field("before", "%s: %s", r.Before, r.Reason)
	p.field("changed", "%d of %d entries, in %s", r.Changed, r.Entries, words.Count(r.Routers, "router"))
	if r.Changed > 0 {
		p.heading("The difference:")
	}
	for _, change := range r.Changes[:min(r.Changed, changesShown)] {
		was := "no entry"
		if change.OldPort != nil {
			was = fmt.Sprintf("port %d", *change.OldPort)
		}
		now := fmt.Sprintf("port %d", *change.Port)
		change.Port = nil
		if change.Lanes != nil {
			was = fmt.Sprintf("%s, lane %d", was, change.Lanes[0])
			now = fmt.Sprintf("%s, lane %d", now, change.Lanes[1])
		}
		p.line("  %s: %s → %s", entryText(change.Entry), was, now)
	}
	if r.Changed > changesShown {
		p.line("  … and %d more, which --json lists", r.Changed-changesShown)
	}
}
