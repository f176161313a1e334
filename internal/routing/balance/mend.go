package balance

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
	sent       []int64
	arrived    []int32    // routers that have joined, and whose neighbours have yet to be told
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
	m.sent = m.targets[i].sent
	m.arrived = append(m.arrived[:0], m.root)
	m.cost[m.root] = 0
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
	m.queue = m.queue[:0]
	for _, r := range waiting {
		for !m.joined(r) && m.redirect() {
		}
	}
	for _, loan := range m.lent {
		m.load[m.wire[loan[0]]] -= m.sent[loan[1]]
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
		v = todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for _, c := range m.into[v] {
			if u := m.from[c]; m.old[u] == c && !m.joined(u) && (m.busy[u] || !onlyBusy) && m.turns.admit(c, m.fresh[v]) {
				m.join(c)
				todo = append(todo, u)
			}
		}
	}
}

func (m *mender) join(c int32) {
	m.fresh[m.from[c]] = c
	m.arrived = append(m.arrived, m.from[c])
}

// nearHops is how far loads are followed exactly while a tree is mended. A ring's paths are as long as the ring.
const nearHops = 16

const channelBits = 22

// key puts the entries that are at fault themselves before all others, and then the cheapest first.
func (m *mender) key(c int32) uint64 {
	key := uint64(min(m.offer(c), 1<<39))<<channelBits | uint64(c)
	if old := m.old[m.from[c]]; m.busy[m.from[c]] && (old == none || m.joined(m.to[old])) {
		return key
	}
	return 1<<62 | key
}

// invite queues the channels to the routers that have joined since it was last called.
func (m *mender) invite() {
	for _, v := range m.arrived {
		if c := m.fresh[v]; c != none {
			m.cost[v] = m.cost[m.to[c]] + m.price(c, 0)
		}
	}
	for _, v := range m.arrived {
		for _, in := range m.into[v] {
			u := m.from[in]
			first := in
			end := in + 1
			if m.joined(u) {
				continue
			}
			if m.old[u] == in {
				first, end = m.first[u], m.first[u+1] // its entry is now at fault, so all its channels move up
			}
			for c := first; c < end; c++ {
				if m.joined(m.to[c]) && !m.refuses(c, m.fresh[m.to[c]]) {
					m.queue.Push(m.key(c))
				}
			}
		}
	}
	m.arrived = m.arrived[:0]
}

// redirect changes one entry, and reports false if none can be changed.
func (m *mender) redirect() bool {
	for m.invite(); len(m.queue) > 0; {
		old := m.queue.Pop()
		c := int32(old & (1<<channelBits - 1))
		u := m.from[c]
		if m.joined(u) {
			continue
		}
		// The routers that have joined since may have made this way dearer than the next.
		if now := m.key(c); len(m.queue) > 0 && now > old && now > m.queue[0] {
			m.queue.Push(now)
		} else if m.turns.admit(c, m.fresh[m.to[c]]) {
			m.join(c)
			m.keep(u, false)
			for hops := 0; c != none && hops < nearHops; c, hops = m.fresh[m.to[c]], hops+1 {
				m.load[m.wire[c]] += m.sent[u]
				m.lent = append(m.lent, [2]int32{c, u})
			}
			return true
		}
	}
	return false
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
	for hops := 0; c != none; c, hops = m.fresh[m.to[c]], hops+1 {
		if hops == nearHops {
			return cost + m.cost[m.from[c]]
		}
		cost += m.price(c, 0)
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
	if m.refuses(c, m.fresh[v]) {
		return false
	}
	for at := v; at != m.root; at = m.to[m.fresh[at]] {
		if at == u || !m.joined(at) {
			return false
		}
	}
	return m.turns.admit(c, m.fresh[v]) &&
		!slices.ContainsFunc(m.into[u], func(in int32) bool { return m.fresh[m.from[in]] == in && !m.turns.admit(in, c) })
}
