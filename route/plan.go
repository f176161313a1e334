package route

import (
	"cmp"
	"errors"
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
// With a Lease nothing is set aside, and via lends CRI on demand. All sizes are
// in flits, and every lane has its own copy of the plan.
type Plan struct {
	Packet       int // the longest packet
	Buffer       int // behind every channel that Buffers does not name
	FlowControl  FlowControl
	Buffers      []ChannelBuffer // in a Table, sorted by From, To
	Reservations []Reservation   // in a Table, sorted by Via, Dst, Src
	Lease        Lease           // takes the place of Reservations, unless it is zero
}

// Lease is the settings of leased credits. Only Cap bears on deadlock.
type Lease struct {
	// Cap is the most credits of one buffer that may be on loan.
	Cap int `json:"cap"`
	// Window is the most that a source holds or awaits for one detour. It
	// asks only while its direct link has about as many in use.
	Window int `json:"window"`
	// Idle is the cycles after which a source gives back what it has not needed.
	Idle int `json:"idle"`
}

// Leased reports whether there is a plan, and it lends credits.
func (p *Plan) Leased() bool { return p != nil && p.Lease != Lease{} }

// LeasedPlan is the default plan with leases: half of each buffer may be lent.
func LeasedPlan(packet, buffer, linkLatency int) (*Plan, error) {
	if err := CheckHardware(packet, buffer, linkLatency); err != nil {
		return nil, err
	}
	roundTrip := 2*linkLatency + 2
	lease := Lease{
		Cap:    buffer / 2 / packet * packet,
		Window: min(roundTrip+packet, MaxBuffer),
		Idle:   min(roundTrip+2*packet, MaxBuffer),
	}
	return &Plan{Packet: packet, Buffer: buffer, FlowControl: CutThrough, Lease: lease}, nil
}

// CheckHardware refuses sizes for which there is no plan.
func CheckHardware(packet, buffer, linkLatency int) error {
	switch {
	case packet < 1 || buffer < 1 || max(packet, buffer) > MaxBuffer:
		return fmt.Errorf("packets and buffers have 1 to %d flits, not %d and %d", MaxBuffer, packet, buffer)
	case linkLatency < 1 || linkLatency > MaxBuffer:
		return fmt.Errorf("the link latency is 1 to %d cycles, not %d", MaxBuffer, linkLatency)
	case buffer < 2*packet:
		return fmt.Errorf("a buffer of %d flits is too small for OFC: it must hold a whole packet of %d on ordinary credits (CRL) and another on reserved ones (CRI)", buffer, packet)
	}
	return nil
}

// CheckLeases refuses a plan that names any router, or whose numbers are past the limits.
func (p *Plan) CheckLeases() error {
	return p.check(0, func(int, int) bool { return false }, func(mesh.Detour) error { return nil })
}

// ErrNoMeshes is the refusal of OFC to a routing that has no illegal detours to open.
var ErrNoMeshes = errors.New("OFC opens the illegal detours of a full-mesh table, or of the numbered full meshes of a HyperX or a Dragonfly, and this routing has no such table")

// WithPlan is d, which must be that of a Table or a Meshes, with another plan.
func (d *Design) WithPlan(plan *Plan) (*Design, error) {
	var planned Described
	var err error
	if meshes := MeshesOf(d); meshes != nil {
		planned, err = meshes.WithPlan(plan)
	} else if table := TableOf(d); table != nil {
		planned, err = table.WithPlan(plan)
	} else {
		return nil, ErrNoMeshes
	}
	if err != nil {
		return nil, err
	}

	with := d.WithRouting(planned)
	own := planned.Describe()
	with.Plan = own.Plan
	with.Opened = own.Opened
	return with, nil
}

// opens reports whether an illegal detour can get credits.
func (p *Plan) opens(src, via, dst int) bool {
	i, found := slices.BinarySearchFunc(p.Reservations, Reservation{
		Src: uint16(src),
		Via: uint16(via),
		Dst: uint16(dst),
	}, compareReservations)
	return p.Leased() || found && p.Reservations[i].Credits > 0
}

// ChannelBuffer is the size of the buffer behind one channel.
type ChannelBuffer struct{ From, To, Flits uint16 }

// Reservation is the CRI of one illegal detour. A detour without one is never taken.
type Reservation struct{ Src, Via, Dst, Credits uint16 }

// Detour is the path that r opens.
func (r Reservation) Detour() mesh.Detour {
	return mesh.Detour{Src: int(r.Src), Via: int(r.Via), Dst: int(r.Dst)}
}

// BufferOf is the size of the buffer behind from→to in a routing's plan.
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

// fitted is p with sorted lists, once they are seen to speak of the channels and
// the illegal detours of a network. Lists that were sorted are shared.
func (p *Plan) fitted(routers int, linked func(a, b int) bool, illegal func(mesh.Detour) error) (*Plan, error) {
	if p == nil {
		return nil, nil
	}
	own := *p
	if !slices.IsSortedFunc(own.Reservations, compareReservations) {
		own.Reservations = slices.SortedFunc(slices.Values(own.Reservations), compareReservations)
	}
	if !slices.IsSortedFunc(own.Buffers, compareBuffers) {
		own.Buffers = slices.SortedFunc(slices.Values(own.Buffers), compareBuffers)
	}
	if err := own.check(routers, linked, illegal); err != nil {
		return nil, fmt.Errorf("OFC plan: %w", err)
	}
	return &own, nil
}

func isLegal(d mesh.Detour) error { return fmt.Errorf("detour %v is legal, so it takes no CRI", d) }

func (p *Plan) check(routers int, linked func(a, b int) bool, illegal func(mesh.Detour) error) error {
	switch lease := p.Lease; {
	case p.Leased() && len(p.Reservations) > 0:
		return errors.New("credits are either leased or reserved, not both")
	case p.Leased() && (min(lease.Cap, lease.Window) < p.Packet || lease.Idle < 1 || max(lease.Cap, lease.Window, lease.Idle) > MaxBuffer):
		return fmt.Errorf("a lease's cap and window are at least a packet, its idle time at least 1, and all at most %d; they are %d, %d and %d", MaxBuffer, lease.Cap, lease.Window, lease.Idle)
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
		if int(max(b.From, b.To)) >= routers || !linked(int(b.From), int(b.To)) {
			return fmt.Errorf("there is no channel %d→%d to have a buffer", b.From, b.To)
		}
		if i > 0 && compareBuffers(p.Buffers[i-1], b) == 0 {
			return fmt.Errorf("the buffer of channel %d→%d is stated twice", b.From, b.To)
		}
	}
	for i, r := range p.Reservations {
		d := r.Detour()
		if err := d.Check(routers); err != nil {
			return err
		}
		switch {
		case !linked(d.Src, d.Via) || !linked(d.Via, d.Dst):
			return fmt.Errorf("detour %v needs a channel that the mesh does not have", d)
		case illegal(d) != nil:
			return illegal(d)
		case i > 0 && compareReservations(p.Reservations[i-1], r) == 0:
			return fmt.Errorf("the CRI of detour %v is stated twice", d)
		}
	}
	return nil
}
