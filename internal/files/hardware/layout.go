package hardware

import (
	"cmp"
	"iter"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// Layout is the table of a full mesh, placed on its routers' ports.
// Its writers work out one router's masks at a time, since all of them may take hundreds of megabytes.
type Layout struct {
	wiring
	table *route.Table

	// Under an OFC plan, an illegal detour has credits (CRI) reserved in the buffer of its second channel.
	reservations [][]route.Reservation // by Src, sorted by Dst and port
	reserved     []int32               // the sum of them on each channel, by via*routers+dst
}

// NewLayout places t on ports. Without a map, port p leads to router p.
func NewLayout(t *route.Table, ports *PortMap) (*Layout, error) {
	w, err := ports.wire(t.Routers())
	if err != nil {
		return nil, err
	}
	for from := range w.routers {
		for to := range w.routers {
			if t.Linked(from, to) && w.port(from, to) == none {
				return nil, missingRow(ports.name, from, to)
			}
		}
	}

	l := &Layout{wiring: w, table: t}
	if t.Plan() != nil {
		l.indexReservations(t.Plan())
	}
	return l, nil
}

func (l *Layout) indexReservations(plan *route.Plan) {
	l.reservations = make([][]route.Reservation, l.routers)
	l.reserved = make([]int32, l.routers*l.routers)
	for _, r := range plan.Reservations {
		l.reservations[r.Src] = append(l.reservations[r.Src], r)
		l.reserved[int(r.Via)*l.routers+int(r.Dst)] += int32(r.Credits)
	}
	for _, own := range l.reservations {
		slices.SortFunc(own, func(a, b route.Reservation) int {
			return cmp.Or(cmp.Compare(a.Dst, b.Dst), cmp.Compare(l.firstPort(a), l.firstPort(b)))
		})
	}
}

// Routers is the size of the mesh.
func (l *Layout) Routers() int { return l.routers }

// Neighbours yields the ports of a router that lead to another, with that one, whether or not the cable works.
func (l *Layout) Neighbours(router int) iter.Seq2[int, int] {
	return func(yield func(port, neighbour int) bool) {
		for port := range l.ports {
			if to := l.neighbour(router, port); to != none && !yield(port, to) {
				return
			}
		}
	}
}

// firstPort is the port by which a reserved detour leaves its source.
func (l *Layout) firstPort(r route.Reservation) int { return l.port(int(r.Src), int(r.Via)) }

// workingNeighbour is the router behind a port whose cable works, or none.
func (l *Layout) workingNeighbour(router, port int) int {
	to := l.neighbour(router, port)
	if to == none || !l.table.Linked(router, to) {
		return none
	}
	return to
}

// ordinaryCredits is the CRL that a router starts with on a port: the buffer, less what is reserved in it.
func (l *Layout) ordinaryCredits(router, port int) int {
	to := l.workingNeighbour(router, port)
	if to == none {
		return 0
	}
	return l.table.Plan().BufferOf(router, to) - int(l.reserved[router*l.routers+to])
}

// detourMasks gives, for each destination, the ports by which a legal detour leaves a router.
func (l *Layout) detourMasks(router int) []mask {
	limbs := l.table.Words()
	vias := make(mask, l.routers*limbs)
	l.table.ViaMasks(vias, router)

	masks := make([]mask, l.routers)
	for dst := range masks {
		masks[dst] = l.portsTo(router, vias[dst*limbs:][:limbs])
	}
	return masks
}

// portsTo turns a mask of a router's neighbours into one of its ports.
func (l *Layout) portsTo(router int, neighbours mask) mask {
	if !l.mapped {
		return neighbours
	}
	ports := newMask(l.ports)
	for neighbour := range neighbours.ones() {
		ports.set(l.port(router, neighbour))
	}
	return ports
}

// failedPorts marks the ports that lead to a router by a cable that has failed.
func (l *Layout) failedPorts(router int) mask {
	failed := newMask(l.ports)
	for port := range l.ports {
		if l.neighbour(router, port) != l.workingNeighbour(router, port) {
			failed.set(port)
		}
	}
	return failed
}
