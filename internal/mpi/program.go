// Package mpi holds message-passing programs: a graph of sends, receives and
// computations for each rank. [Read] and [Write] use LogGOPSim's GOAL text
// format, and [Generate] makes a synthetic program. Package sim/trace replays
// them, and users know them as traces.
//
// Start at [Program]. patterns.go has the algorithms of the synthetic ones.
package mpi

import (
	"iter"
	"path/filepath"

	"github.com/boomgate/boomgate/internal/chunked"
	"github.com/boomgate/boomgate/internal/limits"
)

// Limits on a Program, which keep it and a replay of it within a few gigabytes.
const (
	maxRanks              = limits.Terminals
	maxOperations         = 1 << 25
	maxDependencies       = 1 << 26
	maxLabels             = 1 << 23 // of one rank, with the dependencies that stand above their labels
	maxSize         int64 = 1 << 44 // bytes or nanoseconds
)

// Program is what several ranks do. It never changes, so many replays may share it.
type Program struct {
	name      string // of the file, or empty
	synthetic string // what generated it, or empty
	ranks     int
	opening   int

	ops     chunked.List[Operation] // each rank's stand together
	waiting chunked.List[Dependent] // in order of what they wait for
	ends    chunked.List[int32]     // by operation: where those that wait for it end in waiting

	// pending are the dependencies of the rank that is being added, until endRank moves them to waiting.
	pending chunked.List[dependency]
}

// Ranks is the number of processes.
func (p *Program) Ranks() int { return p.ranks }

// Len is the number of operations.
func (p *Program) Len() int { return p.ops.Len() }

// Op points to an operation, which the caller must not change.
func (p *Program) Op(id OpID) *Operation { return p.ops.At(id) }

// Ops yields the operations in order.
func (p *Program) Ops() iter.Seq2[OpID, Operation] { return p.ops.All() }

// Dependencies counts the times that one operation waits for another.
func (p *Program) Dependencies() int { return p.waiting.Len() }

// Opening counts the operations that are known to start together, at the outset.
func (p *Program) Opening() int { return p.opening }

// Messages counts the sends, and their bytes.
func (p *Program) Messages() (count int, bytes int64) {
	const mostBytes = 1 << 62 // the sum stops here, short of overflow
	for _, o := range p.ops.All() {
		if o.Kind == Send {
			count++
			bytes = min(bytes+o.Size, mostBytes)
		}
	}
	return count, bytes
}

// String says where the trace is from. A generated one is called synthetic,
// also after it has been written and read again.
func (p *Program) String() string {
	switch {
	case p.name == "":
		return "synthetic " + p.synthetic
	case p.synthetic != "":
		return "the synthetic trace " + filepath.Base(p.name)
	}
	return "the trace " + filepath.Base(p.name)
}

// endRank sorts the dependencies of the latest rank by the operation that they wait for. It is a counting sort.
func (p *Program) endRank() {
	first := OpID(p.ends.Len())
	for p.ends.Len() < p.ops.Len() {
		p.ends.Add(0)
	}
	for _, d := range p.pending.All() {
		*p.ends.At(d.on)++
	}

	// Each end is first set to its start, and moves up as its dependents are filled in.
	for id := first; int(id) < p.ops.Len(); id++ {
		end := p.ends.At(id)
		count := *end
		*end = int32(p.waiting.Len())
		for range count {
			p.waiting.Add(0)
		}
	}
	for _, d := range p.pending.All() {
		end := p.ends.At(d.on)
		*p.waiting.At(*end) = d.Dependent
		*end++
	}
	p.pending = chunked.List[dependency]{}
}

// Dependents are those that wait for an operation.
func (p *Program) Dependents(on OpID) iter.Seq[Dependent] {
	return func(yield func(Dependent) bool) {
		first := int32(0)
		if on > 0 {
			first = *p.ends.At(on - 1)
		}
		end := *p.ends.At(on)
		for at := first; at < end; at++ {
			if !yield(*p.waiting.At(at)) {
				return
			}
		}
	}
}

// CountWaits counts, by operation, the dependencies that hold it back.
func (p *Program) CountWaits() []int32 {
	counts := make([]int32, p.ops.Len())
	for _, d := range p.waiting.All() {
		counts[d.Op()]++
	}
	return counts
}
