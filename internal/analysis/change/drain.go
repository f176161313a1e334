package change

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// To drain cables and routers is to move all traffic off them while they still work, so that they can be taken out.
// A drained router still sends and receives its own packets, and passes on no others.

// findDrained gives the cables and routers that the words of Options.Drain name.
func findDrained(f *fabric.Fabric, names []string) (fabric.Damage, error) {
	var damage fabric.Damage
	for _, name := range names {
		named, err := topology.FindDamage(f, name)
		if err != nil {
			return fabric.Damage{}, fmt.Errorf("%s: %w", option.ChangeDrain, err)
		}
		damage = damage.With(named)
	}
	return damage, nil
}

// routersWithHosts names the drained routers that have hosts, as files.Options.LeaveOut takes them.
func routersWithHosts(f *fabric.Fabric, damage fabric.Damage) []string {
	var names []string
	for _, r := range damage.Routers {
		hasHosts := slices.ContainsFunc(f.Hosts(), func(host fabric.Terminal) bool { return host.Router == r })
		if hasHosts {
			names = append(names, nameOf(f.Routers()[r]))
		}
	}
	return names
}

// nameOf prefers the GUID, since several switches may have one name.
func nameOf(r fabric.Router) string {
	if r.GUID != 0 {
		return fmt.Sprintf("0x%016x", r.GUID)
	}
	return r.Name
}

// loadWithoutHostsOf reads the design anew, with no traffic from or to the hosts of some routers.
func loadWithoutHostsOf(
	ctx context.Context, loader assemble.Loader, paths, routers []string,
) (*assemble.Design, error) {
	loader.LeaveOut = slices.Concat(loader.LeaveOut, routers)
	design, err := loader.Load(ctx, paths)
	if err != nil {
		return nil, fmt.Errorf("the hosts of a drained router are left out: %w", err)
	}
	return design, nil
}

// drain gives the old routes, and tables near them that avoid what is drained.
func (r *Result) drain(ctx context.Context, drained fabric.Damage) (transition.Mix, error) {
	tables := r.design.Tables()
	if tables == nil {
		return transition.Mix{}, fmt.Errorf(
			"%s needs tables with one port for each destination; compute other routes with %s, and give them with %s",
			option.ChangeDrain, option.Route.With(option.Fail), option.ChangeTo)
	}
	rest, err := tables.Fabric().Damaged(drained)
	if err != nil {
		return transition.Mix{}, err
	}

	d := &drainSearch{old: tables, drained: drained, rest: rest, earlier: drainedEarlier(r.design), subnet: r.subnet}
	after, idle, err := d.run(ctx, r.mayHoldEarlierDrain())
	if err != nil {
		return transition.Mix{}, err
	}
	r.idle = idle
	r.drainedRouters = slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.earlier, drained.Routers))))
	r.noteIdleParts(d, after)

	before := r.design.Routes
	if r.design.IsAdaptive() {
		before = route.DesignOf(tables)
		before = before.WithScope(before.Scope.With(route.Scope{Caveats: r.design.Scope().Caveats}))
		before.Scope.Assume("adaptive routing is turned off first, or the switches would go on using what is drained")
	}
	if r.subnet != nil {
		r.subnet.wanted = r.subnet.Plain(after)
	}
	return transition.Mix{Before: before, After: route.DesignOf(after)}, nil
}

// drainSearch looks for the tables of a drain.
type drainSearch struct {
	old     *route.Forwarding
	drained fabric.Damage
	rest    *fabric.Fabric    // the network without that
	earlier []fabric.RouterID // known to be drained already
	subnet  *subnetPlan       // or nil
}

