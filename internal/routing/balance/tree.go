package balance

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// tree is the routes to one target: each router's channel, or none. Its root is the target's router.
// One that is read from faulty tables may have loops and dead ends.
type tree []int32

func (n *network) newTree() tree { return slices.Repeat(tree{none}, n.routers) }

// lowestPortTree takes shortest paths to root, and of those the one that leaves by the lowest port.
func (n *network) lowestPortTree(root int32) tree {
	hops := n.distancesTo(root)
	t := n.newTree()
	for c, u := range slices.Backward(n.from) {
		if hops[u] > 0 && hops[n.to[c]] == hops[u]-1 {
			t[u] = int32(c)
		}
	}
	return t
}

// readTree reads a target's entries. Those that lead to no channel are none.
func (n *network) readTree(tables *route.Forwarding, to target) tree {
	t := n.newTree()
	for r := range fabric.RouterID(n.routers) {
		wire, _ := n.fabric.AtPort(r, tables.Port(r, to.address))
		if wire != fabric.NoChannel {
			lane := min(int32(tables.Lane(r, to.address)), n.lanes-1)
			t[r] = int32(wire)*n.lanes + lane
		}
	}
	t[to.router] = none
	return t
}

// writeTree sets a target's entries, but for those that t lacks.
func (n *network) writeTree(tables *route.Forwarding, to target, t tree) {
	for r, c := range t {
		if c != none {
			port, lane := n.entryOf(c)
			tables.SetPort(fabric.RouterID(r), to.address, port)
			tables.SetLane(fabric.RouterID(r), to.address, lane)
		}
	}
	tables.SetPort(fabric.RouterID(to.router), to.address, to.port)
}

// outward lists the routers from which t leads to root: the root first, and each
// after the next one on its way. It reuses buf, and overwrites marks.
func (n *network) outward(buf []int32, t tree, root int32, marks []int32) []int32 {
	const (
		unseen int32 = iota
		onPath
		arrives
		lost
	)
	clear(marks)
	marks[root] = arrives
	buf = append(buf[:0], root)

	for start := range int32(n.routers) {
		// Follow t to a router whose fate is known. All on the way share that fate.
		known := len(buf)
		at := start
		for marks[at] == unseen && t[at] != none {
			marks[at] = onPath
			buf = append(buf, at)
			at = n.to[t[at]]
		}

		fate := lost
		if marks[at] == arrives {
			fate = arrives
		}
		for _, r := range buf[known:] {
			marks[r] = fate
		}
		if fate == arrives {
			slices.Reverse(buf[known:])
		} else {
			buf = buf[:known]
		}
	}
	return buf
}

// busyRouters marks the routers that packets from the starts come to, whether or not they arrive.
func (n *network) busyRouters(t tree, starts []bool) []bool {
	busy := make([]bool, n.routers)
	for r := range int32(n.routers) {
		if !starts[r] {
			continue
		}
		for at := r; !busy[at]; at = n.to[t[at]] {
			busy[at] = true
			if t[at] == none {
				break
			}
		}
	}
	return busy
}

// eachTurnTaken visits the turns that packets from the starts take in t.
func (n *network) eachTurnTaken(t tree, starts []bool, visit func(a, b int32)) {
	for r, busy := range n.busyRouters(t, starts) {
		if !busy || t[r] == none {
			continue
		}
		if onward := t[n.to[t[r]]]; onward != none {
			visit(t[r], onward)
		}
	}
}

// connect gives every router that t does not lead to root a shortest way to one
// that it does, whatever the ranks. That is for routers whose traffic does not count.
func (n *network) connect(t tree, root int32) {
	queue := n.outward(nil, t, root, make([]int32, n.routers))
	if len(queue) == n.routers {
		return
	}
	joined := make([]bool, n.routers)
	for _, r := range queue {
		joined[r] = true
	}

	for i := 0; i < len(queue) && len(queue) < n.routers; i++ {
		for _, c := range n.into[queue[i]] {
			if u := n.from[c]; !joined[u] && n.mayUse(c, root) {
				t[u] = c
				joined[u] = true
				queue = append(queue, u)
			}
		}
	}
}

// highestTree fills t with each router's highest channel from which forward turns
// lead to root. It reaches every router that any tree of forward turns does.
func (n *network) highestTree(t tree, k *ranking, root int32) {
	for r := range t {
		t[r] = none
	}
	for _, c := range slices.Backward(k.order) {
		u, v := n.from[c], n.to[c]
		needsChannel := t[u] == none && u != root && n.mayUse(c, root)
		if needsChannel && (v == root || t[v] != none) {
			t[u] = c
		}
	}
}

// lift joins router u to t by its channel in highest, and moves those on its way to
// theirs where the turn would be backward. Their ranks only rise, so the turns
// into them stay forward.
func (n *network) lift(t, highest tree, k *ranking, root, u int32) {
	for {
		t[u] = highest[u]
		if n.goesOnForward(t, k, root, t[u]) {
			return
		}
		u = n.to[t[u]]
	}
}

// goesOnForward reports whether a packet on channel c arrives, or takes a forward turn onto t.
func (n *network) goesOnForward(t tree, k *ranking, root, c int32) bool {
	v := n.to[c]
	return v == root || t[v] != none && k.forward(c, t[v])
}
