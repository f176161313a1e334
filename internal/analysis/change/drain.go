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

// drained picks tables near the old ones that avoid what is named. The hosts of a drained router are left out, so it may read the design anew.
func drained(ctx context.Context, loader *assemble.Loader, paths []string, old *assemble.Design, names []string) (_, wanted *assemble.Design, err error) {
	var damage fabric.Damage
	for _, name := range names {
		d, err := topology.FindDamage(old.Network(), name)
		damage = damage.With(d)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", option.ChangeDrain, err)
		}
	}
	left := len(loader.LeaveOut)
	for _, r := range damage.Routers {
		if slices.ContainsFunc(old.Network().Hosts(), func(t fabric.Terminal) bool { return t.Router == r }) {
			loader.LeaveOut = append(slices.Clip(loader.LeaveOut), nameOf(old.Network().Routers()[r]))
		}
	}
	if len(loader.LeaveOut) > left && loader.SwitchLIDs {
		return nil, nil, fmt.Errorf("a switch with hosts can be drained only without %s", option.SwitchLIDs)
	}
	if len(loader.LeaveOut) > left {
		if old, err = loader.Load(ctx, paths); err != nil {
			return nil, nil, fmt.Errorf("the hosts of a drained router are left out: %w", err)
		}
	}
	tables := route.ForwardingOf(old.Routes)
	ok := tables != nil
	if !ok {
		return nil, nil, fmt.Errorf("%s needs tables with one port for each destination; compute other routes with %s, and give them with %s", option.ChangeDrain, option.Route.With(option.RouteFail), option.ChangeTo)
	}
	rest, err := old.Network().Damaged(damage)
	if err != nil {
		return nil, nil, err
	}
	_, changes, err := balance.Repair(ctx, withoutDetours(tables, rest), rest)
	if err != nil {
		return nil, nil, err
	}
	after := tables.On(old.Network())
	for _, c := range changes {
		after.SetPort(c.Router, c.Address, c.New)
		after.SetLane(c.Router, c.Address, c.NewLane)
	}
	// Where there is no other way, a repair leaves the old entries. Without them, the verdict shows what is cut off.
	for r := range fabric.RouterID(len(rest.Routers())) {
		for a := range fabric.Address(rest.Addresses()) {
			used, _ := old.Network().AtPort(r, after.Port(r, a))
			if alive, _ := rest.AtPort(r, after.Port(r, a)); used != fabric.NoChannel && alive == fabric.NoChannel && !slices.Contains(damage.Routers, r) && rest.Owner(a) != fabric.NoTerminal {
				after.SetPort(r, a, fabric.NoPort)
			}
		}
	}
	wanted = &assemble.Design{Routes: route.DesignOf(after)}
	if wanted.Routes.HasGroups() {
		wanted.Assume("the multicast trees stay as they are: they are not drained, and lose what is switched off until the subnet manager builds them anew")
	}
	return old, wanted, nil
}

// withoutDetours is the tables on the rest of their network, less the entries that came nearer to their destination
// and no longer do. A repair would keep those, and lead the packets back from further on.
func withoutDetours(tables *route.Forwarding, rest *fabric.Fabric) *route.Forwarding {
	whole := tables.Fabric()
	left := tables.On(rest)
	measureWhole := geometry.Distances(whole)
	measureRest := geometry.Distances(rest)
	for dst := range fabric.RouterID(len(rest.Routers())) {
		was := measureWhole(dst)
		now := measureRest(dst)
		for _, id := range rest.Attached(dst) {
			for t, i := rest.Terminals()[id], 0; i < t.Addresses()*len(rest.Routers()) && !t.Internal; i++ {
				r := fabric.RouterID(i / t.Addresses())
				a := t.Address + fabric.Address(i%t.Addresses())
				if c, _ := rest.AtPort(r, left.Port(r, a)); c != fabric.NoChannel && now[r] == was[r] && was[rest.Channels()[c].To] < was[r] && now[rest.Channels()[c].To] >= now[r] {
					left.SetPort(r, a, fabric.NoPort)
				}
			}
		}
	}
	return left
}

func nameOf(r fabric.Router) string {
	if r.GUID != 0 {
		return fmt.Sprintf("0x%016x", r.GUID)
	}
	return r.Name
}
