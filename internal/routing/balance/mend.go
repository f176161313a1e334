package balance

import (
	"context"
	"slices"
)

// mender rebuilds trees from their targets outward, and keeps every old entry
// whose turn the set admits.
type mender struct {
	*forest
	turns   *turnSet // nil to allow every turn
	changed int      // entries
	// wanted are turns that would join the senders who were shut out. While
	// there are any, the trees are not sound.
	wanted []int

	// Of the tree at hand. A router has joined once it has a channel in fresh.
	root       int32
	old, fresh tree
	busy       []bool  // by router: the old entries bring packets there
	sent       []int64 // by router
	newcomers  []int32 // routers that have joined, and whose neighbours are not yet queued
	// provisional is on the loads while the tree is not, so that one redirection sees those before it.
	provisional []extraLoad
}

type extraLoad struct {
	wire  int32
	paths int64
}

// nearHops is how far loads are followed exactly while a tree is mended. A ring's paths are as long as the ring.
const nearHops = 16

func (m *mender) mendAll(ctx context.Context, targets []int) {
	m.priceByLoad()
	for _, i := range targets {
		if ctx.Err() == nil {
			m.mend(i, m.targets[i].starts)
		}
	}
}

// mend makes target i's tree deliver from the needed routers, as far as cables and turns allow.
func (m *mender) mend(i int, needed []bool) {
	m.root = m.targets[i].router
	m.sent = m.targets[i].sent
	m.old = m.trees[i]
	m.fresh = m.newTree()
	m.busy = m.busyRouters(m.old, needed)
	m.newcomers = append(m.newcomers[:0], m.root)
	m.cost[m.root] = 0

	m.keepOldEntries(m.root, busyOnly)
	var waiting []int32
	for r := range int32(m.routers) {
		if needed[r] && !m.joined(r) {
			waiting = append(waiting, r)
		}
	}
	if waiting == nil {
		return
	}

	m.removePaths(i)
	defer m.addPaths(i)
	// Idle routers come second, so that their turns are admitted only where they may be of use.
	for r := range int32(m.routers) {
		if m.joined(r) {
			m.keepOldEntries(r, idleToo)
		}
	}
	m.redirectUntilJoined(waiting)

	someShutOut := slices.ContainsFunc(waiting, func(r int32) bool { return !m.joined(r) })
	if someShutOut && m.turns != nil {
		lifted := m.liftAll(waiting)
		if !lifted {
			return
		}
	}
	m.undoNeedlessChanges(needed)
	m.trees[i] = m.fresh
}

func (m *mender) joined(r int32) bool { return r == m.root || m.fresh[r] != none }

// join gives channel c to the router that it leaves.
func (m *mender) join(c int32) {
	m.fresh[m.from[c]] = c
	m.newcomers = append(m.newcomers, m.from[c])
}

// onward is the channel that follows c in the fresh tree, or none.
func (m *mender) onward(c int32) int32 { return m.fresh[m.to[c]] }

// whichRouters says whether routers that carry no packets are meant too.
type whichRouters int

const (
	busyOnly whichRouters = iota
	idleToo
)

// keepOldEntries joins the routers whose old entries lead to start, by turns that the set admits.
func (m *mender) keepOldEntries(start int32, which whichRouters) {
	todo := []int32{start}
	for len(todo) > 0 {
		v := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for _, c := range m.into[v] {
			u := m.from[c]
			if m.old[u] != c || m.joined(u) {
				continue
			}
			isMeant := m.busy[u] || which == idleToo
			if isMeant && m.turns.admit(c, m.fresh[v]) {
				m.join(c)
				todo = append(todo, u)
			}
		}
	}
}

// redirectUntilJoined changes entries, the cheapest first, until the waiting routers have joined or none can change.
func (m *mender) redirectUntilJoined(waiting []int32) {
	m.queue = m.queue[:0]
	for _, r := range waiting {
		progress := true
		for progress && !m.joined(r) {
			progress = m.redirectOne()
		}
	}

	for _, extra := range m.provisional {
		m.load[extra.wire] -= extra.paths
	}
	m.provisional = m.provisional[:0]
}

// redirectOne changes one entry, and reports false if none can be changed.
func (m *mender) redirectOne() bool {
	m.queueNeighbours()
	for len(m.queue) > 0 {
		queued := m.queue.Pop()
		c := channelOfKey(queued)
		u := m.from[c]
		if m.joined(u) {
			continue
		}

		// The routers that have joined since may have made this way dearer than the next.
		key := m.key(c)
		overtaken := len(m.queue) > 0 && key > queued && key > m.queue[0]
		if overtaken {
			m.queue.Push(key)
			continue
		}

		if m.turns.admit(c, m.onward(c)) {
			m.join(c)
			m.keepOldEntries(u, idleToo)
			m.addProvisionalLoad(c, m.sent[u])
			return true
		}
	}
	return false
}

