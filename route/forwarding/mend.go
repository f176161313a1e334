package forwarding

import (
	"context"
	"slices"
)

// mender rebuilds trees from their targets outward, and keeps every old entry
// whose turn the set admits.
type mender struct {
	*plan
	turns   *turnSet // nil to allow every turn
	changed int
	// wanted are turns that would join the senders who were shut out. While
	// there are any, the trees are not sound.
	wanted []int

	// Of the tree at hand. A router has joined once it has a channel in fresh.
	root       int32
	old, fresh tree
	busy       []bool
	lent       [][2]int32 // channels whose load has that of a router's senders, until the tree is counted
}

func (m *mender) mendAll(ctx context.Context, targets []int) {
	senders := m.senderMarks()
	m.aim(1)
	for _, i := range targets {
		if ctx.Err() == nil {
			m.mend(i, senders)
		}
	}
}

func (m *mender) joined(r int32) bool { return r == m.root || m.fresh[r] != none }

// mend makes target i's tree deliver from the needed routers, as far as cables and turns allow.
func (m *mender) mend(i int, needed []bool) {
	m.root, m.old, m.fresh = m.targets[i].router, m.trees[i], m.newTree()
	m.busy = m.busyRouters(m.old, needed)
	waits := func(r int32) bool { return needed[r] && !m.joined(r) }
	// Idle routers come second, so that their turns are admitted only where they may be of use.
	m.keep(m.root, true)
	var waiting []int32
	for r := range int32(m.routers) {
		if waits(r) {
			waiting = append(waiting, r)
		}
	}
	if waiting == nil {
		return
	}
	m.count(i, -1)
	defer m.count(i, 1)
	for r := range int32(m.routers) {
		if m.joined(r) {
			m.keep(r, false)
		}
	}
	for slices.ContainsFunc(waiting, waits) && m.redirect() {
	}
	for _, loan := range m.lent {
		m.load[loan[0]] -= m.senders[loan[1]]
	}
	m.lent = m.lent[:0]
	if slices.ContainsFunc(waiting, waits) && m.turns != nil && !m.liftAll(waiting) {
		return
	}
	m.restore(needed)
	m.trees[i] = m.fresh
}

// keep joins the routers whose old entries lead to v.
func (m *mender) keep(v int32, onlyBusy bool) {
	for todo := []int32{v}; len(todo) > 0; {
		v, todo = todo[len(todo)-1], todo[:len(todo)-1]
		for _, c := range m.into[v] {
			if u := m.from[c]; m.old[u] == c && !m.joined(u) && (m.busy[u] || !onlyBusy) && m.turns.admit(c, m.fresh[v]) {
				m.fresh[u], todo = c, append(todo, u)
			}
		}
	}
}

// redirect changes the entries that are at fault themselves and can be changed
// now, or failing that the one that is cheapest. It reports false if none can be.
func (m *mender) redirect() (progress bool) {
	const channelBits, blameless = 22, 1 << 62
	key := func(class uint64, c int32) uint64 {
		return class | uint64(min(m.offer(c), 1<<39))<<channelBits | uint64(c)
	}
	m.queue = m.queue[:0]
	for u := range int32(m.routers) {
		if m.joined(u) {
			continue
		}
		class := uint64(blameless)
		if c := m.old[u]; m.busy[u] && (c == none || m.joined(m.to[c])) {
			class = 0
		}
		for c := m.first[u]; c < m.first[u+1]; c++ {
			if m.joined(m.to[c]) && !m.refuses(c, m.fresh[m.to[c]]) {
				m.queue.Push(key(class, c))
			}
		}
	}
	for len(m.queue) > 0 && !(progress && m.queue[0]&blameless != 0) {
		old := m.queue.Pop()
		c := int32(old & (1<<channelBits - 1))
		u := m.from[c]
		if m.joined(u) {
			continue
		}
		// The routers that have joined since may have made this way dearer than the next.
		if now := key(old&blameless, c); len(m.queue) > 0 && now > old && now > m.queue[0] {
			m.queue.Push(now)
		} else if m.turns.admit(c, m.fresh[m.to[c]]) {
			m.fresh[u], progress = c, true
			m.keep(u, false)
			for ; c != none; c = m.fresh[m.to[c]] {
				m.load[c], m.lent = m.load[c]+m.senders[u], append(m.lent, [2]int32{c, u})
			}
		}
	}
	return progress
}

func (m *mender) refuses(a, b int32) bool {
	return m.turns != nil && b != none && m.turns.state[m.turn(a, b)] == refused
}

// offer is the cost of leaving by c: first the entries behind that may have to
// change as well, and then the price of the way.
func (m *mender) offer(c int32) (cost int64) {
	const entry = 64 * hop
	u := m.from[c]
	for _, in := range m.into[u] {
		if child := m.from[in]; m.turns == nil || m.old[child] != in || !m.busy[child] || m.joined(child) {
			continue
		}
		if m.refuses(in, c) {
			cost += 4 * entry
		} else if !m.turns.forward(in, c) {
			cost += entry
		}
	}
	for ; c != none; c = m.fresh[m.to[c]] {
		cost += m.price(m.load[c])
	}
	return cost
}

// liftAll joins routers that the entries kept so far have shut out. It reports
// false if one has no way by forward turns.
func (m *mender) liftAll(waiting []int32) bool {
	m.latest(m.spare, m.turns.ranking, m.root)
	hops := m.distancesTo(m.root)
	for _, u := range waiting {
		switch {
		case m.joined(u) || hops[u] == none:
		case m.spare[u] == none:
			m.want(u)
			return false
		default:
			m.lift(m.fresh, m.spare, m.turns.ranking, m.root, u)
		}
	}
	for _, c := range m.fresh {
		if c != none {
			m.turns.admit(c, m.fresh[m.to[c]])
		}
	}
	return true
}

// want notes the turns of a short way from u to the routers that have one.
func (m *mender) want(u int32) {
	m.connect(m.spare, m.root)
	for c := m.spare[u]; m.to[c] != m.root; c = m.spare[m.to[c]] {
		m.wanted = append(m.wanted, m.turn(c, m.spare[m.to[c]]))
	}
}

// restore takes back the changes that turned out not to be needed.
func (m *mender) restore(needed []bool) {
	for u, c := range m.old {
		if c != none && c != m.fresh[u] && m.joined(int32(u)) && m.mayReturnTo(c) {
			m.fresh[u] = c
		}
	}
	for r, busy := range m.busyRouters(m.fresh, needed) {
		if !busy || m.fresh[r] == none {
			m.fresh[r] = m.old[r]
		} else if m.fresh[r] != m.old[r] {
			m.changed++
		}
	}
}

func (m *mender) mayReturnTo(c int32) bool {
	u, v := m.from[c], m.to[c]
	for at := v; at != m.root; at = m.to[m.fresh[at]] {
		if at == u || !m.joined(at) {
			return false
		}
	}
	return m.turns.admit(c, m.fresh[v]) &&
		!slices.ContainsFunc(m.into[u], func(in int32) bool { return m.fresh[m.from[in]] == in && !m.turns.admit(in, c) })
}
