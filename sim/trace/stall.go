package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// mostNamed is how many operations of a circle an error lists.
const mostNamed = 8

// refuseCircle finds operations that require each other, which no timing can cure.
func (t *Trace) refuseCircle() error {
	waits := slices.Clone(t.needs)
	var free []opID
	for id, count := range waits {
		if count == 0 {
			free = append(free, opID(id))
		}
	}
	for i := 0; i < len(free); i++ {
		for _, d := range t.dependents(free[i]) {
			if waits[d.op]--; waits[d.op] == 0 {
				free = append(free, d.op)
			}
		}
	}
	if len(free) == len(t.ops) {
		return nil
	}
	waitsFor := map[opID]opID{}
	for _, d := range t.deps {
		if waits[d.on] > 0 {
			waitsFor[d.op] = d.on
		}
	}
	first := slices.IndexFunc(waits, func(count int32) bool { return count > 0 })
	return t.neverFinishes(opID(first), waitsFor)
}

// explainStall says why nothing is under way though operations are left.
func (r *replay) explainStall() error {
	waitsFor := map[opID]opID{}
	for _, d := range r.deps {
		if r.stages[d.on] == held || r.stages[d.on] == started && !d.onStart {
			waitsFor[d.op] = d.on
		}
	}
	// A receive that has started waits for a send that has not, and the other way round.
	unstarted := map[kind]map[envelope]opID{send: {}, recv: {}}
	for id, o := range slices.Backward(r.ops) {
		if r.stages[id] == held && o.kind != calc {
			for _, key := range o.keys() {
				unstarted[o.kind][key] = opID(id)
			}
		}
	}
	for id, o := range r.ops {
		if r.stages[id] != started {
			continue
		}
		for _, key := range o.keys() {
			if partner, ok := unstarted[send+recv-o.kind][key]; ok {
				waitsFor[opID(id)] = partner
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
func (t *Trace) neverFinishes(id opID, waitsFor map[opID]opID) error {
	var chain []opID
	for seen := map[opID]bool{}; !seen[id]; {
		seen[id], chain = true, append(chain, id)
		next, ok := waitsFor[id]
		if !ok {
			return t.deadEnd(t.ops[id])
		}
		id = next
	}
	circle := chain[slices.Index(chain, id):]
	var text strings.Builder
	for _, id := range circle[:min(len(circle), mostNamed)] {
		fmt.Fprintf(&text, "\n  rank %d, line %d: %v", t.ops[id].rank, t.ops[id].line, t.ops[id])
	}
	if len(circle) > mostNamed {
		fmt.Fprintf(&text, "\n  … and %d more", len(circle)-mostNamed)
	}
	return textio.Errorf(t.name, int(t.ops[id].line), "the trace can never finish: each of these waits for the next, and the last for the first:%s", &text)
}

func (t *Trace) deadEnd(o operation) error {
	lack := "no send is left to match it"
	if o.kind == send {
		lack = "it is above the eager limit, and no receive is left to match it"
	}
	return textio.Errorf(t.name, int(o.line), "the trace can never finish: rank %d waits in %q, but %s", o.rank, o, lack)
}
