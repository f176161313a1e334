package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/files"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/sim"
)

// mostDefaultTerminals caps the default of -c, which is as many terminals as routers.
const mostDefaultTerminals = 64

// simFlags are the flags that describe one run of the simulator.
type simFlags struct {
	sim.Config
	*app
	tables  []string
	matrix  string
	reading boomgate.ReadOptions
	changed func(flag string) bool
}

func addSimFlags(cmd *cobra.Command, a *app) *simFlags {
	flags := cmd.Flags()
	s := &simFlags{Config: sim.Defaults(), app: a, changed: flags.Changed}
	routersFlag(cmd, &s.Routers, "simulate a full mesh of this many routers")
	hostsFlag(cmd, &s.Terminals, fmt.Sprintf("`C` hosts on each router (default: as many as routers, up to %d, for -n and tables; 1 for built-in names)", mostDefaultTerminals))
	routingFlags(cmd, &s.reading)
	flags.StringArrayVar(&s.tables, "table", nil, "simulate a route table, or any `FILE` or folder that \"verify\" reads; may be repeated")
	ofcFlag(cmd, &s.OFC, "opportunistic flow control, which opens illegal detours when buffer space is reserved for them")
	choiceFlag(cmd, &s.Detour, "detour", "when a packet takes its randomly drawn detour instead of the direct link", sim.Adaptive, sim.Always, sim.Paced, sim.Unpaced)
	flowControlFlag(cmd, &s.FlowControl, "how packets claim buffers (default: wormhole, but cut-through under OFC and TERA)")
	flags.StringVar((*string)(&s.Traffic), "traffic", string(s.Traffic), "the traffic `PATTERN`, such as uniform, next-router or worst")
	matrixFlag(cmd, &s.matrix, "take the traffic from the matrix in this `FILE`")
	flags.Var(classFlag{&s.Classes}, "class", "add a traffic class on lanes of its own; may be repeated")
	flags.Float64Var(&s.Load, "load", s.Load, "flits that each terminal creates a cycle, from 0 to 1")
	packetFlag(cmd, &s.Packet, "flits in a packet")
	bufferFlag(cmd, &s.Buffer, "flits of buffer behind each lane")
	linkLatencyFlag(cmd, &s.LinkLatency, "cycles that a flit takes between routers, where the files state no latency")
	flags.Var(count{&s.GlobalLatency}, "global-latency", "cycles that a flit takes between the groups of a Dragonfly (default: as --link-latency)")
	flags.BoolVar(&s.SharedBuffer, "shared-buffer", false, "the lanes of a channel share one buffer of --buffer flits")
	flags.BoolFunc("one-packet", "a buffer takes a packet only when it is empty (default: if the routing's proof needs that)", func(text string) error {
		on, err := strconv.ParseBool(text)
		s.OnePacket = &on
		return err
	})
	flags.IntVar(&s.Warmup, "warmup", s.Warmup, "cycles to run before measuring starts")
	flags.IntVar(&s.Cycles, "cycles", s.Cycles, "cycles to measure, after the warm-up")
	seedFlag(cmd, &s.Seed, "seed of the traffic and of the routers' random choices")
	readFlags(cmd, &s.reading)
	return s
}

// check is given the number of files and built-in names, and whether -n has a routing.
func (s *simFlags) check(sources int, routed bool) error {
	others := s.reading
	others.Routing, others.Lanes = "", 0
	switch {
	case sources == 0 && !routed:
		return errors.New("give either --routing with -n, or the files of a table or a fabric, or a built-in topology with --routing")
	case sources == 0 && !s.changed("routers"):
		return errors.New("--routing needs the number of routers, -n, or a topology")
	case sources == 0 && len(others.Fail)+len(others.LeaveOut) > 0:
		return errors.New("--fail and --leave-out need a network: give fullmesh:N with --hosts, in place of -n")
	case sources == 0 && !reflect.DeepEqual(others, boomgate.ReadOptions{}):
		return errors.New("the flags for InfiniBand need its dumps, and -n describes a full mesh")
	case s.matrix != "" && s.changed("traffic"):
		return errors.New("give either --traffic or --matrix")
	}
	return nil
}

