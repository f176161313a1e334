package balance

import "slices"

// moveWork is what it costs to move an entry, against looking at it.
const moveWork = 2

// advance adds states until the entries in use are those of goal, and reports whether it gets there.
//
// It does if the turns of both have no cycle together, and so a common order. Then either an entry can rise in that
// order, of which the highest is safe, or all must fall, of which the one that is lowest now is safe.
func (t *transition) advance(goal state) bool {
	for {
		turns := t.turnsOf(t.now(), goal)
		if turns == nil {
			turns = t.turnsOf(t.now())
		}
		if turns == nil || t.ctx.Err() != nil {
			return false
		}

		next, unfinished := t.nextState(goal, turns)
		if t.ctx.Err() != nil {
			return false
		}
		moved := !slices.EqualFunc(next, t.now(), slices.Equal)
		if moved {
			t.states = append(t.states, next)
		}
		if !unfinished {
			return true
		}
		if !moved {
			return false
		}
	}
}

// nextState gives their goal to as many entries as the turns admit in one stage.
// It also reports whether some entry that goal needs is left for later.
func (t *transition) nextState(goal state, turns *turnSet) (next state, unfinished bool) {
	next = slices.Clone(t.now())
	for i, old := range t.now() {
		if slices.Equal(old, goal[i]) {
			continue
		}
		m := &mover{
			transition: t,
			turns:      turns,
			root:       t.own[i].router,
			starts:     t.own[i].starts,
			old:        old,
			fresh:      slices.Clone(old),
			reached:    t.busyRouters(old, t.own[i].starts),
		}
		searchedBefore := turns.searched
		finished := m.moveToward(goal[i])
		t.work.spend(moveWork*t.routers + turns.searched - searchedBefore)
		if t.ctx.Err() != nil {
			break
		}

		if !finished {
			unfinished = true
		}
		if !slices.Equal(m.fresh, old) {
			next[i] = m.fresh
		}
	}
	return next, unfinished
}

// mover changes the entries of one target in one stage, in which packets may meet the old and the fresh.
type mover struct {
	*transition
	turns      *turnSet
	root       int32
	starts     []bool
	old, fresh tree
	reached    []bool // by router: packets may come there

	// What trySet must take back if an entry cannot change.
	triedTurns   []int
	newlyReached []int32
}

// moveToward changes entries from the root outward, and reports whether all that goal needs have changed.
func (m *mover) moveToward(goal tree) bool {
	finished := true
	needed := m.busyRouters(goal, m.starts)
	order := m.outward(nil, goal, m.root, make([]int32, m.routers))
	for _, r := range order[1:] {
		if m.fresh[r] == goal[r] {
			continue
		}
		if !m.reached[r] {
			m.fresh[r] = goal[r] // no packet sees it change
			continue
		}
		if needed[r] && !m.trySet(r, goal[r]) {
			finished = false
		}
	}
	return finished
}

// trySet gives channel c to router r, if all the turns that this opens are admitted.
func (m *mover) trySet(r, c int32) bool {
	m.triedTurns = m.triedTurns[:0]
	m.newlyReached = m.newlyReached[:0]
	m.fresh[r] = c
	if m.admitTurnsOnto(c) && m.admitTurnsAfter(c) {
		return true
	}

	for _, turn := range m.triedTurns {
		m.turns.state[turn] = untried
	}
	for _, at := range m.newlyReached {
		m.reached[at] = false
	}
	m.fresh[r] = m.old[r]
	return false
}

func (m *mover) admit(a, b int32) bool {
	turn := m.turn(a, b)
	if m.turns.state[turn] == untried {
		m.triedTurns = append(m.triedTurns, turn)
	}
	return m.turns.admit(a, b)
}

// admitTurnsOnto admits the turns onto c from every channel that may bring packets.
func (m *mover) admitTurnsOnto(c int32) bool {
	for _, in := range m.into[m.from[c]] {
		u := m.from[in]
		bringsPackets := m.reached[u] && (m.old[u] == in || m.fresh[u] == in)
		if bringsPackets && !m.admit(in, c) {
			return false
		}
	}
	return true
}

// admitTurnsAfter admits the turns after c, and those of any routers that had no packets before.
func (m *mover) admitTurnsAfter(c int32) bool {
	at := m.to[c]
	if at == m.root {
		return true
	}
	ways := slices.Compact([]int32{m.old[at], m.fresh[at]})
	for _, onto := range ways {
		if onto == none || !m.admit(c, onto) {
			return false
		}
	}
	if m.reached[at] {
		return true
	}

	m.reached[at] = true
	m.newlyReached = append(m.newlyReached, at)
	for _, onto := range ways {
		if !m.admitTurnsAfter(onto) {
			return false
		}
	}
	return true
}
