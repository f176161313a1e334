package opensm

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Trees is the multicast tables that OpenSM builds.
type Trees struct {
	// Tables have the multicast entries alone.
	Tables *route.Forwarding
	// Root is that of the largest group.
	Root fabric.RouterID
	// LeavesOut reports whether some member is not in its group's tree.
	LeavesOut bool
}

// Trees builds a tree for each group on f, which is the network of the matrix or a part of it.
func (m *Matrix) Trees(f *fabric.Fabric, groups Groups) Trees {
	trees := Trees{Tables: route.NewForwarding(f)}
	candidates := rootOrder(f)
	largest := 0
	groups = groups.On(f)
	for _, lid := range slices.Sorted(maps.Keys(groups)) {
		members := groups[lid]
		if len(members) < 2 {
			continue
		}

		root := m.findRoot(candidates, members)
		b := &treeBuilder{Matrix: m, network: f, ports: map[fabric.RouterID][]fabric.Port{}}
		b.branch(root, members, 1)
		for r, ports := range b.ports {
			slices.Sort(ports)
			trees.Tables.SetGroup(r, lid, slices.Compact(ports))
		}

		trees.LeavesOut = trees.LeavesOut || b.joined < len(members)
		if len(members) > largest {
			largest = len(members)
			trees.Root = root
		}
	}
	return trees
}

// rootOrder lists the switches as OpenSM tries them. It keeps a GUID's bytes in the
// order of the wire, and so sorts by the lowest byte first on a little-endian machine.
func rootOrder(f *fabric.Fabric) []fabric.RouterID {
	var order []fabric.RouterID
	for r := range fabric.RouterID(len(f.Routers())) {
		if !f.IsDead(r) {
			order = append(order, r)
		}
	}
	key := func(r fabric.RouterID) uint64 { return bits.ReverseBytes64(f.Routers()[r].GUID) }
	slices.SortStableFunc(order, func(a, b fabric.RouterID) int { return cmp.Compare(key(a), key(b)) })
	return order
}

// findRoot is the first of the switches whose farthest member is nearest.
func (m *Matrix) findRoot(candidates []fabric.RouterID, members []fabric.Outlet) fabric.RouterID {
	// Hosts lie one hop behind their switch. That is not counted if the switch is a member itself.
	beyond := map[fabric.RouterID]int{}
	for _, member := range members {
		beyond[member.Router] = 1
	}
	for _, member := range members {
		if member.Port == 0 {
			beyond[member.Router] = 0
		}
	}

	farthest := make([]int, len(m.ways))
	for to, extra := range beyond {
		for at, w := range m.ways[to] {
			farthest[at] = max(farthest[at], int(w.hops)+extra)
		}
	}
	return slices.MinFunc(candidates, func(a, b fabric.RouterID) int { return cmp.Compare(farthest[a], farthest[b]) })
}

// treeBuilder grows the tree of one group.
type treeBuilder struct {
	*Matrix
	network *fabric.Fabric
	ports   map[fabric.RouterID][]fabric.Port
	joined  int // members
}

// mostDepth is the most switches on a branch, the root among them.
const mostDepth = 63

// branch sends each member on by the matrix's port for the member's switch.
func (b *treeBuilder) branch(at fabric.RouterID, members []fabric.Outlet, depth int) {
	behind := map[fabric.Port][]fabric.Outlet{}
	for _, member := range members {
		if member.Router == at {
			b.ports[at] = append(b.ports[at], member.Port)
			b.joined++
			continue
		}
		port := b.ways[member.Router][at].port
		behind[port] = append(behind[port], member)
	}

	for port, further := range behind {
		id, _ := b.network.AtPort(at, port)
		if id == fabric.NoChannel {
			continue
		}
		b.ports[at] = append(b.ports[at], port)
		if depth < mostDepth {
			c := b.network.Channels()[id]
			b.ports[c.To] = append(b.ports[c.To], c.ToPort)
			b.branch(c.To, further, depth+1)
		}
	}
}

// OneTree is the matrix of the tree that m gives a group of all hosts, grown to every switch.
func (m *Matrix) OneTree() *Matrix {
	f := m.fabric
	broadcast := m.Trees(f, Broadcast(f))
	everyone := Broadcast(f)[broadcastLID]
	for r := range fabric.RouterID(len(f.Routers())) {
		everyone = append(everyone, fabric.Outlet{Router: r, Port: 0})
	}

	b := &treeBuilder{Matrix: m, network: f, ports: map[fabric.RouterID][]fabric.Port{}}
	b.branch(broadcast.Root, everyone, 1)
	cables := make(Cables, len(f.Channels()))
	for r, ports := range b.ports {
		for _, port := range ports {
			c, _ := f.AtPort(r, port)
			cables.add(f, c)
		}
	}
	return MatrixOver(f, cables)
}
