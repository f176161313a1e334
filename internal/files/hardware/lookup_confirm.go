package hardware

import "io"

// This file says which numbers the module and the header of a Lookup must hold.
// Its image is confirmed by ReadLookup and Equal.

// ConfirmVerilog refuses a module whose numbers are not those of l.
func (l *Lookup) ConfirmVerilog(r io.Reader) error {
	want := fingerprint{}
	want.addLease(l.plan)
	for router, place := range l.Places {
		want.addInt("here", place, router)
		for address := range l.words() {
			if address < l.classWords() {
				want.add("kind", l.word(router, address), router, address)
			} else {
				want.add("word", l.word(router, address), router, address-l.classWords())
			}
		}
	}
	return want.confirm(r, fingerprintVerilog)
}

// ConfirmHeader refuses a header whose numbers are not those of l.
func (l *Lookup) ConfirmHeader(r io.Reader) error {
	want := fingerprint{}
	want.addLease(l.plan)
	for terminal, address := range l.Addresses {
		want.addInt("addresses", address, terminal)
	}
	for router, place := range l.Places {
		want.addInt("places", place, router)
		for address := range l.words() {
			want.addHalves("words", l.word(router, address), router*l.words()+address, halvesFor(l.wordBits()))
		}
		for port := range l.ports {
			want.addInt("neighbours", l.neighbour(router, port), router*l.ports+port)
		}
	}
	return want.confirm(r, fingerprintHeader)
}
