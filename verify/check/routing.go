package check

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Routing confirms that c holds for r, within the scope that r states. Unless
// ctx ends, an error wraps ErrRejected.
func Routing(ctx context.Context, c *Certificate, r route.Routing) error {
	// Evidence about a routed full mesh may number its buffers in either way.
	if t := route.TableOf(r); t != nil && (r == t || c.Subject == tableDigest(t)) {
		return Table(ctx, c, t)
	}
	w := newWalker(r)
	var visit func([]position) error
	var fault error
	var idle bool // a proof over no paths
	switch c.Method {
	case Order, Drain, Escape:
		var place []int32
		place, fault = places(c.Order, w.buffers.Count(), func(route.Buffer) bool { return true })
		if fault = cmp.Or(fault, planIsSafe(r)); route.PlanOf(r) != nil && c.Method != Order {
			fault = reject("only an order of all hops proves a routing with OFC")
		}
		idle = true
		visit = func(sent []position) error {
			if idle = idle && sent[0].multicast(); fault == nil {
				fault = w.packetsAdvance(sent, place, c.Method)
			}
			return nil
		}
	case Cycle, Knot:
		fault = w.packetsBlock(c.Packets, c.Method)
	case Lost:
		if len(c.Packets) > 0 || smallBuffer(r) == nil {
			fault = w.packetIsLost(c.Packets)
		}
	default:
		fault = reject("there is no method %.40q", c.Method)
	}
	subject, err := w.survey(ctx, visit)
	if err != nil {
		return err
	}
	if subject != c.Subject {
		return reject("the certificate was made for another routing")
	}
	if idle {
		return reject("no host sends to another, so there is nothing to prove")
	}
	return cmp.Or(fault, c.Method.Within(route.ScopeOf(r)))
}

// packetsAdvance confirms that the packets can always move later in the order,
// and so must end at a terminal, and that it is the right one.
func (w *walker) packetsAdvance(sent []position, place []int32, method Method) error {
	placeOf := func(p position) int32 {
		if b, ok := w.buffer(p); ok {
			return place[b]
		} else if p.sent {
			return 0
		}
		return math.MaxInt32
	}
	// held is the latest buffer that a packet may hold. A worm keeps those behind it.
	type visit struct {
		position
		held int32
	}
	var todo []visit
	for _, p := range sent {
		todo = append(todo, visit{p, 0})
	}
	worst := map[int]int32{}
	var next []position
	for len(todo) > 0 {
		p := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		var over bool
		next, over = w.moves(next[:0], p.position)
		if len(next) > 0 {
			// A packet takes the second buffer of an illegal detour as it enters the
			// first, so both must lie ahead. It goes on from the second alone.
			for _, detour := range w.opened(p.position) {
				if next = append(next, detour[1]); placeOf(detour[0]) <= p.held {
					return reject("an illegal detour for terminal %d starts backwards in the order", p.header.Dest)
				}
			}
		}
		forward := 0
		for _, q := range next {
			held := placeOf(q)
			if held > p.held {
				forward++
			} else if method == Escape {
				held = p.held
			}
			if key := w.key(q); held > worst[key] {
				worst[key] = held
				todo = append(todo, visit{q, held})
			}
		}
		buffer, _ := w.buffer(p.position)
		switch {
		case p.misdelivered() || len(next) == 0 && !over && !p.multicast():
			return reject("a packet for terminal %d does not arrive", p.header.Dest)
		case forward < len(next) && (forward == 0 || method == Order || p.multicast()):
			return reject("a packet for terminal %d in buffer %d goes backwards in the order", p.header.Dest, buffer)
		}
	}
	return nil
}

// follow replays a packet's path, and gives the position at its end.
func (w *walker) follow(packet Packet) (position, error) {
	terminals := fabric.TerminalID(len(w.Fabric().Terminals()))
	p := sentBy(packet.Source, route.Header{Dest: packet.Dest, Tag: packet.Tag})
	if packet.Source < 0 || packet.Dest < fabric.NoTerminal || max(packet.Source, packet.Dest) >= terminals ||
		!slices.Contains(w.headers(nil, packet.Source, packet.Dest), p.header) {
		return p, reject("terminal %d sends no such packet to terminal %d", packet.Source, packet.Dest)
	}
	for _, want := range packet.Path {
		next, _ := w.moves(nil, p)
		taken := slices.IndexFunc(next, func(q position) bool { b, ok := w.buffer(q); return ok && b == want })
		if taken < 0 {
			return p, reject("the packet from terminal %d to %d cannot enter buffer %d", packet.Source, packet.Dest, want)
		}
		p = next[taken]
	}
	return p, nil
}

func (w *walker) packetsBlock(packets []Packet, method Method) error {
	if len(packets) == 0 {
		return reject("there are no packets")
	}
	full := map[route.Buffer]bool{}
	var ends []position
	for _, packet := range packets {
		end, err := w.follow(packet)
		if err != nil {
			return err
		}
		buffer, ok := w.buffer(end)
		if !ok || full[buffer] {
			return reject("the packet from terminal %d has no buffer of its own", packet.Source)
		}
		if method == Knot && slices.ContainsFunc(packet.Path, func(b route.Buffer) bool { return full[b] }) {
			return reject("the way to buffer %d is already full", buffer)
		}
		full[buffer], ends = true, append(ends, end)
	}
	for _, p := range ends {
		next, _ := w.moves(nil, p)
		blocked := 0
		for _, q := range next {
			if b, ok := w.buffer(q); ok && full[b] {
				blocked++
			}
		}
		// A multicast packet waits for all of its copies, so one full buffer holds it.
		if blocked == 0 || !p.multicast() && (blocked < len(next) || method == Cycle && blocked > 1) {
			buffer, _ := w.buffer(p)
			return reject("the packet in buffer %d is not held by the others", buffer)
		}
	}
	return nil
}

func (w *walker) packetIsLost(packets []Packet) error {
	if len(packets) != 1 || packets[0].Dest == fabric.NoTerminal {
		return reject("one lost packet is needed")
	}
	end, err := w.follow(packets[0])
	if err != nil {
		return err
	}
	if next, _ := w.moves(nil, end); slices.ContainsFunc(next, position.misdelivered) {
		return nil
	}
	arrives := errors.New("arrives")
	if w.reach([]position{end}, func(p position, _ []position, over bool) error {
		if over && !p.misdelivered() {
			return arrives
		}
		return nil
	}) != nil {
		return reject("the packet from terminal %d can reach terminal %d", packets[0].Source, packets[0].Dest)
	}
	return nil
}
