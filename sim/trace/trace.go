// Package trace replays message-passing programs in the simulator.
//
// A Trace is a graph of sends, receives and computations for each rank. Read
// takes one from LogGOPSim's GOAL text format, and Generate makes a synthetic
// one. Replay turns it into a sim.Workload, whose run reports the completion time.
//
// In the source, start at Trace, and then at Step in replay.go.
package trace

import (
	"iter"
	"path/filepath"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/sim/internal/chunked"
)

// Limits on a Trace, which keep it and a replay of it within a few gigabytes.
const (
	maxRanks              = limits.Terminals
	maxOperations         = 1 << 25
	maxDependencies       = 1 << 26
	maxLabels             = 1 << 23 // of one rank, with the dependencies that stand above their labels
	maxUnderWay           = 1 << 23 // operations that have started and wait, at one time
	maxSize         int64 = 1 << 44 // bytes or nanoseconds
)

// Trace is a program of several ranks. It never changes, so many replays may share it.
type Trace struct {
	name      string // of the file, or empty
	synthetic string // what generated it, or empty
	ranks     int
	// opening counts the operations that are known to start together, at the outset.
	opening int

	ops     chunked.List[operation] // each rank's stand together
	waiting chunked.List[dependent] // in order of what they wait for
	ends    chunked.List[int32]     // by operation: where those that wait for it end in waiting

	// pending are the dependencies of the rank that is being added, until endRank moves them to waiting.
	pending chunked.List[dependency]
}

// Ranks is the number of processes.
func (t *Trace) Ranks() int { return t.ranks }

// Messages counts the sends, and their bytes.
func (t *Trace) Messages() (count int, bytes int64) {
	const mostBytes = 1 << 62 // the sum stops here, short of overflow
	for _, o := range t.ops.All() {
		if o.kind == send {
			count++
			bytes = min(bytes+o.size, mostBytes)
		}
	}
	return count, bytes
}

// About what a trace and one replay of it take, in bytes.
const (
	operationBytes  = 47
	dependencyBytes = 4
	underWayBytes   = 110 // more for an operation, from its start until it is done
)

// Memory is about the most bytes that the trace and one replay of it take.
func (t *Trace) Memory() int64 {
	return t.fixedBytes() + underWayBytes*int64(min(t.ops.Len(), maxUnderWay))
}

// fixedBytes is Memory with nothing under way.
func (t *Trace) fixedBytes() int64 {
	return operationBytes*int64(t.ops.Len()) + dependencyBytes*int64(t.waiting.Len())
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

// endRank sorts the dependencies of the latest rank by the operation that they wait for. It is a counting sort.
func (t *Trace) endRank() {
	first := opID(t.ends.Len())
	for t.ends.Len() < t.ops.Len() {
		t.ends.Add(0)
	}
	for _, d := range t.pending.All() {
		*t.ends.At(d.on)++
	}

	// Each end is first set to its start, and moves up as its dependents are filled in.
	for id := first; int(id) < t.ops.Len(); id++ {
		end := t.ends.At(id)
		count := *end
		*end = int32(t.waiting.Len())
		for range count {
			t.waiting.Add(0)
		}
	}
	for _, d := range t.pending.All() {
		end := t.ends.At(d.on)
		*t.waiting.At(*end) = d.dependent
		*end++
	}
	t.pending = chunked.List[dependency]{}
}

// dependents are those that wait for an operation.
func (t *Trace) dependents(on opID) iter.Seq[dependent] {
	return func(yield func(dependent) bool) {
		first := int32(0)
		if on > 0 {
			first = *t.ends.At(on - 1)
		}
		end := *t.ends.At(on)
		for at := first; at < end; at++ {
			if !yield(*t.waiting.At(at)) {
				return
			}
		}
	}
}

// countWaits counts, by operation, the dependencies that hold it back.
func (t *Trace) countWaits() []int32 {
	counts := make([]int32, t.ops.Len())
	for _, d := range t.waiting.All() {
		counts[d.op()]++
	}
	return counts
}
