package verify

import "github.com/boomgate/boomgate/fabric"

// bulkBuilder makes a tree on one lane that loses nothing, which is nearly every tree. It goes over all
// routers in loops without a hard-to-guess branch, and so is several times as fast as following the sources.
type bulkBuilder struct {
	senders []int32 // by router

	// columns hold every router's exit for a block of addresses, from first on.
	// Read a column at a time, the tables would cost a cache miss for each entry.
	columns [blockSize][]exit
	first   fabric.Address

	// Scratch.
	feeders []int32 // by router: how many have yet to pass their paths to it
	ready   []fabric.RouterID
	starts  [1]start
}

// blockSize is how many addresses are read from a table at once. Their ports fill a cache line.
const blockSize = 32

// exit is where a port leads: for all but a channel, back to the router itself.
type exit struct {
	channel fabric.ChannelID
	next    fabric.RouterID
}

func newBulkBuilder(t *tree) *bulkBuilder {
	routers := len(t.branches)
	bb := &bulkBuilder{
		senders: make([]int32, routers),
		first:   -1,
		feeders: make([]int32, routers),
		ready:   make([]fabric.RouterID, routers+1),
	}
	for _, id := range t.hostsAndServed.all {
		bb.senders[t.fabric.Terminals()[id].Router]++
	}

	// An odd number of cache lines for each keeps the columns from sharing cache sets.
	const exitsPerLine = 8
	lines := (routers/exitsPerLine + 1) | 1
	stride := lines * exitsPerLine
	all := make([]exit, blockSize*stride)
	for i := range bb.columns {
		bb.columns[i] = all[i*stride:][:routers]
	}
	return bb
}

// column gives every router's exit for the address of t.
func (bb *bulkBuilder) column(t *tree) []exit {
	inBlock := t.address % blockSize
	first := t.address - inBlock
	if first != bb.first {
		bb.readBlock(t, first)
	}
	return bb.columns[inBlock]
}

// readBlock fills the columns for the addresses from first on.
func (bb *bulkBuilder) readBlock(t *tree, first fabric.Address) {
	bb.first = first
	var exits []exit // by port, with one more for all ports past the last
	for r, router := range t.fabric.Routers() {
		at := fabric.RouterID(r)
		exits = zeroed(exits, int(router.Ports)+2)
		for port := range exits {
			exits[port].next = at
		}
		firstOut, end := t.fabric.Out(at)
		for c := firstOut; c < end; c++ {
			channel := &t.fabric.Channels()[c]
			exits[channel.FromPort] = exit{channel: c, next: channel.To}
		}

		ports := t.tables.Ports(at)
		for i := range bb.columns {
			port := len(exits) - 1
			if a := int(first) + i; a < len(ports) {
				port = min(port, int(ports[a]))
			}
			bb.columns[i][r] = exits[port]
		}
	}
}

// build makes the tree for the address of t, and reports whether every packet arrives. If not, the tree is of no use.
func (bb *bulkBuilder) build(t *tree) bool {
	dest := &t.fabric.Terminals()[t.dest]
	home := dest.Router
	if t.tables.Port(home, t.address) != dest.Port {
		return false
	}

	branches := t.branches
	feeders := bb.feeders
	clear(feeders)
	for r, e := range bb.column(t) {
		b := &branches[r]
		b.channel = e.channel
		b.next = e.next
		b.paths = bb.senders[r]
		b.lanes = 1
		b.continues = e.next != home
		b.onwardLane = 0
		feeders[e.next]++
	}

	// Pass the paths down in topological order. A router at which packets stop feeds itself, and so never gets ready.
	// To avoid branches, each list is always written to, and grows only if the item belongs there.
	ready := bb.ready
	readyCount := 0
	for r, count := range feeders {
		ready[readyCount] = fabric.RouterID(r)
		readyCount += oneIf(count == 0)
	}
	order := t.order[:cap(t.order)]
	orderCount := 0
	for i := 0; i < readyCount; i++ {
		r := ready[i]
		next := branches[r].next
		paths := branches[r].paths
		branches[next].paths += paths
		feeders[next]--

		ready[readyCount] = next
		order[orderCount] = r
		readyCount += oneIf(feeders[next] == 0)
		orderCount += oneIf(paths > 0)
	}

	t.order = order[:orderCount]
	bb.starts[0] = start{count: int32(len(t.senders.all) - 1), fate: arrives}
	t.starts = bb.starts[:]
	return int(branches[home].paths) == len(t.senders.all)
}

// oneIf compiles to code without a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
