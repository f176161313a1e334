package check

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// position is where a packet is: just sent by a terminal, or in a buffer.
type position struct {
	hop    route.Hop
	header route.Header
	sent   bool
	caused bool // it has yet to leave the queue in which its cause lies
	// held is the latest place, in a proof's order, of a buffer that it may hold. A worm keeps those behind it.
	held int32
}

func sentBy(src fabric.TerminalID, h route.Header) position {
	return position{hop: route.AtTerminal(src), sent: true, header: h}
}

// arrived reports whether p is at a terminal, where its journey ends.
func (p position) arrived() bool { return p.hop.Channel == fabric.NoChannel && !p.sent && !p.caused }

// misdelivered reports whether that is a terminal that it is not meant for.
func (p position) misdelivered() bool {
	return p.arrived() && !p.multicast() && p.hop.Terminal != p.header.Dest
}

func (p position) multicast() bool { return p.header.Dest == fabric.NoTerminal }

// walker follows packets through a routing.
type walker struct {
	*route.Design
	fabric  *fabric.Fabric
	buffers route.Buffers
	replies bool // what a packet causes is its one reply, which evidence need not name
	hashed  bool

	hops    []route.Hop
	headers []route.Header
	batches []route.Batch
	seen    marks
}

func newWalker(r *route.Design) *walker {
	w := &walker{
		Design:  r,
		fabric:  r.Fabric(),
		buffers: r.Buffers(),
		hashed:  r.IsHashed(),
	}
	w.replies = r.Messages != nil && r.Messages.OnlyReplies
	w.seen.of = make([]int32, 2*(len(w.fabric.Channels())+len(w.fabric.Terminals()))*r.Lanes())
	return w
}

// marks are numbers that can be cleared in the time that it took to set them.
type marks struct {
	of  []int32
	set []int32
}

// raise reports whether the mark was lower.
func (m *marks) raise(i, to int32) bool {
	if m.of[i] >= to {
		return false
	}
	m.of[i], m.set = to, append(m.set, i)
	return true
}

func (m *marks) clear() {
	for _, i := range m.set {
		m.of[i] = 0
	}
	m.set = m.set[:0]
}

// departure gives the router of a packet at p, and the hop that the routing takes it to have come by.
func (w *walker) departure(p position) (fabric.RouterID, route.Hop) {
	if p.hop.Channel != fabric.NoChannel {
		return w.fabric.Channels()[p.hop.Channel].To, p.hop
	}
	return w.fabric.Terminals()[p.hop.Terminal].Router, route.AtTerminal(p.hop.Terminal)
}

// moves appends where a packet at p can be next.
func (w *walker) moves(buf []position, p position) []position {
	if p.arrived() {
		return buf
	}
	at, from := w.departure(p)
	w.hops = w.Next(w.hops[:0], at, from, p.header)
	for _, hop := range w.hops {
		buf = append(buf, position{hop: hop, header: p.header})
	}
	return buf
}

// opened lists both positions of each illegal detour that a packet at p may start.
func (w *walker) opened(p position) (detours [][2]position) {
	at, from := w.departure(p)
	for _, hops := range w.Opened(nil, at, from, p.header) {
		detours = append(detours, [2]position{{hop: hops[0], header: p.header}, {hop: hops[1], header: p.header}})
	}
	return detours
}

// causedAt lists the packets that one at p may have to cause before it leaves its queue. It is valid until the next call.
func (w *walker) causedAt(p position) []route.Batch {
	if w.Messages == nil || !p.arrived() || p.multicast() || p.misdelivered() {
		return nil
	}
	w.batches = w.Messages.Causes(w.batches[:0], p.header)
	return w.batches
}

// causing is the position of a packet that one at p causes.
func (p position) causing(h route.Header) position {
	return position{hop: p.hop, header: h, caused: true, held: p.held}
}

// effects appends the positions of all that a packet at p causes.
func (w *walker) effects(buf []position, p position) []position {
	for _, batch := range w.causedAt(p) {
		for _, h := range batch.Headers {
			buf = append(buf, p.causing(h))
		}
	}
	return buf
}

