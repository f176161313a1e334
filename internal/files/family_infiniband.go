package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/files/infiniband"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// infiniBandFamily is the dumps of a subnet.
type infiniBandFamily struct {
	// dumps are the files that have been read.
	dumps []input
	// unusedLaneMaps is the path of SL-to-VL maps that came without forwarding tables.
	unusedLaneMaps string
}

func (f *infiniBandFamily) traits() familyTraits {
	return familyTraits{
		writers:           []writer{{names: []string{"opensm", "lfts"}, refuseEarly: refuseNoSubnet, draft: draftOpenSM}},
		gapInStray:        f.gapInStray,
		holdsNoTraffic:    f.claims,
		refuseOptions:     f.refuseOptions,
		adapt:             f.adapt,
		gapsInRoutes:      f.gapsInRoutes,
		lacksNetwork:      func(in input) bool { return !kindOfDump(in).IsTopology() },
		filesToReload:     f.filesToReload,
		refuseReplacement: f.refuseReplacement,
	}
}

func (*infiniBandFamily) claims(in input) bool { return kindOfDump(in) != "" }

func kindOfDump(in input) infiniband.Kind { return infiniband.Recognize(in.Name, in.Head) }

func (f *infiniBandFamily) hasSubnet() bool { return f.dumps != nil }

// firstDump is the path of a dump of that kind, or "".
func (f *infiniBandFamily) firstDump(kind infiniband.Kind) string {
	for _, dump := range f.dumps {
		if kindOfDump(dump) == kind {
			return dump.Name
		}
	}
	return ""
}

func (f *infiniBandFamily) read(ctx context.Context, r *reading, inputs []input) error {
	// Settings or a log that lie in a folder do not make it that of a subnet.
	showsSubnet := func(in input) bool { return in.named || !kindOfDump(in).IsAside() }
	if !slices.ContainsFunc(inputs, showsSubnet) {
		for _, in := range inputs {
			r.passOver(in.Name)
		}
		return nil
	}
	if err := r.refuseSecond(inputs[0].Name); err != nil {
		return err
	}

	files := f.takeDumps(r, inputs)
	files = append(files, takeAdaptiveSigns(r)...)
	subnet, err := infiniband.Read(ctx, files, subnetOptions(r.Options))
	if err != nil {
		return err
	}

	r.network = subnet.Fabric
	r.Scope = r.Scope.With(subnet.Scope)
	r.OperationalLanes = subnet.Lanes
	r.Trees = subnet.Trees
	r.Site = &subnet.Site
	if subnet.Tables == nil {
		f.unusedLaneMaps = f.firstDump(infiniband.LaneMaps)
	} else {
		r.Routes = route.DesignOf(subnet.Tables)
	}
	return nil
}

// takeDumps passes over a file for ibsim where another gives the topology. It may be a copy
// of a real topology, to which the simulated subnet has given other GUIDs and LIDs.
func (f *infiniBandFamily) takeDumps(r *reading, inputs []input) []infiniband.File {
	isForIBSim := func(in input) bool {
		return !in.named && filepath.Ext(in.Name) == ".net" && kindOfDump(in).IsTopology()
	}
	hasDumpedTopology := slices.ContainsFunc(inputs, func(in input) bool {
		return kindOfDump(in).IsTopology() && !isForIBSim(in)
	})

	var files []infiniband.File
	for _, in := range inputs {
		if hasDumpedTopology && isForIBSim(in) {
			r.passOver(in.Name)
			continue
		}
		kind := kindOfDump(in)
		files = append(files, infiniband.File{Name: in.Name, Kind: kind, Start: in.Start, Read: in.Read})
		f.dumps = append(f.dumps, in)
		r.used(in.Name, string(kind))
	}
	return files
}

// takeAdaptiveSigns looks for adaptive routing in what was passed over: deep in a log, or in ibdiagnet's folder.
func takeAdaptiveSigns(r *reading) []infiniband.File {
	var signs []string
	for _, path := range r.PassedOver {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if infiniband.Recognize(entry.Name(), nil) == infiniband.AdaptiveSign {
				signs = append(signs, filepath.Join(path, entry.Name()))
			}
		}
		if logsAdaptivity(path) {
			signs = append(signs, path)
		}
	}
	r.PassedOver = slices.DeleteFunc(r.PassedOver, func(path string) bool { return slices.Contains(signs, path) })

	var files []infiniband.File
	for _, path := range signs {
		files = append(files, infiniband.File{Name: path, Kind: infiniband.AdaptiveSign})
		r.used(path, string(infiniband.AdaptiveSign))
	}
	return files
}

func logsAdaptivity(path string) bool {
	isLog := strings.Contains(filepath.Base(path), ".log") && !isHidden(path) && isRegularFile(path)
	if !isLog {
		return false
	}
	// A log that is damaged further on is passed over, as any other file is.
	shows, _ := textio.ParseFile(path, infiniband.LogsAdaptivity)
	return shows
}