// checkLanes holds the routings of -n to --lanes.
func (s *simFlags) checkLanes(ctx context.Context, routings ...string) (err error) {
	for _, name := range routings {
		if err == nil && s.reading.Lanes != 0 {
			// No named routing of a full mesh takes more lanes in a larger one.
			routers := 3
			if files.IsScript(name) {
				routers = s.Routers
			}
			_, err = boomgate.Load(ctx, []string{fmt.Sprint("fullmesh:", routers)}, boomgate.ReadOptions{Routing: name, Lanes: s.reading.Lanes})
		}
	}
	return cmp.Or(errors.Unwrap(err), err)
}

// resolve reads the files that the flags and paths name, and fills in the
// defaults that depend on them. The design is nil under -n with --routing.
func (s *simFlags) resolve(ctx context.Context, paths []string) (c sim.Config, design *boomgate.Design, err error) {
	c = s.Config
	paths = append(paths, s.tables...)
	if len(paths) == 0 && s.changed("routers") && s.needsFabric() {
		paths = []string{fmt.Sprint("fullmesh:", s.Routers)}
		s.Terminals = cmp.Or(s.Terminals, min(s.Routers, mostDefaultTerminals))
		s.reading.LeaveOut = builtInRouterNames(s.reading.LeaveOut)
	}
	if err := s.check(len(paths), s.reading.Routing != ""); err != nil {
		return c, nil, err
	}
	s.reading.Hosts = s.Terminals
	if len(paths) > 0 {
		design, err = s.load(ctx, paths, s.reading)
		if err == nil {
			c, err = boomgate.WithDesign(c, design)
		}
	} else if err = cmp.Or(s.checkLanes(ctx, s.reading.Routing), s.fitToNetwork(&c)); err == nil {
		c, err = boomgate.WithRouting(ctx, c, s.reading.Routing)
	}
	if err == nil && s.matrix != "" {
		c.Matrix, err = parseInput(ctx, s.app, s.matrix, sim.ReadMatrix)
	}
	if err == nil {
		err = s.fitToNetwork(&c)
	}
	return c, design, err
}

// needsFabric reports whether the mesh of -n has to be built as the network fullmesh:N, so that parts can be taken out.
func (s *simFlags) needsFabric() bool { return len(s.reading.Fail)+len(s.reading.LeaveOut) > 0 }

// builtInRouterNames respells the numbers in a list, by which the routers of -n are known, as fullmesh:N names them.
func builtInRouterNames(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		if _, err := strconv.Atoi(name); err == nil {
			names[i] = "sw-" + name
		}
	}
	return names
}

// fitToNetwork takes from the network what the flags leave unsaid.
func (s *simFlags) fitToNetwork(c *sim.Config) error {
	if c.Routing != nil && s.changed("routers") && c.Routers != len(c.Routing.Fabric().Routers()) {
		return errors.New("-n describes a full mesh; this fabric has its own routers")
	}
	if c.Table != nil && !s.changed("routers") {
		c.Routers = c.Table.Routers()
	}
	if !s.changed("hosts") {
		c.Terminals = min(c.Routers, mostDefaultTerminals)
	}
	if plan := c.Plan(); plan != nil {
		if !s.changed("buffer") {
			c.Buffer = plan.Buffer
		}
		if !s.changed("packet") {
			c.Packet = plan.Packet
		}
	}
	return nil
}

// classFlag takes PATTERN,LOAD and optionally ,PACKET.
type classFlag struct{ classes *[]sim.Class }

func (classFlag) String() string { return "" }
func (classFlag) Type() string   { return "PATTERN,LOAD[,PACKET]" }

func (f classFlag) Set(text string) error {
	parts := strings.Split(strings.ReplaceAll(text, " ", ""), ",")
	if len(parts) == 2 {
		parts = append(parts, "1")
	}
	if len(parts) == 3 {
		load, loadErr := strconv.ParseFloat(parts[1], 64)
		packet, packetErr := strconv.Atoi(parts[2])
		if loadErr == nil && packetErr == nil {
			*f.classes = append(*f.classes, sim.Class{Traffic: sim.Pattern(parts[0]), Load: load, Packet: packet})
			return nil
		}
	}
	return errors.New("a class is a pattern, a load and optionally the flits of a packet, as in uniform,0.1,4")
}
