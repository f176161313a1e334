package sweep

import (
	"context"
	"runtime/debug"
	"sync/atomic"
	"testing"

	"github.com/boomgate/boomgate/sim"
)

func TestRunsThatFillTheMemoryLimitTakeTurns(t *testing.T) {
	const limit = 1 << 40
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	p := smallPlan()
	p.Cases[0].Memory, p.Cases[1].Memory = limit/2+1, 2*limit
	var running atomic.Int32
	p.Simulate = func(ctx context.Context, c sim.Config) (*sim.Result, error) {
		defer running.Add(-1)
		if running.Add(1) > 1 {
			t.Error("two ran at once")
		}
		return sim.Run(ctx, c)
	}
	if r := mustRun(t, p, Options{Workers: 4}); r.Done() != r.Tasks {
		t.Errorf("%d of %d tasks are done", r.Done(), r.Tasks)
	}
}
