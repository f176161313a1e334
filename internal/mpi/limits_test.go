package mpi

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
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

type closedWriter struct{}

func (closedWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestWriteStopsAtTheFirstError(t *testing.T) {
	program := mustGenerate(t, Synthetic{Pattern: AllToAll, Ranks: 200, Bytes: 1024, Iterations: 1})
	var err error
	allocations := testing.AllocsPerRun(1, func() { err = Write(closedWriter{}, program) })
	if !errors.Is(err, io.ErrClosedPipe) || allocations > float64(program.ops.Len())/10 {
		t.Errorf("%v, after %v allocations for %d operations", err, allocations, program.ops.Len())
	}
}
