package balance

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Stages lists tables that lead from before to after, and end in after. Both are deadlock-free, on one
// fabric. Each stage is meant to be safe together with the one before it, however their entries are mixed.
//
// Entries change greedily while they close no cycle. If that gets stuck, and roundabout allows it, the way leads
// through tables that use only spanning trees. Failing that, some entries are taken out for a while.
//
// It gives up with ErrTooMuchWork once it has looked at so many entries and turns.
func Stages(ctx context.Context, before, after *route.Forwarding, roundabout bool, mostWork int64) ([]*route.Forwarding, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	work := &budget{left: mostWork, stop: stop}
	n, err := newNetwork(after.Fabric(), after.Internal, max(entryLanes(before), entryLanes(after)), nil)
	if err != nil {
		return nil, err
	}
	if before.LaneMap == nil { // or else the groups may have a lane to themselves
		if err := n.pinGroups(ctx, before); err != nil {
			return nil, err
		}
	}
	// Where both keep each address on the same lane, every lane changes by itself.
	was := lanesOf(before)
	lanes := lanesOf(after)
	moved := make([]bool, len(lanes))
	for a := range moved {
		moved[a] = was[a] != lanes[a]
	}
	if slices.Contains(moved, true) {
		lanes = make(route.AddressLanes, len(lanes))
	}
	changes := make([]*change, lanes.Lanes())
	longest := 1
	for lane := range changes {
		c := &change{network: n, ctx: ctx, work: work, sends: n.senderMarks(), moved: moved}
		old := state{}
		wanted := state{}
		for _, to := range n.targets {
			if to.receives && int(lanes[to.address]) == lane {
				c.own, old, wanted = append(c.own, to), append(old, n.treeOf(before, to)), append(wanted, n.treeOf(after, to))
			}
		}
		c.plan(old, wanted, roundabout)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		changes[lane] = c
		longest = max(longest, len(c.states)-1)
	}
	var stages []*route.Forwarding
	for stage := 1; stage < longest; stage++ {
		tables := before.On(n.fabric)
		if _, byAddress := after.LaneMap.(route.AddressLanes); byAddress || after.LaneMap == nil {
			tables.LaneMap = after.LaneMap
		}
		for _, c := range changes {
			c.write(tables, c.states[min(stage, len(c.states)-1)])
		}
		stages = append(stages, tables)
	}
	return append(stages, after), nil
}

// ErrTooMuchWork says that the search for stages was given up.
var ErrTooMuchWork = errors.New("the search for stages has reached its limit of work")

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

func lanesOf(tables *route.Forwarding) route.AddressLanes {
	if lanes, ok := tables.LaneMap.(route.AddressLanes); ok {
		return lanes
	}
	return make(route.AddressLanes, tables.Fabric().Addresses())
}

func (c *change) write(tables *route.Forwarding, s state) {
	for i, to := range c.own {
		for r, channel := range s[i] {
			if channel == none && c.states[0][i][r] != none {
				tables.SetPort(fabric.RouterID(r), to.address, fabric.NoPort)
			}
		}
		c.enter(tables, to, s[i])
	}
}

// plan leaves the way in c.states.
func (c *change) plan(old, wanted state, roundabout bool) {
	c.states = []state{old}
	c.paused = make([]bool, len(old))
	for i := range old {
		c.paused[i] = c.loses(i, old[i], old[i])
	}
	switch {
	case c.turnsOf(old) == nil || c.turnsOf(wanted) == nil:
		// They rest on lanes that are not modelled here, so whatever differs rests meanwhile.
		common := slices.Clone(old)
		for i := range common {
			if !slices.Equal(old[i], wanted[i]) || c.moved[c.own[i].address] {
				common[i] = c.newTree()
			}
		}
		c.states = append(c.states, common, wanted)
		return
	case c.reach(wanted) || roundabout && c.goRound(wanted):
	default:
		c.states = c.states[:1]
		for !c.advance(wanted) && c.pauseSome(wanted) {
		}
	}
	c.states = append(c.states, wanted)
	c.shorten()
}

// reach is advance, which it takes back if that gets stuck.
func (c *change) reach(goal state) bool {
	start := len(c.states)
	if c.advance(goal) {
		return true
	}
	c.states = c.states[:start]
	return false
}

// goRound follows waypoints, and skips those that it can.
func (c *change) goRound(wanted state) bool {
	from := c.findPivot(c.states[0])
	to := c.findPivot(wanted)
	if from == nil || to == nil {
		return false
	}
	way := c.between(from, to)
	for at := -1; c.ctx.Err() == nil; {
		if at >= 0 && c.reach(wanted) {
			return true
		}
		skip := len(way) - 1 - at
		for skip > 0 && !c.reach(c.stateOf(way[at+skip])) {
			skip /= 2
		}
		at += skip
		if skip == 0 {
			return false
		}
	}
	return false
}

// pauseSome takes out entries whose turns do not go with those of goal, for the targets that are paused already and
// for a quarter of the others. It reports whether there were any.
func (c *change) pauseSome(goal state) bool {
	now := slices.Clone(c.now())
	turns := c.turnsOf(goal)
	cuts := make([][]int32, len(now))
	var blocking []int
	for _, paused := range []bool{false, true} {
		for i, t := range now {
			for r, busy := range c.busyRouters(t, c.sends) {
				if c.paused[i] != paused || !busy || t[r] == none || turns.admit(t[r], t[c.to[t[r]]]) {
					continue
				}
				if next := c.to[t[r]]; t[next] != goal[i][next] && t[r] == goal[i][r] {
					cuts[i] = append(cuts[i], next)
				} else {
					cuts[i] = append(cuts[i], int32(r))
				}
			}
			if cuts[i] != nil && !paused {
				blocking = append(blocking, i)
			}
		}
	}
	slices.SortStableFunc(blocking, func(a, b int) int { return cmp.Compare(len(cuts[b]), len(cuts[a])) })
	for _, i := range blocking[:(len(blocking)+3)/4] {
		c.paused[i] = true
	}
	some := false
	for i, routers := range cuts {
		if routers != nil && c.paused[i] {
			now[i], some = slices.Clone(now[i]), true
			for _, r := range routers {
				now[i][r] = none
			}
		}
	}
	c.states = append(c.states, now)
	return some && c.ctx.Err() == nil
}

// shorten leaves out the states that can be jumped.
func (c *change) shorten() {
	const lookAhead = 6
	kept := c.states[:1:1]
	for at := 0; at < len(c.states)-1 && c.ctx.Err() == nil; {
		best := at + 1
		for to := best + 1; to < len(c.states) && to <= best+lookAhead; to++ {
			if c.safeTogether(c.states[at], c.states[to]) {
				best = to
			}
		}
		kept = append(kept, c.states[best])
		at = best
	}
	c.states = kept
}
