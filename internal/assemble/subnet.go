package assemble

import (
	"cmp"
	"context"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// This file has what an InfiniBand subnet adds to its unicast routes: multicast trees, and a subnet manager.

// addTrees sees to it that a subnet's multicast trees count, whatever its unicast routes come from.
func (a *assembly) addTrees(context.Context) error {
	if a.Routes == nil && a.script == nil {
		return nil
	}
	routes, gaps := a.WithTrees(a.Routes)
	a.Routes = routes
	a.scope = a.scope.With(gaps)
	return nil
}

// HasTrees reports whether the files have multicast groups.
func (d *Design) HasTrees() bool { return d.contents.Trees != nil }

// IsUnicastOnly reports whether the options leave multicast out.
func (d *Design) IsUnicastOnly() bool { return d.contents.Options.UnicastOnly }

// WithTrees adds any multicast groups of the files to routes on the network, or on a part of it.
// Where the routes cannot hold them, the scope has that gap. Those of a script that has yet to run are nil.
func (d *Design) WithTrees(routes *route.Design) (*route.Design, route.Scope) {
	if !d.HasTrees() || routes != nil && routes.HasGroups() {
		return routes, route.Scope{}
	}

	tables := route.ForwardingOf(routes)
	if tables == nil || tables.Lanes() > 1 {
		gap := route.Caveat{
			Proof:   true,
			Assumed: "nothing is sent to multicast groups",
			Missing: "multicast tables are judged only beside forwarding tables on one lane, " +
				"and these routes have another form",
			Supply: fmt.Sprintf("Give %s to ask about unicast alone.", option.UnicastOnly),
		}
		return routes, route.Scope{Caveats: []route.Caveat{gap}}
	}
	return route.DesignOf(tables.WithGroupsOf(d.contents.Trees)), route.Scope{}
}

// HasUnaskedGroups reports whether the routes have multicast groups that the options do not demand.
// The options of evidence demand them if it covers any.
func (d *Design) HasUnaskedGroups() bool {
	return !d.contents.Options.Multicast && d.Routes.HasGroups()
}

// WithoutMulticast is the design as it is under Options.UnicastOnly, but for its scope.
func (d *Design) WithoutMulticast(ctx context.Context) (*Design, error) {
	return d.loader.reassemble(ctx, d.contents.WithoutMulticast(), fabric.Damage{})
}

// Site is what the files say of a subnet's manager. It is nil for any other network.
func (d *Design) Site() *opensm.Site { return d.contents.Site }

// addManager adds the traffic with a manager in a switch to tables that were computed for the subnet.
func (a *assembly) addManager(context.Context) error {
	tables := route.ForwardingOf(a.Routes)
	if a.Site() != nil && a.Algorithm != "" && tables != nil {
		a.Routes = route.DesignOf(tables.WithServed(a.Site().Managers...))
	}
	return nil
}

// HasManagerInSwitch reports whether the routes carry traffic between the hosts and such a manager.
func (d *Design) HasManagerInSwitch() bool {
	tables := d.Tables()
	return tables != nil && len(tables.Served()) > 0
}

// WithoutManager is the design as it is if no file says where the subnet manager runs.
func (d *Design) WithoutManager(ctx context.Context) (*Design, error) {
	contents := *d.contents
	site := *d.Site()
	site.Managers = nil
	contents.Site = &site
	if tables := route.ForwardingOf(contents.Routes); tables != nil {
		contents.Routes = route.DesignOf(tables.WithServed())
	}
	return d.loader.reassemble(ctx, &contents, fabric.Damage{})
}

// Tables is the forwarding tables that the switches hold, even if adaptive routing lets packets leave them.
// It is nil if the routes have another form.
func (d *Design) Tables() *route.Forwarding {
	return cmp.Or(route.ForwardingOf(d.Routes), route.ForwardingOf(d.static))
}

// IsAdaptive reports whether packets may leave the Tables.
func (d *Design) IsAdaptive() bool { return d.Tables() != route.ForwardingOf(d.Routes) }

// Adapted is other tables for the network, with the further ports that its switches may take.
func (d *Design) Adapted(ctx context.Context, tables *route.Design) (*route.Design, error) {
	return d.contents.Adapt(ctx, tables)
}

// Trees has the multicast entries of the files on f, which is the network or a part of it. It may have none.
func (d *Design) Trees(f *fabric.Fabric) *route.Forwarding {
	trees := route.NewForwarding(f)
	if d.HasTrees() {
		trees = trees.WithGroupsOf(d.contents.Trees)
	}
	return trees
}

// MayHideMembers reports whether a subnet's multicast tables may lack members of their groups, or whole groups,
// on f, which is the network or a part of it.
// OpenSM leaves out those that the LID matrix in its file does not reach: after a cable has failed or a switch was
// added, or while a plan has the trees cut. They are still members, and get branches once a matrix reaches them.
func (d *Design) MayHideMembers(f *fabric.Fabric) bool {
	if !d.Site().LoadsMatrix() || d.IsUnicastOnly() {
		return false
	}
	trees := d.Trees(f)
	shown := opensm.MatrixOver(f, opensm.CablesOf(trees))
	isOneTree := shown.IsForest() && !shown.Trees(f, opensm.Broadcast(f)).LeavesOut
	return !isOneTree || !opensm.GroupsOf(trees).HasOneEverywhere(f)
}

// OneTree is a LID matrix for f under which every multicast group keeps to one tree, and the tables that OpenSM
// builds from it. It is the tree of a broadcast, and that stands for any group that hosts may form.
func (d *Design) OneTree(f *fabric.Fabric) (*opensm.Matrix, opensm.Trees) {
	matrix := opensm.DefaultMatrix(f).OneTree()
	return matrix, matrix.Trees(f, opensm.GroupsOf(d.Trees(f)).WithBroadcast(f))
}

// TreesOnceLoaded is the multicast tables that OpenSM's file engine builds on f when it is given no more than unicast
// tables. If the files show no group, it is that of a broadcast. It is nil unless multicast counts in a subnet.
func (d *Design) TreesOnceLoaded(f *fabric.Fabric) *opensm.Trees {
	if d.Site() == nil || d.IsUnicastOnly() {
		return nil
	}
	groups := opensm.GroupsOf(d.Trees(f))
	if len(groups) == 0 {
		groups = opensm.Broadcast(f)
	}

	if d.Site().LoadsMatrix() && d.HasTrees() {
		// That file is not given, but the present trees show its ways.
		return new(opensm.MatrixOver(f, opensm.CablesOf(d.Trees(f))).Trees(f, groups))
	}
	return new(opensm.DefaultMatrix(f).Trees(f, groups))
}
