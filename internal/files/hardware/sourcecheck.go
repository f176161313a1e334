package hardware

import (
	"io"
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// This file says which numbers a module, a header or the image of a full mesh must hold.

// ConfirmVerilog refuses a module whose numbers are not those of l.
func (l *Lookup) ConfirmVerilog(r io.Reader) error {
	want := numbers{}
	want.addLease(l.plan)
	for router, place := range l.Places {
		want.addInt("here", place, router)
		for address := range l.words() {
			if address < l.inputs() {
				want.add("kind", l.word(router, address), router, address)
			} else {
				want.add("word", l.word(router, address), router, address-l.inputs())
			}
		}
	}
	return want.confirm(readVerilog(r))
}

// ConfirmHeader refuses a header whose numbers are not those of l.
func (l *Lookup) ConfirmHeader(r io.Reader) error {
	want := numbers{}
	want.addLease(l.plan)
	for terminal, address := range l.Addresses {
		want.addInt("addresses", address, terminal)
	}
	for router, place := range l.Places {
		want.addInt("places", place, router)
		for address := range l.words() {
			want.addHalves("words", l.word(router, address), router*l.words()+address, (l.wordBits()+31)/32)
		}
		for port := range l.ports {
			neighbour := none
			if c, _ := l.Network.AtPort(fabric.RouterID(router), fabric.Port(port)); c != fabric.NoChannel {
				neighbour = int(l.Network.Channels()[c].To)
			}
			want.addInt("neighbours", neighbour, router*l.ports+port)
		}
	}
	return want.confirm(readHeader(r))
}

// eachMask works the masks out from the table's detours one by one, which is not how they are written.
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

// ConfirmImage refuses an image whose words are not those of these routers. Unlike ReadBack, it keeps none of them in memory.
func (l *Layout) ConfirmImage(r io.Reader, first, end int) error {
	want, address := numbers{}, 0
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
	return want.confirm(readImageWords(r))
}

// ConfirmVerilog refuses a module whose numbers are not those of l.
func (l *Layout) ConfirmVerilog(r io.Reader) error {
	want, plan := numbers{}, l.table.Plan()
	want.addLease(plan)
	l.eachMask(0, l.routers, func(router, dst int, ports mask) {
		want.add("detours", ports, router, dst)
		if !l.table.Linked(router, dst) {
			return
		}
		port := l.port(router, dst)
		want.addInt("direct", 1, router, dst, port)
		if plan != nil {
			want.addInt("crl", l.crl(router, port), router, port)
		}
	})
	for _, cri := range slices.Concat(l.held...) {
		want.addInt("cri", int(cri.Credits), int(cri.Src), int(cri.Dst), l.port(int(cri.Src), int(cri.Via)))
	}
	return want.confirm(readVerilog(r))
}

// ConfirmHeader refuses a header whose numbers are not those of l.
func (l *Layout) ConfirmHeader(r io.Reader) error {
	want, plan := numbers{}, l.table.Plan()
	want.addLease(plan)
	l.eachMask(0, l.routers, func(router, dst int, ports mask) {
		want.addHalves("detours", ports, router*l.routers+dst, (l.ports+31)/32)
	})
	for place := range l.routers * l.ports {
		router, port := place/l.ports, place%l.ports
		want.addInt("neighbours", l.live(router, port), place)
		if plan != nil {
			want.addInt("crls", l.crl(router, port), place)
		}
	}
	for place, value := range l.reservationRows() {
		want.addInt("reservations", value, place)
	}
	return want.confirm(readHeader(r))
}

// reservationRows ends with the row that ends the list.
func (l *Layout) reservationRows() (values []int) {
	if l.table.Plan() == nil {
		return nil
	}
	for _, cri := range slices.Concat(l.held...) {
		values = append(values, int(cri.Src), int(cri.Dst), l.port(int(cri.Src), int(cri.Via)), int(cri.Credits))
	}
	return append(values, math.MaxUint16, math.MaxUint16, math.MaxUint16, 0)
}
