package trace

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/sim"
)

// endless repeats a line.
type endless struct {
	line string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i], e.at = e.line[e.at], (e.at+1)%len(e.line)
	}
	return len(p), nil
}

// allocated counts all that work takes, garbage too.
func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestALongTraceIsNotCopiedAsItGrows(t *testing.T) {
	const ops, line = 1 << 19, "calc 1\n"
	body := io.LimitReader(&endless{line: line}, int64(ops*len(line)))
	text := io.MultiReader(strings.NewReader("num_ranks 1\nrank 0 {\n"), body, strings.NewReader("}\n"))
	var err error
	if each := allocated(func() { _, err = Read("t.goal", text) }) / ops; err != nil || each > 64 {
		t.Errorf("%d bytes for each operation, %v", each, err)
	}
}

func TestTooMuchUnderWayIsRefused(t *testing.T) {
	for ranks, fits := range map[int]bool{2: true, 3: false} {
		trace := mustGenerate(t, Synthetic{Pattern: AllToAll, Ranks: ranks, Bytes: 1, Iterations: 1})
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
	trace := mustGenerate(t, Synthetic{Pattern: AllToAll, Ranks: 5, Bytes: 1, Iterations: 3})
	if trace.opening != 2*5*4 {
		t.Errorf("%d operations open an all-to-all of 5 ranks", trace.opening)
	}
	trace.opening = maxUnderWay + 1
	if err := trace.Replay(byteAFlit, 1).Start(5); err == nil || !strings.Contains(err.Error(), "under way at once") {
		t.Errorf("error %v", err)
	}
}

func TestLessMemoryAllowsLessUnderWay(t *testing.T) {
	trace := mustGenerate(t, Synthetic{Pattern: Halo, Ranks: 8, Bytes: 1, Iterations: 1})
	for memory, want := range map[int64]int{
		0:                                      maxUnderWay / 16,
		trace.fixedBytes() + underWayBytes<<20: 1 << 20,
		1 << 62:                                maxUnderWay,
	} {
		if got := trace.mostUnderWay(memory); got != want {
			t.Errorf("%d operations in %d bytes, want %d", got, memory, want)
		}
	}
}

type closedWriter struct{}

func (closedWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestWriteStopsAtTheFirstError(t *testing.T) {
	trace := mustGenerate(t, Synthetic{Pattern: AllToAll, Ranks: 200, Bytes: 1024, Iterations: 1})
	var err error
	allocations := testing.AllocsPerRun(1, func() { err = Write(closedWriter{}, trace) })
	if !errors.Is(err, io.ErrClosedPipe) || allocations > float64(trace.ops.Len())/10 {
		t.Errorf("%v, after %v allocations for %d operations", err, allocations, trace.ops.Len())
	}
}
