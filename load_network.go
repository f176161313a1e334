package boomgate

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/netfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// networkKind is a kind of file that describes any network. It has one of the two readers.
type networkKind struct {
	name       string
	recognises func(head []byte) bool
	topology   func(name string, r io.Reader) (*fabric.Fabric, error)
	routes     func(d *Design, name string, r io.Reader) error
}

var (
	anynetKind   = &networkKind{name: "anynet topology", recognises: netfile.IsAnynet, topology: netfile.ReadAnynet}
	edgeListKind = &networkKind{name: "edge list", recognises: netfile.IsEdgeList, topology: netfile.ReadEdgeList}
	flowsKind    = &networkKind{name: "flows", recognises: netfile.IsFlows, routes: (*Design).readFlows}

	// The loosest signs come last.
	networkKinds = []*networkKind{
		{name: "DOT topology", recognises: netfile.IsDOT, topology: netfile.ReadDOT},
		{name: "GraphML topology", recognises: netfile.IsGraphML, topology: netfile.ReadGraphML},
		anynetKind,
		{name: "next hops", recognises: netfile.IsNextHops, routes: (*Design).readNextHops},
		{name: "paths", recognises: netfile.IsPaths, routes: (*Design).readPaths},
		flowsKind,
		edgeListKind,
	}
)

func networkKindOf(in input) *networkKind {
	// A drawing that verify wrote may lie in the folder that it verified.
	drawn := bytes.HasPrefix(in.Head, []byte("digraph dependencies {")) || bytes.HasPrefix(in.Head, []byte("digraph cycle {"))
	if textio.FormatOf(in.Head) != "" || drawn && !in.named {
		return nil
	}
	switch i := slices.IndexFunc(networkKinds, func(k *networkKind) bool { return k.recognises(in.Head) }); {
	case i < 0:
		return nil
	case networkKinds[i] == edgeListKind && in.named && netfile.IsLikeFlows(in.Head):
		return flowsKind
	default:
		return networkKinds[i]
	}
}

func isNetworkFile(in input) bool { return networkKindOf(in) != nil }

type networkFile struct {
	input
	kind *networkKind
}

func loadNetwork(ctx context.Context, d *Design, inputs []input) error {
	var topologies, routings, flows []networkFile
	for _, in := range inputs {
		switch file := (networkFile{in, networkKindOf(in)}); {
		case file.kind.topology != nil:
			topologies = append(topologies, file)
		case file.kind == flowsKind:
			flows = append(flows, file)
		default:
			routings = append(routings, file)
		}
	}
	// With no other topology, a header of src and dst can only be that of an edge list.
	if d.isEmpty() && len(topologies) == 0 && len(flows) == 1 {
		topologies, flows = []networkFile{{flows[0].input, edgeListKind}}, nil
	}
	// Found in a folder, bare pairs may be cables or notes. Leaving them out can only add traffic.
	flows = slices.DeleteFunc(flows, func(f networkFile) bool {
		stray := !f.named && netfile.IsEdgeList(f.Head) && !netfile.IsLikeFlows(f.Head)
		if stray {
			d.PassedOver = append(d.PassedOver, f.Name)
			d.assumptions = append(d.assumptions, f.Name+" is no list of flows; name it if it is")
		}
		return stray
	})
	isAnynet, err := d.readTopology(topologies)
	if err != nil {
		return err
	}
	if err := d.readRoutes(routings); err != nil {
		return err
	}
	if isAnynet && d.Routing == nil {
		if d.Routing, err = netfile.BookSimRouting(ctx, d.Fabric); err != nil {
			return fmt.Errorf("%s: %w", d.fileNames(), err)
		}
		d.assumptions = append(d.assumptions, "routes are the least-latency paths that BookSim computes for an anynet file")
	}
	if len(flows) > 1 {
		return fmt.Errorf("%s and %s both list flows; give one", flows[0].Name, flows[1].Name)
	}
	return d.readRoutes(flows)
}

func (d *Design) readTopology(files []networkFile) (isAnynet bool, err error) {
	// Much looks like an edge list, so in a folder one counts only if nothing else is there.
	fromOthers := !d.isEmpty()
	surer := slices.ContainsFunc(files, func(f networkFile) bool { return f.named || f.kind != edgeListKind })
	for _, file := range files {
		if !file.named && (fromOthers || surer && file.kind == edgeListKind) {
			d.PassedOver = append(d.PassedOver, file.Name)
			continue
		}
		if err := d.refuseSecond(file.Name); err != nil {
			return false, err
		}
		if d.Fabric, err = textio.Parse(file.Source, file.kind.topology); err != nil {
			return false, err
		}
		d.used(file.Name, file.kind.name)
		isAnynet = file.kind == anynetKind
	}
	return isAnynet, nil
}

func (d *Design) readRoutes(files []networkFile) error {
	for _, file := range files {
		switch {
		case d.Table != nil && !file.named:
			d.PassedOver = append(d.PassedOver, file.Name)
			continue
		case d.Table != nil:
			return fmt.Errorf("%s holds %s, which do not apply to the full-mesh table in %s", file.Name, file.kind.name, d.fileNames())
		case d.Fabric == nil:
			return fmt.Errorf("%s holds %s; add the topology, as DOT, GraphML, anynet or an edge list", file.Name, file.kind.name)
		case d.Routing != nil && file.kind != flowsKind:
			return fmt.Errorf("%s holds routes, and so does one of %s; give one routing at a time", file.Name, d.fileNames())
		}
		if err := file.Read(func(name string, r io.Reader) error { return file.kind.routes(d, name, r) }); err != nil {
			return err
		}
		d.used(file.Name, file.kind.name)
	}
	return nil
}

func (d *Design) readNextHops(name string, r io.Reader) (err error) {
	d.Routing, err = netfile.ReadNextHops(name, r, d.Fabric)
	return err
}

func (d *Design) readPaths(name string, r io.Reader) error {
	paths, err := netfile.ReadPaths(name, r, d.Fabric)
	if err == nil {
		d.Routing, d.covers = paths, paths.Covers()
	}
	return err
}

func (d *Design) readFlows(name string, r io.Reader) (err error) {
	if err := d.needRouting(); err != nil {
		return fmt.Errorf("%s reads as flows, which need a routing: %w", name, err)
	}
	d.Routing, d.covers, err = netfile.ReadFlows(name, r, d.Routing)
	return err
}
