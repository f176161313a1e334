package balance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Change is an entry that differs between two sets of tables.
type Change struct {
	Router   fabric.RouterID
	Address  fabric.Address
	Old, New fabric.Port // NoPort where there is no entry
	// OldLane and NewLane are those of the entry.
	OldLane, NewLane fabric.Lane
}

// RepairOptions says what a repair has to heed.
type RepairOptions struct {
	// Lanes, if set, is what the entries keep below.
	Lanes int
	// Demand, if set, is the traffic whose busiest channels the changed entries spare.
	Demand *Demand
	// Switches adds the traffic between the hosts and the routers' own endpoints,
	// and that among those endpoints as far as the tables have entries for it.
	Switches bool
	// Trees are multicast tables with which the entries are to close no cycle, the most important first.
	// Those for which no such entries are found are left to the verifier.
	Trees []*route.Forwarding
	// Avoid has cables that no entry may use, and routers through which none may lead.
	Avoid fabric.Damage
}

// Repair changes few entries of old so that it delivers on f without a cycle.
// f has the routers and terminals of old's fabric, and may lack some cables.
// The changes are sorted by router and address. The new tables hold no multicast groups.
//
// Entries may move among the lanes that old has, addresses keep their route.AddressLanes,
// and tables with another LaneMap are made sound on one lane.
func Repair(
	ctx context.Context, old *route.Forwarding, f *fabric.Fabric, opt RepairOptions,
) (*route.Forwarding, []Change, error) {
	n, err := networkToRepair(ctx, old, f, opt)
	if err != nil {
		return nil, nil, err
	}
	routes, err := n.repairLanes(ctx, old)
	if errors.Is(err, ErrNoRoutes) && n.pinned != nil {
		opt.Trees = opt.Trees[:len(opt.Trees)-1]
		return Repair(ctx, old, f, opt)
	}
	if err != nil {
		return nil, nil, err
	}

	tables := route.NewForwarding(f).WithServed(old.Served()...)
	tables.Internal = old.Internal
	if lanes, ok := old.LaneMap.(route.AddressLanes); ok {
		tables.LaneMap = lanes
	}
	changes := writeRepaired(tables, old, routes)
	return tables, changes, nil
}

// repairLanes repairs each lane by itself, since addresses that keep to different lanes never wait for each other.
func (n *network) repairLanes(ctx context.Context, old *route.Forwarding) (*forest, error) {
	laneOf := addressLanes(old)
	targetsByLane := make([][]int, laneOf.Lanes())
	routes := n.newForest(nil)
	for i, to := range n.targets {
		routes.trees[i] = n.usablePart(n.readTree(old, to), to.router)
		routes.addPaths(i)
	}
	// The hosts have the first claim to the turns.
	for _, hosts := range []bool{true, false} {
		for i, to := range n.targets {
			if to.receives && n.isHost(to) == hosts {
				lane := laneOf[to.address]
				targetsByLane[lane] = append(targetsByLane[lane], i)
			}
		}
	}

	for _, targets := range targetsByLane {
		var err error
		routes, err = repairLane(ctx, routes, targets)
		if err != nil {
			return nil, err
		}
	}
	return routes, nil
}

func networkToRepair(
	ctx context.Context, old *route.Forwarding, f *fabric.Fabric, opt RepairOptions,
) (*network, error) {
	was := old.Fabric()
	if len(f.Routers()) != len(was.Routers()) || !slices.Equal(f.Terminals(), was.Terminals()) {
		return nil, errors.New("the tables are for other routers or terminals than the fabric has")
	}
	lanes := min(entryLanes(old), cmp.Or(opt.Lanes, fabric.MaxLanes))
	n, err := newNetwork(f, old.Internal, lanes, opt.Demand)
	if err != nil {
		return nil, err
	}
	if n.turns > mostTurns {
		return nil, fmt.Errorf("the fabric has %d turns between channels, more than the %d that a repair takes",
			n.turns, mostTurns)
	}

	n.avoid(opt.Avoid)
	n.serve(old.Served())
	if opt.Switches {
		n.serveAll(old)
	}
	if err := n.pinGroups(ctx, opt.Trees); err != nil {
		return nil, err
	}
	return n, nil
}

// entryLanes is how many lanes the entries of the tables choose among.
func entryLanes(tables *route.Forwarding) int {
	if tables.LaneMap != nil {
		return 1
	}
	return tables.Lanes()
}

// addressLanes is the lane of each address. They are all 0 unless the tables choose lanes by address.
func addressLanes(tables *route.Forwarding) route.AddressLanes {
	if lanes, ok := tables.LaneMap.(route.AddressLanes); ok {
		return lanes
	}
	return make(route.AddressLanes, tables.Fabric().Addresses())
}

// writeRepaired fills in the tables, and lists how they differ from old. Entries that carry no host's
// packets, such as those for the routers' own addresses, change only if they no longer arrive.
func writeRepaired(tables, old *route.Forwarding, repaired *forest) []Change {
	var changes []Change
	m := &mender{forest: repaired.clone()}
	for i, to := range m.targets {
		hasEntry := m.routersWithEntry(old, to)
		m.mend(i, hasEntry)
		inUse := to.receives || slices.Contains(hasEntry, true)

		for r, c := range m.trees[i] {
			router := fabric.RouterID(r)
			entry := Change{
				Router:  router,
				Address: to.address,
				Old:     old.Port(router, to.address),
				OldLane: old.Lane(router, to.address),
			}
			switch {
			case r == int(to.router) && inUse:
				entry.New = to.port
			case c != none:
				entry.New, entry.NewLane = m.entryOf(c)
			case m.isAvoided(router, entry.Old, to):
				entry.New = fabric.NoPort // there is no other way, and the verifier will show what is cut off
			default:
				entry.New = entry.Old
				entry.NewLane = min(entry.OldLane, fabric.Lane(m.lanes-1))
			}

			tables.SetPort(router, to.address, entry.New)
			tables.SetLane(router, to.address, entry.NewLane)
			if entry.New != entry.Old || entry.NewLane != entry.OldLane {
				changes = append(changes, entry)
			}
		}
	}

	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Router, b.Router), cmp.Compare(a.Address, b.Address))
	})
	return changes
}
