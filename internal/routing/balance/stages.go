package balance

import (
	"context"
	"errors"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// ErrTooMuchWork says that the search for stages was given up.
var ErrTooMuchWork = errors.New("the search for stages has reached its limit of work")

// StageOptions says how to look for stages.
type StageOptions struct {
	// Roundabout allows stages that use only spanning trees.
	Roundabout bool
	// MostWork is how many entries and turns may be looked at.
	MostWork int64
	// Trees are multicast tables with which no stage is to close a cycle, the most important first.
	Trees []*route.Forwarding
	// Avoid has cables and routers that neither set of tables leads through, and that no stage is to.
	Avoid fabric.Damage
}

// Stages lists tables that lead from before to after, and end in after. Both are deadlock-free, on one
// fabric. Each stage is meant to be safe together with the one before it, however their entries are mixed.
//
// Entries change greedily while they close no cycle. If that gets stuck, and the options allow it, the way leads
// through tables that use only spanning trees. Failing that, some entries are taken out for a while.
//
// It gives up with ErrTooMuchWork at the limit of work.
func Stages(ctx context.Context, before, after *route.Forwarding, opt StageOptions) ([]*route.Forwarding, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	work := &budget{left: opt.MostWork, stop: stop}

	n, err := newNetwork(after.Fabric(), after.Internal, max(entryLanes(before), entryLanes(after)), nil)
	if err != nil {
		return nil, err
	}
	n.avoid(opt.Avoid)
	n.serve(after.Served())
	if err := n.pinWhatFits(ctx, opt.Trees, before, after); err != nil {
		return nil, err
	}

	laneOf, changesLane := separateLanes(before, after)
	var transitions []*transition
	for lane := range laneOf.Lanes() {
		t := &transition{network: n, ctx: ctx, work: work, changesLane: changesLane}
		for _, to := range n.targets {
			if to.receives && int(laneOf[to.address]) == lane {
				t.own = append(t.own, to)
			}
		}
		t.findWay(t.read(before), t.read(after), opt.Roundabout)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		transitions = append(transitions, t)
	}
	return writeStages(before, after, transitions), nil
}

// pinWhatFits pins the first of some multicast trees, and each further one with which neither end has a cycle.
func (n *network) pinWhatFits(ctx context.Context, trees []*route.Forwarding, ends ...*route.Forwarding) error {
	var fitting []*route.Forwarding
	for _, next := range trees {
		if err := n.pinGroups(ctx, append(fitting, next)); err != nil {
			return err
		}
		hasCycle := func(tables *route.Forwarding) bool { return n.turnsOfTables(ctx, tables) == nil }
		if fitting == nil || !slices.ContainsFunc(ends, hasCycle) {
			fitting = append(fitting, next)
		}
	}
	return n.pinGroups(ctx, fitting)
}

// separateLanes gives the lanes that can change each by itself. They can if every address
// keeps its lane. Otherwise all addresses count as being on one.
func separateLanes(before, after *route.Forwarding) (laneOf route.AddressLanes, changesLane []bool) {
	old := addressLanes(before)
	laneOf = addressLanes(after)
	changesLane = make([]bool, len(laneOf))
	anyChanges := false
	for address, lane := range laneOf {
		if old[address] != lane {
			changesLane[address] = true
			anyChanges = true
		}
	}
	if anyChanges {
		laneOf = make(route.AddressLanes, len(laneOf))
	}
	return laneOf, changesLane
}

// writeStages runs the transitions of all lanes side by side. One that is over stays in its last state.
func writeStages(before, after *route.Forwarding, transitions []*transition) []*route.Forwarding {
	longest := 1
	for _, t := range transitions {
		longest = max(longest, len(t.states)-1)
	}
	_, byAddress := after.LaneMap.(route.AddressLanes)
	takesNewLanes := byAddress || after.LaneMap == nil

	var stages []*route.Forwarding
	for stage := 1; stage < longest; stage++ {
		tables := before.On(after.Fabric())
		if takesNewLanes {
			tables.LaneMap = after.LaneMap
		}
		for _, t := range transitions {
			t.write(tables, t.states[min(stage, len(t.states)-1)])
		}
		stages = append(stages, tables)
	}
	return append(stages, after)
}

func (t *transition) read(tables *route.Forwarding) state {
	s := make(state, len(t.own))
	for i, to := range t.own {
		s[i] = t.readTree(tables, to)
	}
	return s
}

// write changes tables that hold the first state so that they hold s.
func (t *transition) write(tables *route.Forwarding, s state) {
	first := t.states[0]
	for i, to := range t.own {
		for r, c := range s[i] {
			if c == none && first[i][r] != none {
				tables.SetPort(fabric.RouterID(r), to.address, fabric.NoPort)
			}
		}
		t.writeTree(tables, to, s[i])
	}
}

// budget counts work, and not time, so that every machine finds the same stages.
type budget struct {
	left int64
	stop context.CancelCauseFunc
}

func (b *budget) spend(work int) {
	b.left -= int64(work)
	if b.left < 0 {
		b.stop(ErrTooMuchWork)
	}
}
