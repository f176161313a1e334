package check

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// stall: packets that have no choice wait for each other. Some are long multicast packets,
// which hold a buffer with one copy while another waits.
func stall(_ context.Context, w *walker, c *Certificate) error {
	if len(c.Packets) == 0 {
		return reject("there are no packets")
	}

	var heads []position
	isHeld := map[spot]bool{}
	full := fullBuffers{}
	for _, packet := range c.Packets {
		head, holds, err := w.standing(packet)
		if err != nil {
			return err
		}
		heads = append(heads, head)
		for _, at := range holds {
			if isHeld[at] {
				return reject("two packets, or two copies of one, lie in the same spot")
			}
			isHeld[at] = true
			full[at.buffer] = true
		}
	}

	for i, p := range heads {
		if !w.isHeld(p, full) || w.hasChoice(p) {
			return reject("the packet from terminal %d is not held by the others", c.Packets[i].Source)
		}
	}
	return nil
}

// standing follows a packet. It gives the head that waits, and the spots that stay held while it does.
func (w *walker) standing(packet Packet) (head position, holds []spot, err error) {
	if packet.Sibling == nil {
		ends, err := w.followAll([]Packet{packet})
		if err != nil {
			return position{}, nil, err
		}
		return ends[0], []spot{w.spotOf(ends[0])}, nil
	}

	header := route.Header{Dest: packet.Dest, Tag: packet.Tag}
	holder := sentBy(packet.Source, header)
	head = sentBy(packet.Source, packet.Sibling.Header)
	if !w.areCopiesOfOne(holder, head) {
		return position{}, nil, reject("terminal %d sends no such multicast packet", packet.Source)
	}

	// The two stay together for as long as they are offered the same hops.
	held, stalled := packet.Path, packet.Sibling.Path
	for haveSameHops(w.moves(nil, holder), w.moves(nil, head)) {
		if len(held) == 0 || len(stalled) == 0 || held[0] != stalled[0] {
			return position{}, nil, reject("the copies from terminal %d do not part there", packet.Source)
		}
		var entered bool
		holder, entered = w.moveInto(holder, held[0])
		if !entered {
			return position{}, nil, reject("the packet from terminal %d cannot enter buffer %d", packet.Source, held[0])
		}
		head.hop, head.sent = holder.hop, false
		held, stalled = held[1:], stalled[1:]
	}

	// Each buffer of the stalled branch takes a flit, the next flit may pass to the sibling, and the tail must not.
	if flits := w.design.Messages.Flits(head.header); flits > 0 && flits < len(stalled)+2 {
		return position{}, nil, reject("the tail of a packet of %d flits has passed the fork", flits)
	}
	holds = []spot{w.spotOf(head)}
	for _, b := range slices.Concat(held, stalled) {
		holds = append(holds, spot{buffer: b})
	}
	if _, err := w.goAlong(holder, held); err != nil {
		return position{}, nil, err
	}
	head, err = w.goAlong(head, stalled)
	return head, holds, err
}

// areCopiesOfOne takes two starts at one source.
func (w *walker) areCopiesOfOne(p, q position) bool {
	hasBoth := func(packet route.Multicast) bool {
		has := func(h route.Header) bool { return slices.Contains(packet.Headers, h) }
		return packet.Source == p.hop.Terminal && has(p.header) && has(q.header)
	}
	areSent := w.sent.isSent[sentAt(p)] && w.sent.isSent[sentAt(q)]
	if !areSent {
		return false
	}
	areForOneHost := slices.Contains(w.fabric.PortsOf(p.header.Dest), q.header.Dest)
	return !areForOneHost && slices.ContainsFunc(w.design.Messages.Multicasts, hasBoth)
}

// goAlong moves a copy through some buffers.
func (w *walker) goAlong(p position, path []route.Buffer) (position, error) {
	for _, b := range path {
		next, entered := w.moveInto(p, b)
		if !entered {
			return position{}, reject("the copy for terminal %d cannot enter buffer %d", p.header.Dest, b)
		}
		p = next
	}
	return p, nil
}
