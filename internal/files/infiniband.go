package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/infiniband"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// infiniBandFamily is the dumps of a subnet.
var infiniBandFamily = family{
	claims:  isInfiniBand,
	read:    readInfiniBand,
	writers: []writer{{names: []string{"opensm", "lfts"}, draft: draftOpenSM}},
}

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
	}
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
		files = append(files, infiniband.File{Name: in.Name, Kind: kind, Start: in.Start, Read: in.Read})
		c.dumps = append(c.dumps, in)
		c.used(in.Name, string(kind))
	}
	signs := c.signsAside()
	for _, name := range signs {
		files = append(files, infiniband.File{Name: name, Kind: infiniband.AdaptiveSign})
		c.used(name, string(infiniband.AdaptiveSign))
	}
	c.PassedOver = slices.DeleteFunc(c.PassedOver, func(name string) bool { return slices.Contains(signs, name) })
	opt := c.Options
	subnet, err := infiniband.Read(ctx, files, infiniband.Options{
		SwitchLIDs:       opt.SwitchLIDs,
		Multicast:        opt.Multicast,
		UnicastOnly:      opt.UnicastOnly,
		IgnoreAbsent:     opt.IgnoreAbsent,
		LMC:              opt.LMC,
		SL:               opt.SL,
		MulticastSL:      opt.MulticastSL,
		SLToVL:           opt.SLToVL,
		AdaptiveRouting:  opt.AdaptiveRouting,
		AggregationHosts: opt.Aggregation == "hosts",
	})
	if err != nil {
		return err
	}
	c.OperationalLanes = subnet.Lanes
	c.trees = subnet.Trees
	if subnet.Tables == nil {
		c.unusedMaps = c.firstDump(infiniband.LaneMaps)
	}
	c.Fabric = subnet.Fabric
	c.Scope = subnet.Scope
	c.isSubnet = true
	if subnet.Tables != nil {
		c.Design = route.DesignOf(subnet.Tables)
	}
	return nil
}

// firstDump gives the name of a file of that kind, or "".
func (c *reading) firstDump(kind infiniband.Kind) string {
	for _, dump := range c.dumps {
		if kindOfDump(dump) == kind {
			return dump.Name
		}
	}
	return ""
}

// noteLaneMaps withholds a proof from routes that choose their own lanes, where the switches' maps would choose others.
func (c *reading) noteLaneMaps(context.Context) error {
	if c.unusedMaps != "" && c.Design != nil && c.Design.Lanes() > 1 {
		c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{
			Proof:    true,
			OfRoutes: true,
			Assumed:  "packets take the lanes of the routes",
			Missing:  "the routes choose their own lanes, and " + c.unusedMaps + " has the switches choose by SL",
			Supply:   "Give the subnet's forwarding tables and path SLs, or leave the maps out.",
		})
	}
	return nil
}

// signsAside looks for adaptive routing in what was passed over: deep in a log, or in ibdiagnet's folder.
func (c *reading) signsAside() (signs []string) {
	for _, name := range c.PassedOver {
		entries, notFolder := os.ReadDir(name)
		for _, entry := range entries {
			if infiniband.Recognize(entry.Name(), nil) == infiniband.AdaptiveSign {
				signs = append(signs, filepath.Join(name, entry.Name()))
			}
		}
		if base := filepath.Base(name); notFolder != nil && strings.Contains(base, ".log") && !strings.HasPrefix(base, ".") {
			if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
				continue
			}
			// A log that is damaged further on is passed over, as any other file is.
			if shows, _ := textio.ParseFile(name, infiniband.LogsAdaptivity); shows {
				signs = append(signs, name)
			}
		}
	}
	return signs
}

// addAdaptivity lets the switches leave their tables, as the options say.
func (c *reading) addAdaptivity(ctx context.Context) (err error) {
	tables := route.ForwardingOf(c.Design)
	isTables := tables != nil
	switch rule := c.AdaptiveRouting; {
	case c.Roots != nil && rule != "up-down" && c.Settle != "up-down":
		return fmt.Errorf("%s is for %s, or %s", option.Roots, option.AdaptiveRouting.Is("up-down"), option.Settle.Is("up-down"))
	case rule == "" || rule == "off" || !c.isSubnet:
		return nil
	case rule != "up-down" && rule != "min-hop":
		return fmt.Errorf("adaptive routing is off, up-down or min-hop, not %.40q", rule)
	case !isTables:
		return fmt.Errorf("%s: %s needs forwarding tables", c.names(), option.AdaptiveRouting.Is(rule))
	}
	roots, err := c.findRoots()
	if err != nil {
		return err
	}
	c.Design, err = infiniband.Adaptive(ctx, tables, cmp.Or(c.whole, c.Fabric), c.AdaptiveRouting, roots)
	return err
}

func draftOpenSM(c *Contents, _ WriteOptions) (*draft, error) {
	tables := route.ForwardingOf(c.Design)
	ok := tables != nil
	if !ok {
		notTables := errors.New("OpenSM loads one port for each destination, and these routes are not such tables")
		return nil, cmp.Or(routefile.CheckOpenSM(c.Design.Fabric()), notTables)
	}
	return &draft{
		write:   c.Conditions.around(lineComments, func(w io.Writer) error { return routefile.WriteOpenSM(w, tables) }),
		confirm: confirming(func(name string, r io.Reader) error { return routefile.ConfirmOpenSM(name, r, tables) }),
	}, nil
}

func (c *reading) findRoots() (roots []fabric.RouterID, err error) {
	for _, name := range c.Roots {
		root, err := topology.FindRouter(c.Fabric, name)
		roots = append(roots, root)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", option.Roots, err)
		}
	}
	return roots, nil
}
