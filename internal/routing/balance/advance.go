package balance

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/cdg"
)

// state is a tree for each target of a change. Trees are shared between states, and never written to.
type state []tree

// change is a way from one state toward another, on one lane.
type change struct {
	*network
	ctx    context.Context // also ends with the work
	work   *budget
	own    []target
	sends  []bool // by router
	moved  []bool // by address: it changes its lane
	paused []bool // by target: some sender cannot reach it at some moment
	states []state
}

func (c *change) now() state { return c.states[len(c.states)-1] }

// mix shows visit each turn that a packet can take while routers have their entry of either tree. It
// reports whether a packet can meet a missing one.
func (c *change) mix(i int, a, b tree, visit func(from, onto int32)) (loses bool) {
	c.work.spend(c.routers)
	reached := slices.Clone(c.sends)
	var todo []int32
	for r, sends := range c.sends {
		if sends {
			todo = append(todo, int32(r))
		}
	}
	for len(todo) > 0 {
		r := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for k, from := range [2]int32{a[r], b[r]} {
			loses = loses || from == none && r != c.own[i].router
			if from == none || k == 1 && from == a[r] {
				continue
			}
			next := c.to[from]
			if a[next] != none {
				visit(from, a[next])
			}
			if b[next] != none && b[next] != a[next] {
				visit(from, b[next])
			}
			if !reached[next] {
				reached[next] = true
				todo = append(todo, next)
			}
		}
	}
	return loses
}

func (c *change) loses(i int, a, b tree) bool { return c.mix(i, a, b, func(_, _ int32) {}) }

// turnsOf holds the turns that each of the states has by itself. It is nil if together they have a cycle.
func (c *change) turnsOf(states ...state) *turnSet {
	c.work.spend(c.turns)
	used := make([]int64, c.turns)
	for _, turn := range c.pinned {
		used[turn]++
	}
	for _, s := range states {
		for i, t := range s {
			c.mix(i, t, t, func(from, onto int32) { used[c.turn(from, onto)]++ })
		}
	}
	order, acyclic, _ := cdg.Sort(context.WithoutCancel(c.ctx), c.graphOf(used))
	if !acyclic {
		return nil
	}
	return c.newTurnSet(newRanking(order), used)
}

func (c *change) safeTogether(a, b state) bool {
	g := c.pinnedGraph()
	for i := range a {
		if c.mix(i, a[i], b[i], func(from, onto int32) { g.Add(int(from), int(onto)) }) && !c.paused[i] {
			return false
		}
	}
	_, acyclic, _ := cdg.Sort(c.ctx, g)
	return acyclic
}

// moveWork is what it costs to move an entry, against looking at it.
const moveWork = 2

// advance adds states until the entries in use are those of goal, and reports whether it gets there.
//
// It does if the turns of both have no cycle together, and so a common order. Then either an entry can rise in that
// order, of which the highest is safe, or all must fall, of which the one that is lowest now is safe.
func (c *change) advance(goal state) bool {
	for {
		turns := c.turnsOf(c.now(), goal)
		if turns == nil {
			turns = c.turnsOf(c.now())
		}
		if turns == nil || c.ctx.Err() != nil {
			return false
		}
		next := slices.Clone(c.now())
		moves := false
		waits := false
		for i, t := range c.now() {
			if slices.Equal(t, goal[i]) {
				continue
			}
			m := &mover{
				change:  c,
				turns:   turns,
				root:    c.own[i].router,
				old:     t,
				fresh:   slices.Clone(t),
				reached: c.busyRouters(t, c.sends),
			}
			searched := turns.searched
			waits = m.moveToward(goal[i]) || waits
			c.work.spend(moveWork*c.routers + turns.searched - searched)
			if c.ctx.Err() != nil {
				return false
			}
			if !slices.Equal(m.fresh, t) {
				next[i], moves = m.fresh, true
			}
		}
		if moves {
			c.states = append(c.states, next)
		}
		if !moves || !waits {
			return !waits
		}
	}
}

// mover changes the entries of one target in one stage, in which packets may meet the old and the fresh.
type mover struct {
	*change
	turns      *turnSet
	root       int32
	old, fresh tree
	reached    []bool
	// tried and woken are taken back if an entry cannot change.
	tried []int
	woken []int32
}

// moveToward reports whether some entry that goal needs is left for later.
func (m *mover) moveToward(goal tree) (waits bool) {
	needed := m.busyRouters(goal, m.sends)
	for _, r := range m.outward(nil, goal, m.root, make([]int32, m.routers))[1:] {
		switch {
		case m.fresh[r] == goal[r]:
		case !m.reached[r]:
			m.fresh[r] = goal[r]
		case needed[r] && !m.try(r, goal[r]):
			waits = true
		}
	}
	return waits
}

func (m *mover) try(r, channel int32) bool {
	m.tried = m.tried[:0]
	m.woken = m.woken[:0]
	m.fresh[r] = channel
	refused := slices.ContainsFunc(m.into[r], func(in int32) bool {
		from := m.from[in]
		return m.reached[from] && (m.old[from] == in || m.fresh[from] == in) && !m.admit(in, channel)
	})
	if !refused && m.follow(channel) {
		return true
	}
	for _, turn := range m.tried {
		m.turns.state[turn] = untried
	}
	for _, r := range m.woken {
		m.reached[r] = false
	}
	m.fresh[r] = m.old[r]
	return false
}

func (m *mover) admit(a, b int32) bool {
	if turn := m.turn(a, b); m.turns.state[turn] == untried {
		m.tried = append(m.tried, turn)
	}
	return m.turns.admit(a, b)
}

// follow admits the turns after a channel, and those of any routers that had no packets before.
func (m *mover) follow(channel int32) bool {
	at := m.to[channel]
	if at == m.root {
		return true
	}
	ways := slices.Compact([]int32{m.old[at], m.fresh[at]})
	if slices.ContainsFunc(ways, func(onto int32) bool { return onto == none || !m.admit(channel, onto) }) {
		return false
	}
	if m.reached[at] {
		return true
	}
	m.reached[at] = true
	m.woken = append(m.woken, at)
	return !slices.ContainsFunc(ways, func(onto int32) bool { return !m.follow(onto) })
}
