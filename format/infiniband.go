package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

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
	if err := c.refuseSecond(inputs[0].Name); err != nil {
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
		files = append(files, infiniband.File{Name: in.Name, Kind: kind, Read: in.Read})
		c.used(in.Name, string(kind))
	}
	opt := c.Options
	subnet, err := infiniband.Read(ctx, files, infiniband.Options{SwitchLIDs: opt.SwitchLIDs, Multicast: opt.Multicast,
		IgnoreAbsent: opt.IgnoreAbsent, LMC: opt.LMC, SL: opt.SL, MulticastSL: opt.MulticastSL, SLToVL: opt.SLToVL})
	if err != nil {
		return err
	}
	if c.Fabric, c.Scope, c.isSubnet = subnet.Fabric, subnet.Scope, true; subnet.Tables != nil {
		c.Routing = subnet.Tables
	}
	return nil
}

func writeOpenSM(w io.Writer, c *Contents, _ WriteOptions) error {
	if tables, ok := c.Routing.(*route.Forwarding); ok {
		return routefile.WriteOpenSM(w, tables)
	}
	return cmp.Or(routefile.CheckOpenSM(c.Routing.Fabric()), errors.New("OpenSM loads one port for each destination, and these routes are not such tables"))
}
