// Package trace replays message-passing programs in the simulator.
//
// A [Trace] is a graph of sends, receives and computations for each rank. [Read]
// takes one from LogGOPSim's GOAL text format. [Trace.Replay] turns it into a
// sim.Workload, whose run reports the completion time.
//
// In the source, start at Step in replay.go. The graph and its reader are in internal/mpi.
package trace

import (
	"io"

	"github.com/boomgate/boomgate/internal/mpi"
)

// Trace is a program of several ranks. It never changes, so many replays may share it.
type Trace mpi.Program

// Read reads a trace in LogGOPSim's GOAL text format. It refuses one that is
// cut off, or whose dependencies go round in a circle.
func Read(name string, r io.Reader) (*Trace, error) {
	program, err := mpi.Read(name, r)
	return (*Trace)(program), err
}

func (t *Trace) program() *mpi.Program { return (*mpi.Program)(t) }

// String says where the trace is from.
func (t *Trace) String() string { return t.program().String() }

// maxUnderWay limits the operations that have started and wait, at one time. It keeps a replay within a few gigabytes.
const maxUnderWay = 1 << 23

// About what a trace and one replay of it take, in bytes.
const (
	operationBytes  = 47
	dependencyBytes = 4
	underWayBytes   = 110 // more for an operation, from its start until it is done
)

// Memory is about the most bytes that the trace and one replay of it take.
func (t *Trace) Memory() int64 {
	p := t.program()
	return fixedBytes(p) + underWayBytes*int64(min(p.Len(), maxUnderWay))
}

// fixedBytes is Memory with nothing under way.
func fixedBytes(p *mpi.Program) int64 {
	return operationBytes*int64(p.Len()) + dependencyBytes*int64(p.Dependencies())
}
