package balance

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
)

// MaxEntries bounds routers times addresses.
const MaxEntries = 1 << 28

// none stands for no channel, and for the distance of what cannot be reached.
const none = -1

// network is a fabric in the form that the inner loops want.
// Routers and channels are int32s, and the lanes of a wire are consecutive channels.
type network struct {
	fabric   *fabric.Fabric
	internal bool    // the routers' own endpoints send and receive
	demand   *Demand // nil for all pairs
	routers  int
	lanes    int32

	from, to []int32   // by channel
	wire     []int32   // by channel: the fabric's channel of which it is a lane
	width    []int64   // by wire: its fabric.Capacities
	unit     int64     // the width for which loads are counted
	first    []int32   // the channels that leave r are first[r] up to first[r+1]
	into     [][]int32 // the channels that enter a router
	// part numbers, by router, the groups that can all reach each other. Channels lead to the same or a higher one.
	part []int32

	senders []int64  // by router: how many of its terminals send
	targets []target // router by router

	// The turn from channel a onto channel b has the number turnBase[a]+b.
	turnBase []int
	turns    int
	pinned   []int // turns that multicast takes, in order
	// trunk lists both directions of the cables of the widest multicast tree whose turns are pinned.
	trunk []int32

	// What routes keep off; see avoid.go. Both are nil if they may use everything.
	barred []bool // by wire
	closed []bool // by router
}

// target is an address. Only those that receive traffic must be reached without a cycle.
type target struct {
	address  fabric.Address
	router   int32
	port     fabric.Port
	receives bool
	sent     []int64 // by router: the paths that start there
	starts   []bool  // by router: packets start there, whether or not they count towards loads
}

func newNetwork(f *fabric.Fabric, internal bool, lanes int, demand *Demand) (*network, error) {
	routers := len(f.Routers())
	if routers*f.Addresses() > MaxEntries {
		return nil, fmt.Errorf("%d routers with %d addresses need more than the limit of %d table entries",
			routers, f.Addresses(), MaxEntries)
	}
	if len(f.Channels())*lanes > limits.Channels {
		return nil, fmt.Errorf("%d channels with %d lanes each are more than the limit of %d",
			len(f.Channels()), lanes, limits.Channels)
	}

	n := &network{
		fabric:   f,
		internal: internal,
		demand:   demand,
		routers:  routers,
		lanes:    int32(lanes),
		first:    make([]int32, routers+1),
		into:     make([][]int32, routers),
		senders:  make([]int64, routers),
	}
	if err := n.addTargets(); err != nil {
		return nil, err
	}
	n.addChannels()
	n.part = partNumbers(f)
	return n, nil
}

func (n *network) addTargets() error {
	nothing := make([]int64, n.routers)
	for r := range fabric.RouterID(n.routers) {
		for _, id := range n.fabric.Attached(r) {
			if err := n.addTerminal(n.fabric.Terminals()[id], nothing); err != nil {
				return err
			}
		}
	}

	sends := n.sendingRouters()
	for i := range n.targets {
		n.targets[i].starts = sends
	}
	if !n.fabric.JoinsAll() {
		n.keepJoinedStarts()
	}
	return nil
}

// keepJoinedStarts lets packets start only at the routers whose ports are joined to the target's.
// What the others are said to send adds no load, since no path leads from there.
func (n *network) keepJoinedStarts() {
	var previous []bool
	for i, to := range n.targets {
		dst := n.fabric.Owner(to.address)
		starts := make([]bool, n.routers)
		for src, t := range n.fabric.Terminals() {
			if (n.internal || !t.Internal) && n.fabric.Joins(fabric.TerminalID(src), dst) {
				starts[t.Router] = true
			}
		}
		if slices.Equal(starts, previous) {
			starts = previous // to share the memory
		}
		n.targets[i].starts = starts
		previous = starts
	}
}

