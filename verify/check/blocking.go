package check

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

// follow replays a packet's path, and gives the position at its end.
func (w *walker) follow(packet Packet) (position, error) {
	terminals := fabric.TerminalID(len(w.fabric.Terminals()))
	p := sentBy(packet.Source, route.Header{Dest: packet.Dest, Tag: packet.Tag})
	then := packet.Then
	if packet.Source < 0 || packet.Dest < fabric.NoTerminal || max(packet.Source, packet.Dest) >= terminals ||
		!slices.Contains(w.sends(nil, packet.Source, packet.Dest), p.header) {
		return p, reject("terminal %d sends no such packet to terminal %d", packet.Source, packet.Dest)
	}
	for _, want := range packet.Path {
		next := w.moves(nil, p)
		taken := slices.IndexFunc(next, func(q position) bool {
			b, ok := w.buffer(q)
			return ok && b == want
		})
		if taken < 0 {
			return p, reject("the packet from terminal %d to %d cannot enter buffer %d", packet.Source, packet.Dest, want)
		}
		p = next[taken]
		for _, effect := range w.effects(nil, p) {
			if w.replies {
				p = effect
			} else if p.arrived() && len(then) > 0 && effect.header == route.Header(then[0]) {
				p, then = effect, then[1:]
			}
		}
	}
	if len(then) > 0 {
		return p, reject("the packet from terminal %d causes no such packet for terminal %d", packet.Source, then[0].Dest)
	}
	return p, nil
}

// ends follows each packet into a buffer.
func (w *walker) ends(packets []Packet) (ends []position, _ error) {
	if len(packets) == 0 {
		return nil, reject("there are no packets")
	}
	for _, packet := range packets {
		end, err := w.follow(packet)
		if err != nil {
			return nil, err
		}
		if len(packet.Path) == 0 {
			return nil, reject("the packet from terminal %d lies in no buffer", packet.Source)
		}
		ends = append(ends, end)
	}
	return ends, nil
}

// isHeld reports whether a packet at p can be kept from moving, if the buffers for which full holds never drain.
func (w *walker) isHeld(p position, full func(route.Buffer) bool) (held bool, ways int) {
	next, blocked := w.moves(nil, p), 0
	for _, q := range next {
		if b, ok := w.buffer(q); ok && full(b) {
			blocked++
		}
	}
	// A multicast packet waits for all of its copies, and a hash may pick any hop, so one full buffer holds either.
	if p.multicast() || w.hashed {
		return blocked > 0, 1
	}
	return blocked > 0 && blocked == len(next), blocked
}

// cycleBlocks confirms that each packet, without a choice, waits for the buffer of another. It gives their positions.
func (w *walker) cycleBlocks(packets []Packet) ([]position, error) {
	ends, err := w.ends(packets)
	full := map[route.Buffer]bool{}
	for _, p := range ends {
		b, _ := w.buffer(p)
		if full[b] {
			return nil, reject("two packets lie in buffer %d", b)
		}
		full[b] = true
	}
	for _, p := range ends {
		if held, ways := w.isHeld(p, func(b route.Buffer) bool { return full[b] }); !held || ways > 1 {
			b, _ := w.buffer(p)
			return nil, reject("the packet in buffer %d is not held by the others", b)
		}
	}
	return ends, err
}

// cycleOf is cycleBlocks for packets of which each waits for the next. It gives their buffers.
func (w *walker) cycleOf(packets []Packet) (cycle []route.Buffer, _ error) {
	ends, err := w.cycleBlocks(packets)
	for i, p := range ends {
		here, _ := w.buffer(p)
		ahead, _ := w.buffer(ends[(i+1)%len(ends)])
		if held, _ := w.isHeld(p, func(b route.Buffer) bool { return b == ahead }); !held {
			return nil, reject("the packet in buffer %d does not wait for the next", here)
		}
		cycle = append(cycle, here)
	}
	return cycle, err
}

func (w *walker) cyclesOverlap(packets, others []Packet) error {
	first, err := w.cycleOf(packets)
	if err != nil || slices.ContainsFunc(first, w.buffers.IsQueue) {
		return err
	}
	second, err := w.cycleOf(others)
	if err == nil && (first[0] != second[0] || first[1%len(first)] == second[1%len(second)]) {
		return reject("the two cycles do not part at their first buffer, so both could be rings")
	}
	return err
}

// packetsBlock moves the packets into place a step at a time, and confirms that then none can go on.
func (w *walker) packetsBlock(c *Certificate) error {
	ends, err := w.ends(c.Packets)
	if err != nil {
		return err
	}
	moves := c.Moves
	for i, packet := range c.Packets {
		if packet.Holds > 1 && c.Method != proofs.Worms {
			return reject("a packet of a knot holds one buffer")
		}
		if c.Moves == nil {
			moves = append(moves, slices.Repeat([]int{i}, len(packet.Path))...)
		}
	}
	// A packet holds Path[tail:head].
	full := map[route.Buffer]bool{}
	tail := make([]int, len(ends))
	head := make([]int, len(ends))
	entering := -1
	for _, i := range moves {
		if i < 0 || i >= len(ends) || head[i] == len(c.Packets[i].Path) || entering >= 0 && entering != i {
			return reject("packet %d has no such move", i)
		}
		path := c.Packets[i].Path
		holds := max(c.Packets[i].Holds, 1)
		b := path[head[i]]
		if full[b] {
			return reject("the way through buffer %d is already full", b)
		}
		// A source sends one packet at a time, so a worm enters without a break. A queue takes it whole.
		full[b] = true
		head[i] = head[i] + 1
		entering = -1
		if head[i] < min(holds, len(path)) {
			entering = i
		}
		for ; head[i]-tail[i] > holds || w.buffers.IsQueue(b) && head[i]-tail[i] > 1; tail[i]++ {
			full[path[tail[i]]] = false
		}
	}
	for i, p := range ends {
		if held, _ := w.isHeld(p, func(b route.Buffer) bool { return full[b] }); !held || head[i] < len(c.Packets[i].Path) {
			b, _ := w.buffer(p)
			return reject("the packet for buffer %d does not get there, or is not held by the others", b)
		}
	}
	return nil
}

func (w *walker) packetIsLost(packets []Packet) error {
	if len(packets) != 1 || packets[0].Dest == fabric.NoTerminal {
		return reject("one lost packet is needed")
	}
	end, err := w.follow(packets[0])
	if err != nil || slices.ContainsFunc(w.moves(nil, end), position.misdelivered) {
		return err
	}
	// A hash picks the same hop whenever the packet comes by, so one that has gone round once does so for ever.
	if path := packets[0].Path; w.Hashing == route.SteadilyHashed && len(path) > 1 && !slices.ContainsFunc(path, w.buffers.IsQueue) && slices.Contains(path[:len(path)-1], path[len(path)-1]) {
		return nil
	}
	w.reach([]position{end}, func(p position, _ []position) {
		if p.arrived() && !p.misdelivered() {
			err = reject("the packet from terminal %d can reach terminal %d", packets[0].Source, p.header.Dest)
		}
	})
	return err
}
