package check

import (
	"context"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// position is where a packet is: just sent by a terminal, or in a buffer.
type position struct {
	hop     route.Hop
	sent    bool
	header  route.Header
	isReply bool
}

func sentBy(src fabric.TerminalID, h route.Header) position {
	return position{hop: route.AtTerminal(src), sent: true, header: h}
}

// misdelivered reports whether p is at a terminal that it is not meant for.
func (p position) misdelivered() bool {
	return !p.sent && p.hop.Channel == fabric.NoChannel && !p.multicast() && p.hop.Terminal != p.header.Dest
}

func (p position) multicast() bool { return p.header.Dest == fabric.NoTerminal }

// walker follows packets through a routing.
type walker struct {
	route.Routing
	buffers route.Buffers
	hops    []route.Hop
}

func newWalker(r route.Routing) *walker { return &walker{Routing: r, buffers: route.BuffersOf(r)} }

// moves appends where a packet at p can be next. It reports true if the
// packet's journey is over, because a terminal has consumed it.
func (w *walker) moves(buf []position, p position) (next []position, over bool) {
	at, p, over := w.departure(p)
	if over {
		return buf, true
	}
	w.hops = w.Next(w.hops[:0], at, p.hop, p.header)
	for _, hop := range w.hops {
		buf = append(buf, position{hop: hop, header: p.header, isReply: p.isReply})
	}
	return buf, false
}

// opened lists both positions of each illegal detour that a packet at p may start.
func (w *walker) opened(p position) (detours [][2]position) {
	if route.PlanOf(w.Routing) == nil {
		return nil
	}
	at, p, _ := w.departure(p)
	for _, hops := range w.Routing.(route.Opportunistic).Opened(nil, at, p.hop, p.header) {
		detours = append(detours, [2]position{{hop: hops[0], header: p.header, isReply: p.isReply}, {hop: hops[1], header: p.header, isReply: p.isReply}})
	}
	return detours
}

// departure gives the router of a packet at p, and the packet that goes on from there: itself, or its reply.
func (w *walker) departure(p position) (at fabric.RouterID, onward position, over bool) {
	f := w.Fabric()
	if p.hop.Channel != fabric.NoChannel {
		at = f.Channels()[p.hop.Channel].To
	} else {
		at = f.Terminals()[p.hop.Terminal].Router
	}
	if p.hop.Channel == fabric.NoChannel && !p.sent {
		protocol, ok := w.Routing.(route.Protocol)
		if ok = ok && !p.isReply && !p.multicast() && !p.misdelivered(); ok {
			p.header, ok = protocol.Reply(p.header)
		}
		if !ok {
			return at, p, true
		}
		p.hop, p.isReply = route.AtTerminal(p.hop.Terminal), true
	}
	return at, p, false
}

// buffer is the buffer that a packet at p lies in, if it lies in one.
func (w *walker) buffer(p position) (route.Buffer, bool) {
	b, ok := w.buffers.Behind(p.hop)
	return b, ok && !p.sent
}

// headers appends what src may send to dst, or to its groups if dst is NoTerminal.
func (w *walker) headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if dst != fabric.NoTerminal && src != dst {
		return w.Headers(buf, src, dst)
	}
	if groups, ok := w.Routing.(route.Multicast); ok && dst == fabric.NoTerminal {
		return groups.Groups(buf, src)
	}
	return buf
}

// survey digests the routing. If visit is not nil, it is also given the sent
// packets of each header in turn.
func (w *walker) survey(ctx context.Context, visit func(sent []position) error) (string, error) {
	d := newDigest()
	d.addWiring(w.Routing)
	all := w.Fabric().Terminals()
	terminals := fabric.TerminalID(len(all))
	// One-lane tables read only the destination, so one sender stands for its router.
	tables, alike := w.Routing.(*route.Forwarding)
	alike = alike && tables.LaneMap == nil
	represented := make([]bool, len(w.Fabric().Routers()))
	var headers []route.Header
	for dst := fabric.NoTerminal; dst < terminals; dst++ {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		byTag := map[int32][]position{}
		clear(represented)
		for src := range terminals {
			headers = w.headers(headers[:0], src, dst)
			if at := all[src].Router; len(headers) > 0 && alike && dst != fabric.NoTerminal {
				if represented[at] {
					continue
				}
				represented[at] = true
			}
			for _, h := range headers {
				byTag[h.Tag] = append(byTag[h.Tag], sentBy(src, h))
			}
		}
		for _, tag := range slices.Sorted(maps.Keys(byTag)) {
			d.add(int(dst))
			_ = w.reach(byTag[tag], func(p position, next []position, _ bool) error {
				d.add(len(next), int(p.hop.Terminal))
				for _, q := range next {
					b, _ := w.buffer(q)
					d.add(int(b))
				}
				return nil
			})
			if visit != nil {
				if err := visit(byTag[tag]); err != nil {
					return "", err
				}
			}
		}
	}
	return d.String(), nil
}

// reach shows visit every position that packets can get to from starts, with
// its moves, until visit returns an error.
func (w *walker) reach(starts []position, visit func(p position, next []position, over bool) error) error {
	seen := map[int]bool{}
	var next []position
	for todo := slices.Clone(starts); len(todo) > 0; {
		p := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		var over bool
		next, over = w.moves(next[:0], p)
		if err := visit(p, next, over); err != nil {
			return err
		}
		for _, q := range next {
			if key := w.key(q); !seen[key] {
				seen[key] = true
				todo = append(todo, q)
			}
		}
	}
	return nil
}

// key tells apart the positions that packets of one header have after their first hop.
func (w *walker) key(p position) int {
	b, _ := w.buffer(p)
	if p.isReply {
		return 2*int(b) + 1
	}
	return 2 * int(b)
}
