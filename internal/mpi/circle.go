package mpi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file explains why a program can never finish.

// mostNamed is how many operations of a circle an error lists.
const mostNamed = 8

// None is what an operation waits for if no other holds it back.
const None OpID = -1

// refuseCircle finds operations that require each other, which no timing can cure.
func (p *Program) refuseCircle() error {
	// Do everything that can be done. What still waits then is in a circle, or behind one.
	const done = -1
	waits := p.CountWaits()
	var free []OpID
	for id := range waits {
		if waits[id] == 0 {
			free = append(free, OpID(id))
		}
		for len(free) > 0 {
			on := free[len(free)-1]
			free = free[:len(free)-1]
			waits[on] = done
			for d := range p.Dependents(on) {
				waits[d.Op()]--
				if waits[d.Op()] == 0 {
					free = append(free, d.Op())
				}
			}
		}
	}

	first := slices.IndexFunc(waits, func(count int32) bool { return count > 0 })
	if first < 0 {
		return nil
	}
	waitsFor := p.Blockers(func(on OpID, _ Dependent) bool { return waits[on] > 0 })
	return p.NeverFinishes(OpID(first), waitsFor)
}

// blockers gives, for each operation, one that holds it back.
func (p *Program) Blockers(holds func(on OpID, d Dependent) bool) []OpID {
	waitsFor := slices.Repeat([]OpID{None}, p.ops.Len())
	for on := range OpID(len(waitsFor)) {
		for d := range p.Dependents(on) {
			if holds(on, d) {
				waitsFor[d.Op()] = on
			}
		}
	}
	return waitsFor
}

// NeverFinishes follows what an operation waits for, to a circle or to a dead end.
func (p *Program) NeverFinishes(id OpID, waitsFor []OpID) error {
	seen := make([]bool, len(waitsFor))
	for !seen[id] {
		seen[id] = true
		if waitsFor[id] == None {
			return p.deadEnd(*p.ops.At(id))
		}
		id = waitsFor[id]
	}
	return p.circleThrough(id, waitsFor)
}

func (p *Program) circleThrough(id OpID, waitsFor []OpID) error {
	circle := []OpID{id}
	for at := waitsFor[id]; at != id; at = waitsFor[at] {
		circle = append(circle, at)
	}

	var text strings.Builder
	for _, at := range circle[:min(len(circle), mostNamed)] {
		o := p.ops.At(at)
		fmt.Fprintf(&text, "\n  rank %d, line %d: %v", o.Rank, o.line, o)
	}
	if len(circle) > mostNamed {
		fmt.Fprintf(&text, "\n  … and %d more", len(circle)-mostNamed)
	}
	return textio.Errorf(p.name, int(p.ops.At(id).line),
		"the trace can never finish: each of these waits for the next, and the last for the first:%s", &text)
}

func (p *Program) deadEnd(o Operation) error {
	lack := "no send is left to match it"
	if o.Kind == Send {
		lack = "it is above the eager limit, and no receive is left to match it"
	}
	return textio.Errorf(p.name, int(o.line),
		"the trace can never finish: rank %d waits in %q, but %s", o.Rank, o, lack)
}
