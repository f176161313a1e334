// Package study repeats the evaluation of the BoomGate paper in the simulator,
// draws its plots, and tests its claims against the results. It also sets leased
// credits against their rivals at equal memory.
package study

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/cmd/boomgate/internal/sweepfile"
	"github.com/boomgate/boomgate/internal/report/chart"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim/sweep"
)

// Options say how much of the study to run, and where its files go.
type Options struct {
	Folder  string
	Routers []int // some of 8 and 32; empty for both
	Quick   bool  // 8 routers, few points and short runs: it shows the files, and little else
	Fresh   bool  // replace the results in the folder, and do not go on from them
	PNG     bool  // in place of SVG
	Workers int
	// Progress, if set, is told how far each sweep is.
	Progress func(sweep string, done, tasks int)
}

// Report is what the study found.
type Report struct {
	Quick    bool       `json:"quick"`
	Networks []Network  `json:"networks"`
	Contests []Contest  `json:"rivals,omitempty"`
	Deadlock []Deadlock `json:"unsafe"`
	Plots    []string   `json:"plots"`
}

// Network is the findings at one size, with as many terminals on a router as there are routers.
type Network struct {
	Routers      int          `json:"routers"`
	Buffer       int          `json:"buffer"` // flits a lane
	Standings    []Standing   `json:"schemes"`
	Claims       []Claim      `json:"claims"`
	Applications []Completion `json:"applications"`
}

// scale is the settings at one size.
type scale struct {
	routers, buffer, seeds int
	warmup, cycles         int
	precision              float64
	uniformLoads           []float64
	worstLoads             []float64
	packets                []int
	totalBuffers           []int // flits behind a channel, over all its lanes
	shrink                 int64 // divides the applications' messages
}

var (
	fullScales = []scale{{
		routers:      8,
		buffer:       128,
		seeds:        5,
		warmup:       2000,
		cycles:       4000,
		precision:    0.01,
		shrink:       1,
		uniformLoads: []float64{0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1},
		worstLoads:   []float64{0.02, 0.1, 0.2, 0.3, 0.35, 0.4, 0.45, 0.5, 1},
		packets:      []int{1, 2, 4, 8, 16},
		totalBuffers: []int{32, 64, 96, 128, 256, 512},
	}, {
		// A run of 1,024 terminals averages over so many packets that one seed serves.
		routers:      32,
		buffer:       512,
		seeds:        1,
		warmup:       2000,
		cycles:       3000,
		precision:    0.01,
		shrink:       1,
		uniformLoads: []float64{0.05, 0.25, 0.45, 0.65, 0.8, 0.9, 0.96, 1},
		worstLoads:   []float64{0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.45, 0.5, 1},
		packets:      []int{1, 4, 16},
		totalBuffers: []int{32, 64, 128, 256, 512, 1024},
	}}
	quickScale = scale{
		routers:      8,
		buffer:       128,
		seeds:        1,
		warmup:       200,
		cycles:       400,
		precision:    0.05,
		shrink:       32,
		uniformLoads: []float64{0.3, 0.9, 1},
		worstLoads:   []float64{0.1, 0.3, 1},
		packets:      []int{1, 8},
		totalBuffers: []int{64, 256},
	}
)

func (o Options) scales() (scales []scale, err error) {
	if o.Quick {
		scales = []scale{quickScale}
	} else {
		scales = slices.Clone(fullScales)
	}
	var sizes []int
	for _, s := range scales {
		sizes = append(sizes, s.routers)
	}
	for _, routers := range o.Routers {
		if !slices.Contains(sizes, routers) {
			return nil, fmt.Errorf("this study has meshes of %v routers, not %d; `boomgate sweep` takes any", sizes, routers)
		}
	}
	return slices.DeleteFunc(scales, func(s scale) bool { return len(o.Routers) > 0 && !slices.Contains(o.Routers, s.routers) }), nil
}

type study struct {
	Options
	Report
}