func subnetOptions(opt Options) infiniband.Options {
	return infiniband.Options{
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
	}
}

func (f *infiniBandFamily) refuseOptions(opt Options) error {
	own := []struct {
		name  option.Name
		isSet bool
	}{
		{name: option.AdaptiveRouting, isSet: opt.AdaptiveRouting != ""},
		{name: option.IgnoreAbsent, isSet: opt.IgnoreAbsent},
		{name: option.LMC, isSet: opt.LMC != nil},
		{name: option.Multicast, isSet: opt.Multicast},
		{name: option.MulticastSL, isSet: opt.MulticastSL != nil},
		{name: option.Roots, isSet: opt.Roots != nil && opt.Settle == ""},
		{name: option.SL, isSet: opt.SL != nil},
		{name: option.SLToVL, isSet: opt.SLToVL != nil},
	}
	var given []option.Name
	for _, each := range own {
		if each.isSet {
			given = append(given, each.name)
		}
	}
	if given == nil || f.hasSubnet() {
		return nil
	}
	return fmt.Errorf("only InfiniBand dumps take %s", option.List(given))
}

// groupRow is that of a multicast table, however it has been mangled.
var groupRow = textio.LazyRegexp(`(?im)^\W*0x[c-f][0-9a-f]{3}\W+(?:0x|x\b|[0-9a-f]{4})`)

// gapInStray withholds a proof where multicast tables may have been missed.
func (f *infiniBandFamily) gapInStray(r *reading, file stray) *route.Caveat {
	if !f.hasSubnet() || r.Options.UnicastOnly || !f.mayHoldGroups(file) {
		return nil
	}
	return &route.Caveat{
		Proof:   true,
		Assumed: "there are no other multicast groups",
		Missing: file.Name + " may hold multicast tables, and is not read",
		Supply:  "Name that file too, or move it away.",
	}
}

func (f *infiniBandFamily) mayHoldGroups(file stray) bool {
	hasRows := groupRow().Match(file.Head)
	if file.isBelow {
		return hasRows && f.firstDump(infiniband.MulticastTables) == ""
	}
	hasName := strings.Contains(strings.ToLower(filepath.Base(file.Name)), "mcfdbs")
	return (hasRows || hasName) && !f.claims(file.input)
}

// adapt lets the switches leave their tables, as Options.AdaptiveRouting says.
func (f *infiniBandFamily) adapt(ctx context.Context, c *Contents, routes *route.Design) (*route.Design, error) {
	rule := c.Options.AdaptiveRouting
	if rule == "" || rule == "off" || !f.hasSubnet() {
		return routes, nil
	}
	if rule != "up-down" && rule != "min-hop" {
		return nil, fmt.Errorf("adaptive routing is off, up-down or min-hop, not %.40q", rule)
	}
	tables := route.ForwardingOf(routes)
	if tables == nil {
		return nil, fmt.Errorf("%s: %s needs forwarding tables", c.Names(), option.AdaptiveRouting.Is(rule))
	}

	roots, err := c.findRoots(tables.Fabric())
	if err != nil {
		return nil, err
	}
	return infiniband.Adaptive(ctx, tables, c.Network(), rule, roots)
}

// gapsInRoutes withholds a proof from routes that choose their own lanes, where the switches' maps would choose others.
func (f *infiniBandFamily) gapsInRoutes(routes *route.Design) []route.Caveat {
	if f.unusedLaneMaps == "" || routes.Lanes() <= 1 {
		return nil
	}
	return []route.Caveat{{
		Proof:    true,
		OfRoutes: true,
		Assumed:  "packets take the lanes of the routes",
		Missing:  "the routes choose their own lanes, and " + f.unusedLaneMaps + " has the switches choose by SL",
		Supply:   "Give the subnet's forwarding tables and path SLs, or leave the maps out.",
	}}
}

func refuseNoSubnet(outline Outline, _ WriteOptions) error {
	return routefile.CheckOpenSM(outline.Network)
}

func draftOpenSM(out *Output, _ WriteOptions) (*draft, error) {
	tables := route.ForwardingOf(out.Routes)
	if tables == nil {
		if err := routefile.CheckOpenSM(out.Routes.Fabric()); err != nil {
			return nil, err
		}
		return nil, errors.New("OpenSM loads one port for each destination, and these routes are not such tables")
	}

	write := func(w io.Writer) error { return routefile.WriteOpenSM(w, tables) }
	confirm := func(name string, r io.Reader) error { return routefile.ConfirmOpenSM(name, r, tables) }
	return &draft{write: out.Conditions.around(lineComments, write), confirm: confirming(confirm)}, nil
}
