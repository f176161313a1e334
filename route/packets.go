package route

import (
	"context"
	"iter"

	"github.com/boomgate/boomgate/fabric"
)

// Packets yields the sender and the header of every unicast packet of d, also of those that others cause.
// It ends early with ctx.
func (d *Design) Packets(ctx context.Context) iter.Seq2[fabric.TerminalID, Header] {
	return func(yield func(fabric.TerminalID, Header) bool) {
		p := packetWalk{
			fabric:      d.Fabric(),
			messages:    d.Messages,
			yield:       yield,
			seen:        map[sentPacket]bool{},
			seenBatches: map[sentBatch]Batch{},
		}
		terminals := fabric.TerminalID(len(d.Fabric().Terminals()))
		var headers []Header
		for src := range terminals {
			for dst := range terminals {
				if src == dst {
					continue
				}
				headers = d.Headers(headers[:0], src, dst)
				if !p.send(src, headers) {
					return
				}
			}
			if ctx.Err() != nil {
				return
			}
		}
		for h := range d.Messages.OwnCopies {
			if !p.send(h.Dest, []Header{h}) {
				return
			}
		}
	}
}

type sentPacket struct {
	src    fabric.TerminalID
	header Header
}

type sentBatch struct {
	src    fabric.TerminalID
	number int32
}

// packetWalk is Packets under way.
type packetWalk struct {
	fabric      *fabric.Fabric
	messages    *Messages
	yield       func(fabric.TerminalID, Header) bool
	seen        map[sentPacket]bool
	seenBatches map[sentBatch]Batch
	due         []sentPacket
}

// send yields some packets, and all that follows from them. It reports whether more are wanted.
func (p *packetWalk) send(src fabric.TerminalID, headers []Header) bool {
	p.add(src, headers)
	for len(p.due) > 0 {
		packet := p.due[len(p.due)-1]
		p.due = p.due[:len(p.due)-1]
		isOwnCopy := packet.src == packet.header.Dest
		if !isOwnCopy && !p.yield(packet.src, packet.header) {
			return false
		}
		if p.messages == nil {
			continue
		}
		for _, batch := range p.messages.Causes(nil, packet.header) {
			key := sentBatch{src: batch.Sender(p.fabric, packet.header.Dest), number: batch.Number}
			if key.src != fabric.NoTerminal && !batch.Repeats(p.seenBatches[key]) {
				p.seenBatches[key] = batch
				p.add(key.src, batch.Headers)
			}
		}
	}
	return true
}

func (p *packetWalk) add(src fabric.TerminalID, headers []Header) {
	for _, h := range headers {
		packet := sentPacket{src: src, header: h}
		if p.seen[packet] {
			continue
		}
		// Only a cause can bring a packet up twice.
		if p.messages != nil {
			p.seen[packet] = true
		}
		p.due = append(p.due, packet)
	}
}
