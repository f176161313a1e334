// Package trace replays message-passing programs in the simulator.
//
// A Trace is a graph of sends, receives and computations for each rank. Read
// takes one from LogGOPSim's GOAL text format, and Generate makes a synthetic
// one. Replay turns it into a sim.Workload, whose run reports the completion time.
package trace

import (
	"fmt"
	"iter"
	"path/filepath"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/sim/internal/chunked"
)

// Limits on a Trace.
const (
	maxRanks              = limits.Terminals
	maxOperations         = 1 << 25
	maxDependencies       = 1 << 26
	maxLabels             = 1 << 23 // of one rank, with the dependencies that stand above their labels
	maxUnderWay           = 1 << 23 // operations that have started and wait, at one time
	maxSize         int64 = 1 << 44 // bytes or nanoseconds
)

// wildcard is the source or the tag of a receive that takes any.
const wildcard = -1

type kind uint8

const (
	calc kind = iota
	send
	recv
)

// opID indexes Trace.ops.
type opID = int32

type operation struct {
	size int64 // bytes, or the nanoseconds of a calc
	tag  int64
	rank int32
	peer int32
	line int32 // 0 if generated
	cpu  uint16
	kind kind
	nic  uint8
}

// String is the operation as GOAL spells it.
func (o operation) String() string {
	text := fmt.Sprintf("calc %d", o.size)
	if o.kind != calc {
		var tag any = uint64(o.tag)
		if o.tag == wildcard {
			tag = wildcard
		}
		format := "send %db to %d tag %d"
		if o.kind == recv {
			format = "recv %db from %d tag %d"
		}
		text = fmt.Sprintf(format, o.size, o.peer, tag)
	}
	if o.cpu != 0 {
		text += fmt.Sprintf(" cpu %d", o.cpu)
	}
	if o.nic != 0 {
		text += fmt.Sprintf(" nic %d", o.nic)
	}
	return text
}

// dependent is an operation that waits for another to be done, or only to have started.
type dependent int32

func dependentOf(op opID, onStart bool) dependent {
	if onStart {
		return ^dependent(op)
	}
	return dependent(op)
}

func (d dependent) op() opID      { return opID(max(d, ^d)) }
func (d dependent) onStart() bool { return d < 0 }

type dependency struct {
	dependent
	on opID
}

// Trace is a program of several ranks. It never changes, so many replays may share it.
type Trace struct {
	name      string // of the file, or empty
	synthetic string // what generated it, or empty
	opening   int    // operations that are known to start together, at the outset
	ranks     int
	ops       chunked.List[operation]  // each rank's stand together
	deps      chunked.List[dependency] // of the rank that is not yet sealed
	waiting   chunked.List[dependent]  // in order of what they wait for
	ends      chunked.List[int32]      // by operation: where those that wait for it end in waiting
	sealed    opID                     // operations so far
}

// Ranks is the number of processes.
func (t *Trace) Ranks() int { return t.ranks }

// Messages counts the sends, and their bytes.
func (t *Trace) Messages() (count int, bytes int64) {
	for _, o := range t.ops.All() {
		if o.kind == send {
			count = count + 1
			bytes = min(bytes+o.size, 1<<62)
		}
	}
	return count, bytes
}

// underWayBytes is about what an operation takes from its start until it is done.
const underWayBytes = 110

// Memory is about the most bytes that the trace and one replay of it take.
func (t *Trace) Memory() int64 {
	return t.fixedBytes() + underWayBytes*int64(min(t.ops.Len(), maxUnderWay))
}

// fixedBytes is Memory with nothing under way.
func (t *Trace) fixedBytes() int64 { return 47*int64(t.ops.Len()) + 4*int64(t.waiting.Len()) }

// String says where the trace is from. A generated one is called synthetic,
// also after it has been written and read again.
func (t *Trace) String() string {
	switch {
	case t.name == "":
		return "synthetic " + t.synthetic
	case t.synthetic != "":
		return "the synthetic trace " + filepath.Base(t.name)
	}
	return "the trace " + filepath.Base(t.name)
}

// seal indexes the dependencies of the latest rank by the operation that they wait for.
func (t *Trace) seal() {
	for t.ends.Len() < t.ops.Len() {
		t.ends.Add(0)
	}
	for _, d := range t.deps.All() {
		*t.ends.At(d.on)++
	}
	// Each end is first set to its start, and moves up as its dependents are filled in.
	for ; int(t.sealed) < t.ops.Len(); t.sealed++ {
		end := t.ends.At(t.sealed)
		count := *end
		*end = int32(t.waiting.Len())
		for range count {
			t.waiting.Add(0)
		}
	}
	for _, d := range t.deps.All() {
		end := t.ends.At(d.on)
		*t.waiting.At(*end) = d.dependent
		*end++
	}
	t.deps = chunked.List[dependency]{}
}

// dependents are those that wait for an operation.
func (t *Trace) dependents(on opID) iter.Seq[dependent] {
	return func(yield func(dependent) bool) {
		at := int32(0)
		if on > 0 {
			at = *t.ends.At(on - 1)
		}
		for end := *t.ends.At(on); at < end && yield(*t.waiting.At(at)); at++ {
		}
	}
}

// needs counts, by operation, the dependencies that hold it back.
func (t *Trace) needs() []int32 {
	counts := make([]int32, t.ops.Len())
	for _, d := range t.waiting.All() {
		counts[d.op()]++
	}
	return counts
}
