package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/report"
	"github.com/boomgate/boomgate/internal/report/chart"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

// Deadlock is how the runs of the unsafe routing ended under one detour rule.
type Deadlock struct {
	Detour     sim.Detour `json:"detour"`
	Runs       int        `json:"runs"`
	Deadlocked int        `json:"deadlocked"`
	Cycles     int        `json:"cycles"` // the length of a run
	// The least and the greatest mean time to deadlock, over the sizes of mesh and packet.
	Soonest float64 `json:"soonest"`
	Latest  float64 `json:"latest"`
}

// deadlocks times the unsafe routing at full load, on meshes of up to so many routers.
func (s *study) deadlocks(ctx context.Context, largest int) error {
	var curves []sweep.Curve
	for _, rule := range []sim.Detour{sim.Always, sim.Adaptive} {
		o := s.deadlockSweep(rule, largest)
		part, err := s.measure(ctx, fmt.Sprintf("deadlock-%s-%d", rule, largest), func(ctx context.Context) (*sweep.Plan, error) { return boomgate.PlanSweep(ctx, o) })
		if err != nil {
			return err
		}
		d := tally(part)
		s.Deadlock = append(s.Deadlock, d)
		if d.Deadlocked > 0 {
			curves = append(curves, part...)
		}
	}
	return s.draw(ctx, "deadlock", func() (*chart.Figure, error) { return deadlockFigure(curves) })
}

func (s *study) deadlockSweep(rule sim.Detour, largest int) boomgate.SweepOptions {
	o := boomgate.SweepOptions{
		Base:     sim.Defaults(),
		Routings: []string{unsafe},
		Traffic:  []sim.Pattern{sim.Uniform},
		Loads:    []float64{1},
		Routers:  slices.DeleteFunc([]int{4, 6, 8, 12, 16, 24, 32}, func(routers int) bool { return routers > largest }),
		Packets:  []int{1, 2, 4, 8, 16},
		Seeds:    seeds(20),
		Fit: func(c *sim.Config) error {
			c.Terminals = c.Routers
			return nil
		},
	}
	o.Base.Detour = rule
	o.Base.Warmup = 0
	o.Base.Cycles = 20_000
	if rule == sim.Adaptive {
		// These runs mostly last to the end, so there are fewer. Under next-router traffic most packets detour.
		o.Routers = slices.DeleteFunc(o.Routers, func(routers int) bool { return routers != 8 && routers != 32 })
		o.Packets, o.Seeds, o.Traffic, o.Base.Cycles = []int{1, 4, 16}, seeds(2), []sim.Pattern{sim.Uniform, sim.NextRouter}, 10_000
	}
	if s.Options.Quick {
		o.Packets, o.Seeds, o.Base.Cycles = []int{1, 8}, seeds(2), 1000
	}
	return o
}

func tally(curves []sweep.Curve) Deadlock {
	d := Deadlock{Detour: curves[0].Detour, Cycles: curves[0].Cycles}
	var times []float64
	for _, c := range curves {
		p := c.Points[0]
		d.Runs = d.Runs + p.Seeds
		d.Deadlocked = d.Deadlocked + p.Deadlocked
		if p.Deadlocked > 0 {
			times = append(times, p.DeadlockCycle)
		}
	}
	if len(times) > 0 {
		d.Soonest, d.Latest = slices.Min(times), slices.Max(times)
	}
	return d
}

func deadlockFigure(curves []sweep.Curve) (*chart.Figure, error) {
	return report.Plot(curves, report.View{X: "routers", Y: []string{"deadlock_cycle"}})
}
