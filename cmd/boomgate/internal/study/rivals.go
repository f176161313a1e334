package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/analysis/sweepplan"
	"github.com/boomgate/boomgate/internal/report/chart"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

// Contest is one network under one traffic at load 1. The first entry is that of leased credits.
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

// Throughput is what the mean source and the worst one deliver with so much memory.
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

// rival is a scheme in a contest.
type rival struct {
	name, routing string
	mostLanes     int // 0 for the routing's usual number
	ofc           sim.OFC
	sharedBuffer  bool // its lanes share the memory, and do not each get a part
}

// comparison is one sweep: a network, and the rivals to run on it. It gives a Contest for each traffic.
type comparison struct {
	file                  string
	network, quickNetwork string
	hosts                 int // on each router
	memory                int // see Contest.Memory
	traffic               []sim.Pattern
	rivals                []rival
	// mayDeadlock lists the routings that are not safe on this network.
	// On a Dragonfly, BookSim's lanes for UGAL have cycles.
	mayDeadlock []string
}

var usualRivals = []rival{
	{name: "leased", routing: brinr, ofc: sim.Leased},
	{name: ugal, routing: ugal},
	{name: twoLane, routing: twoLane},
	{name: "two-lane, shared", routing: twoLane, sharedBuffer: true},
}

var comparisons = []comparison{
	{
		file:         "fullmesh",
		network:      "fullmesh:32",
		quickNetwork: "fullmesh:4",
		hosts:        32,
		memory:       48,
		traffic:      []sim.Pattern{worstTraffic, uniformTraffic},
		rivals: slices.Concat(usualRivals, []rival{
			{name: "tera", routing: "tera"},
			{name: "dynamic OFC", routing: brinr, ofc: sim.Dynamic},
		}),
	},
	{
		file:         "hyperx",
		network:      "hyperx:8x8",
		quickNetwork: "hyperx:3x3",
		hosts:        8,
		memory:       48,
		traffic:      []sim.Pattern{"neighbor", uniformTraffic},
		rivals:       usualRivals,
	},
	{
		file:         "dragonfly",
		network:      "dragonfly:8,4",
		quickNetwork: "dragonfly:3,1",
		hosts:        4,
		memory:       96,
		traffic:      []sim.Pattern{sim.NextRouter, uniformTraffic},
		rivals:       usualRivals,
		mayDeadlock:  []string{ugal},
	},
	{
		file:         "dragonfly-groups",
		network:      "dragonfly:8,4",
		quickNetwork: "dragonfly:3,1",
		hosts:        4,
		memory:       144,
		traffic:      []sim.Pattern{"next-group"},
		rivals: []rival{
			{name: "leased", routing: brinr, mostLanes: 3, ofc: sim.Leased},
			{name: ugal, routing: ugal},
			{name: twoLane, routing: twoLane, mostLanes: 6},
			{name: "two-lane, shared", routing: twoLane, mostLanes: 6, sharedBuffer: true},
			{name: valiant, routing: valiant, mostLanes: 4},
		},
		mayDeadlock: []string{ugal},
	},
}

// compareRivals runs every comparison, and plots them.
func (s *study) compareRivals(ctx context.Context) error {
	for _, c := range comparisons {
		if err := s.compare(ctx, c.sized(s.Quick)); err != nil {
			return err
		}
	}

	all := &chart.Figure{Title: "Throughput at load 1 against memory", Columns: 2}
	for _, c := range s.report.Contests {
		worstSource := c.panel("accepted, worst source", func(t Throughput) float64 { return t.AcceptedMin })
		mean := c.panel("accepted, mean", func(t Throughput) float64 { return t.Accepted })
		all.Panels = append(all.Panels, worstSource, mean)
	}
	headline := &chart.Figure{
		Title:   "One lane with leased credits, and its rivals on the same memory",
		Columns: 1,
		Panels:  all.Panels[:1],
	}
	if err := s.savePlot(ctx, "headline", headline); err != nil {
		return err
	}
	return s.savePlot(ctx, "rivals", all)
}

