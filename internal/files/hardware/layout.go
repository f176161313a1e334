// Package hardware writes routes as files that hardware loads: $readmemh
// images, SystemVerilog and a C header. It reads the images back.
//
// All three hold the same words. For a full-mesh table those are a Layout: for each
// router and destination, one bit for each port by which a packet may leave on a legal
// detour. Its writers hold one router's masks at a time. Any other routing is a Lookup.
package hardware

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Layout is a table with its routers' ports.
type Layout struct {
	wiring
	table *route.Table
	held  [][]route.Reservation // by Src, sorted by Dst and port
	taken []int32               // the CRI behind a channel, by via*routers+dst
}

// NewLayout places t on ports. Without a map, port p leads to router p.
func NewLayout(t *route.Table, ports *PortMap) (*Layout, error) {
	n := t.Routers()
	w, err := ports.wire(n)
	if err != nil {
		return nil, err
	}
	for link := range n * n {
		if a, b := link/n, link%n; t.Linked(a, b) && w.port(a, b) == none {
			return nil, textio.Errorf(ports.name, 0, "no port of router %d leads to router %d; the map needs a row for each end of each working cable", a, b)
		}
	}
	l := &Layout{wiring: w, table: t}
	if plan := t.Plan(); plan != nil {
		l.held = make([][]route.Reservation, n)
		l.taken = make([]int32, n*n)
		for _, r := range plan.Reservations {
			l.held[r.Src] = append(l.held[r.Src], r)
			l.taken[int(r.Via)*n+int(r.Dst)] += int32(r.Credits)
		}
		for src, held := range l.held {
			slices.SortFunc(held, func(a, b route.Reservation) int {
				return cmp.Or(cmp.Compare(a.Dst, b.Dst), cmp.Compare(w.port(src, int(a.Via)), w.port(src, int(b.Via))))
			})
		}
	}
	return l, nil
}

// Routers is the size of the mesh.
func (l *Layout) Routers() int { return l.routers }

// live is the router behind a port whose cable works, or none.
func (l *Layout) live(router, port int) int {
	if to := l.neighbour(router, port); to != none && l.table.Linked(router, to) {
		return to
	}
	return none
}

// crl is how many ordinary credits a router starts with on a port.
func (l *Layout) crl(router, port int) int {
	to := l.live(router, port)
	if to == none {
		return 0
	}
	return l.table.Plan().BufferOf(router, to) - int(l.taken[router*l.routers+to])
}

// mask is a row of bits, the lowest first.
type mask []uint64

func newMask(width int) mask { return make(mask, (width+63)/64) }

func (m mask) set(i int) { m[i/64] |= 1 << (i % 64) }

func (m mask) has(i int) bool { return i/64 < len(m) && m[i/64]>>(i%64)&1 != 0 }

func (m mask) ones() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(64*w + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// appendHex writes the digits that hold width bits.
func (m mask) appendHex(text []byte, width int) []byte {
	for digit := (width+3)/4 - 1; digit >= 0; digit-- {
		var value uint64
		if digit/16 < len(m) {
			value = m[digit/16] >> (digit % 16 * 4) & 15
		}
		text = append(text, "0123456789abcdef"[value])
	}
	return text
}

// detours gives a router's mask for each destination.
func (l *Layout) detours(router int) []mask {
	words := l.table.Words()
	byRouter := make([]uint64, l.routers*words)
	l.table.ViaMasks(byRouter, router)
	masks := make([]mask, l.routers)
	for dst := range masks {
		masks[dst] = byRouter[dst*words:][:words]
		if l.custom {
			byPort := newMask(l.ports)
			for via := range masks[dst].ones() {
				byPort.set(l.port(router, via))
			}
			masks[dst] = byPort
		}
	}
	return masks
}

// failedPorts marks the ports that lead to a router by a cable that has failed.
func (l *Layout) failedPorts(router int) mask {
	failed := newMask(l.ports)
	for port := range l.ports {
		if l.neighbour(router, port) != l.live(router, port) {
			failed.set(port)
		}
	}
	return failed
}
