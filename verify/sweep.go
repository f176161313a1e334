package verify

import "github.com/boomgate/boomgate/fabric"

// sweeper makes a tree on one lane that loses nothing, which is nearly every
// tree. It passes over all routers in loops without a hard-to-guess branch, and
// so is several times as fast as following the sources.
type sweeper struct {
	senders []int32 // by router
	// columns hold every router's exit for a run of addresses from first on. Read
	// a column at a time, the tables would cost a cache miss for each entry.
	columns [run][]exit
	first   fabric.Address
	// feeding counts the routers that have yet to pass their paths to each.
	feeding []int32
	ready   []fabric.RouterID
	all     [1]start
}

const run = 32

// exit is where a port leads: for all but a channel, back to the router itself.
type exit struct {
	channel fabric.ChannelID
	next    fabric.RouterID
}

func newSweeper(t *tree) *sweeper {
	routers := len(t.branches)
	s := &sweeper{
		senders: make([]int32, routers),
		first:   -1,
		feeding: make([]int32, routers),
		ready:   make([]fabric.RouterID, routers+1),
	}
	// The odd stride keeps the columns from sharing cache sets.
	stride := (routers/8 + 1) | 1
	all := make([]exit, run*8*stride)
	for i := range s.columns {
		s.columns[i] = all[i*8*stride:][:routers]
	}
	for _, sender := range t.senders {
		s.senders[sender.Router]++
	}
	return s
}

// column gives every router's exit for the address of t.
func (s *sweeper) column(t *tree) []exit {
	if first := t.address / run * run; first != s.first {
		s.first = first
		var exits []exit // by port, with one more for all ports past the last
		for r, router := range t.fabric.Routers() {
			at := fabric.RouterID(r)
			exits = resized(exits, int(router.Ports)+2)
			for port := range exits {
				exits[port].next = at
			}
			for c, end := t.fabric.Out(at); c < end; c++ {
				channel := &t.fabric.Channels()[c]
				exits[channel.FromPort] = exit{channel: c, next: channel.To}
			}
			ports := t.tables.Ports(at)
			for i := range s.columns {
				port := len(exits) - 1
				if a := int(first) + i; a < len(ports) {
					port = min(port, int(ports[a]))
				}
				s.columns[i][r] = exits[port]
			}
		}
	}
	return s.columns[t.address%run]
}

// sweep makes the tree of the address of t, and reports whether every packet arrives.
func (s *sweeper) sweep(t *tree) bool {
	dest := &t.senders[t.dest]
	home := dest.Router
	if t.tables.Port(home, t.address) != dest.Port {
		return false
	}
	branches := t.branches
	feeding := s.feeding
	ready := s.ready
	clear(feeding)
	for r, e := range s.column(t) {
		b := &branches[r]
		b.channel, b.next, b.paths, b.lanes, b.waits, b.onward = e.channel, e.next, s.senders[r], 1, e.next != home, 0
		feeding[e.next]++
	}
	// A router at which packets stop feeds itself, and so never gets ready.
	count := 0
	for r, feeders := range feeding {
		ready[count] = fabric.RouterID(r)
		count += oneIf(feeders == 0)
	}
	order := t.order[:cap(t.order)]
	used := 0
	for i := 0; i < count; i++ {
		r := ready[i]
		next := branches[r].next
		paths := branches[r].paths
		branches[next].paths += paths
		feeding[next]--
		ready[count], order[used] = next, r
		count += oneIf(feeding[next] == 0)
		used += oneIf(paths > 0)
	}
	s.all[0] = start{count: int32(len(t.senders) - 1), fate: arrives}
	t.order, t.starts = order[:used], s.all[:]
	return int(branches[home].paths) == len(t.senders)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
