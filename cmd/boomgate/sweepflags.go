package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
	"github.com/boomgate/boomgate/sim/trace"
)

const defaultLoads = "0.1:1:0.1"

// sweepFlags are the flags of sim, with lists and ranges.
type sweepFlags struct {
	boomgate.SweepOptions
	one        *simFlags
	workload   *workloadFlags
	patterns   []trace.Pattern
	seeds      int
	saturation bool
}

func addSweepFlags(cmd *cobra.Command, a *app) *sweepFlags {
	one := addSimFlags(cmd, a)
	flags := cmd.Flags()
	s := &sweepFlags{one: one, workload: addWorkloadFlags(cmd, a)}
	takeWords(cmd, "routing", &one.reading.Routing, &s.Routings)
	takeWords(cmd, "ofc", &one.OFC, &s.OFC)
	takeWords(cmd, "detour", &one.Detour, &s.Detours)
	takeWords(cmd, "flow-control", &one.FlowControl, &s.FlowControls)
	takeWords(cmd, "traffic", &one.Traffic, &s.Traffic)
	takeWords(cmd, "workload", &s.workload.Synthetic.Pattern, &s.patterns)
	takeNumbers(cmd, "routers", &one.Routers, &s.Routers, "1")
	takeNumbers(cmd, "hosts", &one.Terminals, &s.Terminals, "1")
	takeNumbers(cmd, "packet", &one.Packet, &s.Packets, "1")
	takeNumbers(cmd, "buffer", &one.Buffer, &s.Buffers, "1")
	takeNumbers(cmd, "link-latency", &one.LinkLatency, &s.LinkLatencies, "1")
	takeNumbers(cmd, "global-latency", &one.GlobalLatency, &s.GlobalLatencies, "1")
	takeNumbers(cmd, "warmup", &one.Warmup, &s.Warmups, "1")
	takeNumbers(cmd, "cycles", &one.Cycles, &s.Cycles, "1")
	takeNumbers(cmd, "seed", &one.Seed, &s.Seeds, "1")
	takeNumbers(cmd, "load", &one.Load, &s.Loads, "0.1")
	flags.Lookup("load").DefValue = defaultLoads
	flags.Lookup("traffic").Usage = "traffic patterns, from the list in \"sim --help\""
	flags.Lookup("table").Usage = "a table, or a `FILE` or folder with a whole fabric; repeat it to compare several"
	flags.IntVar(&s.seeds, "seeds", 1, "run `N` seeds, counting up from --seed; two or more give confidence intervals")
	flags.BoolVar(&s.saturation, "saturation", false, "find each curve's saturation point (default: when there are several loads)")
	flags.Float64Var(&s.Precision, "precision", 0.01, "find each saturation point to within this much load")
	return s
}

// plan reads the files that the flags and paths name, and lists the runs.
func (s *sweepFlags) plan(cmd *cobra.Command, paths []string) (_ *sweep.Plan, err error) {
	ctx := cmd.Context()
	changed := cmd.Flags().Changed
	switch err := s.one.check(len(paths)+len(s.one.tables), len(s.Routings) > 0); {
	case err != nil:
		return nil, err
	case changed("seeds") && len(s.Seeds) > 1:
		return nil, errors.New("give either --seeds or a list for --seed")
	case s.seeds < 1 || s.seeds > sweep.MaxSeeds:
		return nil, fmt.Errorf("--seeds is a count from 1 to %d, not %d", sweep.MaxSeeds, s.seeds)
	}
	if err := s.addDefaults(cmd); err != nil {
		return nil, err
	}
	if err := s.readFiles(ctx, paths); err != nil {
		return nil, err
	}
	return untilInterrupt(ctx, func() (*sweep.Plan, error) { return boomgate.PlanSweep(ctx, s.SweepOptions) })
}

func (s *sweepFlags) addDefaults(cmd *cobra.Command) (err error) {
	changed := cmd.Flags().Changed
	if len(s.Loads) == 0 {
		err = cmd.Flags().Lookup("load").Value.Set(defaultLoads)
	}
	if changed("seeds") {
		s.Seeds = nil
		for k := range uint64(s.seeds) {
			s.Seeds = append(s.Seeds, s.one.Seed+k)
		}
	}
	if !changed("saturation") {
		s.saturation = len(s.Loads) > 1 || changed("precision")
	}
	if !s.saturation {
		s.Precision = 0
	}
	s.Base = s.one.Config
	s.Fit = s.one.fitToNetwork
	s.Base.OFC = sim.Off
	s.Base.Detour = sim.Adaptive // until the lists reach each routing
	return err
}

// addDesigns reads one network under each of the routings, and with each number of hosts that it can take.
func (s *sweepFlags) addDesigns(ctx context.Context, paths, routings []string) error {
	opt, hosts := s.one.reading, s.Terminals
	if len(hosts) == 0 {
		hosts = []int{0}
	}
	for _, opt.Routing = range routings {
		for _, opt.Hosts = range hosts {
			design, err := s.one.load(ctx, paths, opt)
			if err != nil {
				return err
			}
			name := filepath.Base(absolute(paths[0])) // so that "." has a name
			if opt.Routing != "" {
				name = opt.Routing + " on " + name
			}
			// The sweep itself varies the hosts of a plain mesh.
			table := route.TableOf(design.Design)
			plain := table != nil && table.IsPlain()
			if len(hosts) > 1 && !plain {
				name += " with " + words.Count(opt.Hosts, "host")
			}
			if slices.ContainsFunc(s.Designs, func(d boomgate.NamedDesign) bool { return d.Name == name }) || slices.Contains(s.Routings, name) {
				name = fmt.Sprintf("%s (%d)", name, len(s.Designs)+1)
			}
			s.Designs = append(s.Designs, boomgate.NamedDesign{Name: name, Design: design})
			if plain {
				break
			}
		}
	}
	return nil
}

func (s *sweepFlags) readFiles(ctx context.Context, paths []string) (err error) {
	networks := slices.Collect(slices.Chunk(s.one.tables, 1))
	if len(paths) > 0 {
		networks = append(networks, paths)
	}
	for i, files := range networks {
		// Without -n, the routings are for the last network.
		routings := []string{""}
		if i == len(networks)-1 && len(s.Routers) == 0 && len(s.Routings) > 0 {
			routings, s.Routings = s.Routings, nil
		}
		if err := s.addDesigns(ctx, files, routings); err != nil {
			return err
		}
	}
	if err := s.one.checkLanes(ctx, s.Routings...); err != nil {
		return err
	}
	if path := s.one.matrix; path != "" {
		if s.Base.Matrix, err = parseInput(ctx, s.one.app, path, sim.ReadMatrix); err != nil {
			return err
		}
	}
	application, err := s.workload.resolve(ctx)
	if application == nil || err != nil {
		return err
	}
	if application.Trace != nil {
		s.Applications = append(s.Applications, *application)
	}
	for _, application.Synthetic.Pattern = range s.patterns {
		s.Applications = append(s.Applications, *application)
	}
	return nil
}
