package verify

import (
	"context"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// fate is how a packet's way ends. A positive one is a loss, made by lostAt.
type fate int32

const (
	arrives fate = 0
	goesOn  fate = -1
)

// tree holds the ways of all packets for one address on one service level. A
// router sends them all through one port, so each router is visited once,
// however many sources lie behind it.
type tree struct {
	tables  *route.Forwarding
	fabric  *fabric.Fabric
	lanes   int
	senders []fabric.Terminal
	// local lists the senders of each router that has any.
	local [][]fabric.TerminalID
	// sweeper is nil where trees must be grown source by source.
	sweeper *sweeper

	address fabric.Address
	dest    fabric.TerminalID
	level   route.Level
	// starts are the packets that are sent.
	starts []start
	// order lists the routers that pass packets on.
	order    []fabric.RouterID
	branches []branch // by router
	// feeders tell, by router×lanes+lane, whence packets come: the same index of
	// the router before, or ^source. A sweep leaves them out.
	feeders []int32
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
	next    fabric.RouterID
	fate    fate
	paths   int32  // of those that arrive
	lanes   uint16 // a bit for each that packets take; none if the router is not in the tree
	// If waits is set, the packets go on from next by the lane onward of its branch.
	waits  bool
	onward fabric.Lane
}

func newTree(tables *route.Forwarding) *tree {
	f := tables.Fabric()
	t := &tree{
		tables:   tables,
		fabric:   f,
		lanes:    tables.Lanes(),
		senders:  f.Hosts(),
		branches: make([]branch, len(f.Routers())),
	}
	t.order = make([]fabric.RouterID, 0, len(t.branches))
	t.feeders = make([]int32, len(t.branches)*t.lanes)
	if tables.Internal {
		t.senders = f.Terminals()
	}
	for r := range t.branches {
		attached := slices.Clone(f.Attached(fabric.RouterID(r)))
		attached = slices.DeleteFunc(attached, func(id fabric.TerminalID) bool { return int(id) >= len(t.senders) })
		if len(attached) > 0 {
			t.local = append(t.local, attached)
		}
	}
	if tables.LaneMap == nil && t.lanes == 1 {
		t.sweeper = newSweeper(t)
	}
	return t
}

// each makes the trees of every address in turn, and calls visit on each. If
// wanted is not nil it makes only those, and with their feeders.
func (t *tree) each(ctx context.Context, wanted func(fabric.Address) bool, visit func()) error {
	var byLevel [route.Levels][]start
	for a := range fabric.Address(t.fabric.Addresses()) {
		if !t.tables.Receives(a) || wanted != nil && !wanted(a) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		t.address, t.dest = a, t.fabric.Owner(a)
		if wanted == nil && t.sweeper != nil && t.sweeper.sweep(t) {
			visit()
			continue
		}
		t.sortSenders(&byLevel)
		for level, starts := range byLevel {
			if len(starts) > 0 {
				t.level = route.Level(level)
				t.starts = starts
				byLevel[level] = starts[:0]
				t.grow()
				visit()
			}
		}
	}
	return nil
}

// sortSenders takes the senders of a router together unless a lane map tells them apart.
func (t *tree) sortSenders(byLevel *[route.Levels][]start) {
	if lanes := t.tables.LaneMap; lanes != nil {
		for src := range fabric.TerminalID(len(t.senders)) {
			if src != t.dest {
				level := lanes.Level(src, t.address)
				byLevel[level] = append(byLevel[level], start{source: src, count: 1})
			}
		}
		return
	}
	home := t.senders[t.dest].Router
	for _, sources := range t.local {
		s := start{source: sources[0], count: int32(len(sources))}
		if t.senders[s.source].Router == home {
			s.count--
			if s.source == t.dest {
				s.source = sources[s.count]
			}
		}
		if s.count > 0 {
			byLevel[0] = append(byLevel[0], s)
		}
	}
}

// grow follows the starts, and lists each router in order after the one that it passes packets to.
func (t *tree) grow() {
	clear(t.branches)
	t.order = t.order[:0]
	for i := range t.starts {
		s := &t.starts[i]
		source := &t.senders[s.source]
		channel, lane, end := t.leave(source.Router, source.Port)
		if end == goesOn {
			end = t.follow(source.Router, channel, lane)
			t.feeders[t.slot(source.Router, lane)] = ^int32(s.source)
			if end == arrives {
				t.branches[source.Router].paths += s.count
			}
		}
		s.fate = end
	}
	for _, r := range slices.Backward(t.order) {
		if b := &t.branches[r]; b.waits {
			t.branches[b.next].paths += b.paths
		}
	}
}

// leave is what router at does with a packet that comes in by a port.
func (t *tree) leave(at fabric.RouterID, in fabric.Port) (channel fabric.ChannelID, lane fabric.Lane, end fate) {
	out := t.tables.Port(at, t.address)
	channel, terminal := t.fabric.AtPort(at, out)
	if channel == fabric.NoChannel && terminal == fabric.NoTerminal {
		if out == fabric.NoPort {
			return channel, 0, lostAt(at, noEntry)
		}
		return channel, 0, lostAt(at, noCable)
	}
	if lanes := t.tables.LaneMap; lanes != nil {
		var kept bool
		lane, kept = lanes.Lane(at, in, out, t.level)
		if !kept {
			return channel, 0, lostAt(at, noLane)
		}
	} else if terminal == fabric.NoTerminal {
		lane = t.tables.Lane(at, t.address)
	}
	switch terminal {
	case fabric.NoTerminal:
		return channel, lane, goesOn
	case t.dest:
		return channel, lane, arrives
	}
	return channel, lane, lostAt(at, otherHost)
}

// follow takes a packet that leaves at by a lane of channel until it meets the
// tree or its end, and gives its fate.
func (t *tree) follow(at fabric.RouterID, channel fabric.ChannelID, lane fabric.Lane) fate {
	first := len(t.order)
	end := goesOn
	feeder := int32(-1)
	for end == goesOn {
		b := &t.branches[at]
		known := b.lanes != 0
		if b.lanes>>lane&1 == 0 {
			b.lanes |= 1 << lane
			t.feeders[t.slot(at, lane)] = feeder
		}
		if known {
			end = b.fate
			if end == goesOn {
				// Only the routers of this very walk have no fate yet.
				loop := t.order[first+slices.Index(t.order[first:], at):]
				end = lostAt(slices.Min(loop), inLoop)
			}
			break
		}
		t.order = append(t.order, at)
		c := &t.fabric.Channels()[channel]
		b.channel, b.next, b.fate, feeder = channel, c.To, goesOn, t.slot(at, lane)
		at = c.To
		channel, lane, end = t.leave(at, c.ToPort)
		b.waits, b.onward = end == goesOn, lane
	}
	walked := t.order[first:]
	for _, r := range walked {
		t.branches[r].fate = end
	}
	slices.Reverse(walked)
	return end
}

func (t *tree) slot(r fabric.RouterID, lane fabric.Lane) int32 {
	return int32(int(r)*t.lanes + int(lane))
}

// buffer is the buffer that a slot of feeders stands for.
func (t *tree) buffer(slot int32) route.Buffer {
	lanes := int32(t.lanes)
	return int32(t.branches[slot/lanes].channel)*lanes + slot%lanes
}

// dependencies shows visit each buffer of a branch that waits, with the one that it waits for.
func (t *tree) dependencies(b *branch, visit func(held, awaited route.Buffer)) {
	lanes := int32(t.lanes)
	awaited := int32(t.branches[b.next].channel)*lanes + int32(b.onward)
	for taken := b.lanes; taken != 0 && b.waits; taken &= taken - 1 {
		visit(int32(b.channel)*lanes+int32(bits.TrailingZeros16(taken)), awaited)
	}
}

// packet is one that gets into the buffer held, which must be in the tree.
func (t *tree) packet(held route.Buffer) check.Packet {
	var path []route.Buffer
	slot := t.slot(t.fabric.Channels()[int(held)/t.lanes].From, fabric.Lane(int(held)%t.lanes))
	for ; slot >= 0; slot = t.feeders[slot] {
		path = append(path, t.buffer(slot))
	}
	slices.Reverse(path)
	return t.sent(fabric.TerminalID(^slot), path)
}

func (t *tree) sent(source fabric.TerminalID, path []route.Buffer) check.Packet {
	return check.Packet{Source: source, Dest: t.dest, Tag: t.tables.Header(t.address, t.level).Tag, Path: path}
}
