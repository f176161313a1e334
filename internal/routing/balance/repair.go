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

// Repair changes few entries of old so that it delivers on f without a cycle.
// f has the routers and terminals of old's fabric, and may lack some cables.
// The changes are sorted by router and address.
//
// Entries may move among the lanes that old has, addresses keep their route.AddressLanes,
// and tables with another LaneMap are made sound on one lane.
//
// The new entries close no cycle with the multicast groups of old, if such entries are found.
// The new tables do not hold the groups.
func Repair(ctx context.Context, old *route.Forwarding, f *fabric.Fabric) (*route.Forwarding, []Change, error) {
	return RepairFor(ctx, old, f, Options{})
}

// RepairFor is Repair in which the changed entries spare the channels that opt.Demand loads most.
// Entries keep below opt.Lanes, if that is set.
func RepairFor(
	ctx context.Context, old *route.Forwarding, f *fabric.Fabric, opt Options,
) (*route.Forwarding, []Change, error) {
	n, err := networkToRepair(ctx, old, f, opt)
	if err != nil {
		return nil, nil, err
	}
	tables := route.NewForwarding(f)
	tables.Internal = old.Internal
	if lanes, ok := old.LaneMap.(route.AddressLanes); ok {
		tables.LaneMap = lanes
	}

	// Addresses that keep to different lanes never wait for each other, so each lane is repaired by itself.
	laneOf := addressLanes(old)
	targetsByLane := make([][]int, tables.Lanes())
	routes := n.newForest(nil)
	for i, to := range n.targets {
		routes.trees[i] = n.readTree(old, to)
		routes.addPaths(i)
		if to.receives {
			lane := laneOf[to.address]
			targetsByLane[lane] = append(targetsByLane[lane], i)
		}
	}
	for _, targets := range targetsByLane {
		routes, err = repairLane(ctx, routes, targets)
		if err != nil {
			return nil, nil, err
		}
	}

	changes := writeRepaired(tables, old, routes)
	return tables, changes, nil
}

func networkToRepair(ctx context.Context, old *route.Forwarding, f *fabric.Fabric, opt Options) (*network, error) {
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
	if err := n.pinGroups(ctx, old); err != nil {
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
	hasEntry := make([]bool, m.routers)
	for i, to := range m.targets {
		for r := range hasEntry {
			hasEntry[r] = old.Port(fabric.RouterID(r), to.address) != fabric.NoPort
		}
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