func (m *mender) addProvisionalLoad(c int32, paths int64) {
	for hops := 0; c != none && hops < nearHops; hops++ {
		m.load[m.wire[c]] += paths
		m.provisional = append(m.provisional, extraLoad{wire: m.wire[c], paths: paths})
		c = m.onward(c)
	}
}

// queueNeighbours queues the channels to the routers that have joined since it was last called.
func (m *mender) queueNeighbours() {
	for _, v := range m.newcomers {
		if c := m.fresh[v]; c != none {
			m.cost[v] = m.cost[m.to[c]] + m.priceOfEntry(c)
		}
	}

	for _, v := range m.newcomers {
		for _, in := range m.into[v] {
			u := m.from[in]
			if m.joined(u) {
				continue
			}
			if m.old[u] != in {
				m.enqueue(in)
				continue
			}
			// Its old entry is now known to be at fault, so all its channels move up the queue.
			for c := m.first[u]; c < m.first[u+1]; c++ {
				m.enqueue(c)
			}
		}
	}
	m.newcomers = m.newcomers[:0]
}

// enqueue offers channel c as an entry, if it could join its router.
func (m *mender) enqueue(c int32) {
	if m.joined(m.to[c]) && m.mayUse(c, m.root) && !m.turns.hasRefused(c, m.onward(c)) {
		m.queue.Push(m.key(c))
	}
}

// key puts the entries that are at fault themselves before all others, and then the cheapest first.
func (m *mender) key(c int32) uint64 {
	const (
		notAtFault = 1 << 62
		mostCost   = 1 << 39 // which fits between that bit and the channel
	)
	key := channelKey(min(m.costBehind(c)+m.costAhead(c), mostCost), c)
	u := m.from[c]
	old := m.old[u]
	atFault := m.busy[u] && (old == none || m.joined(m.to[old]))
	if atFault {
		return key
	}
	return notAtFault | key
}

// costBehind prices the entries just behind channel c's router that may have to change if it takes c.
// They cost much more than load does, since a repair should first of all change little.
func (m *mender) costBehind(c int32) int64 {
	const (
		mayChange  = 64 * hop
		mustChange = 4 * mayChange
	)
	if m.turns == nil {
		return 0
	}

	var cost int64
	for _, in := range m.into[m.from[c]] {
		child := m.from[in]
		waitsForThis := m.old[child] == in && m.busy[child] && !m.joined(child)
		if !waitsForThis {
			continue
		}
		if m.turns.hasRefused(in, c) {
			cost += mustChange
		} else if !m.turns.forward(in, c) {
			cost += mayChange
		}
	}
	return cost
}

// costAhead is the price of the way that starts with c. Past nearHops, it is the price from when the routers joined.
func (m *mender) costAhead(c int32) int64 {
	var cost int64
	for hops := 0; c != none; hops++ {
		if hops == nearHops {
			return cost + m.cost[m.from[c]]
		}
		cost += m.priceOfEntry(c)
		c = m.onward(c)
	}
	return cost
}

// liftAll joins routers that the entries kept so far have shut out. It reports
// false if one has a path, but none of forward turns.
func (m *mender) liftAll(waiting []int32) bool {
	highest := m.spare
	m.highestTree(highest, m.turns.ranking, m.root)
	hops := m.distancesTo(m.root)
	for _, u := range waiting {
		if m.joined(u) || hops[u] == none {
			continue
		}
		if highest[u] == none {
			m.wantWayFrom(u, highest)
			return false
		}
		m.lift(m.fresh, highest, m.turns.ranking, m.root, u)
	}

	for _, c := range m.fresh {
		if c != none {
			m.turns.admit(c, m.onward(c))
		}
	}
	return true
}

// wantWayFrom notes the turns of a short way from u to t, and along t to the root.
func (m *mender) wantWayFrom(u int32, t tree) {
	m.connect(t, m.root)
	for c := t[u]; m.to[c] != m.root; c = t[m.to[c]] {
		m.wanted = append(m.wanted, m.turn(c, t[m.to[c]]))
	}
}

// undoNeedlessChanges gives routers their old entries back where it can, and counts the changes that are left.
func (m *mender) undoNeedlessChanges(needed []bool) {
	for u, c := range m.old {
		wasRedirected := c != none && c != m.fresh[u] && m.joined(int32(u))
		if wasRedirected && m.admitReturnTo(c) {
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

// admitReturnTo reports whether c's router can take c again. That needs a way
// on from there, and the turns before and after c, which it adds to the set.
func (m *mender) admitReturnTo(c int32) bool {
	u := m.from[c]
	if m.turns.hasRefused(c, m.onward(c)) {
		return false
	}
	for at := m.to[c]; at != m.root; at = m.to[m.fresh[at]] {
		if at == u || !m.joined(at) {
			return false
		}
	}

	if !m.turns.admit(c, m.onward(c)) {
		return false
	}
	for _, in := range m.into[u] {
		isTaken := m.fresh[m.from[in]] == in
		if isTaken && !m.turns.admit(in, c) {
			return false
		}
	}
	return true
}