// addTerminal adds a target for each of t's addresses. Those to which nobody sends share the row nothing.
func (n *network) addTerminal(t fabric.Terminal, nothing []int64) error {
	takesPart := n.internal || !t.Internal
	if takesPart && t.Sends() {
		n.senders[t.Router]++
	}
	receives := takesPart && t.Receives()

	for i := range t.Addresses() {
		address := t.Address + fabric.Address(i)
		sent := n.senders // shared, and complete once all terminals are added
		if n.demand != nil {
			sent = n.demand.rows[address]
		}
		if sent != nil && len(sent) != n.routers {
			return fmt.Errorf("the demand for address %d is from %d routers, and there are %d",
				address, len(sent), n.routers)
		}
		if sent == nil || !receives {
			sent = nothing
		}
		n.targets = append(n.targets, target{
			address:  address,
			router:   int32(t.Router),
			port:     t.Port,
			receives: receives,
			sent:     sent,
		})
	}
	return nil
}

func (n *network) addChannels() {
	for r := range fabric.RouterID(n.routers) {
		_, end := n.fabric.Out(r)
		n.first[r+1] = int32(end) * n.lanes
	}

	capacities := n.fabric.Capacities()
	n.width = capacities.Of
	n.unit = capacities.Unit
	for wire, c := range n.fabric.Channels() {
		for range n.lanes {
			n.into[c.To] = append(n.into[c.To], int32(len(n.from)))
			n.from = append(n.from, int32(c.From))
			n.to = append(n.to, int32(c.To))
			n.wire = append(n.wire, int32(wire))
			n.turnBase = append(n.turnBase, n.turns-int(n.first[c.To]))
			n.turns += int(n.first[c.To+1] - n.first[c.To])
		}
	}
}

func (n *network) channels() int { return len(n.from) }

// lane0 is the first channel of c's wire.
func (n *network) lane0(c int32) int32 { return n.wire[c] * n.lanes }

func (n *network) laneOf(c int32) int32 { return c - n.lane0(c) }

// entryOf is what a table says to send packets by channel c.
func (n *network) entryOf(c int32) (fabric.Port, fabric.Lane) {
	return n.fabric.Channels()[n.wire[c]].FromPort, fabric.Lane(n.laneOf(c))
}

// reverse is the same lane of the cable's other direction, or none.
func (n *network) reverse(c int32) int32 {
	back := n.fabric.Reverse(fabric.ChannelID(n.wire[c]))
	if back == fabric.NoChannel {
		return none
	}
	return int32(back)*n.lanes + n.laneOf(c)
}

// turn numbers the turn from channel a onto channel b, which starts where a ends.
func (n *network) turn(a, b int32) int { return n.turnBase[a] + int(b) }

func (n *network) eachTurn(visit func(a, b int32, turn int)) {
	for a := range int32(n.channels()) {
		at := n.to[a]
		for b := n.first[at]; b < n.first[at+1]; b++ {
			visit(a, b, n.turn(a, b))
		}
	}
}

// graphOf is the dependency graph of the turns that have weight.
func (n *network) graphOf(weight []int64) *cdg.Sparse {
	g := cdg.NewSparse(n.channels())
	n.eachTurn(func(a, b int32, turn int) {
		if weight[turn] > 0 {
			g.Add(int(a), int(b))
		}
	})
	return g
}

// sendingRouters marks the routers at which packets start.
func (n *network) sendingRouters() []bool {
	sends := make([]bool, n.routers)
	for r, count := range n.senders {
		sends[r] = count > 0
	}
	return sends
}

// distancesTo counts the hops of a shortest path from each router to root.
func (n *network) distancesTo(root int32) []int32 {
	hops := slices.Repeat([]int32{none}, n.routers)
	hops[root] = 0
	queue := append(make([]int32, 0, n.routers), root)
	for i := 0; i < len(queue); i++ {
		v := queue[i]
		for _, c := range n.into[v] {
			if u := n.from[c]; hops[u] == none && n.mayUse(c, root) {
				hops[u] = hops[v] + 1
				queue = append(queue, u)
			}
		}
	}
	return hops
}