// agenda is the caused packets that a survey has yet to show.
type agenda struct {
	due map[route.Header][]position
	// The other two hold one more than the latest place that was held when a packet, or a batch, was added.
	packets map[position]int32
	batches map[queuedBatch]int32
}

type queuedBatch struct {
	queue  route.Hop
	number int32
}

// add takes what a packet at p causes, unless that was caused there before by a packet that held as much.
func (a *agenda) add(p position, batch route.Batch) {
	if batch.Number != 0 {
		key := queuedBatch{queue: p.hop, number: batch.Number}
		if a.batches[key] > p.held {
			return
		}
		a.batches[key] = p.held + 1
	}
	for _, h := range batch.Headers {
		key := position{hop: p.hop, header: h}
		if a.packets[key] <= p.held {
			a.packets[key] = p.held + 1
			a.due[h] = append(a.due[h], p.causing(h))
		}
	}
}

// buffer is the buffer that a packet at p lies in, if it lies in one.
func (w *walker) buffer(p position) (route.Buffer, bool) {
	b, ok := w.buffers.Behind(p.hop)
	return b, ok && !p.sent
}

// sends appends what src may send to dst, or to its groups if dst is NoTerminal.
func (w *walker) sends(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if dst != fabric.NoTerminal && src != dst {
		return w.Headers(buf, src, dst)
	}
	if w.Groups != nil && dst == fabric.NoTerminal {
		return w.Groups(buf, src)
	}
	return buf
}

// survey shows visit the starts of each header in turn. Visit returns those packets that have
// arrived, and what they cause is shown in a later round: once, and again if it holds more.
func (w *walker) survey(ctx context.Context, visit func(starts []position) (arrived []position)) error {
	caused := agenda{
		due:     map[route.Header][]position{},
		packets: map[position]int32{},
		batches: map[queuedBatch]int32{},
	}
	show := func(starts map[route.Header][]position) {
		for _, h := range slices.SortedFunc(maps.Keys(starts), func(a, b route.Header) int { return cmp.Or(cmp.Compare(a.Dest, b.Dest), cmp.Compare(a.Tag, b.Tag)) }) {
			if ctx.Err() != nil {
				return
			}
			for _, p := range visit(starts[h]) {
				for _, batch := range w.causedAt(p) {
					caused.add(p, batch)
				}
			}
		}
	}
	for dst := fabric.NoTerminal; int(dst) < len(w.fabric.Terminals()) && ctx.Err() == nil; dst++ {
		show(w.sentTo(dst))
	}
	for len(caused.due) > 0 && ctx.Err() == nil {
		round := caused.due
		caused.due = map[route.Header][]position{}
		show(round)
	}
	return ctx.Err()
}

func (w *walker) sentTo(dst fabric.TerminalID) map[route.Header][]position {
	// One-lane tables read only the destination, so one sender stands for its router.
	tables := route.ForwardingOf(w.Design)
	alike := tables != nil && tables.LaneMap == nil && dst != fabric.NoTerminal
	represented := make([]bool, len(w.fabric.Routers()))
	sent := map[route.Header][]position{}
	for src, t := range w.fabric.Terminals() {
		if alike && represented[t.Router] {
			continue
		}
		w.headers = w.sends(w.headers[:0], fabric.TerminalID(src), dst)
		for _, h := range w.headers {
			represented[t.Router], sent[h] = true, append(sent[h], sentBy(fabric.TerminalID(src), h))
		}
	}
	return sent
}

// reach shows visit every position that packets of one header, and their replies, can get to from starts, with its moves.
func (w *walker) reach(starts []position, visit func(p position, next []position)) {
	w.seen.clear()
	var next, reply []position
	for todo := slices.Clone(starts); len(todo) > 0; {
		p := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if w.replies && p.header == starts[0].header {
			reply = w.effects(reply[:0], p)
			if len(reply) > 0 {
				p = reply[0]
			}
		}
		next = w.moves(next[:0], p)
		visit(p, next)
		for _, q := range next {
			b, _ := w.buffer(q)
			b *= 2
			if q.header != starts[0].header {
				b++
			}
			if w.seen.raise(b, 1) {
				todo = append(todo, q)
			}
		}
	}
}
