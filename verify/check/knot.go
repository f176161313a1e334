package check

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// knot: packets can fill a set of buffers, one each, so that all their choices lie in that set.
func knot(_ context.Context, w *walker, c *Certificate) error {
	ends, err := w.followAll(c.Packets)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(c.Packets, func(p Packet) bool { return p.Holds > 1 }) {
		return reject("a packet of a knot holds one buffer")
	}
	return w.blockOnceInPlace(c, ends)
}

// worms: a knot of packets that may each hold several buffers.
func worms(_ context.Context, w *walker, c *Certificate) error {
	ends, err := w.followAll(c.Packets)
	if err != nil {
		return err
	}
	return w.blockOnceInPlace(c, ends)
}

// blockOnceInPlace moves the packets to their ends a step at a time, and confirms that then none can go on.
func (w *walker) blockOnceInPlace(c *Certificate, ends []position) error {
	placed := newPlacing(w.buffers, c.Packets)
	for _, i := range movesOf(c) {
		if err := placed.advance(i); err != nil {
			return err
		}
	}

	for i, p := range ends {
		if flits := w.design.Messages.Flits(p.header); flits > 0 && flits < c.Packets[i].Holds {
			return reject("a packet of %d flits cannot hold %d buffers", flits, c.Packets[i].Holds)
		}
		if !placed.isInPlace(i) || !w.isHeld(p, placed.full) {
			return reject("the packet for buffer %d does not get there, or is not held by the others", w.number(p))
		}
	}
	return nil
}

// movesOf says which packet takes each step.
func movesOf(c *Certificate) []int {
	if c.Moves != nil {
		return c.Moves
	}
	var moves []int
	for i, packet := range c.Packets {
		moves = append(moves, slices.Repeat([]int{i}, len(packet.Path))...)
	}
	return moves
}

// placing is some packets on their way into place.
type placing struct {
	buffers route.Buffers
	packets []Packet
	// Packet i holds the buffers packets[i].Path[tail[i]:head[i]].
	tail, head []int
	full       fullBuffers
	// entering is the worm that has only partly left its source, or noPacket. A source sends
	// one packet at a time, so no other packet is allowed to move until it has.
	entering int
}

const noPacket = -1

func newPlacing(buffers route.Buffers, packets []Packet) *placing {
	return &placing{
		buffers:  buffers,
		packets:  packets,
		tail:     make([]int, len(packets)),
		head:     make([]int, len(packets)),
		full:     fullBuffers{},
		entering: noPacket,
	}
}

func (s *placing) isInPlace(i int) bool { return s.head[i] == len(s.packets[i].Path) }

func (s *placing) mayMove(i int) bool {
	exists := i >= 0 && i < len(s.packets)
	hasTurn := s.entering == noPacket || s.entering == i
	return exists && hasTurn && !s.isInPlace(i)
}

// advance moves the head of packet i into its next buffer, and draws its tail after it.
func (s *placing) advance(i int) error {
	if !s.mayMove(i) {
		return reject("packet %d has no such move", i)
	}
	path := s.packets[i].Path
	b := path[s.head[i]]
	if s.full[b] {
		return reject("the way through buffer %d is already full", b)
	}
	s.full[b] = true
	s.head[i]++

	length := max(s.packets[i].Holds, 1)
	s.entering = noPacket
	if s.head[i] < length && !s.isInPlace(i) {
		s.entering = i
	}

	if s.buffers.IsQueue(b) {
		length = 1 // a receive queue takes a packet whole
	}
	for s.head[i]-s.tail[i] > length {
		s.full[path[s.tail[i]]] = false
		s.tail[i]++
	}
	return nil
}
