package sweepplan

import (
	"runtime"
	"testing"
	"weak"

	"github.com/boomgate/boomgate/internal/mpi"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/trace"
)

func TestASweepDropsAnUnusedTraceAndMakesItAgain(t *testing.T) {
	c := sim.Defaults()
	c.Scheme = sim.Minimal
	c.Routers = 4
	c.Terminals = 2
	a := Application{Machine: trace.DefaultMachine(), Synthetic: mpi.Synthetic{
		Pattern:    mpi.AllToAll,
		Bytes:      1,
		Iterations: 1,
	}}
	first, err := a.TraceFor(c)
	if err != nil {
		t.Fatal(err)
	}
	again, kept := a.recall(c, first), weak.Make(first)
	if again() != first {
		t.Error("a trace in use was made again")
	}
	runtime.GC()
	if kept.Value() != nil {
		t.Error("an unused trace was kept")
	}
	if messages, _ := (*mpi.Program)(again()).Messages(); messages != 8*7 {
		t.Errorf("the new trace has %d messages", messages)
	}
}
