// Package balance computes destination-based tables for any fabric: one
// output port and lane for each router and address.
//
// Every method here ranks the channels, and lets a packet turn only onto a
// channel of higher rank, which leaves no cycle of dependencies. Each lane counts
// as a channel of its own, and the lanes of one wire share its load. UpDown takes
// the ranks from a root. Balanced searches for ranks and routes together so
// that the busiest channel carries little. Repair keeps what it can of existing
// tables. The results are the same on every machine, and none is verified here.
package balance

import (
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/route"
)

// MaxEntries bounds routers times addresses.
const MaxEntries = 1 << 28

// ErrNoRoutes says that the search found no deadlock-free tables. That happens
// only where cables carry one direction, and does not prove that there are none.
var ErrNoRoutes = errors.New("no deadlock-free destination-based tables were found")

// none stands for no channel, and for the distance of what cannot be reached.
const none = -1

// network is a fabric in the form that the inner loops want.
type network struct {
	fabric   *fabric.Fabric
	internal bool
	routers  int
	lanes    int32
	from, to []int32   // by channel
	wire     []int32   // by channel: the fabric's channel of which it is a lane
	width    []int64   // by wire
	first    []int32   // a router's channels are first[r] up to first[r+1]
	into     [][]int32 // the channels that enter a router
	senders  []int64   // by router
	targets  []target  // router by router
	demand   *Demand
	// The turn from channel a onto channel b has the number turnBase[a]+b.
	turnBase []int
	turns    int
	pinned   []int // turns that multicast takes
}

// target is an address. Only those that receive traffic count towards loads.
type target struct {
	address  fabric.Address
	router   int32
	port     fabric.Port
	receives bool
	sent     []int64 // by router
}

func newNetwork(f *fabric.Fabric, internal bool, lanes int, demand *Demand) (*network, error) {
	routers := len(f.Routers())
	if routers*f.Addresses() > MaxEntries {
		return nil, fmt.Errorf("%d routers with %d addresses need more than the limit of %d table entries", routers, f.Addresses(), MaxEntries)
	}
	if len(f.Channels())*lanes > limits.Channels {
		return nil, fmt.Errorf("%d channels with %d lanes each are more than the limit of %d", len(f.Channels()), lanes, limits.Channels)
	}
	n := &network{
		fabric:   f,
		internal: internal,
		routers:  routers,
		lanes:    int32(lanes),
		demand:   demand,
		first:    make([]int32, routers+1),
		into:     make([][]int32, routers),
		senders:  make([]int64, routers),
	}
	silence := make([]int64, routers)
	for r := range fabric.RouterID(routers) {
		_, end := f.Out(r)
		n.first[r+1] = int32(end) * n.lanes
		for _, id := range f.Attached(r) {
			t := f.Terminals()[id]
			takesPart := internal || !t.Internal
			if takesPart {
				n.senders[r]++
			}
			for a := t.Address; a < t.Address+fabric.Address(t.Addresses()); a++ {
				sent := silence
				if row := demand.to(a); row != nil && len(row) != routers {
					return nil, fmt.Errorf("the demand for address %d is from %d routers, and there are %d", a, len(row), routers)
				} else if takesPart && row != nil {
					sent = row
				} else if takesPart && demand == nil {
					sent = n.senders
				}
				n.targets = append(n.targets, target{
					address:  a,
					router:   int32(r),
					port:     t.Port,
					receives: takesPart,
					sent:     sent,
				})
			}
		}
	}
	for wire, c := range f.Channels() {
		n.width = append(n.width, int64(c.Flits()))
		for range lanes {
			n.into[c.To] = append(n.into[c.To], int32(len(n.from)))
			n.from = append(n.from, int32(c.From))
			n.to = append(n.to, int32(c.To))
			n.wire = append(n.wire, int32(wire))
			n.turnBase = append(n.turnBase, n.turns-int(n.first[c.To]))
			n.turns += int(n.first[c.To+1] - n.first[c.To])
		}
	}
	return n, nil
}

