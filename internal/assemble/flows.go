package assemble

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/traffic"
	"github.com/boomgate/boomgate/route"
)

// applyFlows puts the routes, or the script, under a file of flows or messages.
func (a *assembly) applyFlows(ctx context.Context) error {
	for _, stray := range a.contents.StrayFlows {
		if err := a.tryStrayFlows(ctx, stray); err != nil {
			return err
		}
	}
	if len(a.flows) == 0 {
		return nil
	}
	if len(a.flows) > 1 {
		return fmt.Errorf("%s and %s both list flows; give one", a.flows[0].Name, a.flows[1].Name)
	}

	flows := a.flows[0]
	if !flows.IsImplied() {
		a.Files = append(a.Files, files.File{Path: flows.Name, Kind: files.FlowsKind})
	}
	if a.loader.HoldFlows {
		a.heldFlows = &flows
		return nil
	}

	before := a.Routes
	flows.KeepDigest()
	var err error
	switch {
	case a.script != nil:
		a.classLanes = a.script.Lanes()
		a.Routes, err = flows.Apply(ctx, a.script, a.Whole())
		a.scope = a.scope.With(a.script.scopeUnder(flows))
	case a.Routes != nil:
		a.classLanes = a.Routes.Lanes()
		a.Routes, err = flows.Apply(ctx, a.byMessage(a.Routes), a.Whole())
	default:
		err = textio.Errorf(flows.Name, 0,
			"it reads as flows, which need a routing; add forwarding tables, next hops or paths, or give %s", option.Routing)
	}
	if err != nil {
		return err
	}
	a.isUnderFlows = true

	quoted, err := flows.Quote()
	a.keepBeneath(before, quoted)
	return err
}

// tryStrayFlows makes sure that a file which seems only to restrict the traffic does no more,
// and that its pairs have routes.
func (a *assembly) tryStrayFlows(ctx context.Context, stray files.FlowFile) error {
	if a.IsEmpty() {
		return nil
	}
	routes := a.Routes
	if routes == nil || a.loader.HoldFlows {
		routes = emptyTables(a.Network())
	}
	reopened, err := stray.Reopened()
	if err != nil {
		return err
	}

	_, fault := reopened.Apply(ctx, traffic.Routed(routes), a.Whole())
	if fault != nil && netfile.NewHostFinder(a.Whole()).PairIn(stray.Head) > 0 {
		a.note(route.Caveat{
			Proof:   true,
			Assumed: stray.Name + " is no part of the design",
			Missing: "a file in the folder does not read as flows (" + fault.Error() + ")",
			Supply:  "Mend " + stray.Name + ", or move it away.",
		})
	}
	return ctx.Err()
}

// emptyTables stand in for routes where only the traffic matters.
func emptyTables(f *fabric.Fabric) *route.Design { return route.DesignOf(route.NewForwarding(f)) }

// HasFlows reports whether Loader.HoldFlows has left any.
func (d *Design) HasFlows() bool { return d.heldFlows != nil }

// Narrowed puts routes on what is left of the network under those flows. The scope has the notes on their file.
func (d *Design) Narrowed(ctx context.Context, routes *route.Design) (*route.Design, route.Scope, error) {
	return d.underHeldFlows(ctx, traffic.Routed(routes))
}

func (d *Design) underHeldFlows(ctx context.Context, network traffic.Network) (*route.Design, route.Scope, error) {
	flows, err := d.heldFlows.Reopened()
	if err != nil {
		return nil, route.Scope{}, err
	}
	routes, err := flows.Apply(ctx, network, d.Whole())
	return routes, flows.Scope(), err
}

// noteLostDirections is for a file that an earlier release wrote for one-way links, without saying which they are.
// A flow may need the other way, so it withholds a proof of flows.
func (a *assembly) noteLostDirections(context.Context) error {
	if !slices.Contains(a.Conditions.Clauses, files.OneWayCondition) || hasOneWayHosts(a.Whole()) {
		return nil
	}
	caveat := route.Caveat{Assumed: files.OneWayCondition}
	if a.isUnderFlows || a.HasFlows() {
		caveat.Proof = true
		caveat.Missing = "the routes were written for hosts with one-way links, and do not say which those are"
		caveat.Supply = "Give the flows with the original topology."
	}
	a.scope = a.scope.With(route.Scope{Caveats: []route.Caveat{caveat}})
	return nil
}

func hasOneWayHosts(f *fabric.Fabric) bool {
	return slices.ContainsFunc(f.Terminals(), func(t fabric.Terminal) bool { return t.Way != fabric.BothWays })
}
