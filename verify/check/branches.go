package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// branches: beside an order or escapes, no stalled branches of long multicast packets wait for each other in a circle.
//
// A stalled branch waits, through any number of ordinary waits, for some buffers. Any of those may be held by a sibling
// of another stalled branch. That packet holds every spot from its fork to both, and so is not where the first one has
// its head, unless the two are one.
func branches(ordinary confirmFunc) confirmFunc {
	return func(ctx context.Context, w *walker, c *Certificate) error {
		if err := ordinary(ctx, w, c); err != nil {
			return err
		}
		if len(w.design.Messages.LongMulticasts()) == 0 {
			return nil
		}
		s, err := findStalls(ctx, w)
		if err != nil {
			return err
		}
		for _, stalled := range s.all {
			if err := s.leadsToNoCircle(ctx, stalled); err != nil {
				return err
			}
		}
		return nil
	}
}

// spot is a buffer, or the front of a send queue at one port.
type spot struct {
	buffer route.Buffer
	queue  sendQueue
}

// noBuffer is the buffer of a spot that is a send queue.
const noBuffer route.Buffer = -1

// stalledBranch has its head in a spot, and waits for a buffer.
type stalledBranch struct {
	at      spot
	awaited route.Buffer
}

// packetCopy is a multicast packet in one spot. Each branch lists the copies of which it becomes one.
type packetCopy struct {
	at       spot
	branches [][]*packetCopy
}

// stalls is what the argument knows of a design.
type stalls struct {
	*walker
	waits map[route.Buffer][]route.Buffer
	// passing lists the packets that can be in each spot, by their copies in their send queues.
	passing map[spot][]*packetCopy
	// isWide has the send queues at whose front several packets can be, each on its own lane.
	isWide map[spot]bool
	all    []stalledBranch
	// isClear is true of a stall that leads to no circle, and false of one that is being followed.
	isClear map[stalledBranch]bool
}

func findStalls(ctx context.Context, w *walker) (*stalls, error) {
	s := &stalls{
		walker:  w,
		waits:   map[route.Buffer][]route.Buffer{},
		passing: map[spot][]*packetCopy{},
		isWide:  map[spot]bool{},
		isClear: map[stalledBranch]bool{},
	}
	if err := w.findSent(ctx); err != nil {
		return nil, err
	}
	noteWaits := func(starts []position) ([]position, error) { return w.walk(starts, s.noteWaits) }
	if err := w.eachHeader(ctx, noteWaits); err != nil {
		return nil, err
	}

	for _, packet := range w.design.Messages.LongMulticasts() {
		var starts []position
		for _, h := range packet.Headers {
			if !w.sent.isSent[sentPacket{source: packet.Source, header: h}] {
				return nil, reject("terminal %d sends no such copy to terminal %d", packet.Source, h.Dest)
			}
			start := sentBy(packet.Source, h)
			starts = append(starts, start)
			if w.design.Messages.Handling(h).MayOvertake {
				s.isWide[w.spotOf(start)] = true
			}
		}
		c := &copier{stalls: s, root: new(packetCopy), made: map[string]*packetCopy{}}
		if err := c.fill(c.root, starts); err != nil {
			return nil, err
		}
	}
	return s, ctx.Err()
}

func (s *stalls) noteWaits(p position, next []position) ([]position, error) {
	held, inBuffer := s.bufferOf(p)
	for _, q := range next {
		if inBuffer && !slices.Contains(s.waits[held], s.number(q)) {
			s.waits[held] = append(s.waits[held], s.number(q))
		}
	}
	return next, nil
}

// spotOf is where a packet at p lies.
func (w *walker) spotOf(p position) spot {
	if p.sent {
		// Each port of a host has a buffer of its own in its router.
		source := p.hop.Terminal
		return spot{buffer: noBuffer, queue: sendQueue{host: source, number: w.design.SendQueue(source, p.header)}}
	}
	return spot{buffer: w.number(p)}
}

// copier follows one multicast packet.
type copier struct {
	*stalls
	root *packetCopy
	// made is nil for a copy that is still being filled.
	made map[string]*packetCopy
}

// fill makes the copy that has these positions, which differ only in their headers.
func (c *copier) fill(here *packetCopy, together []position) error {
	here.at = c.spotOf(together[0])
	if !slices.Contains(c.passing[here.at], c.root) {
		c.passing[here.at] = append(c.passing[here.at], c.root)
	}

	for _, group := range c.part(together) {
		if c.design.IsHashed() && len(group) > 1 && len(group[0]) > 1 {
			return reject("a hash may part two copies of a multicast packet, which may then need the same buffer")
		}
		var choices []*packetCopy
		for choice := range group[0] {
			var moved []position
			for _, moves := range group {
				moved = append(moved, moves[choice])
			}
			next, err := c.copyAt(moved)
			if err != nil {
				return err
			}
			choices = append(choices, next)
			c.all = append(c.all, stalledBranch{at: here.at, awaited: next.at.buffer})
		}
		here.branches = append(here.branches, choices)
	}
	return nil
}

func (c *copier) copyAt(together []position) (*packetCopy, error) {
	key := fmt.Append(nil, together[0].hop)
	for _, p := range together {
		key = fmt.Append(key, p.header)
	}
	known, isKnown := c.made[string(key)]
	switch {
	case isKnown && known == nil:
		return nil, reject("a copy of a multicast packet can come back to buffer %d", c.number(together[0]))
	case isKnown:
		return known, nil
	}

	c.made[string(key)] = nil
	made := new(packetCopy)
	err := c.fill(made, together)
	c.made[string(key)] = made
	return made, err
}

// part groups the moves of some positions by their hops.
func (c *copier) part(together []position) (groups [][][]position) {
	for _, p := range together {
		moves := c.moves(nil, p)
		i := slices.IndexFunc(groups, func(group [][]position) bool { return haveSameHops(group[0], moves) })
		if i < 0 {
			groups = append(groups, [][]position{moves})
		} else {
			groups[i] = append(groups[i], moves)
		}
	}
	return groups
}

func haveSameHops(a, b []position) bool {
	return slices.EqualFunc(a, b, func(p, q position) bool { return p.hop == q.hop })
}
