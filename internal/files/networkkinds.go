package files

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// networkKind is a kind of file of the network family.
type networkKind struct {
	// name is the Kind of its File.
	name       string
	recognises func(head []byte) bool
	// parseTopology is set for a kind that describes a network.
	parseTopology func(name string, r io.Reader) (*netfile.Topology, error)
	// ownRouting is set if such a network is routed without being told how.
	ownRouting *OwnRouting
}

// networkKinds are asked in this order, so the loosest signs come last. A new topology format goes before
// nextHopsKind, and must not recognise any file of the kinds after it.
var networkKinds = []*networkKind{
	{name: "DOT topology", recognises: netfile.IsDOT, parseTopology: netfile.ReadDOT},
	{name: "GraphML topology", recognises: netfile.IsGraphML, parseTopology: netfile.ReadGraphML},
	{name: "anynet topology", recognises: netfile.IsAnynet, parseTopology: netfile.ReadAnynet, ownRouting: bookSim},
	{name: "ibsim topology", recognises: netfile.IsIBSim, parseTopology: netfile.ReadIBSim},
	{name: "ns-3 topology", recognises: netfile.IsNS3, parseTopology: netfile.ReadNS3},
	nextHopsKind,
	pathsKind,
	flowsKind,
	edgeListKind,
}

// The kinds that the family treats each in its own way.
var (
	nextHopsKind = &networkKind{name: "next hops", recognises: netfile.IsNextHops}
	pathsKind    = &networkKind{name: "paths", recognises: netfile.IsPaths}
	flowsKind    = &networkKind{name: FlowsKind, recognises: netfile.IsFlows}
	edgeListKind = &networkKind{name: "edge list", recognises: netfile.IsEdgeList, parseTopology: netfile.ReadEdgeList}
)

// networkKindOf is nil for a file of none of those kinds.
func networkKindOf(in input) *networkKind {
	// A drawing that verify wrote may lie in the folder that it verified.
	isDrawing := bytes.HasPrefix(in.Head, []byte("digraph dependencies {")) ||
		bytes.HasPrefix(in.Head, []byte("digraph cycle {"))
	isJSON := textio.FormatOf(in.Head) != ""
	if isJSON || isDrawing && !in.named {
		return nil
	}

	i := slices.IndexFunc(networkKinds, func(k *networkKind) bool { return k.recognises(in.Head) })
	if i < 0 {
		return nil
	}
	kind := networkKinds[i]
	if kind == edgeListKind && in.named && netfile.IsLikeFlows(in.Head) {
		return flowsKind
	}
	return kind
}

func (kind *networkKind) isTopology() bool { return kind != nil && kind.parseTopology != nil }

// bookSim is the routing that an anynet file stands for.
var bookSim = &OwnRouting{
	Algorithm: "BookSim",
	Caveats: []route.Caveat{{
		OfRoutes: true,
		Assumed:  "routes are the least-latency paths that BookSim computes for an anynet file",
	}},
	Route: func(ctx context.Context, c *Contents, left *fabric.Fabric) (*route.Design, error) {
		tables, err := netfile.BookSimRouting(ctx, left)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Names(), err)
		}
		return route.DesignOf(tables), nil
	},
}
