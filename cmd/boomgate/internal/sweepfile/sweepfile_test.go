package sweepfile

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

func TestAnInterruptedSweepIsSavedAndGoesOn(t *testing.T) {
	c := sim.Defaults()
	c.Scheme = sim.UGAL
	c.Routers = 4
	c.Terminals = 2
	c.Warmup = 50
	c.Cycles = 200
	plan := &sweep.Plan{
		Cases: []sweep.Case{{Routing: "ugal", Config: c}},
		Loads: []float64{0.1, 0.2, 0.3, 0.4},
		Seeds: []uint64{1},
	}
	straight := File{Path: filepath.Join(t.TempDir(), "a.csv")}
	broken := File{Path: filepath.Join(t.TempDir(), "b.csv")}
	if _, err := straight.Run(t.Context(), plan, sweep.Options{}); err != nil {
		t.Fatal(err)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := broken.Run(ctx, plan, sweep.Options{Workers: 1, Progress: func(_ *sweep.Results, done, _ int) error {
		if done == 2 {
			interrupt()
		}
		return nil
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("an interrupt gave %v", err)
	}
	var counts []int
	_, err = broken.Run(t.Context(), plan, sweep.Options{Progress: func(_ *sweep.Results, done, _ int) error {
		counts = append(counts, done)
		return nil
	}})
	if err != nil || counts[0] != 2 {
		t.Fatalf("went on with %v tasks done, %v; want 2 at first", counts, err)
	}
	want, _ := os.ReadFile(straight.Path)
	if got, _ := os.ReadFile(broken.Path); len(got) == 0 || !bytes.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
