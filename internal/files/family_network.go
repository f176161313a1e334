package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// networkFamily is the files of any network: a topology, next hops or paths, and flows. networkKinds lists them.
type networkFamily struct{}

func (networkFamily) traits() familyTraits {
	return familyTraits{
		writers: []writer{
			{names: []string{"csv"}, refuseEarly: refusePlanInNextHops, draft: draftNextHops},
			{names: []string{"dot", "gv"}, draft: draftDOT},
		},
		holdsNoTraffic: func(in input) bool {
			kind := networkKindOf(in)
			return kind.isTopology() && kind != edgeListKind || netfile.IsDOT(in.Head)
		},
		// A topology in a folder is passed over where there is a network already.
		lacksNetwork: func(in input) bool { return !in.named || !networkKindOf(in).isTopology() },
	}
}

func (networkFamily) claims(in input) bool { return networkKindOf(in) != nil }

type networkFile struct {
	input
	kind *networkKind
}

// topologyFile is a topology with the names that its file gives, for the files that refer to those.
type topologyFile struct {
	*netfile.Topology
	path string
}

func (networkFamily) read(_ context.Context, r *reading, inputs []input) error {
	var topologies, routings []networkFile
	for _, in := range inputs {
		file := networkFile{input: in, kind: networkKindOf(in)}
		switch {
		case file.kind.isTopology():
			topologies = append(topologies, file)
		case file.kind == flowsKind:
			r.Flows = append(r.Flows, FlowFile{input: in})
		default:
			routings = append(routings, file)
		}
	}

	// With no other topology, a header of src and dst can only be that of an edge list.
	lacksTopology := r.IsEmpty() && len(topologies) == 0 && !r.awaitsLastReader()
	if lacksTopology && len(r.Flows) == 1 {
		topologies = []networkFile{{input: r.Flows[0].input, kind: edgeListKind}}
		r.Flows = nil
	}

	if err := readTopologies(r, topologies); err != nil {
		return err
	}
	return readRoutings(r, routings)
}

// readTopologies passes over those in a folder that something surer outranks.
func readTopologies(r *reading, files []networkFile) error {
	hasNetwork := !r.IsEmpty()
	// Much looks like an edge list, so in a folder one counts only if nothing else is there.
	isSure := func(f networkFile) bool { return f.named || f.kind != edgeListKind }
	hasSure := slices.ContainsFunc(files, isSure)

	for _, file := range files {
		if hasNetwork && !file.named || hasSure && !isSure(file) {
			r.passOver(file.Name)
		} else if err := readTopology(r, file); err != nil {
			return err
		}
	}
	return nil
}

func readTopology(r *reading, file networkFile) error {
	if r.takeAsPlanned(file.input) {
		return nil
	}
	if r.takeTopology == nil {
		if err := r.refuseSecond(file.Name); err != nil {
			return err
		}
	}
	topology, err := textio.Parse(file.Source, file.kind.parseTopology)
	if err != nil {
		return err
	}

	if r.takeTopology == nil {
		r.network = topology.Fabric
	} else if err := r.takeTopology(topology.Fabric, file.Name); err != nil {
		return err
	}
	r.topology = &topologyFile{Topology: topology, path: file.Name}
	r.OwnRouting = file.kind.ownRouting
	r.used(file.Name, file.kind.name)
	return nil
}

// readRoutings reads one file of paths, or any number of files of next hops.
func readRoutings(r *reading, files []networkFile) error {
	topology := &netfile.Topology{Fabric: r.network}
	if r.topology != nil {
		topology = r.topology.Topology
	}

	var nextHops []netfile.File
	for _, file := range files {
		switch {
		case r.hasBareTable() && !file.named:
			r.passOver(file.Name)
		case r.Routes != nil || nextHops != nil && file.kind != nextHopsKind:
			return textio.Errorf(file.Name, 0, "it holds routes, and so does one of %s; give one routing at a time",
				r.Names())
		case r.IsEmpty():
			return textio.Errorf(file.Name, 0,
				"it holds %s; add the topology, as DOT, GraphML, anynet, an edge list or a built-in name", file.kind.name)
		case file.kind == nextHopsKind:
			nextHops = append(nextHops, netfile.File{Head: file.Head, Read: file.Read})
			r.used(file.Name, file.kind.name)
		default:
			if err := readPaths(r, file, topology); err != nil {
				return err
			}
		}
	}
	if nextHops == nil {
		return nil
	}

	routes, err := netfile.ReadNextHops(nextHops, topology)
	r.Routes = routes
	return err
}

func readPaths(r *reading, file networkFile, topology *netfile.Topology) error {
	paths, err := textio.Parse(file.Source, func(name string, text io.Reader) (*route.Design, error) {
		return netfile.ReadPaths(name, text, topology)
	})
	if err != nil {
		return err
	}
	r.Routes = paths
	r.used(file.Name, file.kind.name)

	// A few stray paths must not take the place of the network's own routes between all hosts.
	if !file.named && r.OwnRouting != nil && paths.Scope.Only != "" {
		r.note(unnamedGap(file.Name, "lists the paths of only some pairs", "the other pairs send nothing"))
	}
	return nil
}

func refusePlanInNextHops(outline Outline, _ WriteOptions) error {
	if outline.HasPlan {
		return fmt.Errorf("next hops cannot hold an OFC plan: choose another format, or leave out %s", option.OFC)
	}
	return nil
}

func draftNextHops(out *Output, _ WriteOptions) (*draft, error) {
	// The file has no tags, so it holds the one rule for ties that needs none.
	routes := out.Routes.WithoutVariants()
	write := func(w io.Writer) error { return routefile.WriteNextHops(w, routes) }
	confirm := func(path string) error {
		source, err := textio.Peek(path)
		if err != nil {
			return err
		}
		return routefile.ConfirmNextHops(netfile.File{Head: source.Head, Read: source.Read}, routes)
	}
	return &draft{write: out.Conditions.around(cellComments, write), confirm: confirm}, nil
}

// draftDOT states no conditions, as the file holds no routes.
func draftDOT(out *Output, _ WriteOptions) (*draft, error) {
	f := out.Routes.Fabric()
	if slices.Contains(out.Conditions.Clauses, OneWayCondition) && f.HasPlainHosts() {
		return nil, errors.New("the routes were written for hosts with one-way links, and do not say which those are; " +
			"keep the original topology")
	}
	return &draft{
		write:   func(w io.Writer) error { return routefile.WriteDOT(w, f) },
		confirm: confirming(func(name string, r io.Reader) error { return routefile.ConfirmDOT(name, r, f) }),
	}, nil
}
