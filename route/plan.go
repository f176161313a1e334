package route

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// Limits on a plan.
const (
	MaxReservations = 1 << 24
	MaxBuffer       = 1<<16 - 1
)

// Plan configures opportunistic flow control (OFC). Part of the buffer behind
// a channel via→dst is set aside for illegal detours src→via→dst, and src holds
// those credits (CRI). The rest are ordinary credits (CRL), held by via.
// All sizes are in flits.
type Plan struct {
	Packet       int // the longest packet
	Buffer       int // behind every channel that Buffers does not name
	FlowControl  FlowControl
	Buffers      []ChannelBuffer // in a Table, sorted by From, To
	Reservations []Reservation   // in a Table, sorted by Via, Dst, Src
}

// ChannelBuffer is the size of the buffer behind one channel.
type ChannelBuffer struct{ From, To, Flits uint16 }

// Reservation is the CRI of one illegal detour. A detour without one is never taken.
type Reservation struct{ Src, Via, Dst, Credits uint16 }

// Detour is the path that r opens.
func (r Reservation) Detour() mesh.Detour {
	return mesh.Detour{Src: int(r.Src), Via: int(r.Via), Dst: int(r.Dst)}
}

// BufferOf is the size of the buffer behind from→to in a Table's plan.
func (p *Plan) BufferOf(from, to int) int {
	if i, ok := slices.BinarySearchFunc(p.Buffers, ChannelBuffer{From: uint16(from), To: uint16(to)}, compareBuffers); ok {
		return int(p.Buffers[i].Flits)
	}
	return p.Buffer
}

func compareReservations(a, b Reservation) int {
	return cmp.Or(cmp.Compare(a.Via, b.Via), cmp.Compare(a.Dst, b.Dst), cmp.Compare(a.Src, b.Src))
}

func compareBuffers(a, b ChannelBuffer) int {
	return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
}

func (p *Plan) check(t *Table) error {
	switch {
	case p.Packet < 1 || p.Packet > MaxBuffer:
		return fmt.Errorf("a packet has 1 to %d flits, not %d", MaxBuffer, p.Packet)
	case p.Buffer < 1 || p.Buffer > MaxBuffer:
		return fmt.Errorf("a buffer has 1 to %d flits, not %d", MaxBuffer, p.Buffer)
	case p.FlowControl != CutThrough && p.FlowControl != Wormhole:
		return fmt.Errorf("flow control is %q or %q, not %q", CutThrough, Wormhole, p.FlowControl)
	case len(p.Reservations) > MaxReservations:
		return fmt.Errorf("%d reservations are more than the limit of %d", len(p.Reservations), MaxReservations)
	}
	for i, b := range p.Buffers {
		if int(max(b.From, b.To)) >= t.routers || !t.Linked(int(b.From), int(b.To)) {
			return fmt.Errorf("there is no channel %d→%d to have a buffer", b.From, b.To)
		}
		if i > 0 && compareBuffers(p.Buffers[i-1], b) == 0 {
			return fmt.Errorf("the buffer of channel %d→%d is stated twice", b.From, b.To)
		}
	}
	for i, r := range p.Reservations {
		d := r.Detour()
		if err := d.Check(t.routers); err != nil {
			return err
		}
		switch {
		case !t.Linked(d.Src, d.Via) || !t.Linked(d.Via, d.Dst):
			return fmt.Errorf("detour %v needs a channel that the mesh does not have", d)
		case t.Legal(d.Src, d.Via, d.Dst):
			return fmt.Errorf("detour %v is legal, so it takes no CRI", d)
		case i > 0 && compareReservations(p.Reservations[i-1], r) == 0:
			return fmt.Errorf("the CRI of detour %v is stated twice", d)
		}
	}
	return nil
}
