package sweep

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/sim"
)

func smallCase(scheme sim.Scheme) Case {
	c := sim.Defaults()
	c.Scheme = scheme
	c.Routers = 4
	c.Terminals = 4
	c.Traffic = sim.NextRouter
	c.Warmup = 100
	c.Cycles = 300
	return Case{Routing: string(scheme), Traffic: string(c.Traffic), Config: c}
}

func smallPlan() *Plan {
	return &Plan{
		Cases:     []Case{smallCase(sim.Minimal), smallCase(enum.UGAL)},
		Loads:     []float64{0.1, 0.4, 0.8},
		Seeds:     []uint64{1, 2},
		Precision: 0.05,
	}
}

func mustRun(t testing.TB, p *Plan, o Options) *Results {
	t.Helper()
	r, err := Run(context.Background(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func asJSON(t testing.TB, r *Results) string { return written(t, r.WriteJSON) }
func asCSV(t testing.TB, r *Results) string  { return written(t, r.WriteCSV) }

func written(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func mustRead(t testing.TB, text string) *Results {
	t.Helper()
	r, err := Read("f", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestResultsDoNotDependOnWorkersOrShards(t *testing.T) {
	want := asJSON(t, mustRun(t, smallPlan(), Options{Workers: 1}))
	if asJSON(t, mustRun(t, smallPlan(), Options{Workers: 7})) != want {
		t.Error("seven workers give other results than one")
	}
	for _, shards := range []int{2, 3, 8} {
		var whole *Results
		for shard := shards; shard > 0; shard-- {
			save := asJSON
			if shard%2 == 1 {
				save = asCSV
			}
			part := mustRead(t, save(t, mustRun(t, smallPlan(), Options{Shard: shard, Shards: shards})))
			if part.Done() == part.Tasks {
				t.Errorf("shard %d of %d did everything", shard, shards)
			}
			if whole == nil {
				whole = part
			} else if err := whole.Merge(part); err != nil {
				t.Fatal(err)
			}
		}
		if asJSON(t, whole) != want {
			t.Errorf("%d shards give other results than one run", shards)
		}
	}
}

func TestResumeRepeatsNoPoint(t *testing.T) {
	var runs atomic.Int32
	plan := smallPlan()
	plan.Simulate = func(ctx context.Context, c sim.Config) (*sim.Result, error) {
		if c.Cycles > 1 {
			runs.Add(1)
		}
		return sim.Run(ctx, c)
	}
	whole := mustRun(t, plan, Options{})
	if int(runs.Load()) != whole.points()*len(plan.Seeds) {
		t.Errorf("%d runs for %d points", runs.Load(), whole.points())
	}
	for stopAt := 1; stopAt < whole.points(); stopAt++ {
		ctx, cancel := context.WithCancel(t.Context())
		part, err := Run(ctx, plan, Options{Workers: 1, Progress: func(soFar *Results, _, _ int) error {
			if soFar.points() == stopAt {
				cancel()
			}
			return nil
		}})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("an interrupt gave %v", err)
		}
		runs.Store(0)
		resumed := mustRun(t, plan, Options{Earlier: mustRead(t, asCSV(t, part))})
		runsLeft := (whole.points() - stopAt) * len(plan.Seeds)
		if asJSON(t, resumed) != asJSON(t, whole) || int(runs.Load()) != runsLeft {
			t.Errorf("resumed after %d points, %d runs gave other results or repeated some", stopAt, runs.Load())
		}
	}
}

func TestOtherSweepsAreRefused(t *testing.T) {
	earlier := mustRun(t, smallPlan(), Options{Shard: 1, Shards: 4})
	for name, change := range map[string]func(*Plan){
		"seed":      func(p *Plan) { p.Seeds[1] = 3 },
		"load":      func(p *Plan) { p.Loads[2] = 0.9 },
		"precision": func(p *Plan) { p.Precision = 0.1 },
		"buffer":    func(p *Plan) { p.Cases[1].Config.Buffer++ },
		"inputs":    func(p *Plan) { p.Cases[1].Inputs = "another table" },
	} {
		plan := smallPlan()
		change(plan)
		if _, err := Run(t.Context(), plan, Options{Earlier: earlier}); !errors.Is(err, ErrOtherSweep) {
			t.Errorf("with another %s: %v", name, err)
		}
	}
	edited := mustRead(t, asJSON(t, earlier))
	edited.Curves[0].Points[0].Latency++
	if err := earlier.Merge(edited); err == nil {
		t.Error("parts that disagree were merged")
	}
}

// The digest is that which earlier releases give this plan. With another, their files could not be resumed.
func TestTheDigestStays(t *testing.T) {
	if got := smallPlan().digest(); got != "sbcb0c84bb827d34e" {
		t.Errorf("the digest is %s", got)
	}
}

// MIN carries 1/c of next-router traffic.
func TestSaturationOfMinimalRouting(t *testing.T) {
	plan := &Plan{
		Cases:     []Case{smallCase(sim.Minimal)},
		Loads:     []float64{0.1, 0.9},
		Seeds:     []uint64{1},
		Precision: 0.01,
	}
	plan.Cases[0].Config.Cycles = 8000
	s := mustRun(t, plan, Options{}).Curves[0].Saturation
	if s.Load < 0.24 || s.Above > 0.27 || s.Above-s.Load > 0.0101 {
		t.Errorf("saturates at %+v, want 0.25", s)
	}
}

func TestFindSaturationBracketsAnyLimit(t *testing.T) {
	for _, loads := range [][]float64{{0.3}, {0, 0.123, 0.5, 1}} {
		for limit := 0.003; limit < 1.01; limit += 0.0125 {
			s, _ := findSaturation(loads, 0.02, func(load float64) (bool, error) { return load <= limit, nil })
			brackets := s.Load <= limit && limit < s.Above && s.Above-s.Load <= 0.0201
			if limit >= 1 {
				brackets = *s == Saturation{Load: 1}
			}
			if !brackets {
				t.Errorf("a limit of %v was found as %+v", limit, s)
			}
		}
	}
}

// The quantiles are those of any table of Student's t: 12.706 and 2.776.
func TestEstimate(t *testing.T) {
	for _, c := range []struct {
		samples  []float64
		mean, ci float64
	}{
		{[]float64{1, 2, 3, 4, 5}, 3, 1.96},
		{[]float64{10, absent, 12}, 11, 12.7},
		{[]float64{0.1, 0.1, 0.1}, 0.1, 0},
		{[]float64{123456789}, 123456789, 0},
		{[]float64{absent}, 0, 0},
	} {
		mean, ci := estimate(c.samples)
		if mean != c.mean || ci != c.ci {
			t.Errorf("%v: %v ± %v, want %v ± %v", c.samples, mean, ci, c.mean, c.ci)
		}
	}
}

func TestBadPlansAreRefusedBeforeTheWork(t *testing.T) {
	for want, change := range map[string]func(*Plan){
		"no cases":          func(p *Plan) { p.Cases = nil },
		"no loads":          func(p *Plan) { p.Loads = nil },
		"stands twice":      func(p *Plan) { p.Seeds = []uint64{4, 4} },
		"from 0 to 1":       func(p *Plan) { p.Loads[2] = math.NaN() },
		"must rise":         func(p *Plan) { p.Loads[2] = 0.2 },
		"precision":         func(p *Plan) { p.Precision = -1 },
		"ugal on 4 routers": func(p *Plan) { p.Cases[1].Config.Traffic = "sideways" },
	} {
		plan := smallPlan()
		change(plan)
		if r, err := Run(t.Context(), plan, Options{}); r != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s and no results", err, want)
		}
	}
}
