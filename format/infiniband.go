package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/fabric/topology"

	"github.com/boomgate/boomgate/format/internal/infiniband"
	"github.com/boomgate/boomgate/format/internal/routefile"
	"github.com/boomgate/boomgate/route"
)

// infiniBandFamily is the dumps of a subnet.
var infiniBandFamily = family{isInfiniBand, readInfiniBand, []writer{{[]string{"opensm", "lfts"}, nil, writeOpenSM}}}

func kindOfDump(in input) infiniband.Kind { return infiniband.Recognize(in.Name, in.Head) }

func isInfiniBand(in input) bool { return kindOfDump(in) != "" }

// isSimulatorInput picks out a file for ibsim. It may be a copy of a real
// topology, to which the simulated subnet has given other GUIDs and LIDs.
func isSimulatorInput(in input) bool {
	return !in.named && filepath.Ext(in.Name) == ".net" && kindOfDump(in).IsTopology()
}

func readInfiniBand(ctx context.Context, c *reading, inputs []input) error {
	if !slices.ContainsFunc(inputs, func(in input) bool { return in.named || !kindOfDump(in).IsAside() }) {
		for _, in := range inputs {
			c.PassedOver = append(c.PassedOver, in.Name)
		}
		return nil
	} else if err := c.refuseSecond(inputs[0].Name); err != nil {
		return err
	}
	var files []infiniband.File
	hasDump := slices.ContainsFunc(inputs, func(in input) bool { return !isSimulatorInput(in) && kindOfDump(in).IsTopology() })
	for _, in := range inputs {
		if hasDump && isSimulatorInput(in) {
			c.PassedOver = append(c.PassedOver, in.Name)
			continue
		}
		kind := kindOfDump(in)
		files = append(files, infiniband.File{Name: in.Name, Kind: kind, Start: in.Start, Read: in.Read})
		c.dumps = append(c.dumps, in)
		c.used(in.Name, string(kind))
	}
	opt := c.Options
	subnet, err := infiniband.Read(ctx, files, infiniband.Options{SwitchLIDs: opt.SwitchLIDs, Multicast: opt.Multicast,
		IgnoreAbsent: opt.IgnoreAbsent, LMC: opt.LMC, SL: opt.SL, MulticastSL: opt.MulticastSL, SLToVL: opt.SLToVL,
		AdaptiveRouting: opt.AdaptiveRouting, AggregationHosts: opt.Aggregation == "hosts"})
	if err != nil {
		return err
	}
	if c.Fabric, c.Scope, c.isSubnet = subnet.Fabric, subnet.Scope, true; subnet.Tables != nil {
		c.Routing = subnet.Tables
	}
	return nil
}

// addAdaptivity lets the switches leave their tables, as the options say.
func (c *reading) addAdaptivity(ctx context.Context) (err error) {
	tables, isTables := c.Routing.(*route.Forwarding)
	switch rule := c.AdaptiveRouting; {
	case c.Roots != nil && rule != "up-down":
		return errors.New("--roots is for --adaptive-routing up-down")
	case rule == "" || rule == "off" || !c.isSubnet:
		return nil
	case rule != "up-down" && rule != "min-hop":
		return fmt.Errorf("adaptive routing is off, up-down or min-hop, not %.40q", rule)
	case !isTables:
		return fmt.Errorf("%s: --adaptive-routing %s needs forwarding tables", c.names(), rule)
	}
	var roots []fabric.RouterID
	for _, name := range c.Roots {
		root, err := topology.FindRouter(c.Fabric, name)
		if roots = append(roots, root); err != nil {
			return fmt.Errorf("--roots: %w", err)
		}
	}
	c.Routing, err = infiniband.Adaptive(ctx, tables, c.AdaptiveRouting, roots)
	return err
}

func writeOpenSM(w io.Writer, c *Contents, _ WriteOptions) error {
	if tables, ok := c.Routing.(*route.Forwarding); ok {
		return routefile.WriteOpenSM(w, tables)
	}
	return cmp.Or(routefile.CheckOpenSM(c.Routing.Fabric()), errors.New("OpenSM loads one port for each destination, and these routes are not such tables"))
}
