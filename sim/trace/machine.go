package trace

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/boomgate/boomgate/internal/enum"
)

// Placement says which terminal runs each rank:
//
//	"packed"  rank r is on terminal r, which fills one router after another
//	"spread"  equal gaps lie between the ranks, if there are terminals to spare
//	"random"  the seed draws the terminals
type Placement = enum.Placement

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
	return Machine{FlitBytes: 32, CycleNanos: 1, EagerBytes: 65535, Placement: enum.Packed}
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
	case m.Placement != enum.Packed && m.Placement != enum.Spread && m.Placement != enum.RandomPlacement:
		return fmt.Errorf("the placement is %s, %s or %s, not %q",
			enum.Packed, enum.Spread, enum.RandomPlacement, m.Placement)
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
	if m.Placement == enum.RandomPlacement {
		return rand.New(rand.NewPCG(seed, 0)).Perm(terminals)[:ranks]
	}
	used := terminals
	if m.Placement == enum.Packed {
		used = ranks
	}
	terminal := make([]int, ranks)
	for rank := range terminal {
		terminal[rank] = int(int64(rank) * int64(used) / int64(ranks))
	}
	return terminal
}