// Run runs the study's sweeps, each into a file of the folder from which it can resume.
func Run(ctx context.Context, o Options) (*Report, error) {
	scales, err := o.scales()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.Folder, 0o777); err != nil {
		return nil, err
	}
	s := &study{Options: o, Report: Report{Quick: o.Quick}}
	for _, scale := range scales {
		if err := s.network(ctx, scale); err != nil {
			return nil, err
		}
	}
	if len(o.Routers) == 0 || slices.Contains(o.Routers, 32) {
		if err := s.contests(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.deadlocks(ctx, scales[len(scales)-1].routers); err != nil {
		return nil, err
	}
	return &s.Report, nil
}

func (s *study) network(ctx context.Context, scale scale) error {
	ranks, err := numbering.Generate(ctx, mesh.Spec{Routers: scale.routers}, numbering.Options{Goal: mesh.Pair, Seed: 1})
	if err != nil {
		return err
	}
	table, err := route.FromNumbering(ranks, nil)
	if err != nil {
		return err
	}
	e := experiments{scale: scale, pairTable: boomgate.NamedDesign{Name: pair, Design: boomgate.DesignOf(table)}}
	var m measured
	for _, part := range []struct {
		name   string
		plan   func(context.Context) (*sweep.Plan, error)
		curves *[]sweep.Curve
	}{
		{name: "uniform", plan: e.uniform, curves: &m.uniform}, {
			name:   "worst-case",
			plan:   e.worstCase,
			curves: &m.worstCase,
		}, {
			name:   "packets",
			plan:   e.packetSizes,
			curves: &m.packets,
		},
		{name: "buffers", plan: e.bufferSizes, curves: &m.buffers}, {
			name:   "applications",
			plan:   e.applications,
			curves: &m.applications,
		},
	} {
		*part.curves, err = s.measure(ctx, fmt.Sprintf("%s-%d", part.name, scale.routers), part.plan)
		if err != nil {
			return err
		}
	}
	standings := m.standings()
	s.Networks = append(s.Networks, Network{
		Routers:      scale.routers,
		Buffer:       scale.buffer,
		Standings:    standings,
		Claims:       testClaims(standings),
		Applications: m.completions(),
	})
	for _, p := range m.plots() {
		if err := s.draw(ctx, fmt.Sprintf("%s-%d", p.name, scale.routers), p.figure); err != nil {
			return err
		}
	}
	return nil
}

func (s *study) measure(ctx context.Context, name string, makePlan func(context.Context) (*sweep.Plan, error)) ([]sweep.Curve, error) {
	plan, err := makePlan(ctx)
	if err != nil {
		return nil, err
	}
	file := sweepfile.File{Path: filepath.Join(s.Folder, name+".csv"), Fresh: s.Fresh}
	results, err := file.Run(ctx, plan, sweep.Options{Workers: s.Workers, Progress: func(_ *sweep.Results, done, tasks int) error {
		if s.Progress != nil {
			s.Progress(name, done, tasks)
		}
		return nil
	}})
	if err != nil {
		return nil, err
	}
	for _, c := range results.Curves {
		// On a Dragonfly, BookSim's lanes for UGAL have cycles.
		if c.Routing != unsafe && !(c.Routing == ugal && strings.Contains(name, "dragonfly")) && slices.ContainsFunc(c.Points, func(p sweep.Point) bool { return p.Deadlocked+p.Lossy > 0 }) {
			return nil, fmt.Errorf("%s: %s deadlocked or lost packets, which is a fault in boomgate", file.Path, schemeOf(c.Setting))
		}
	}
	return results.Curves, nil
}

func (s *study) draw(ctx context.Context, name string, figure func() (*chart.Figure, error)) error {
	f, err := figure()
	if err != nil {
		return err
	}
	path := filepath.Join(s.Folder, name+".svg")
	if s.PNG {
		path = filepath.Join(s.Folder, name+".png")
	}
	s.Plots = append(s.Plots, path)
	return f.Save(ctx, path)
}
