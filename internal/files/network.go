package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// networkFamily is the files of any network: a topology, next hops or paths, and flows.
var networkFamily = family{
	claims: func(in input) bool { return networkKindOf(in) != nil },
	read:   readNetwork,
	writers: []writer{
		{names: []string{"csv"}, draft: draftNextHops},
		{names: []string{"dot", "gv"}, draft: draftDOT},
	},
}

func draftNextHops(c *Contents, _ WriteOptions) (*draft, error) {
	return &draft{
		write: c.Conditions.around(cellComments, func(w io.Writer) error { return routefile.WriteNextHops(w, c.Design) }),
		confirm: func(path string) error {
			source, err := textio.Peek(path)
			if err != nil {
				return err
			}
			return routefile.ConfirmNextHops(netfile.File{Head: source.Head, Read: source.Read}, c.Design)
		},
	}, nil
}

// draftDOT states no conditions, as the file holds no routes.
func draftDOT(c *Contents, _ WriteOptions) (*draft, error) {
	if slices.Contains(c.Conditions.Clauses, oneWayCondition) {
		return nil, errors.New("some hosts have one-way links, which this file would draw as cables; keep the original topology")
	}
	f := c.Design.Fabric()
	return &draft{
		write:   func(w io.Writer) error { return routefile.WriteDOT(w, f) },
		confirm: confirming(func(name string, r io.Reader) error { return routefile.ConfirmDOT(name, r, f) }),
	}, nil
}

// networkKind is one of those kinds.
type networkKind struct {
	name       string
	recognises func(head []byte) bool
	topology   func(name string, r io.Reader) (*netfile.Topology, error)
}

var (
	anynetKind   = &networkKind{name: "anynet topology", recognises: netfile.IsAnynet, topology: netfile.ReadAnynet}
	edgeListKind = &networkKind{name: "edge list", recognises: netfile.IsEdgeList, topology: netfile.ReadEdgeList}
	nextHopsKind = &networkKind{name: "next hops", recognises: netfile.IsNextHops}
	pathsKind    = &networkKind{name: "paths", recognises: netfile.IsPaths}
	flowsKind    = &networkKind{name: "flows", recognises: netfile.IsFlows}

	// The loosest signs come last.
	networkKinds = []*networkKind{
		{name: "DOT topology", recognises: netfile.IsDOT, topology: netfile.ReadDOT},
		{name: "GraphML topology", recognises: netfile.IsGraphML, topology: netfile.ReadGraphML},
		anynetKind,
		{name: "ibsim topology", recognises: netfile.IsIBSim, topology: netfile.ReadIBSim},
		nextHopsKind,
		pathsKind,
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

type networkFile struct {
	input
	kind *networkKind
}

// readNetwork leaves the flows for later, as their routing may have yet to be computed.
func readNetwork(_ context.Context, c *reading, inputs []input) error {
	var topologies, routings []networkFile
	for _, in := range inputs {
		switch file := (networkFile{input: in, kind: networkKindOf(in)}); {
		case file.kind.topology != nil:
			topologies = append(topologies, file)
		case file.kind != flowsKind:
			routings = append(routings, file)
		default:
			c.flows = append(c.flows, in)
		}
	}
	// With no other topology, a header of src and dst can only be that of an edge list.
	if c.isEmpty() && c.switchFiles == nil && len(topologies) == 0 && len(c.flows) == 1 {
		topologies = []networkFile{{input: c.flows[0], kind: edgeListKind}}
		c.flows = nil
	}
	if err := c.readTopology(topologies); err != nil {
		return err
	}
	return c.readRouting(routings)
}

func (c *reading) readTopology(files []networkFile) (err error) {
	// Much looks like an edge list, so in a folder one counts only if nothing else is there.
	fromOthers := !c.isEmpty()
	surer := slices.ContainsFunc(files, func(f networkFile) bool { return f.named || f.kind != edgeListKind })
	for _, file := range files {
		if !file.named && (fromOthers || surer && file.kind == edgeListKind) {
			c.PassedOver = append(c.PassedOver, file.Name)
			continue
		}
		bare := c.Fabric == nil && c.Image == nil
		burnt := c.Image != nil && c.Image.Burnt == nil
		if err := c.refuseSecond(file.Name); err != nil && !bare && !burnt {
			return err
		}
		if c.topology, err = textio.Parse(file.Source, file.kind.topology); err != nil {
			return err
		}
		if burnt {
			if _, err := c.onImagePorts(nil, c.topology.Fabric, c.Fabric, file.Name); err != nil {
				return err
			}
		} else if c.Fabric = c.topology.Fabric; c.Design != nil {
			if err := c.placeTable(); err != nil {
				return textio.Errorf(file.Name, 0, "it describes another network than %s: %w", c.names(), err)
			}
		}
		c.used(file.Name, file.kind.name)
		c.isAnynet = file.kind == anynetKind
		c.topologyName = file.Name
	}
	return nil
}

// placeTable gives a table the ports and hosts of a topology whose routers have its numbers.
func (c *reading) placeTable() (err error) {
	for r, router := range c.Fabric.Routers() {
		if router.Name != strconv.Itoa(r) {
			return fmt.Errorf("a table's routers are numbered in order from 0, and here router %d is %q", r, router.Name)
		}
	}
	return c.setTable(route.TableOf(c.Design).On(c.Fabric))
}

func (c *reading) readRouting(files []networkFile) (err error) {
	var tables []netfile.File
	topology := cmp.Or(c.topology, &netfile.Topology{Fabric: c.Fabric})
	for _, file := range files {
		switch {
		case c.Design != nil && c.Fabric == nil && !file.named:
			c.PassedOver = append(c.PassedOver, file.Name)
			continue
		case c.Design != nil || tables != nil && file.kind != nextHopsKind:
			return textio.Errorf(file.Name, 0, "it holds routes, and so does one of %s; give one routing at a time", c.names())
		case c.Fabric == nil:
			return textio.Errorf(file.Name, 0, "it holds %s; add the topology, as DOT, GraphML, anynet, an edge list or a built-in name", file.kind.name)
		case file.kind == nextHopsKind:
			tables = append(tables, netfile.File{Head: file.Head, Read: file.Read})
		default:
			c.Design, err = textio.Parse(file.Source, func(name string, r io.Reader) (*route.Design, error) { return netfile.ReadPaths(name, r, topology) })
		}
		c.used(file.Name, file.kind.name)
		if err != nil {
			return err
		}
		if !file.named && file.kind != nextHopsKind {
			c.noteUnnamedPaths(file.Name)
		}
	}
	if tables != nil {
		c.Design, err = netfile.ReadNextHops(tables, topology)
	}
	return err
}
