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
	return []*route.Forwarding{loaded.Tables, network.Trees(loaded.Tables.Fabric())}
}

// FitToSubnet moves the entries of new tables that would close a cycle with the multicast of a subnet, or with the
// traffic of its switches, and counts them. It leaves any other routes as they are. The demand may be nil.
func FitToSubnet(
	ctx context.Context, routes *route.Design, network *assemble.Design, loaded *opensm.Trees, demand *balance.Demand,
) (*route.Design, int, error) {
	tables := route.ForwardingOf(routes)
	if network.Site() == nil || tables == nil || tables.Lanes() > 1 {
		return routes, 0, nil
	}

	f := tables.Fabric()
	opt := balance.RepairOptions{Demand: demand, Switches: true, Trees: TreesToHeed(network, loaded)}
	fitted, changes, err := balance.Repair(ctx, tables, f, opt)
	if err != nil || len(changes) == 0 {
		return routes, 0, err
	}
	return route.DesignOf(fitted), len(changes), nil
}
