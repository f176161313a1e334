package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

// mostDefaultTerminals caps the default of -c, which is as many terminals as routers.
const mostDefaultTerminals = 64

// simFlags are the flags that describe one run of the simulator.
type simFlags struct {
	sim.Config
	routing string
	tables  []string
	matrix  string
	reading boomgate.ReadOptions
	changed func(flag string) bool
}

func addSimFlags(cmd *cobra.Command) *simFlags {
	flags := cmd.Flags()
	s := &simFlags{Config: sim.Defaults(), changed: flags.Changed}
	flags.IntVarP(&s.Routers, "routers", "n", 0, "routers in the full mesh")
	flags.IntVarP(&s.Terminals, "terminals", "c", 0, fmt.Sprintf("terminals on each router of a full mesh (default: as many as routers, up to %d)", mostDefaultTerminals))
	choiceFlag(cmd, &s.routing, "routing", "a built-in routing", boomgate.RoutingNames()...)
	flags.StringArrayVar(&s.tables, "table", nil, "a table, or any `FILE` or folder that \"verify\" reads; may be repeated")
	choiceFlag(cmd, &s.OFC, "ofc", "opportunistic flow control", sim.Off, sim.Static, sim.Dynamic)
	choiceFlag(cmd, &s.Detour, "detour", "when a packet takes the detour that it drew", sim.Adaptive, sim.Always, sim.Paced, sim.Unpaced)
	choiceFlag(cmd, &s.FlowControl, "flow-control", "wormhole by default, but cut-through under OFC and TERA", route.Wormhole, route.CutThrough)
	flags.StringVar((*string)(&s.Traffic), "traffic", string(s.Traffic), "a `PATTERN` from the list above")
	flags.StringVar(&s.matrix, "matrix", "", "take the traffic from the matrix in this `FILE`")
	flags.Var(classFlag{&s.Classes}, "class", "add a traffic class on lanes of its own; may be repeated")
	flags.Float64Var(&s.Load, "load", s.Load, "flits that each terminal creates a cycle, from 0 to 1")
	flags.IntVar(&s.Packet, "packet", s.Packet, "flits in a packet")
	flags.IntVar(&s.Buffer, "buffer", s.Buffer, "flits of buffer behind each lane")
	flags.IntVar(&s.LinkLatency, "link-latency", s.LinkLatency, "cycles between routers")
	flags.IntVar(&s.Warmup, "warmup", s.Warmup, "cycles before measuring")
	flags.IntVar(&s.Cycles, "cycles", s.Cycles, "cycles measured")
	flags.Uint64Var(&s.Seed, "seed", s.Seed, "seed of the traffic and of the routers' draws")
	readFlags(cmd, &s.reading)
	return s
}

// resolve reads the files that the flags and paths name, and fills in the
// defaults that depend on them. The design is nil under --routing.
func (s *simFlags) resolve(ctx context.Context, paths []string) (c sim.Config, design *boomgate.Design, err error) {
	c, paths = s.Config, append(paths, s.tables...)
	switch {
	case (len(paths) > 0) == (s.routing != ""):
		return c, nil, errors.New("give either --routing with -n, or the files of a table or a fabric")
	case s.matrix != "" && s.changed("traffic"):
		return c, nil, errors.New("give either --traffic or --matrix")
	case s.routing != "" && !s.changed("routers"):
		return c, nil, errors.New("--routing needs the number of routers, -n")
	case s.routing != "":
		c, err = boomgate.WithRouting(ctx, c, s.routing)
	default:
		if design, err = load(ctx, paths, s.reading); err == nil {
			c, err = boomgate.WithDesign(c, design)
		}
	}
	if err == nil && s.matrix != "" {
		c.Matrix, err = untilInterrupt(ctx, func() (*sim.Matrix, error) { return textio.ParseFile(s.matrix, sim.ReadMatrix) })
	}
	if err == nil {
		err = s.fitToNetwork(&c)
	}
	return c, design, err
}

// fitToNetwork takes from the network what the flags leave unsaid.
func (s *simFlags) fitToNetwork(c *sim.Config) error {
	if c.Routing != nil {
		if s.changed("routers") || s.changed("terminals") {
			return errors.New("-n and -c describe a full mesh; this fabric has its own routers and terminals")
		}
		return nil
	}
	if c.Table != nil && !s.changed("routers") {
		c.Routers = c.Table.Routers()
	}
	if !s.changed("terminals") {
		c.Terminals = min(c.Routers, mostDefaultTerminals)
	}
	if c.Table != nil && c.Table.Plan() != nil {
		if !s.changed("buffer") {
			c.Buffer = c.Table.Plan().Buffer
		}
		if !s.changed("packet") {
			c.Packet = c.Table.Plan().Packet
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
