package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file explains why a trace can never finish.

// mostNamed is how many operations of a circle an error lists.
const mostNamed = 8

// none is what an operation waits for if no other holds it back.
const none opID = -1

// refuseCircle finds operations that require each other, which no timing can cure.
func (t *Trace) refuseCircle() error {
	// Do everything that can be done. What still waits then is in a circle, or behind one.
	const done = -1
	waits := t.countWaits()
	var free []opID
	for id := range waits {
		if waits[id] == 0 {
			free = append(free, opID(id))
		}
		for len(free) > 0 {
			on := free[len(free)-1]
			free = free[:len(free)-1]
			waits[on] = done
			for d := range t.dependents(on) {
				waits[d.op()]--
				if waits[d.op()] == 0 {
					free = append(free, d.op())
				}
			}
		}
	}

	first := slices.IndexFunc(waits, func(count int32) bool { return count > 0 })
	if first < 0 {
		return nil
	}
	waitsFor := t.blockers(func(on opID, _ dependent) bool { return waits[on] > 0 })
	return t.neverFinishes(opID(first), waitsFor)
}

// blockers gives, for each operation, one that holds it back.
func (t *Trace) blockers(holds func(on opID, d dependent) bool) []opID {
	waitsFor := slices.Repeat([]opID{none}, t.ops.Len())
	for on := range opID(len(waitsFor)) {
		for d := range t.dependents(on) {
			if holds(on, d) {
				waitsFor[d.op()] = on
			}
		}
	}
	return waitsFor
}

// explainStall says why nothing is under way though operations are left.
func (r *replay) explainStall() error {
	waitsFor := r.blockers(func(on opID, d dependent) bool {
		return r.stages[on] == held || r.stages[on] == started && !d.onStart()
	})

	// A receive that has started waits for a send that has not, and the other way round.
	partners := r.heldPartners()
	for id, o := range r.ops.All() {
		if r.stages[id] != started {
			continue
		}
		for _, e := range o.envelopes() {
			if partner := partners[o.partnerKind()][e]; partner != none {
				waitsFor[id] = partner
			}
		}
	}

	firstStarted := opID(slices.Index(r.stages, started))
	return r.neverFinishes(firstStarted, waitsFor)
}

// heldPartners has an entry for each kind and envelope that would match a started operation.
// It is the first such operation that has not started, or none.
func (r *replay) heldPartners() map[kind]map[envelope]opID {
	partners := map[kind]map[envelope]opID{send: {}, recv: {}}
	for id, o := range r.ops.All() {
		if r.stages[id] != started {
			continue
		}
		for _, e := range o.envelopes() {
			partners[o.partnerKind()][e] = none
		}
	}

	for id, o := range r.ops.All() {
		if r.stages[id] != held || o.kind == calc {
			continue
		}
		for _, e := range o.envelopes() {
			partner, isWanted := partners[o.kind][e]
			if isWanted && partner == none {
				partners[o.kind][e] = id
			}
		}
	}
	return partners
}

func (o operation) partnerKind() kind {
	if o.kind == send {
		return recv
	}
	return send
}

// envelopes are those under which a send and a receive find each other.
func (o operation) envelopes() []envelope {
	if o.kind == recv {
		return []envelope{o.envelope()}
	}
	takers := o.envelope().takers()
	return takers[:]
}

// neverFinishes follows what an operation waits for, to a circle or to a dead end.
func (t *Trace) neverFinishes(id opID, waitsFor []opID) error {
	seen := make([]bool, len(waitsFor))
	for !seen[id] {
		seen[id] = true
		if waitsFor[id] == none {
			return t.deadEnd(*t.ops.At(id))
		}
		id = waitsFor[id]
	}
	return t.circleThrough(id, waitsFor)
}

func (t *Trace) circleThrough(id opID, waitsFor []opID) error {
	circle := []opID{id}
	for at := waitsFor[id]; at != id; at = waitsFor[at] {
		circle = append(circle, at)
	}

	var text strings.Builder
	for _, at := range circle[:min(len(circle), mostNamed)] {
		o := t.ops.At(at)
		fmt.Fprintf(&text, "\n  rank %d, line %d: %v", o.rank, o.line, o)
	}
	if len(circle) > mostNamed {
		fmt.Fprintf(&text, "\n  … and %d more", len(circle)-mostNamed)
	}
	return textio.Errorf(t.name, int(t.ops.At(id).line),
		"the trace can never finish: each of these waits for the next, and the last for the first:%s", &text)
}

func (t *Trace) deadEnd(o operation) error {
	lack := "no send is left to match it"
	if o.kind == send {
		lack = "it is above the eager limit, and no receive is left to match it"
	}
	return textio.Errorf(t.name, int(o.line),
		"the trace can never finish: rank %d waits in %q, but %s", o.rank, o, lack)
}
