package assemble

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/files/infiniband"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
)

// AsStartOfChange is d for a change, which may start from tables that are older than some switches.
// Those are no routing of the whole network, but what they do is known in full.
func (d *Design) AsStartOfChange() *Design {
	if d.Routes == nil {
		return d
	}
	routes := *d.Routes
	routes.Scope.Caveats = acceptingAdditions(routes.Scope.Caveats)
	if tables := route.ForwardingOf(d.Routes); tables != nil {
		accepted := *tables
		accepted.Stated.Caveats = acceptingAdditions(tables.Stated.Caveats)
		routes.Routing = &accepted
	}

	start := *d
	start.Routes = &routes
	return &start
}

func acceptingAdditions(caveats []route.Caveat) []route.Caveat {
	caveats = slices.Clone(caveats)
	for i, c := range caveats {
		if c.Assumed == infiniband.NoEntriesForNew {
			caveats[i] = route.Caveat{Assumed: c.Missing, OfRoutes: true, OfFiles: true}
		}
	}
	return caveats
}

// Replacement reads other routes for the network of d. They may come with a topology of their own,
// which must be part of that network. The result is on the very Network of d.
func (d *Design) Replacement(ctx context.Context, paths []string) (*Design, error) {
	opened, err := d.contents.OpenReplacement(paths)
	if err != nil {
		return nil, err
	}

	if opened.HasOwnNetwork {
		alone, err := d.loadReplacement(ctx, opened.ReadAlone, opened.Names())
		if err != nil {
			return nil, err
		}
		if opened.IsComplete() {
			return alone, opened.RefuseUnloadable(d.Routes, alone.Routes)
		}
	}
	return d.loadReplacement(ctx, opened.ReadOnOldNetwork, opened.Names())
}

type readFunc func(context.Context) (*files.Contents, error)

func (d *Design) loadReplacement(ctx context.Context, read readFunc, names string) (*Design, error) {
	contents, err := read(ctx)
	if err != nil {
		return nil, err
	}
	other, err := d.loader.start(contents).run(ctx)
	if err != nil {
		return nil, err
	}
	if other.Routes == nil {
		return nil, fmt.Errorf("%s: no routes are there", names)
	}

	carried, err := d.carryOnto(other.Routes)
	if err != nil {
		return nil, fmt.Errorf("%s is not for the same network: %w", names, err)
	}
	// A change leaves the multicast trees as they are.
	withTrees, gaps := d.WithTrees(carried)
	other.Routes = withTrees.WithScope(carried.Scope.With(withTrees.Scope).With(gaps))
	other.replaces = d
	return other, nil
}

// carryOnto puts routes on the Network of d, and refuses those that were made for another.
func (d *Design) carryOnto(routes *route.Design) (*route.Design, error) {
	own := routes.Fabric()
	left := d.Network()
	whole := d.Whole()
	if err := checkRoutersAndCables(own, whole); err != nil {
		return nil, err
	}
	if err := checkTerminals(own, left, whole); err != nil {
		return nil, err
	}
	// Forwarding tables name ports and addresses, and so say what they do on more of the network too.
	if route.ForwardingOf(routes) == nil {
		if err := checkCovers(routes, left); err != nil {
			return nil, err
		}
	}
	return routes.CarriedTo(left)
}

// checkRoutersAndCables refuses a network unless it has the routers of whole, and only cables of it.
func checkRoutersAndCables(own, whole *fabric.Fabric) error {
	isSame := func(a, b fabric.Router) bool { return a.GUID == b.GUID && (a.GUID != 0 || a.Name == b.Name) }
	if !slices.EqualFunc(own.Routers(), whole.Routers(), isSame) {
		return fmt.Errorf("its %d routers are not the %d of the network, in their order",
			len(own.Routers()), len(whole.Routers()))
	}

	for _, c := range own.Channels() {
		id, _ := whole.AtPort(c.From, c.FromPort)
		isAlike := id != fabric.NoChannel && whole.Channels()[id].To == c.To && whole.Channels()[id].ToPort == c.ToPort
		if !isAlike {
			return fmt.Errorf("port %d of %q is cabled otherwise", c.FromPort, whole.Routers()[c.From].Name)
		}
	}
	return nil
}

// checkTerminals refuses a network unless it has the hosts that are left, with
// their addresses, and only hosts of whole.
func checkTerminals(own, left, whole *fabric.Fabric) error {
	for _, t := range left.Terminals() {
		id := own.Same(t)
		if id == fabric.NoTerminal {
			if !t.Internal && !own.IsDead(t.Router) {
				return fmt.Errorf("it lacks %q", t.Name)
			}
			continue
		}
		same := own.Terminals()[id]
		if same.Address != t.Address || same.LMC != t.LMC || same.GUID != t.GUID {
			return fmt.Errorf("%q has another address or GUID there", t.Name)
		}
	}

	for _, host := range own.Hosts() {
		if whole.Same(host) == fabric.NoTerminal {
			return fmt.Errorf("only it has %q", host.Name)
		}
	}
	return nil
}

// checkCovers refuses routes that do not know every cable and terminal of left.
func checkCovers(routes *route.Design, left *fabric.Fabric) error {
	own := routes.Fabric()
	for _, c := range left.Channels() {
		if id, _ := own.AtPort(c.From, c.FromPort); id == fabric.NoChannel {
			return fmt.Errorf("it lacks the cable at port %d of %q", c.FromPort, left.Routers()[c.From].Name)
		}
	}

	isLacking := func(t fabric.Terminal) bool { return own.Same(t) == fabric.NoTerminal }
	if slices.ContainsFunc(left.Terminals(), isLacking) || routes.Messages != nil {
		return errors.New("it lacks some terminals, or has flows")
	}
	return nil
}

// MixWith is the routes of d while those of other, which is for the same network, replace them. Each is asked
// about the other's packets too, which a script has not been before. So take the scopes from the mix.
func (d *Design) MixWith(ctx context.Context, other *Design) (transition.Mix, error) {
	lanes := max(d.Routes.Lanes(), other.Routes.Lanes())
	before, err := d.forEveryPacket(ctx, lanes)
	if err != nil {
		return transition.Mix{}, err
	}
	after, err := other.forEveryPacket(ctx, lanes)
	return transition.Mix{Before: before, After: after}, err
}

// forEveryPacket is the routes with a decision for every packet that can come on so many lanes.
func (d *Design) forEveryPacket(ctx context.Context, lanes int) (*route.Design, error) {
	if d.isUnderFlows && d.contents.Flows[0].IsImplied() {
		return nil, fmt.Errorf("a change is judged for all traffic, and %s comes with its own", d.contents.Flows[0].Name)
	}
	if d.isUnderFlows {
		return nil, errors.New("a change is judged for all traffic, and not under a file of flows or messages; " +
			"leave that out")
	}
	if !d.isScripted {
		return d.Routes.VariantsAsHash(ctx), ctx.Err()
	}

	a := d.loader.start(d.contents)
	a.scriptLanes = lanes
	again, err := a.run(ctx)
	if err != nil {
		return nil, err
	}
	// The script may look at more of these packets than of its own, and so show further gaps.
	routes := again.Routes.WithScope(d.Scope().With(again.Scope()))
	if d.replaces == nil {
		return routes, nil
	}
	return d.replaces.carryOnto(routes)
}
