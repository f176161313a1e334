package route

import (
	"cmp"
	"errors"
	"slices"

	"github.com/boomgate/boomgate/mesh"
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

// ErrNoMeshes is the refusal of OFC to a routing that has no illegal detours to open.
var ErrNoMeshes = errors.New("OFC opens the illegal detours of a full-mesh table, " +
	"or of the numbered full meshes of a HyperX or a Dragonfly, and this routing has no such table")

// WithPlan is d, which must be that of a Table or of a network of full meshes, with another plan.
func (d *Design) WithPlan(plan *Plan) (*Design, error) {
	d = DesignOf(d)
	var planned Described
	var err error
	if meshes := meshesOf(d); meshes != nil {
		planned, err = meshes.Replanned(plan)
	} else if table := TableOf(d); table != nil {
		planned, err = table.WithPlan(plan)
	} else {
		return nil, ErrNoMeshes
	}
	if err != nil {
		return nil, err
	}

	with := d.WithRouting(planned)
	with.takePlanFrom(planned.Describe())
	return with, nil
}

// Opens reports whether an illegal detour can get credits.
func (p *Plan) Opens(src, via, dst int) bool {
	if p.Leased() {
		return true
	}
	wanted := Reservation{Src: uint16(src), Via: uint16(via), Dst: uint16(dst)}
	i, found := slices.BinarySearchFunc(p.Reservations, wanted, compareReservations)
	return found && p.Reservations[i].Credits > 0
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
	wanted := ChannelBuffer{From: uint16(from), To: uint16(to)}
	if i, ok := slices.BinarySearchFunc(p.Buffers, wanted, compareBuffers); ok {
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
