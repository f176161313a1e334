package trace

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Placement says which terminal runs each rank.
type Placement string

const (
	// Packed puts rank r on terminal r, and so fills one router after another.
	Packed Placement = "packed"
	// Spread leaves equal gaps between the ranks, if there are terminals to spare.
	Spread Placement = "spread"
	// Random draws the terminals by the seed.
	Random Placement = "random"
)

// Machine turns a trace's bytes, nanoseconds and ranks into flits, cycles and terminals.
type Machine struct {
	FlitBytes  int
	CycleNanos float64
	// EagerBytes is the longest message whose send is done at once. That of a
	// longer one is done when the message has been received.
	EagerBytes int64
	Placement  Placement
}

// DefaultMachine has links of 32 bytes a nanosecond, and LogGOPSim's eager limit.
func DefaultMachine() Machine {
	return Machine{FlitBytes: 32, CycleNanos: 1, EagerBytes: 65535, Placement: Packed}
}

// Limits on a Machine. They are far beyond real ones, and keep flits and cycles within 64 bits.
const (
	maxFlitBytes  = 1 << 20
	minCycleNanos = 0.001
	maxCycleNanos = 1_000_000
)

// Check reports the first setting that is out of range.
func (m Machine) Check() error {
	cycleInRange := m.CycleNanos >= minCycleNanos && m.CycleNanos <= maxCycleNanos // which NaN is not
	switch {
	case m.FlitBytes < 1 || m.FlitBytes > maxFlitBytes:
		return fmt.Errorf("a flit has 1 to %d bytes, not %d", maxFlitBytes, m.FlitBytes)
	case !cycleInRange:
		return fmt.Errorf("a cycle lasts %v to %d nanoseconds, not %v", minCycleNanos, maxCycleNanos, m.CycleNanos)
	case m.EagerBytes < 0:
		return fmt.Errorf("the eager limit is at least 0 bytes, not %d", m.EagerBytes)
	case m.Placement != Packed && m.Placement != Spread && m.Placement != Random:
		return fmt.Errorf("the placement is %s, %s or %s, not %q", Packed, Spread, Random, m.Placement)
	}
	return nil
}

// flits is the length of a message. An empty one has a flit too.
func (m Machine) flits(bytes int64) int64 {
	return max((bytes+int64(m.FlitBytes)-1)/int64(m.FlitBytes), 1)
}

func (m Machine) cycles(nanos int64) int64 { return int64(math.Round(float64(nanos) / m.CycleNanos)) }

// place gives each rank its terminal.
func (m Machine) place(ranks, terminals int, seed uint64) []int {
	if m.Placement == Random {
		return rand.New(rand.NewPCG(seed, 0)).Perm(terminals)[:ranks]
	}
	used := terminals
	if m.Placement == Packed {
		used = ranks
	}
	terminal := make([]int, ranks)
	for rank := range terminal {
		terminal[rank] = int(int64(rank) * int64(used) / int64(ranks))
	}
	return terminal
}