// run keeps idle as much as it can of what is idle now, and says what that is. If there may have been an
// earlier drain, the cables and the routers without hosts stay idle even if that leaves no way.
func (d *drainSearch) run(ctx context.Context, mayHoldEarlierDrain bool) (*route.Forwarding, fabric.Damage, error) {
	allIdle := idleParts(d.old)
	choices := []fabric.Damage{allIdle, withoutHostRouters(d.old.Fabric(), allIdle, d.earlier)}
	if !mayHoldEarlierDrain {
		choices = append(choices, fabric.Damage{})
	}
	choices = slices.CompactFunc(choices, func(a, b fabric.Damage) bool { return sizeOf(a) == sizeOf(b) })

	last := len(choices) - 1
	for _, idle := range choices[:last] {
		after, err := d.avoiding(ctx, d.drained.With(idle))
		if errors.Is(err, balance.ErrNoRoutes) {
			continue
		}
		if err != nil {
			return nil, idle, err
		}
		isGood, err := d.isGood(ctx, after)
		if err != nil || isGood {
			return after, idle, err
		}
	}
	after, err := d.avoiding(ctx, d.drained.With(choices[last]))
	return after, choices[last], err
}

// avoiding repairs the old tables around some parts of their network.
func (d *drainSearch) avoiding(ctx context.Context, parts fabric.Damage) (*route.Forwarding, error) {
	start := withoutDetours(d.old, d.rest)
	opt := balance.RepairOptions{Avoid: parts}
	if d.subnet != nil {
		start = d.subnet.Under(changeplan.OfHosts, d.subnet.Plain(start))
		opt.Switches = true
		opt.Trees = d.subnet.treesToHeed()
	}
	repaired, _, err := balance.Repair(ctx, start, start.Fabric(), opt)
	if err != nil {
		return nil, err
	}

	f := d.old.Fabric()
	after := d.old.On(f)
	for r := range fabric.RouterID(len(f.Routers())) {
		for a := range fabric.Address(f.Addresses()) {
			isUnneededDetour := repaired.Port(r, a) == fabric.NoPort && start.Port(r, a) == fabric.NoPort
			if !isUnneededDetour {
				after.SetPort(r, a, repaired.Port(r, a))
				after.SetLane(r, a, repaired.Lane(r, a))
			}
		}
	}
	return after, nil
}

// isGood reports whether new tables reach every host, lose nothing else, and keep clear of the multicast trees.
func (d *drainSearch) isGood(ctx context.Context, after *route.Forwarding) (bool, error) {
	alone, err := verify.Routing(ctx, after, verify.Options{VerdictOnly: true})
	if err != nil || alone.Verdict == verify.Broken {
		return false, err
	}
	if d.subnet == nil {
		return changeplan.Lost(d.old, after) == nil, nil
	}
	return d.subnet.doesNoHarm(ctx, d.subnet.Plain(after))
}

// withoutDetours is the tables less the entries that came nearer to their destination, and no longer do in the
// rest of the network. A repair would keep those, and lead the packets back from further on.
func withoutDetours(tables *route.Forwarding, rest *fabric.Fabric) *route.Forwarding {
	left := tables.On(tables.Fabric())
	distancesInWhole := geometry.Distances(tables.Fabric())
	distancesInRest := geometry.Distances(rest)

	for dst := range fabric.RouterID(len(rest.Routers())) {
		was := distancesInWhole(dst)
		now := distancesInRest(dst)
		isDetour := func(c fabric.Channel) bool {
			isAsNear := now[c.From] == was[c.From]
			cameNearer := was[c.To] < was[c.From]
			comesNearer := now[c.To] < now[c.From]
			inRest, _ := rest.AtPort(c.From, c.FromPort)
			return isAsNear && cameNearer && !comesNearer && inRest != fabric.NoChannel
		}

		for _, id := range rest.Attached(dst) {
			if terminal := rest.Terminals()[id]; !terminal.Internal {
				dropEntriesFor(left, terminal, isDetour)
			}
		}
	}
	return left
}

// dropEntriesFor removes the entries for a host that lead into an unwanted channel.
func dropEntriesFor(tables *route.Forwarding, host fabric.Terminal, isUnwanted func(fabric.Channel) bool) {
	f := tables.Fabric()
	for r := range fabric.RouterID(len(f.Routers())) {
		for offset := range fabric.Address(host.Addresses()) {
			address := host.Address + offset
			c, _ := f.AtPort(r, tables.Port(r, address))
			if c != fabric.NoChannel && isUnwanted(f.Channels()[c]) {
				tables.SetPort(r, address, fabric.NoPort)
			}
		}
	}
}
