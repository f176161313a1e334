package boomgate

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// Repaired is the difference between the tables that were read and the new ones.
type Repaired struct {
	// Before is the verdict of the old tables once the cables have failed, for the Reason given.
	Before  verify.Verdict `json:"before"`
	Reason  string         `json:"reason"`
	Entries int            `json:"entries"` // in the old tables
	Changed int            `json:"changed"`
	Routers int            `json:"routers"` // that have a changed entry
	Changes []EntryChange  `json:"changes"`
}

// EntryChange is an entry with its new port, and the one that it had, if any.
type EntryChange struct {
	verify.Entry
	OldPort *fabric.Port `json:"old_port"`
	// Lanes, if the entry has changed lanes, are the old one and the new one.
	Lanes *[2]int `json:"lanes,omitempty"`
}

func (j *routeJob) repair(ctx context.Context) (*route.Design, error) {
	read := route.ForwardingOf(j.input.Routes)
	if read == nil {
		return nil, fmt.Errorf("a repair needs a topology with tables that have one port for each destination; "+
			"without %s, routes are computed anew", option.RouteRepair)
	}
	old := read.On(j.network)
	before, err := verify.Routing(ctx, old, verify.Options{})
	if err != nil {
		return nil, err
	}
	j.Repair = &Repaired{
		Before:  before.Verdict,
		Reason:  before.Reason,
		Entries: countEntries(old),
		Changes: []EntryChange{},
	}

	_, lanesByAddress := old.LaneMap.(route.AddressLanes)
	lanesByLevel := old.LaneMap != nil && !lanesByAddress && before.Lanes > 1
	switch {
	case lanesByLevel && before.Verdict == verify.DeadlockFree && j.lanes == 0:
		return route.DesignOf(old.Unicast().WithServed()), nil
	case lanesByLevel:
		j.notef("the old tables spread their paths over lanes; the new ones are sound on one, whatever the service levels")
	case lanesByAddress && j.lanes == 1:
		old.LaneMap = nil
	}

	tables, changes, err := j.repairTables(ctx, old)
	if err != nil {
		return nil, err
	}
	j.Repair.list(j.network, changes)
	return route.DesignOf(tables.WithServed()), nil
}

// repairTables leaves a subnet's tables alone unless the traffic that a verdict covers needs a change.
// If it does, the traffic of the switches is repaired too, or the new entries could close a loop with that.
func (j *routeJob) repairTables(
	ctx context.Context, old *route.Forwarding,
) (*route.Forwarding, []balance.Change, error) {
	opt := balance.RepairOptions{Lanes: j.lanes, Demand: j.demand, Trees: load.TreesToHeed(j.input, j.loadedTrees)}
	tables, changes, err := balance.Repair(ctx, old, j.network, opt)
	site := j.input.Site()
	if err != nil || site == nil || len(changes) == 0 && len(site.Untold) == 0 {
		return tables, changes, err
	}
	opt.Switches = true
	return balance.Repair(ctx, old, j.network, opt)
}

func countEntries(tables *route.Forwarding) int {
	entries := 0
	for r := range fabric.RouterID(len(tables.Fabric().Routers())) {
		for _, port := range tables.Ports(r) {
			if port != fabric.NoPort {
				entries++
			}
		}
	}
	return entries
}

// list takes changes that are in the order of their routers.
func (r *Repaired) list(f *fabric.Fabric, changes []balance.Change) {
	for i, c := range changes {
		if i == 0 || changes[i-1].Router != c.Router {
			r.Routers++
		}
		r.Changes = append(r.Changes, describeChange(f, c))
	}
	r.Changed = len(changes)
}

func describeChange(f *fabric.Fabric, c balance.Change) EntryChange {
	router := f.Routers()[c.Router]
	change := EntryChange{Entry: verify.Entry{
		Router:      router.Name,
		GUID:        verify.GUID(router.GUID),
		Destination: f.Terminals()[f.Owner(c.Address)].Name,
		Port:        &c.New,
	}}
	if f.HasLIDs() {
		change.LID = c.Address
	}
	if c.Old != fabric.NoPort {
		change.OldPort = &c.Old
	}
	if c.OldLane != c.NewLane {
		change.Lanes = &[2]int{int(c.OldLane), int(c.NewLane)}
	}
	return change
}
