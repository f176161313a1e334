package change

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
)

// To drain cables and routers is to move all traffic off them while they still work, so that they can be taken out.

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
	if loader.SwitchLIDs {
		return nil, fmt.Errorf("a switch with hosts can be drained only without %s", option.SwitchLIDs)
	}

	loader.LeaveOut = slices.Concat(loader.LeaveOut, routers)
	design, err := loader.Load(ctx, paths)
	if err != nil {
		return nil, fmt.Errorf("the hosts of a drained router are left out: %w", err)
	}
	return design, nil
}

// drained is a design on the same network, whose tables are near the old ones and avoid what is drained.
func drained(ctx context.Context, old *assemble.Design, damage fabric.Damage) (*assemble.Design, error) {
	tables := route.ForwardingOf(old.Routes)
	if tables == nil {
		return nil, fmt.Errorf(
			"%s needs tables with one port for each destination; compute other routes with %s, and give them with %s",
			option.ChangeDrain, option.Route.With(option.Fail), option.ChangeTo)
	}

	rest, err := old.Network().Damaged(damage)
	if err != nil {
		return nil, err
	}
	_, changes, err := balance.Repair(ctx, withoutDetours(tables, rest), rest)
	if err != nil {
		return nil, err
	}

	after := tables.On(old.Network())
	for _, c := range changes {
		after.SetPort(c.Router, c.Address, c.New)
		after.SetLane(c.Router, c.Address, c.NewLane)
	}
	dropDrainedEntries(after, rest, damage.Routers)

	wanted := &assemble.Design{Routes: route.DesignOf(after)}
	if wanted.Routes.HasGroups() {
		wanted.Assume("the multicast trees stay as they are: they are not drained, " +
			"and lose what is switched off until the subnet manager builds them anew")
	}
	return wanted, nil
}

// dropDrainedEntries removes the entries that still lead out of the rest of the network. A repair leaves
// those where there is no other way. Without them, the verdict shows what is cut off.
func dropDrainedEntries(tables *route.Forwarding, rest *fabric.Fabric, drainedRouters []fabric.RouterID) {
	whole := tables.Fabric()
	for r := range fabric.RouterID(len(rest.Routers())) {
		if slices.Contains(drainedRouters, r) {
			continue
		}
		for a := range fabric.Address(rest.Addresses()) {
			port := tables.Port(r, a)
			inWhole, _ := whole.AtPort(r, port)
			inRest, _ := rest.AtPort(r, port)
			isDrained := inWhole != fabric.NoChannel && inRest == fabric.NoChannel
			if isDrained && rest.Owner(a) != fabric.NoTerminal {
				tables.SetPort(r, a, fabric.NoPort)
			}
		}
	}
}

// withoutDetours is the tables on the rest of their network, less the entries that came nearer to their destination
// and no longer do. A repair would keep those, and lead the packets back from further on.
func withoutDetours(tables *route.Forwarding, rest *fabric.Fabric) *route.Forwarding {
	left := tables.On(rest)
	distancesInWhole := geometry.Distances(tables.Fabric())
	distancesInRest := geometry.Distances(rest)

	for dst := range fabric.RouterID(len(rest.Routers())) {
		was := distancesInWhole(dst)
		now := distancesInRest(dst)
		isDetour := func(c fabric.Channel) bool {
			isAsNear := now[c.From] == was[c.From]
			cameNearer := was[c.To] < was[c.From]
			comesNearer := now[c.To] < now[c.From]
			return isAsNear && cameNearer && !comesNearer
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
