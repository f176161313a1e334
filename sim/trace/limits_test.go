package trace

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/sim"
)

func TestReadsWhatOtherToolsWrite(t *testing.T) {
	for line, want := range map[string]string{
		"l7: send 64b to 0 tag 5000000100 cpu 1 nic 0":  "l1: send 64b to 0 tag 5000000100 cpu 1",
		"send 1b to 0 cpu 300 nic 1 tag 00000901":       "l1: send 1b to 0 tag 901 cpu 300 nic 1",
		"recv 0b from 0 tag 18446744073709551614":       "l1: recv 0b from 0 tag 18446744073709551614",
		"recv 1b from 0 tag 4294967295":                 "l1: recv 1b from 0 tag -1",
		"a:recv8bfrom-1tag-1cpu2nic3":                   "l1: recv 8b from -1 tag -1 cpu 2 nic 3",
		"a:calc5cpu1":                                   "l1: calc 5 cpu 1",
		"calc 5 cpu1: calc 6":                           "l1: calc 5\nl2: calc 6",
		"a: calc 1; b: calc 2; b requires a; a: calc 3": "l3: calc 3\nl2 requires l1",
	} {
		if got := written(t, mustRead(t, goal(line))); !strings.Contains(got, want+"\n") {
			t.Errorf("%s reads as\n%s", line, got)
		}
	}
	for _, tag := range []string{"18446744073709551616", "-2", "x"} {
		_, err := Read("t.goal", strings.NewReader(goal("send 1b to 0 tag "+tag)))
		if err == nil || !strings.Contains(err.Error(), `t.goal:3: the tag "`+tag) {
			t.Errorf("tag %s: %v", tag, err)
		}
	}
}

func TestLongTagsMatchInAllTheirBits(t *testing.T) {
	for tag, matches := range map[string]bool{"4294967297": true, "1": false, "8589934591": false} {
		_, err := onIdealNetwork(mustRead(t, goal("send 1b to 1 tag 4294967297 | recv 1b from 0 tag "+tag)), byteAFlit)
		if (err == nil) != matches {
			t.Errorf("a receive with tag %s: %v", tag, err)
		}
	}
}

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
	text := io.MultiReader(strings.NewReader("num_ranks 1\nrank 0 {\n"), io.LimitReader(&endless{line: line}, int64(ops*len(line))), strings.NewReader("}\n"))
	var err error
	if each := allocated(func() { _, err = Read("t.goal", text) }) / ops; err != nil || each > 64 {
		t.Errorf("%d bytes for each operation, %v", each, err)
	}
}

func TestTooMuchUnderWayIsRefused(t *testing.T) {
	for ranks, fits := range map[int]bool{2: true, 3: false} {
		r := mustGenerate(t, Synthetic{AllToAll, ranks, 1, 1, 0}).Replay(byteAFlit, 1).(*replay)
		if err := r.Start(ranks); err != nil {
			t.Fatal(err)
		}
		r.most = 4 // two ranks have two sends and two receives
		if _, err := r.Step(0, nil, func(sim.Message) {}); (err == nil) != fits || !fits && !strings.Contains(err.Error(), "under way at once") {
			t.Errorf("%d ranks: %v", ranks, err)
		}
	}
}

func TestAWideOpeningIsRefusedBeforeTheRun(t *testing.T) {
	trace := mustGenerate(t, Synthetic{AllToAll, 5, 1, 3, 0})
	if trace.opening != 2*5*4 {
		t.Errorf("%d operations open an all-to-all of 5 ranks", trace.opening)
	}
	trace.opening = maxUnderWay + 1
	if err := trace.Replay(byteAFlit, 1).Start(5); err == nil || !strings.Contains(err.Error(), "under way at once") {
		t.Errorf("error %v", err)
	}
}

func TestLessMemoryAllowsLessUnderWay(t *testing.T) {
	trace := mustGenerate(t, Synthetic{Halo, 8, 1, 1, 0})
	for memory, want := range map[int64]int{0: maxUnderWay / 16, trace.fixedBytes() + underWayBytes<<20: 1 << 20, 1 << 62: maxUnderWay} {
		if got := trace.mostUnderWay(memory); got != want {
			t.Errorf("%d operations in %d bytes, want %d", got, memory, want)
		}
	}
}

func TestTakenMessagesLeaveEveryQueue(t *testing.T) {
	m := newMatcher(mustRead(t, goal("send 1b to 0 tag 1; recv 1b from -1 tag -1")))
	m.arrive(0)
	if _, found := m.post(1); !found || m.unexpected.keys() != 0 {
		t.Errorf("found %v, and %d queues are left", found, m.unexpected.keys())
	}
}

type closedWriter struct{}

func (closedWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestWriteStopsAtTheFirstError(t *testing.T) {
	trace := mustGenerate(t, Synthetic{AllToAll, 200, 1024, 1, 0})
	var err error
	allocations := testing.AllocsPerRun(1, func() { err = Write(closedWriter{}, trace) })
	if !errors.Is(err, io.ErrClosedPipe) || allocations > float64(trace.ops.Len())/10 {
		t.Errorf("%v, after %v allocations for %d operations", err, allocations, trace.ops.Len())
	}
}
