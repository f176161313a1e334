package route

import (
	"fmt"

	"github.com/boomgate/boomgate/mesh"
)

// Table is a one-lane Routing of a full mesh: which channels exist, and which
// two-hop detours are legal. It never changes once made, and may be read
// concurrently. Router numbers passed to its methods must be below Routers.
type Table struct {
	routers int
	linked  []bool // by a*routers+b
	failed  []bool
	plan    *Plan
	on      *placement

	// A table has a numbering with its index, or else its masks spelt out.
	numbering *mesh.Numbering
	climbs    *climbIndex
	masks     []uint64 // Onward(src, via) at (src*routers+via)*Words
}

// FromNumbering is the table that allows exactly the detours that climb.
// Failed routers neither send nor receive, and must have no channels.
func FromNumbering(numbering *mesh.Numbering, failedRouters []int) (*Table, error) {
	n := numbering.Routers()
	t, err := newTable(n, failedRouters, func(a, b int) bool { return numbering.Rank(a, b) != mesh.Absent })
	if err != nil {
		return nil, err
	}
	t.numbering = new(*numbering)
	t.climbs = indexClimbs(numbering, t.Words())
	return t, nil
}

// FromDetours is the table with the channels for which linked holds, and the
// detours that via appends for each ordered pair. It takes routers³/8 bytes.
func FromDetours(
	routers int,
	failedRouters []int,
	linked func(a, b int) bool,
	via func(buf []int, src, dst int) []int,
) (*Table, error) {
	t, err := newTable(routers, failedRouters, linked)
	if err != nil {
		return nil, err
	}
	words := t.Words()
	t.masks = make([]uint64, routers*routers*words)
	var buf []int
	for src := range routers {
		for dst := range routers {
			if src == dst {
				continue
			}
			buf = via(buf[:0], src, dst)
			for _, m := range buf {
				if m < 0 || m >= routers || !t.Linked(src, m) || !t.Linked(m, dst) {
					return nil, errNoChannel(mesh.Detour{Src: src, Via: m, Dst: dst})
				}
				t.masks[(src*routers+m)*words+dst/64] |= 1 << (dst % 64)
			}
		}
	}
	return t, nil
}

func errNoChannel(d mesh.Detour) error {
	return fmt.Errorf("detour %v needs a channel that the mesh does not have", d)
}

func newTable(routers int, failedRouters []int, linked func(a, b int) bool) (*Table, error) {
	if err := (mesh.Spec{Routers: routers, FailedRouters: failedRouters}).Check(); err != nil {
		return nil, err
	}
	t := &Table{
		routers: routers,
		linked:  make([]bool, routers*routers),
		failed:  make([]bool, routers),
		on:      &placement{hosts: 1},
	}
	for _, r := range failedRouters {
		t.failed[r] = true
	}
	for a := range routers {
		for b := range routers {
			if a == b || !linked(a, b) {
				continue
			}
			if t.failed[a] || t.failed[b] {
				return nil, fmt.Errorf("channel %d→%d exists, but one of its routers has failed", a, b)
			}
			t.linked[a*routers+b] = true
		}
	}
	return t, nil
}

// Routers is the size of the mesh, failed routers included.
func (t *Table) Routers() int { return t.routers }

// Numbering is nil for a table that only lists its detours.
func (t *Table) Numbering() *mesh.Numbering {
	if t.numbering == nil {
		return nil
	}
	return new(*t.numbering)
}

// Linked reports whether the channel a→b exists.
func (t *Table) Linked(a, b int) bool { return t.linked[a*t.routers+b] }

// Failed reports whether router r is out of service.
func (t *Table) Failed(r int) bool { return t.failed[r] }

// Spec describes what has failed. A cable counts as failed when either of its
// channels is missing.
func (t *Table) Spec() mesh.Spec {
	spec := mesh.Spec{Routers: t.routers}
	for a := range t.routers {
		if t.failed[a] {
			spec.FailedRouters = append(spec.FailedRouters, a)
			continue
		}
		for b := a + 1; b < t.routers; b++ {
			if !t.failed[b] && !(t.Linked(a, b) && t.Linked(b, a)) {
				spec.FailedCables = append(spec.FailedCables, mesh.Cable{A: a, B: b})
			}
		}
	}
	return spec
}

// Legal reports whether a packet may take the detour src→via→dst.
func (t *Table) Legal(src, via, dst int) bool {
	if t.numbering != nil {
		return t.numbering.Legal(src, via, dst)
	}
	return t.masks[(src*t.routers+via)*t.Words()+dst/64]>>(dst%64)&1 != 0
}

// Via appends the routers through which src may detour to dst, in ascending order.
func (t *Table) Via(buf []int, src, dst int) []int {
	for via := range t.routers {
		if t.Legal(src, via, dst) {
			buf = append(buf, via)
		}
	}
	return buf
}

// Plan is the table's plan for opportunistic flow control, or nil.
func (t *Table) Plan() *Plan { return t.plan }

// WithPlan is t with another plan, or with none if plan is nil. It checks that
// the plan speaks of t's illegal detours; whether it is safe is the verifier's
// question. The plan's lists are shared if they are sorted, and copied if not.
func (t *Table) WithPlan(plan *Plan) (*Table, error) {
	isLegal := func(d mesh.Detour) (bool, error) { return t.Legal(d.Src, d.Via, d.Dst), nil }
	fitted, err := plan.FittedTo(t.routers, t.Linked, isLegal)
	if err != nil {
		return nil, err
	}
	with := *t
	with.plan = fitted
	return &with, nil
}
