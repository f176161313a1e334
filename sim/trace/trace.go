// Package trace replays message-passing programs in the simulator.
//
// A Trace is a graph of sends, receives and computations for each rank. Read
// takes one from LogGOPSim's GOAL text format, and Generate makes a synthetic
// one. Replay turns it into a sim.Workload, whose run reports the completion time.
package trace

import (
	"fmt"
	"path/filepath"

	"github.com/boomgate/boomgate/fabric"
)

// Limits on a Trace.
const (
	maxRanks              = fabric.MaxTerminals
	maxOperations         = 1 << 25
	maxDependencies       = 1 << 26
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
	size     int64 // bytes, or the nanoseconds of a calc
	rank     int32
	peer     int32
	tag      int32 // GOAL's 32 bits, of which all ones are the wildcard
	line     int32 // 0 if generated
	kind     kind
	cpu, nic uint8
}

// String is the operation as GOAL spells it.
func (o operation) String() string {
	text := fmt.Sprintf("calc %d", o.size)
	if o.kind != calc {
		tag := int64(uint32(o.tag))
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

// dependency keeps op from starting until on is done, or only has started.
type dependency struct {
	op, on  opID
	onStart bool
}

// Trace is a program of several ranks. It never changes, so many replays may share it.
type Trace struct {
	name      string // of the file, or empty
	synthetic string // what generated it, or empty
	ranks     int
	ops       []operation  // each rank's stand together
	deps      []dependency // in order of on, once sealed
	firstDep  []int32      // by operation, into deps
	needs     []int32      // by operation: how many dependencies hold it back
}

// Ranks is the number of processes.
func (t *Trace) Ranks() int { return t.ranks }

// Messages counts the sends, and their bytes.
func (t *Trace) Messages() (count int, bytes int64) {
	for _, o := range t.ops {
		if o.kind == send {
			count, bytes = count+1, min(bytes+o.size, 1<<62)
		}
	}
	return count, bytes
}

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

// seal indexes the dependencies by the operation that they wait for.
func (t *Trace) seal() {
	t.firstDep, t.needs = make([]int32, len(t.ops)+2), make([]int32, len(t.ops))
	for _, d := range t.deps {
		t.firstDep[d.on+2]++
		t.needs[d.op]++
	}
	for i := 1; i < len(t.firstDep); i++ {
		t.firstDep[i] += t.firstDep[i-1]
	}
	sorted := make([]dependency, len(t.deps))
	for _, d := range t.deps {
		sorted[t.firstDep[d.on+1]] = d
		t.firstDep[d.on+1]++
	}
	t.deps = sorted
}

// dependents are the dependencies that wait for an operation.
func (t *Trace) dependents(on opID) []dependency { return t.deps[t.firstDep[on]:t.firstDep[on+1]] }
