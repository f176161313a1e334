package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// mostNamed is how many operations of a circle an error lists.
const mostNamed = 8

// none is what an operation waits for if no other holds it back.
const none opID = -1

// refuseCircle finds operations that require each other, which no timing can cure.
func (t *Trace) refuseCircle() error {
	waits := t.needs()
	var free []opID
	for id := range waits {
		if waits[id] == 0 {
			free = append(free, opID(id))
		}
		for len(free) > 0 {
			on := free[len(free)-1]
			free, waits[on] = free[:len(free)-1], -1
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
	return t.neverFinishes(opID(first), t.blockers(func(on opID, _ dependent) bool { return waits[on] > 0 }))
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
	unstarted := map[kind]map[envelope]opID{send: {}, recv: {}}
	for id, o := range r.ops.All() {
		if r.stages[id] == started {
			for _, key := range o.keys() {
				unstarted[send+recv-o.kind][key] = none
			}
		}
	}
	for id, o := range r.ops.All() {
		if r.stages[id] == held && o.kind != calc {
			for _, key := range o.keys() {
				if unstarted[o.kind][key] == none {
					unstarted[o.kind][key] = id
				}
			}
		}
	}
	for id, o := range r.ops.All() {
		if r.stages[id] != started {
			continue
		}
		for _, key := range o.keys() {
			if partner := unstarted[send+recv-o.kind][key]; partner != none {
				waitsFor[id] = partner
			}
		}
	}
	return r.neverFinishes(opID(slices.Index(r.stages, started)), waitsFor)
}

// keys are the envelopes under which a send and a receive find each other.
func (o operation) keys() []envelope {
	if o.kind == recv {
		return []envelope{o.envelope()}
	}
	takers := o.envelope().takers()
	return takers[:]
}

// neverFinishes follows what an operation waits for, to a circle or to a dead end.
func (t *Trace) neverFinishes(id opID, waitsFor []opID) error {
	for seen := make([]bool, len(waitsFor)); !seen[id]; id = waitsFor[id] {
		seen[id] = true
		if waitsFor[id] == none {
			return t.deadEnd(*t.ops.At(id))
		}
	}
	var text strings.Builder
	length := 0
	for at := id; length == 0 || at != id; at = waitsFor[at] {
		length++
		if length <= mostNamed {
			o := t.ops.At(at)
			fmt.Fprintf(&text, "\n  rank %d, line %d: %v", o.rank, o.line, o)
		}
	}
	if length > mostNamed {
		fmt.Fprintf(&text, "\n  … and %d more", length-mostNamed)
	}
	return textio.Errorf(t.name, int(t.ops.At(id).line), "the trace can never finish: each of these waits for the next, and the last for the first:%s", &text)
}

func (t *Trace) deadEnd(o operation) error {
	lack := "no send is left to match it"
	if o.kind == send {
		lack = "it is above the eager limit, and no receive is left to match it"
	}
	return textio.Errorf(t.name, int(o.line), "the trace can never finish: rank %d waits in %q, but %s", o.rank, o, lack)
}
