package trace

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/mpi"
	"github.com/boomgate/boomgate/sim"
)

func TestTooMuchUnderWayIsRefused(t *testing.T) {
	for ranks, fits := range map[int]bool{2: true, 3: false} {
		trace := mustGenerate(t, mpi.Synthetic{Pattern: mpi.AllToAll, Ranks: ranks, Bytes: 1, Iterations: 1})
		r := trace.Replay(byteAFlit, 1).(*replay)
		if err := r.Start(ranks); err != nil {
			t.Fatal(err)
		}
		r.underWayLimit = 4 // two ranks have two sends and two receives
		_, err := r.Step(0, nil, func(sim.Message) {})
		if (err == nil) != fits || !fits && !strings.Contains(err.Error(), "under way at once") {
			t.Errorf("%d ranks: %v", ranks, err)
		}
	}
}

func TestAWideOpeningIsRefusedBeforeTheRun(t *testing.T) {
	trace := mustGenerate(t, mpi.Synthetic{Pattern: mpi.AllToAll, Ranks: 5, Bytes: 1, Iterations: 3})
	if opening := trace.program().Opening(); opening != 2*5*4 {
		t.Errorf("%d operations open an all-to-all of 5 ranks", opening)
	}
	r := trace.Replay(byteAFlit, 1).(*replay)
	r.underWayLimit = 2*5*4 - 1
	if err := r.checkFits(5); err == nil || !strings.Contains(err.Error(), "under way at once") {
		t.Errorf("error %v", err)
	}
}

func TestLessMemoryAllowsLessUnderWay(t *testing.T) {
	trace := mustGenerate(t, mpi.Synthetic{Pattern: mpi.Halo, Ranks: 8, Bytes: 1, Iterations: 1})
	for memory, want := range map[int64]int{
		0: maxUnderWay / 16,
		fixedBytes(trace.program()) + underWayBytes<<20: 1 << 20,
		1 << 62: maxUnderWay,
	} {
		if got := mostUnderWay(trace.program(), memory); got != want {
			t.Errorf("%d operations in %d bytes, want %d", got, memory, want)
		}
	}
}
