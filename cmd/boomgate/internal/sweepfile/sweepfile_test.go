package sweepfile

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

func smallPlan() *sweep.Plan {
	c := sim.Defaults()
	c.Scheme = enum.UGAL
	c.Routers = 4
	c.Terminals = 2
	c.Warmup = 50
	c.Cycles = 200
	return &sweep.Plan{
		Cases: []sweep.Case{{Routing: "ugal", Config: c}},
		Loads: []float64{0.1, 0.2, 0.3, 0.4},
		Seeds: []uint64{1},
	}
}

func TestAnInterruptedSweepIsSavedAndGoesOn(t *testing.T) {
	plan := smallPlan()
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

func TestOtherContentIsKeptUnlessFresh(t *testing.T) {
	otherPlan := smallPlan()
	otherPlan.Seeds = []uint64{2}
	otherSweep := File{Path: filepath.Join(t.TempDir(), "other.json")}
	if _, err := otherSweep.Run(t.Context(), otherPlan, sweep.Options{}); err != nil {
		t.Fatal(err)
	}
	notes := File{Path: filepath.Join(t.TempDir(), "notes.csv")}
	if err := os.WriteFile(notes.Path, []byte("my notes\n"), 0o666); err != nil {
		t.Fatal(err)
	}

	for _, file := range []File{otherSweep, notes} {
		before, _ := os.ReadFile(file.Path)
		_, err := file.Run(t.Context(), smallPlan(), sweep.Options{})
		after, _ := os.ReadFile(file.Path)
		if err == nil || !strings.Contains(err.Error(), "cannot resume") || !bytes.Equal(before, after) {
			t.Errorf("%s: the run gave %v, and left\n%s", file.Path, err, after)
		}

		file.Fresh = true
		_, err = file.Run(t.Context(), smallPlan(), sweep.Options{})
		after, _ = os.ReadFile(file.Path)
		if err != nil || bytes.Equal(before, after) {
			t.Errorf("%s was not replaced: %v", file.Path, err)
		}
	}
}

func TestShardsInEitherFormatMerge(t *testing.T) {
	folder := t.TempDir()
	paths := []string{filepath.Join(folder, "1.csv"), filepath.Join(folder, "2.json")}
	for i, path := range paths {
		shard := sweep.Options{Shard: i + 1, Shards: len(paths)}
		if _, err := (File{Path: path}).Run(t.Context(), smallPlan(), shard); err != nil {
			t.Fatal(err)
		}
	}
	whole, err := Merge(paths)
	if err != nil || whole.Done() != whole.Tasks {
		t.Errorf("merged into %+v, %v", whole, err)
	}
}
