package balance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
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
// Entries may move among the lanes that old has, addresses keep their route.AddressLanes, and tables with
// another LaneMap are made sound on one lane. The changes are sorted by router and address.
// The new entries close no cycle with the multicast groups of old, if such entries are found. The new tables do not hold the groups.
func Repair(ctx context.Context, old *route.Forwarding, f *fabric.Fabric) (*route.Forwarding, []Change, error) {
	return RepairFor(ctx, old, f, Options{})
}

// RepairFor is Repair in which the changed entries spare the channels that opt.Demand loads most.
// Entries keep below opt.Lanes, if that is set.
func RepairFor(ctx context.Context, old *route.Forwarding, f *fabric.Fabric, opt Options) (*route.Forwarding, []Change, error) {
	if len(f.Routers()) != len(old.Fabric().Routers()) || !slices.Equal(f.Terminals(), old.Fabric().Terminals()) {
		return nil, nil, errors.New("the tables are for other routers or terminals than the fabric has")
	}
	n, err := newNetwork(f, old.Internal, min(entryLanes(old), cmp.Or(opt.Lanes, fabric.MaxLanes)), opt.Demand)
	if err != nil {
		return nil, nil, err
	}
	if n.turns > mostTurns {
		return nil, nil, fmt.Errorf("the fabric has %d turns between channels, more than the %d that a repair takes", n.turns, mostTurns)
	}
	if err := n.pinGroups(ctx, old); err != nil {
		return nil, nil, err
	}
	tables := route.NewForwarding(f)
	tables.Internal = old.Internal
	lanes, hasLanes := old.LaneMap.(route.AddressLanes)
	if hasLanes {
		tables.LaneMap = lanes
	}
	byLane := make([][]int, tables.Lanes())
	was := n.newPlan(nil)
	for i, to := range n.targets {
		var lane fabric.Lane
		if hasLanes {
			lane = lanes[to.address]
		}
		was.trees[i] = n.treeOf(old, to)
		if to.receives {
			byLane[lane] = append(byLane[lane], i)
		}
		was.count(i, 1)
	}
	now := was
	for _, targets := range byLane {
		if now, err = repairLane(ctx, now, targets); err != nil {
			return nil, nil, err
		}
	}
	return tables, rewrite(tables, old, now), nil
}

// entryLanes is how many lanes the entries of the tables choose among.
func entryLanes(tables *route.Forwarding) int {
	if tables.LaneMap != nil {
		return 1
	}
	return tables.Lanes()
}

// repairLane tries several sets of turns, and keeps the one that changes least.
func repairLane(ctx context.Context, was *plan, targets []int) (*plan, error) {
	weight := was.withPinned(was.entriesByTurn(targets))
	random := rand.New(rand.NewPCG(0, 0))
	var best *mender
	try := func(k *ranking, weight []int64) *mender {
		m := &mender{plan: was.clone(), turns: was.newTurnSet(k, weight)}
		m.mendAll(ctx, targets)
		if m.wanted == nil && m.turns.holdsPinned() && (best == nil || m.changed < best.changed) {
			best = m
		}
		return m
	}
	// The turns that most entries make may shut a host out. Then those that it
	// wants gain weight, until they push others aside.
	k, err := was.rankByUse(ctx, weight)
	if err != nil {
		return nil, err
	}
	pressed := slices.Clone(weight)
	for round := 0; round < 16 && best == nil; round++ {
		for _, turn := range try(k, pressed).wanted {
			pressed[turn] += 1 << round
		}
		was.sift(k, pressed, random)
	}
	tryAround := func(k *ranking, anchors []int) {
		safe := anchored(slices.Clone(weight), slices.Concat(anchors, was.pinned))
		for range 16 {
			was.sift(k, safe, random)
		}
		try(k, safe)
	}
	// A spanning tree's turns are sure to leave every host a way.
	if best == nil || best.changed > 0 {
		root := was.defaultRoot()
		tryAround(was.upDown(root), was.anchors(root))
	}
	if was.pinned != nil && (best == nil || best.changed > 0) {
		anchors := was.treeAroundPinned()
		k, err = was.rankByUse(ctx, anchored(make([]int64, was.turns), slices.Concat(anchors, was.pinned)))
		if err != nil {
			return nil, err
		}
		tryAround(k, anchors)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case best == nil && was.pinned != nil:
		was.pinned = nil // so that the verifier can show a cycle
		return repairLane(ctx, was, targets)
	case best == nil:
		return nil, ErrNoRoutes
	}
	return best.plan, nil
}

// entriesByTurn counts, for each turn, the targets whose packets take it.
func (p *plan) entriesByTurn(targets []int) []int64 {
	weight := make([]int64, p.turns)
	senders := p.senderMarks()
	for _, i := range targets {
		t := p.trees[i]
		for r, busy := range p.busyRouters(t, senders) {
			if busy && t[r] != none && t[p.to[t[r]]] != none {
				weight[p.turn(t[r], t[p.to[t[r]]])]++
			}
		}
	}
	return weight
}

func (n *network) senderMarks() []bool {
	marks := make([]bool, n.routers)
	for r, count := range n.senders {
		marks[r] = count > 0
	}
	return marks
}

// busyRouters marks the routers that packets from the starts come to, whether or not they arrive.
func (n *network) busyRouters(t tree, starts []bool) []bool {
	busy := make([]bool, n.routers)
	for r := range int32(n.routers) {
		for at := r; starts[r] && !busy[at]; at = n.to[t[at]] {
			busy[at] = true
			if t[at] == none {
				break
			}
		}
	}
	return busy
}

// rewrite fills in the tables. Entries that carry no host's packets, such as those
// for the routers' own addresses, change only if they no longer arrive.
func rewrite(tables, old *route.Forwarding, now *plan) (changes []Change) {
	m := &mender{plan: now.clone()}
	stated := make([]bool, m.routers)
	for i, to := range m.targets {
		for r := range stated {
			stated[r] = old.Port(fabric.RouterID(r), to.address) != fabric.NoPort
		}
		m.mend(i, stated)
		for r, c := range m.trees[i] {
			change := Change{Router: fabric.RouterID(r), Address: to.address, Old: old.Port(fabric.RouterID(r), to.address)}
			change.OldLane = old.Lane(change.Router, to.address)
			change.New = change.Old
			switch {
			case r == int(to.router) && (to.receives || slices.Contains(stated, true)):
				change.New = to.port
			case c != none:
				change.New, change.NewLane = m.fabric.Channels()[m.wire[c]].FromPort, fabric.Lane(c-m.lane0(c))
			default:
				change.NewLane = min(change.OldLane, fabric.Lane(m.lanes-1))
			}
			tables.SetPort(change.Router, to.address, change.New)
			tables.SetLane(change.Router, to.address, change.NewLane)
			if change.New != change.Old || change.NewLane != change.OldLane {
				changes = append(changes, change)
			}
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Router, b.Router), cmp.Compare(a.Address, b.Address))
	})
	return changes
}
