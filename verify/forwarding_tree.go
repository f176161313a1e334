package verify

import (
	"context"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// tree holds the ways of all packets for one address on one service level, and its memory serves the next.
// A router sends them all through one port, so each router is visited once, however many sources lie behind it.
type tree struct {
	tables *route.Forwarding
	fabric *fabric.Fabric
	lanes  int
	// hosts send to every address, and so do all terminals under Internal. Endpoints that are only
	// served send to the hosts alone.
	hosts, hostsAndServed terminalSet
	// joined is those of them that send to dest, where not all ports are joined.
	joined terminalSet
	// bulk is nil where trees must be grown source by source.
	bulk *bulkBuilder

	address fabric.Address
	dest    fabric.TerminalID
	senders *terminalSet // to dest
	level   route.Level
	// starts are the packets that are sent.
	starts []start
	// order lists the routers that pass packets on.
	order    []fabric.RouterID
	branches []branch // by router
	// cameFrom leads back to a source. A slot is router×lanes+lane, for the packets that leave the router on that lane.
	// For each, cameFrom has the slot before it, or the source with its bits flipped. The bulkBuilder leaves it out.
	cameFrom []int32

	startsByLevel [limits.Levels][]start // scratch
}

// terminalSet is those that send to some address.
type terminalSet struct {
	all []fabric.TerminalID
	// byRouter lists those of each router that has any.
	byRouter [][]fabric.TerminalID
}

func sendersOf(f *fabric.Fabric, sends func(fabric.TerminalID) bool) terminalSet {
	var s terminalSet
	for r := range fabric.RouterID(len(f.Routers())) {
		here := slices.DeleteFunc(slices.Clone(f.Attached(r)), func(id fabric.TerminalID) bool { return !sends(id) })
		if len(here) > 0 {
			s.byRouter = append(s.byRouter, here)
			s.all = append(s.all, here...)
		}
	}
	slices.Sort(s.all)
	return s
}

// keep makes s the part of a set that passes a test. It reuses the memory of s.
func (s *terminalSet) keep(of *terminalSet, passes func(fabric.TerminalID) bool) {
	s.all = slices.Grow(s.all[:0], len(of.all))
	s.byRouter = s.byRouter[:0]
	for _, terminals := range of.byRouter {
		first := len(s.all)
		for _, id := range terminals {
			if passes(id) {
				s.all = append(s.all, id)
			}
		}
		if len(s.all) > first {
			s.byRouter = append(s.byRouter, s.all[first:])
		}
	}
}

// start stands for count sources whose packets take the same first hop.
type start struct {
	source fabric.TerminalID
	count  int32
	fate   fate
}

// branch is the channel by which a router passes packets on.
type branch struct {
	channel fabric.ChannelID
	next    fabric.RouterID // where it leads
	fate    fate
	paths   int32  // of those that arrive
	lanes   uint64 // a bit for each that packets take; none if the router is not in the tree
	// continues says that the packets go on over the branch of next, on onwardLane.
	continues  bool
	onwardLane fabric.Lane
}

// fate is how a packet's way ends. A positive one is a loss, and packs the router at fault with the kind of fault.
type fate int32

const (
	arrives  fate = 0
	underWay fate = -1 // it has not ended yet
)

// lostAt is the fate of packets that a router's entry loses. A loop is put down to its lowest router.
func lostAt(r fabric.RouterID, kind faultKind) fate {
	return 1 + fate(r)*fate(faultKindCount) + fate(kind)
}

func (f fate) router() fabric.RouterID { return fabric.RouterID((f - 1) / fate(faultKindCount)) }
func (f fate) kind() faultKind         { return faultKind((f - 1) % fate(faultKindCount)) }

func newTree(tables *route.Forwarding) *tree {
	f := tables.Fabric()
	routers := len(f.Routers())
	t := &tree{
		tables:   tables,
		fabric:   f,
		lanes:    tables.Lanes(),
		order:    make([]fabric.RouterID, 0, routers),
		branches: make([]branch, routers),
		cameFrom: make([]int32, routers*tables.Lanes()),
	}

	served := tables.Served()
	t.hosts = sendersOf(f, t.isHost)
	t.hostsAndServed = sendersOf(f, func(id fabric.TerminalID) bool {
		return t.isHost(id) || slices.Contains(served, f.Terminals()[id].Address)
	})

	if tables.LaneMap == nil && t.lanes == 1 && f.JoinsAll() {
		t.bulk = newBulkBuilder(t)
	}
	return t
}

// isHost reports whether a terminal sends to all. The hosts come first among the terminals.
func (t *tree) isHost(id fabric.TerminalID) bool {
	return t.tables.Internal || int(id) < len(t.fabric.Hosts())
}

// eachAddress makes the trees of every address in turn, and calls visit on each.
func (t *tree) eachAddress(ctx context.Context, visit func()) error {
	for a := range fabric.Address(t.fabric.Addresses()) {
		if !t.tables.Receives(a) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		t.eachTreeOf(a, visit)
	}
	return nil
}

// eachTreeOf makes the trees of one address, in the fastest way, and calls visit on each.
func (t *tree) eachTreeOf(a fabric.Address, visit func()) {
	t.setAddress(a)
	if t.bulk != nil && t.isHost(t.dest) && t.bulk.build(t) {
		visit()
	} else {
		t.growEachLevel(visit)
	}
}

// eachWantedAddress is eachAddress for only some. Their trees have cameFrom, so visit may ask for packetIn.
func (t *tree) eachWantedAddress(ctx context.Context, wanted func(fabric.Address) bool, visit func()) error {
	for a := range fabric.Address(t.fabric.Addresses()) {
		if !t.tables.Receives(a) || !wanted(a) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		t.setAddress(a)
		t.growEachLevel(visit)
	}
	return nil
}

func (t *tree) setAddress(a fabric.Address) {
	t.address = a
	t.dest = t.fabric.Owner(a)
	t.senders = &t.hosts
	if t.isHost(t.dest) {
		t.senders = &t.hostsAndServed
	}
	if !t.fabric.JoinsAll() {
		t.joined.keep(t.senders, func(src fabric.TerminalID) bool { return t.fabric.Joins(src, t.dest) })
		t.senders = &t.joined
	}
}

// growEachLevel grows the tree of each service level that some sender uses, and calls visit on each.
func (t *tree) growEachLevel(visit func()) {
	if t.tables.LaneMap != nil {
		t.startEachSender()
	} else {
		t.startEachRouter()
	}

	for level, starts := range &t.startsByLevel {
		if len(starts) == 0 {
			continue
		}
		t.startsByLevel[level] = starts[:0]
		t.level = route.Level(level)
		t.starts = starts
		t.grow()
		visit()
	}
}

// startEachSender is for a lane map, which may treat every sender differently.
func (t *tree) startEachSender() {
	laneMap := t.tables.LaneMap
	for _, src := range t.senders.all {
		if src != t.dest {
			level := laneMap.Level(src, t.address)
			t.startsByLevel[level] = append(t.startsByLevel[level], start{source: src, count: 1})
		}
	}
}

// startEachRouter lets one sender stand for all at its router.
func (t *tree) startEachRouter() {
	for _, sources := range t.senders.byRouter {
		s := start{source: sources[0], count: int32(len(sources))}
		// The destination does not send to itself.
		if t.isAtHome(s.source) && slices.Contains(sources, t.dest) {
			s.count--
			if s.source == t.dest {
				s.source = sources[len(sources)-1]
			}
		}
		if s.count > 0 {
			t.startsByLevel[0] = append(t.startsByLevel[0], s)
		}
	}
}

// isAtHome reports whether a terminal is on the router of the destination.
func (t *tree) isAtHome(id fabric.TerminalID) bool {
	terminals := t.fabric.Terminals()
	return terminals[id].Router == terminals[t.dest].Router
}

// grow follows the starts, and lists each router in order after the one that it passes packets to.
func (t *tree) grow() {
	clear(t.branches)
	t.order = t.order[:0]
	for i := range t.starts {
		s := &t.starts[i]
		source := &t.fabric.Terminals()[s.source]
		channel, lane, end := t.leave(source.Router, source.Port)
		if end != underWay {
			s.fate = end
			continue
		}

		s.fate = t.follow(source.Router, channel, lane)
		t.cameFrom[t.slot(source.Router, lane)] = ^int32(s.source)
		if s.fate == arrives {
			t.branches[source.Router].paths += s.count
		}
	}

	for _, r := range slices.Backward(t.order) {
		b := &t.branches[r]
		if b.continues {
			t.branches[b.next].paths += b.paths
		}
	}
}

// leave is what router at does with a packet that comes in by a port. The channel and lane count if it is underWay.
func (t *tree) leave(at fabric.RouterID, in fabric.Port) (fabric.ChannelID, fabric.Lane, fate) {
	out := t.tables.Port(at, t.address)
	channel, terminal := t.fabric.AtPort(at, out)
	if channel == fabric.NoChannel && terminal == fabric.NoTerminal {
		if out == fabric.NoPort {
			return channel, 0, lostAt(at, blackHole)
		}
		return channel, 0, lostAt(at, deadPort)
	}

	var lane fabric.Lane
	if laneMap := t.tables.LaneMap; laneMap != nil {
		var kept bool
		lane, kept = laneMap.Lane(at, in, out, t.level)
		if !kept {
			return channel, 0, lostAt(at, droppedLane)
		}
	} else if terminal == fabric.NoTerminal {
		lane = t.tables.Lane(at, t.address)
	}

	switch terminal {
	case fabric.NoTerminal:
		return channel, lane, underWay
	case t.dest:
		return channel, lane, arrives
	}
	return channel, lane, lostAt(at, wrongHost)
}

// follow takes a packet that leaves at by a lane of channel until it meets the tree or its end, and gives its fate.
func (t *tree) follow(at fabric.RouterID, channel fabric.ChannelID, lane fabric.Lane) fate {
	firstNew := len(t.order)
	end := underWay
	slotBefore := int32(-1) // grow puts the source there
	for end == underWay {
		b := &t.branches[at]
		inTree := b.lanes != 0
		if b.lanes>>lane&1 == 0 {
			b.lanes |= 1 << lane
			t.cameFrom[t.slot(at, lane)] = slotBefore
		}
		if inTree {
			end = b.fate
			// Only the routers of this very walk have no fate yet, so it has come round a loop.
			if end == underWay {
				walked := t.order[firstNew:]
				loop := walked[slices.Index(walked, at):]
				end = lostAt(slices.Min(loop), forwardingLoop)
			}
			break
		}

		c := &t.fabric.Channels()[channel]
		t.order = append(t.order, at)
		b.channel = channel
		b.next = c.To
		b.fate = underWay
		slotBefore = t.slot(at, lane)

		at = c.To
		channel, lane, end = t.leave(at, c.ToPort)
		b.continues = end == underWay
		b.onwardLane = lane
	}

	walked := t.order[firstNew:]
	for _, r := range walked {
		t.branches[r].fate = end
	}
	slices.Reverse(walked)
	return end
}

func (t *tree) slot(r fabric.RouterID, lane fabric.Lane) int32 {
	return int32(int(r)*t.lanes + int(lane))
}

// bufferOf is the buffer that the packets of a slot enter.
func (t *tree) bufferOf(slot int32) route.Buffer {
	lanes := int32(t.lanes)
	return int32(t.branches[slot/lanes].channel)*lanes + slot%lanes
}

func (t *tree) channelOf(b route.Buffer) fabric.ChannelID { return fabric.ChannelID(int(b) / t.lanes) }

// dependenciesOf shows visit each buffer of a branch that continues, with the one that it waits for.
func (t *tree) dependenciesOf(b *branch, visit func(held, awaited route.Buffer)) {
	lanes := int32(t.lanes)
	awaited := int32(t.branches[b.next].channel)*lanes + int32(b.onwardLane)
	for left := b.lanes; left != 0 && b.continues; left &= left - 1 {
		visit(int32(b.channel)*lanes+int32(bits.TrailingZeros64(left)), awaited)
	}
}

// packetIn is a packet that gets into a buffer of the tree.
func (t *tree) packetIn(held route.Buffer) check.Packet {
	from := t.fabric.Channels()[t.channelOf(held)].From
	slot := t.slot(from, fabric.Lane(int(held)%t.lanes))

	var path []route.Buffer
	for slot >= 0 {
		path = append(path, t.bufferOf(slot))
		slot = t.cameFrom[slot]
	}
	slices.Reverse(path)
	return t.packetFrom(fabric.TerminalID(^slot), path)
}

func (t *tree) packetFrom(source fabric.TerminalID, path []route.Buffer) check.Packet {
	return check.Packet{Source: source, Dest: t.dest, Tag: t.tables.Header(t.address, t.level).Tag, Path: path}
}
