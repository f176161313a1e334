package balance

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// avoid keeps routes off some cables, and from passing through some routers. Those routers still
// send and receive. The channels stay in the network, since multicast may go on using them.
func (n *network) avoid(parts fabric.Damage) {
	if len(parts.Outlets)+len(parts.Routers) == 0 {
		return
	}
	n.barred = make([]bool, len(n.width))
	n.closed = make([]bool, n.routers)
	for _, outlet := range parts.Outlets {
		if wire, _ := n.fabric.AtPort(outlet.Router, outlet.Port); wire != fabric.NoChannel {
			n.barred[wire] = true
		}
	}
	for _, r := range parts.Routers {
		n.closed[r] = true
	}
}

// mayUse reports whether packets on their way to root may take channel c.
func (n *network) mayUse(c, root int32) bool {
	return n.barred == nil || !n.isBarred(c) && (n.to[c] == root || !n.closed[n.to[c]])
}

func (n *network) isBarred(c int32) bool { return n.barred != nil && n.barred[n.wire[c]] }
func (n *network) isClosed(r int32) bool { return n.closed != nil && n.closed[r] }

// usablePart is t without the entries that lead into what is avoided.
func (n *network) usablePart(t tree, root int32) tree {
	usable := slices.Clone(t)
	for r, c := range t {
		if c != none && !n.mayUse(c, root) {
			usable[r] = none
		}
	}
	return usable
}

// isAvoided reports whether an entry for a target leads into what is avoided.
func (n *network) isAvoided(r fabric.RouterID, port fabric.Port, to target) bool {
	wire, _ := n.fabric.AtPort(r, port)
	return wire != fabric.NoChannel && !n.mayUse(int32(wire)*n.lanes, to.router)
}