// sizedComparison is a comparison as the full study runs it, or as the quick one does.
type sizedComparison struct {
	comparison
	memories       []int // the summary shows Contest.Memory and twice that, so both are among them
	warmup, cycles int
}

func (c comparison) sized(quick bool) sizedComparison {
	m := c.memory
	if quick {
		c.network = c.quickNetwork
		c.hosts = 3
		return sizedComparison{comparison: c, memories: []int{m, 2 * m}, warmup: 200, cycles: 200}
	}
	memories := []int{m / 2, m * 3 / 4, m, m * 3 / 2, m * 2, m * 3, m * 4}
	return sizedComparison{comparison: c, memories: memories, warmup: 1500, cycles: 1500}
}

func (s *study) compare(ctx context.Context, c sizedComparison) error {
	var plan *sweep.Plan
	var cases []sweep.Case
	lanes := make([]int, len(c.rivals))
	for i, r := range c.rivals {
		var err error
		plan, lanes[i], err = c.planFor(ctx, r)
		if err != nil {
			return err
		}
		cases = append(cases, plan.Cases...)
	}
	plan.Cases = cases // the rivals' plans differ in nothing else

	curves, err := s.measure(ctx, "rivals-"+c.file, plan, c.mayDeadlock...)
	if err != nil {
		return err
	}
	s.report.Contests = append(s.report.Contests, c.contests(curves, lanes)...)
	return nil
}

// planFor plans one rival's runs, and tells how many lanes it takes.
func (c sizedComparison) planFor(ctx context.Context, r rival) (*sweep.Plan, int, error) {
	design, err := boomgate.Load(ctx, []string{c.network}, boomgate.ReadOptions{
		Routing: r.routing,
		Hosts:   c.hosts,
		Lanes:   r.mostLanes,
	})
	if err != nil {
		return nil, 0, err
	}
	lanes := design.Routing.Lanes()

	o := sweepplan.Options{
		Base:    sim.Defaults(),
		Designs: []sweepplan.NamedDesign{{Name: r.routing, Design: design.Design}},
		Traffic: c.traffic,
		Loads:   []float64{1},
	}
	o.Base.Warmup = c.warmup
	o.Base.Cycles = c.cycles
	o.Base.OFC = r.ofc
	o.Base.SharedBuffer = r.sharedBuffer
	for _, memory := range c.memories {
		buffer := memory / lanes
		if r.sharedBuffer {
			buffer = memory
		}
		o.Buffers = append(o.Buffers, buffer)
	}
	plan, err := sweepplan.New(ctx, o)
	return plan, lanes, err
}

// contests sorts out the curves, which come by rival, then by memory, and then by traffic.
func (c sizedComparison) contests(curves []sweep.Curve, lanes []int) []Contest {
	var contests []Contest
	for t, traffic := range c.traffic {
		contest := Contest{Network: c.network, Hosts: c.hosts, Traffic: traffic, Memory: c.memory}
		for r, rival := range c.rivals {
			entry := Entry{Scheme: rival.name, Lanes: lanes[r]}
			for m, memory := range c.memories {
				curve := curves[(r*len(c.memories)+m)*len(c.traffic)+t]
				p := curve.Points[0]
				entry.Points = append(entry.Points, Throughput{
					Memory:      memory,
					Accepted:    p.Accepted,
					AcceptedMin: p.AcceptedMin,
					Deadlocked:  p.Deadlocked > 0,
				})
			}
			contest.Entries = append(contest.Entries, entry)
		}
		contests = append(contests, contest)
	}
	return contests
}

// panel plots a figure against memory. It leaves out the runs that deadlocked.
func (c Contest) panel(label string, figure func(Throughput) float64) chart.Panel {
	panel := chart.Panel{
		Title: fmt.Sprintf("%s, %d hosts a router, %s traffic", c.Network, c.Hosts, c.Traffic),
		X:     chart.Axis{Label: memoryLabel},
		Y:     chart.Axis{Label: label},
	}
	for _, e := range c.Entries {
		series := chart.Series{Name: e.Scheme}
		for _, p := range e.Points {
			if !p.Deadlocked {
				series.Points = append(series.Points, chart.Point{X: float64(p.Memory), Y: figure(p)})
			}
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}
