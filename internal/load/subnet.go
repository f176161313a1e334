package load

import (
	"context"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/route"
)

// TreesToHeed lists the multicast tables with which new entries should close no cycle: those that OpenSM
// builds once it has loaded the entries, which may be nil, and those that the switches have until then.
func TreesToHeed(network *assemble.Design, loaded *opensm.Trees) []*route.Forwarding {
	if loaded == nil {
		return nil
	}
	f := loaded.Tables.Fabric()
	all := []*route.Forwarding{loaded.Tables, network.Trees(f)}
	if network.Site().LoadsMatrix() {
		// The tables may be loaded without that matrix too.
		all = append(all, opensm.DefaultMatrix(f).Trees(f, opensm.GroupsOf(loaded.Tables)).Tables)
	}
	return all
}

// FitToSubnet moves the entries of new tables that would close a cycle with some multicast trees, or with the
// traffic of a subnet's switches, and counts them. It leaves any other routes as they are. The demand may be nil.
func FitToSubnet(
	ctx context.Context, routes *route.Design, network *assemble.Design, trees []*route.Forwarding, demand *balance.Demand,
) (*route.Design, int, error) {
	tables := route.ForwardingOf(routes)
	if network.Site() == nil || tables == nil || tables.Lanes() > 1 {
		return routes, 0, nil
	}

	f := tables.Fabric()
	opt := balance.RepairOptions{Demand: demand, Switches: true, Trees: trees}
	fitted, changes, err := balance.Repair(ctx, tables, f, opt)
	if err != nil || len(changes) == 0 {
		return routes, 0, err
	}
	return route.DesignOf(fitted), len(changes), nil
}
