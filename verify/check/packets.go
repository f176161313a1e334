package check

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

// This file replays the packets of a counterexample.

// follow confirms that a packet can be sent and can take its path. It gives the position at the end.
func (w *walker) follow(packet Packet) (position, error) {
	header := route.Header{Dest: packet.Dest, Tag: packet.Tag}
	if !w.canSend(packet.Source, header) {
		return position{}, reject("terminal %d sends no such packet to terminal %d", packet.Source, packet.Dest)
	}

	if packet.Sibling != nil {
		return position{}, reject("only the method %s takes a packet with a sibling", proofs.Stall)
	}

	p := sentBy(packet.Source, header)
	then := packet.Then
	for _, b := range packet.Path {
		var entered bool
		p, entered = w.moveInto(p, b)
		if !entered {
			return position{}, reject("the packet from terminal %d to %d cannot enter buffer %d",
				packet.Source, packet.Dest, b)
		}

		// From a receive queue, the path goes on as that of a packet which this one waits to see sent.
		if reply, isRequest := w.unnamedReply(p); isRequest && len(packet.Then) == 0 {
			p = reply
		} else if len(then) > 0 && p.isDelivered() {
			source := route.Batch{Port: then[0].Port}.Sender(w.fabric, p.header.Dest)
			next := sentPacket{source: source, header: then[0].Header}
			if !w.waitsToSend(p, next) {
				break
			}
			p = p.awaiting(next)
			then = then[1:]
		}
	}

	if len(then) > 0 {
		return position{}, reject("the packet from terminal %d causes no such packet for terminal %d",
			packet.Source, then[0].Dest)
	}
	return p, nil
}

func (w *walker) canSend(src fabric.TerminalID, h route.Header) bool {
	if w.flat != nil {
		return w.flat.Sends(src, h)
	}
	if w.sent.isFree[sentPacket{source: src, header: h}] {
		return true
	}
	exists := func(t fabric.TerminalID) bool { return t >= 0 && int(t) < len(w.fabric.Terminals()) }
	destExists := exists(h.Dest) || h.Dest == fabric.NoTerminal
	if !exists(src) || !destExists {
		return false
	}
	w.headers = w.sends(w.headers[:0], src, h.Dest)
	return slices.Contains(w.headers, h)
}

// moveInto is the move from p into a buffer, if there is one.
func (w *walker) moveInto(p position, wanted route.Buffer) (position, bool) {
	for _, q := range w.moves(nil, p) {
		b, inBuffer := w.bufferOf(q)
		if inBuffer && b == wanted {
			return q, true
		}
	}
	return position{}, false
}

// followAll follows one or more packets, each into a buffer, and gives their positions there.
func (w *walker) followAll(packets []Packet) ([]position, error) {
	if len(packets) == 0 {
		return nil, reject("there are no packets")
	}

	var ends []position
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

// fullBuffers is a set of buffers that never drain.
type fullBuffers map[route.Buffer]bool

// isHeld reports whether the full buffers can keep a packet at p from moving.
func (w *walker) isHeld(p position, full fullBuffers) bool {
	isBlocked := func(q position) bool {
		b, inBuffer := w.bufferOf(q)
		return inBuffer && full[b]
	}

	next := w.moves(nil, p)
	if w.waitsForAnyHop(p) {
		return some(next, isBlocked)
	}
	return len(next) > 0 && every(next, isBlocked)
}

// waitsForAnyHop reports whether one full buffer can hold a packet at p, however many hops it has.
// A multicast packet waits for all of its copies, and a hash may pick just that hop.
func (w *walker) waitsForAnyHop(p position) bool { return p.isMulticast() || w.design.IsHashed() }

// hasChoice reports whether a blocked packet at p may take whichever of several hops comes free.
func (w *walker) hasChoice(p position) bool { return !w.waitsForAnyHop(p) && len(w.moves(nil, p)) > 1 }
