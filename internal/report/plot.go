package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/report/chart"
	"github.com/boomgate/boomgate/sim/sweep"
)

// Limits beyond which nobody could read a figure.
const (
	mostSeries = 44
	mostPanels = 24
)

const (
	// Against load, the latency axis ends a little above the highest latency, but at no more
	// than latencyRange times the least. Further up, the flat part of the curves could not be read.
	latencyHeadroom = 1.2
	latencyRange    = 8
	// logRange is the ratio of the largest value to the least from which an axis is logarithmic.
	logRange = 8
)

// View chooses the axes of a sweep's plot. What is left empty is chosen to suit the sweep.
type View struct {
	X string   // one of XNames
	Y []string // of sweep.FigureNames; each gets a column of panels
}

// Plot lays out the curves of a sweep: a row of panels for each traffic, and
// a line for each routing and whatever else differs. With no axis to draw
// along, it draws bars. The error bars are 95% confidence intervals.
func Plot(curves []sweep.Curve, v View) (*chart.Figure, error) {
	if len(curves) == 0 {
		return nil, errors.New("there are no results to plot")
	}
	v = v.withDefaults(curves)
	lines := v.lines(curves)
	shared := nameLines(lines)
	rows := byTraffic(lines)

	tooManyLines := slices.ContainsFunc(rows, func(r row) bool { return len(r.lines) > mostSeries })
	if tooManyLines || len(rows)*len(v.Y) > mostPanels {
		return nil, fmt.Errorf("a plot holds at most %d lines in each of %d panels, and this sweep needs more",
			mostSeries, mostPanels)
	}

	f := &chart.Figure{Title: shared, Columns: len(v.Y)}
	for _, row := range rows {
		for _, figure := range v.Y {
			f.Panels = append(f.Panels, v.panel(row, figure))
		}
	}
	if len(v.Y) == 1 && len(rows) > 1 {
		f.Columns = 2 // one would be too tall
	}
	return f, nil
}

func (v View) panel(r row, figure string) chart.Panel {
	p := chart.Panel{
		Title: r.traffic,
		X:     chart.Axis{Label: "offered load (flits a terminal a cycle)"},
		Y:     chart.Axis{Label: cmp.Or(figureLabels[figure], figure)},
		Bars:  v.X == "",
	}
	var xs, ys []float64
	for _, l := range r.lines {
		s := v.series(l, figure)
		p.Series = append(p.Series, s)
		for _, point := range s.Points {
			xs = append(xs, point.X)
			ys = append(ys, point.Y)
		}
	}

	if d, ok := v.dimension(); ok {
		p.X = chart.Axis{Label: d.label, Log: spreadWidely(xs)}
	}
	if figure == "deadlock_cycle" && !p.Bars {
		p.Y.Log = spreadWidely(ys)
	}
	if isLatency(figure) && v.X == loadAxis && len(ys) > 0 {
		p.Y.Max = min(latencyHeadroom*slices.Max(ys), latencyRange*slices.Min(ys))
	}
	return p
}

// series takes one figure from the points of a line.
// Past saturation there is no steady state, and so no latency to draw.
func (v View) series(l *line, figure string) chart.Series {
	s := chart.Series{Name: l.name}
	for i, point := range l.points {
		saturated := isLatency(figure) && !point.Stable()
		if saturated && v.X == loadAxis {
			s.Soars = true
			break
		}
		mean, ci, measured := point.Figure(figure)
		nothingArrived := isLatency(figure) && mean == 0
		if measured && !saturated && !nothingArrived {
			s.Points = append(s.Points, chart.Point{X: l.xs[i], Y: mean, Error: ci})
		}
	}
	slices.SortStableFunc(s.Points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
	return s
}

func isLatency(figure string) bool { return strings.Contains(figure, "latency") }

// spreadWidely reports whether values are better read on a logarithmic axis.
func spreadWidely(values []float64) bool {
	return len(values) > 0 && slices.Min(values) > 0 && slices.Max(values) >= logRange*slices.Min(values)
}