// lane0 is the first channel of c's wire.
func (n *network) lane0(c int32) int32 { return n.wire[c] * n.lanes }

// reverse is the same lane of the cable's other direction.
func (n *network) reverse(c int32) int32 {
	if back := n.fabric.Reverse(fabric.ChannelID(n.wire[c])); back != fabric.NoChannel {
		return int32(back)*n.lanes + c - n.lane0(c)
	}
	return none
}

func (n *network) channels() int { return len(n.from) }

func (n *network) turn(a, b int32) int { return n.turnBase[a] + int(b) }

// distancesTo counts the hops of a shortest path from each router to root.
func (n *network) distancesTo(root int32) []int32 {
	hops := slices.Repeat([]int32{none}, n.routers)
	hops[root] = 0
	for queue := append(make([]int32, 0, n.routers), root); len(queue) > 0; queue = queue[1:] {
		for _, c := range n.into[queue[0]] {
			if u := n.from[c]; hops[u] == none {
				hops[u] = hops[queue[0]] + 1
				queue = append(queue, u)
			}
		}
	}
	return hops
}

// tree is the routes to one target: each router's channel, or none.
type tree []int32

func (n *network) newTree() tree { return slices.Repeat(tree{none}, n.routers) }

// outward lists the routers from which t leads to root, each after the next one on its way.
func (n *network) outward(buf []int32, t tree, root int32, marks []int32) []int32 {
	const unseen, onPath, arrives, lost = 0, 1, 2, 3
	clear(marks)
	marks[root] = arrives
	buf = append(buf[:0], root)
	for start := range int32(n.routers) {
		known, at := len(buf), start
		for ; marks[at] == unseen && t[at] != none; at = n.to[t[at]] {
			marks[at], buf = onPath, append(buf, at)
		}
		fate := int32(lost)
		if marks[at] == arrives {
			fate = arrives
		}
		for _, r := range buf[known:] {
			marks[r] = fate
		}
		slices.Reverse(buf[known:])
		if fate == lost {
			buf = buf[:known]
		}
	}
	return buf
}

// connect gives every router that t does not lead to root a shortest way to one
// that it does, whatever the ranks. That is for routers whose traffic does not count.
func (n *network) connect(t tree, root int32) {
	joined := make([]int32, n.routers)
	queue := n.outward(nil, t, root, joined)
	clear(joined)
	for _, r := range queue {
		joined[r] = 1
	}
	for i := 0; i < len(queue) && len(queue) < n.routers; i++ {
		for _, c := range n.into[queue[i]] {
			if u := n.from[c]; joined[u] == 0 {
				t[u] = c
				joined[u] = 1
				queue = append(queue, u)
			}
		}
	}
}

// enter writes a tree into tables.
func (n *network) enter(tables *route.Forwarding, to target, t tree) {
	for r, c := range t {
		if c != none {
			tables.SetPort(fabric.RouterID(r), to.address, n.fabric.Channels()[n.wire[c]].FromPort)
			tables.SetLane(fabric.RouterID(r), to.address, fabric.Lane(c-n.lane0(c)))
		}
	}
	tables.SetPort(fabric.RouterID(to.router), to.address, to.port)
}

// treeOf reads a target's entries. Those that lead to no channel are none.
func (n *network) treeOf(tables *route.Forwarding, to target) tree {
	t := make(tree, n.routers)
	for r := range fabric.RouterID(n.routers) {
		t[r] = none
		if wire, _ := n.fabric.AtPort(r, tables.Port(r, to.address)); wire != fabric.NoChannel {
			t[r] = int32(wire)*n.lanes + min(int32(tables.Lane(r, to.address)), n.lanes-1)
		}
	}
	t[to.router] = none
	return t
}

func (n *network) eachTurn(visit func(a, b int32, turn int)) {
	for a := range int32(n.channels()) {
		for b := n.first[n.to[a]]; b < n.first[n.to[a]+1]; b++ {
			visit(a, b, n.turn(a, b))
		}
	}
}
