package verify

import "github.com/boomgate/boomgate/fabric"

// bulkBuilder makes a tree on one lane that loses nothing, which is nearly every tree. It goes over the
// routers in loops without a hard-to-guess branch, and so is several times as fast as following the sources.
// It leaves the lanes of the branches unset.
type bulkBuilder struct {
	routers []bulkRouter
	// sources are the routers that have senders.
	sources []fabric.RouterID
	// exits has those of each router by port, with one more for all ports past its last.
	exits []exit

	// block holds each router's ports for the addresses from first on.
	// Read an address at a time, the tables would cost a cache miss for each entry.
	block [][blockSize]fabric.Port
	first fabric.Address

	trees bulkTrees

	// Scratch.
	feeders []int32 // by router: how many have yet to pass their paths to it
	reached []fabric.RouterID
	ready   []fabric.RouterID
	starts  [1]start
}

// blockSize is how many addresses are read from a table at once.
const blockSize = 16

// bulkRouter is what all trees need to know of a router.
type bulkRouter struct {
	senders             int32
	firstExit, lastExit int32
}

// exit is where a port leads: for all but a channel, back to the router itself.
type exit struct {
	channel fabric.ChannelID
	next    fabric.RouterID
}

func newBulkBuilder(t *tree) *bulkBuilder {
	routers := len(t.branches)
	bb := &bulkBuilder{
		routers: make([]bulkRouter, routers),
		block:   make([][blockSize]fabric.Port, routers),
		first:   -1,
		trees:   newBulkTrees(t.fabric.Addresses()),
		feeders: make([]int32, routers),
		reached: make([]fabric.RouterID, routers+1),
		ready:   make([]fabric.RouterID, routers+1),
	}
	for _, senders := range t.hostsAndServed.byRouter {
		r := t.fabric.Terminals()[senders[0]].Router
		bb.routers[r].senders = int32(len(senders))
		bb.sources = append(bb.sources, r)
	}
	exits := 0
	for _, router := range t.fabric.Routers() {
		exits += int(router.Ports) + 2
	}
	bb.exits = make([]exit, 0, exits)
	for r := range fabric.RouterID(routers) {
		bb.addExits(t.fabric, r)
	}
	return bb
}

func (bb *bulkBuilder) addExits(f *fabric.Fabric, at fabric.RouterID) {
	start := len(bb.exits)
	for range int(f.Routers()[at].Ports) + 2 {
		bb.exits = append(bb.exits, exit{next: at})
	}
	bb.routers[at].firstExit = int32(start)
	bb.routers[at].lastExit = int32(len(bb.exits) - 1)

	first, end := f.Out(at)
	for c := first; c < end; c++ {
		channel := &f.Channels()[c]
		bb.exits[start+int(channel.FromPort)] = exit{channel: c, next: channel.To}
	}
}

// readBlock makes block hold the address of t.
func (bb *bulkBuilder) readBlock(t *tree) {
	first := t.address - t.address%blockSize
	if first == bb.first {
		return
	}
	bb.first = first
	for r := range bb.block {
		ports := t.tables.Ports(fabric.RouterID(r))
		copied := copy(bb.block[r][:], ports[min(int(first), len(ports)):])
		for i := copied; i < blockSize; i++ {
			bb.block[r][i] = fabric.NoPort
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

	bb.readBlock(t)
	passed := bb.setBranches(t, home)
	t.order = bb.passPathsDown(t.branches)
	bb.starts[0] = start{count: int32(len(t.senders.all) - 1), fate: arrives}
	t.starts = bb.starts[:]
	if int(t.branches[home].paths) != len(t.senders.all) {
		return false
	}
	bb.trees.add(t.address, passed, len(t.branches))
	return true
}

// setBranches sets those of the routers that packets reach, which in a fat tree are few, and counts their feeders.
// It lists those that have no senders. To avoid branches, a list is always written to,
// and grows only if the item belongs there.
func (bb *bulkBuilder) setBranches(t *tree, home fabric.RouterID) (passed []fabric.RouterID) {
	branches := t.branches
	routers := bb.routers[:len(branches)]
	block := bb.block[:len(branches)]
	feeders := bb.feeders[:len(branches)]
	exits := bb.exits
	column := uint(t.address) % blockSize
	clear(feeders)

	reached := bb.reached
	count := copy(reached, bb.sources)
	someOnlyPass := count < len(routers)
	for i := 0; i < count; i++ {
		r := reached[i]
		router := &routers[r]
		e := exits[min(router.firstExit+int32(block[r][column]), router.lastExit)]
		b := &branches[r]
		b.channel = e.channel
		b.next = e.next
		b.paths = router.senders
		b.continues = e.next != home

		if someOnlyPass && routers[e.next].senders == 0 {
			reached[count] = e.next
			count += oneIf(feeders[e.next] == 0)
		}
		feeders[e.next]++
	}
	return reached[len(bb.sources):count]
}

// passPathsDown adds each router's paths to those of the next, and lists the routers in that order.
// One at which packets stop feeds itself, and so never gets ready.
func (bb *bulkBuilder) passPathsDown(branches []branch) []fabric.RouterID {
	feeders := bb.feeders[:len(branches)]
	ready := bb.ready
	count := 0
	for _, r := range bb.sources {
		ready[count] = r
		count += oneIf(feeders[r] == 0)
	}
	for i := 0; i < count; i++ {
		b := &branches[ready[i]]
		next := b.next
		branches[next].paths += b.paths
		left := feeders[next] - 1
		feeders[next] = left

		ready[count] = next
		count += oneIf(left == 0)
	}
	return ready[:count]
}

// oneIf compiles to code without a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
