package hardware

import (
	"io"
	"math"
	"slices"
)

// This file says which numbers the image, the module and the header of a Layout must hold.

// eachMask shows the masks of the routers from first up to end. It works them out from the table's detours one by
// one, which is not how the writers do it, so that a fault in either shows.
func (l *Layout) eachMask(first, end int, visit func(router, dst int, ports mask)) {
	masks := make([]mask, l.routers)
	onward := newMask(l.routers)
	for router := first; router < end; router++ {
		for dst := range masks {
			masks[dst] = newMask(l.ports)
		}
		for via := range l.routers {
			if !l.table.Linked(router, via) {
				continue
			}
			l.table.Onward(onward, router, via)
			port := l.port(router, via)
			for dst := range onward.ones() {
				masks[dst].set(port)
			}
		}
		for dst, ports := range masks {
			visit(router, dst, ports)
		}
	}
}

// ConfirmImage refuses an image whose words are not those of the routers from first up to end.
// Unlike ReadMemory, it keeps none of them.
func (l *Layout) ConfirmImage(r io.Reader, first, end int) error {
	want := fingerprint{}
	address := 0
	add := func(word mask) {
		want.add("words", word, address)
		address++
	}
	l.eachMask(first, end, func(router, dst int, ports mask) {
		if dst == router {
			ports = l.failedPorts(router)
		}
		add(ports)
	})
	for _, record := range l.planRecords(first, end) {
		add(mask{record.word()})
	}
	want.addInt("depth", address)
	return want.confirm(r, fingerprintImage)
}

// ConfirmVerilog refuses a module whose numbers are not those of l.
func (l *Layout) ConfirmVerilog(r io.Reader) error {
	plan := l.table.Plan()
	want := fingerprint{}
	want.addLease(plan)
	l.eachMask(0, l.routers, func(router, dst int, ports mask) {
		want.add("detours", ports, router, dst)
		if !l.table.Linked(router, dst) {
			return
		}
		port := l.port(router, dst)
		want.addInt("direct", 1, router, dst, port)
		if plan != nil {
			want.addInt("crl", l.ordinaryCredits(router, port), router, port)
		}
	})
	for _, cri := range slices.Concat(l.reservations...) {
		want.addInt("cri", int(cri.Credits), int(cri.Src), int(cri.Dst), l.firstPort(cri))
	}
	return want.confirm(r, fingerprintVerilog)
}

// ConfirmHeader refuses a header whose numbers are not those of l.
func (l *Layout) ConfirmHeader(r io.Reader) error {
	plan := l.table.Plan()
	want := fingerprint{}
	want.addLease(plan)
	l.eachMask(0, l.routers, func(router, dst int, ports mask) {
		want.addHalves("detours", ports, router*l.routers+dst, halvesFor(l.ports))
	})
	for router := range l.routers {
		for port := range l.ports {
			place := router*l.ports + port
			want.addInt("neighbours", l.workingNeighbour(router, port), place)
			if plan != nil {
				want.addInt("crls", l.ordinaryCredits(router, port), place)
			}
		}
	}
	if plan != nil {
		for place, value := range l.reservationArray() {
			want.addInt("reservations", value, place)
		}
	}
	return want.confirm(r, fingerprintHeader)
}

// reservationArray is the numbers of the header's list of reservations, with the row that ends it.
func (l *Layout) reservationArray() []int {
	var values []int
	for _, cri := range slices.Concat(l.reservations...) {
		values = append(values, int(cri.Src), int(cri.Dst), l.firstPort(cri), int(cri.Credits))
	}
	return append(values, math.MaxUint16, math.MaxUint16, math.MaxUint16, 0)
}
