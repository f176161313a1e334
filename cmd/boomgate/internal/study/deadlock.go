package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/analysis/sweepplan"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/report"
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

// timeDeadlocks runs the unsafe routing at full load, on meshes of up to so many routers.
func (s *study) timeDeadlocks(ctx context.Context, largest int) error {
	var deadlocking []sweep.Curve
	for _, rule := range []sim.Detour{enum.Always, enum.Adaptive} {
		plan, err := sweepplan.New(ctx, s.deadlockSweep(rule, largest))
		if err != nil {
			return err
		}
		curves, err := s.measure(ctx, fmt.Sprintf("deadlock-%s-%d", rule, largest), plan)
		if err != nil {
			return err
		}
		d := tallyDeadlocks(curves)
		s.report.Deadlock = append(s.report.Deadlock, d)
		if d.Deadlocked > 0 {
			deadlocking = append(deadlocking, curves...)
		}
	}

	figure, err := report.Plot(deadlocking, report.View{X: "routers", Y: []string{"deadlock_cycle"}})
	if err != nil {
		return err
	}
	return s.savePlot(ctx, "deadlock", figure)
}

func (s *study) deadlockSweep(rule sim.Detour, largest int) sweepplan.Options {
	o := sweepplan.Options{
		Base:     sim.Defaults(),
		Routings: []string{unsafe},
		Traffic:  []sim.Pattern{uniformTraffic},
		Loads:    []float64{1},
		Routers:  []int{4, 6, 8, 12, 16, 24, 32},
		Packets:  []int{1, 2, 4, 8, 16},
		Seeds:    firstSeeds(20),
		Fit: func(c *sim.Config) error {
			c.Terminals = c.Routers
			return nil
		},
	}
	o.Base.Detour = rule
	o.Base.Warmup = 0
	o.Base.Cycles = 20_000

	if rule == enum.Adaptive {
		// These runs mostly last to the end, so there are fewer. Under next-router traffic most packets detour.
		o.Routers = []int{8, 32}
		o.Packets = []int{1, 4, 16}
		o.Seeds = firstSeeds(2)
		o.Traffic = []sim.Pattern{uniformTraffic, sim.NextRouter}
		o.Base.Cycles = 10_000
	}
	if s.Quick {
		o.Packets = []int{1, 8}
		o.Seeds = firstSeeds(2)
		o.Base.Cycles = 1000
	}
	o.Routers = slices.DeleteFunc(o.Routers, func(routers int) bool { return routers > largest })
	return o
}

// tallyDeadlocks sums up curves of one point each, under one detour rule.
func tallyDeadlocks(curves []sweep.Curve) Deadlock {
	d := Deadlock{Detour: curves[0].Detour, Cycles: curves[0].Cycles}
	var times []float64
	for _, c := range curves {
		p := c.Points[0]
		d.Runs += p.Seeds
		d.Deadlocked += p.Deadlocked
		if p.Deadlocked > 0 {
			times = append(times, p.DeadlockCycle)
		}
	}
	if len(times) > 0 {
		d.Soonest = slices.Min(times)
		d.Latest = slices.Max(times)
	}
	return d
}
