package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/report/chart"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

// Contest is one network under one traffic at load 1. The first entry is ours.
type Contest struct {
	Network string      `json:"network"`
	Hosts   int         `json:"hosts"`
	Traffic sim.Pattern `json:"traffic"`
	// Memory is the flits behind a channel, over all lanes, at which the summary compares.
	Memory  int     `json:"memory"`
	Entries []Entry `json:"entries"`
}

// Entry is what one scheme delivers at each size of memory.
type Entry struct {
	Scheme string       `json:"scheme"`
	Lanes  int          `json:"lanes"`
	Points []Throughput `json:"points"`
}

// Throughput is the mean and the worst source's.
type Throughput struct {
	Memory      int     `json:"memory"`
	Accepted    float64 `json:"accepted"`
	AcceptedMin float64 `json:"accepted_min"`
	Deadlocked  bool    `json:"deadlock"`
}

// At is the point of so much memory.
func (e Entry) At(memory int) Throughput {
	return e.Points[slices.IndexFunc(e.Points, func(t Throughput) bool { return t.Memory == memory })]
}

// contender is a scheme. Lanes, unless 0, is the most that it may take.
type contender struct {
	name, routing string
	lanes         int
	ofc           sim.OFC
	shared        bool
}

// arena is a network, with the traffic and the schemes to try on it.
type arena struct {
	file, network, quickNetwork string
	hosts, memory               int
	traffic                     []sim.Pattern
	contenders                  []contender
}

var (
	usualContenders = []contender{{name: "leased", routing: brinr, ofc: sim.Leased}, {name: ugal, routing: ugal},
		{name: twoLane, routing: twoLane}, {name: "two-lane, shared", routing: twoLane, shared: true}}
	arenas = []arena{
		{
			file:         "fullmesh",
			network:      "fullmesh:32",
			quickNetwork: "fullmesh:4",
			hosts:        32,
			memory:       48,
			traffic:      []sim.Pattern{sim.Worst, sim.Uniform},
			contenders: append(slices.Clip(usualContenders), contender{name: "tera", routing: "tera"}, contender{
				name:    "dynamic OFC",
				routing: brinr,
				ofc:     sim.Dynamic,
			}),
		},
		{
			file:         "hyperx",
			network:      "hyperx:8x8",
			quickNetwork: "hyperx:3x3",
			hosts:        8,
			memory:       48,
			traffic:      []sim.Pattern{"neighbor", sim.Uniform},
			contenders:   usualContenders,
		},
		{
			file:         "dragonfly",
			network:      "dragonfly:8,4",
			quickNetwork: "dragonfly:3,1",
			hosts:        4,
			memory:       96,
			traffic:      []sim.Pattern{sim.NextRouter, sim.Uniform},
			contenders:   usualContenders,
		},
		{
			file:         "dragonfly-groups",
			network:      "dragonfly:8,4",
			quickNetwork: "dragonfly:3,1",
			hosts:        4,
			memory:       144,
			traffic:      []sim.Pattern{"next-group"},
			contenders: []contender{{
				name:    "leased",
				routing: brinr,
				lanes:   3,
				ofc:     sim.Leased,
				shared:  false,
			},
				{name: ugal, routing: ugal}, {name: twoLane, routing: twoLane, lanes: 6}, {
					name:    "two-lane, shared",
					routing: twoLane,
					lanes:   6,
					ofc:     "",
					shared:  true,
				}, {
					name:    valiant,
					routing: valiant,
					lanes:   4,
				}},
		},
	}
)

func (s *study) contests(ctx context.Context) error {
	for _, a := range arenas {
		memories := []int{a.memory / 2, a.memory * 3 / 4, a.memory, a.memory * 3 / 2, a.memory * 2, a.memory * 3, a.memory * 4}
		c := sim.Defaults()
		c.Warmup, c.Cycles = 1500, 1500
		if s.Options.Quick {
			a.network = a.quickNetwork
			a.hosts = 3
			memories = []int{a.memory, 2 * a.memory}
			c.Warmup = 200
			c.Cycles = 200
		}
		if err := s.contest(ctx, a, memories, c); err != nil {
			return err
		}
	}
	all := &chart.Figure{Title: "Throughput at load 1 against memory", Columns: 2}
	for _, c := range s.Contests {
		all.Panels = append(all.Panels, c.panel(true), c.panel(false))
	}
	headline := &chart.Figure{
		Title:   "One lane with leased credits, and its rivals on the same memory",
		Columns: 1,
		Panels:  all.Panels[:1],
	}
	if err := s.draw(ctx, "headline", func() (*chart.Figure, error) { return headline, nil }); err != nil {
		return err
	}
	return s.draw(ctx, "rivals", func() (*chart.Figure, error) { return all, nil })
}

func (s *study) contest(ctx context.Context, a arena, memories []int, base sim.Config) error {
	plan := &sweep.Plan{}
	lanes := map[string]int{}
	for _, c := range a.contenders {
		design, err := boomgate.Load(ctx, []string{a.network}, boomgate.ReadOptions{
			Routing: c.routing,
			Hosts:   a.hosts,
			Lanes:   c.lanes,
		})
		if err != nil {
			return err
		}
		o := boomgate.SweepOptions{
			Base:    base,
			Designs: []boomgate.NamedDesign{{Name: c.routing, Design: design}},
			Traffic: a.traffic,
			Loads:   []float64{1},
		}
		o.Base.OFC, o.Base.SharedBuffer, lanes[c.name] = c.ofc, c.shared, design.Routing.Lanes()
		for _, memory := range memories {
			if !c.shared {
				memory /= lanes[c.name]
			}
			o.Buffers = append(o.Buffers, memory)
		}
		own, err := boomgate.PlanSweep(ctx, o)
		if err != nil {
			return err
		}
		own.Cases, plan = append(plan.Cases, own.Cases...), own
	}
	curves, err := s.measure(ctx, "rivals-"+a.file, func(context.Context) (*sweep.Plan, error) { return plan, nil })
	if err != nil {
		return err
	}
	for t, traffic := range a.traffic {
		contest := Contest{Network: a.network, Hosts: a.hosts, Traffic: traffic, Memory: a.memory}
		for k, c := range a.contenders {
			entry := Entry{Scheme: c.name, Lanes: lanes[c.name]}
			for m, memory := range memories {
				p := curves[(k*len(memories)+m)*len(a.traffic)+t].Points[0]
				entry.Points = append(entry.Points, Throughput{
					Memory:      memory,
					Accepted:    p.Accepted,
					AcceptedMin: p.AcceptedMin,
					Deadlocked:  p.Deadlocked > 0,
				})
			}
			contest.Entries = append(contest.Entries, entry)
		}
		s.Contests = append(s.Contests, contest)
	}
	return nil
}

func (c Contest) panel(worst bool) chart.Panel {
	panel := chart.Panel{
		Title: fmt.Sprintf("%s, %d hosts a router, %s traffic", c.Network, c.Hosts, c.Traffic),
		X:     chart.Axis{Label: "buffer behind a channel, over all lanes (flits)"},
		Y:     chart.Axis{Label: map[bool]string{true: "accepted, worst source", false: "accepted, mean"}[worst]},
	}
	for _, e := range c.Entries {
		series := chart.Series{Name: e.Scheme}
		for _, p := range e.Points {
			if !p.Deadlocked {
				series.Points = append(series.Points, chart.Point{X: float64(p.Memory), Y: map[bool]float64{true: p.AcceptedMin, false: p.Accepted}[worst]})
			}
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}
