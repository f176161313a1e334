package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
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

// latencyRange is how many times the least latency its axis shows against load.
const latencyRange = 8

// View chooses the axes of a sweep's plot. What is left empty is chosen to suit the sweep.
type View struct {
	X string   // one of XNames
	Y []string // of sweep.FigureNames; each gets a column of panels
}

// dimension is a setting that can lie along an axis.
type dimension struct {
	name, label string
	of          func(*sweep.Setting) *int
}

const load = "load"

var dimensions = []dimension{
	{name: "buffer", label: "buffer (flits a lane)", of: func(s *sweep.Setting) *int { return &s.Buffer }},
	{name: "packet", label: "packet (flits)", of: func(s *sweep.Setting) *int { return &s.Packet }},
	{name: "routers", label: "routers", of: func(s *sweep.Setting) *int { return &s.Routers }},
	{name: "terminals", label: "terminals on a router", of: func(s *sweep.Setting) *int { return &s.Terminals }},
	{name: "link-latency", label: "link latency (cycles)", of: func(s *sweep.Setting) *int { return &s.LinkLatency }},
}

// XNames lists what can lie along the horizontal axis.
func XNames() []string {
	names := []string{load}
	for _, d := range dimensions {
		names = append(names, d.name)
	}
	return names
}

var labels = map[string]string{
	"offered": "offered (flits a terminal a cycle)", "accepted": "accepted (flits a terminal a cycle)", "accepted_min": "accepted, worst source",
	"latency": "mean latency (cycles)", "network_latency": "mean latency in the network (cycles)", "latency_p50": "median latency (cycles)",
	"latency_p99": "99th percentile of latency (cycles)", "latency_p999": "99.9th percentile of latency (cycles)",
	"hops": "mean hops", "detour_share": "share of detours", "illegal_share": "share of illegal detours", "channel_load_max": "load of the busiest channel",
	"buffer_in_use": "credits in use on a channel", "buffer_waiting": "flits waiting behind a channel",
	"completion": "completion time (cycles)", "deadlock_cycle": "cycles to deadlock",
}

// Plot lays out the curves of a sweep: a row of panels for each traffic, and
// a line for each routing and whatever else differs. With no axis to draw
// along, it draws bars. The error bars are 95% confidence intervals.
func Plot(curves []sweep.Curve, v View) (*chart.Figure, error) {
	if len(curves) == 0 {
		return nil, errors.New("there are no results to plot")
	}
	v = v.suit(curves)
	shared, rows := v.arrange(curves)
	if slices.ContainsFunc(rows, func(r row) bool { return len(r.lines) > mostSeries }) || len(rows)*len(v.Y) > mostPanels {
		return nil, fmt.Errorf("a plot holds at most %d lines in each of %d panels, and this sweep needs more", mostSeries, mostPanels)
	}
	f := &chart.Figure{Title: shared, Columns: len(v.Y)}
	for _, row := range rows {
		for _, y := range v.Y {
			f.Panels = append(f.Panels, v.panel(row, y))
		}
	}
	if len(v.Y) == 1 && len(rows) > 1 {
		f.Columns = 2
	}
	return f, nil
}

func distinct[T cmp.Ordered](curves []sweep.Curve, of func(*sweep.Curve) []T) []T {
	seen := map[T]bool{}
	for i := range curves {
		for _, value := range of(&curves[i]) {
			seen[value] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

func (d dimension) values(curves []sweep.Curve) []int {
	return distinct(curves, func(c *sweep.Curve) []int { return []int{*d.of(&c.Setting)} })
}

func loadsOf(c *sweep.Curve) (loads []float64) {
	for _, p := range c.Points {
		loads = append(loads, p.Load)
	}
	return loads
}

// suit takes the load for X if it varies, and else the setting that varies most.
func (v View) suit(curves []sweep.Curve) View {
	if v.X == "" && len(distinct(curves, loadsOf)) > 1 {
		v.X = load
	}
	if v.X == "" {
		most := 1
		for _, d := range dimensions {
			if count := len(d.values(curves)); count > most {
				v.X, most = d.name, count
			}
		}
	}
	switch {
	case len(v.Y) > 0:
	case curves[0].Cycles == 0:
		v.Y = []string{"completion"}
	case v.X == load:
		v.Y = []string{"latency", "accepted"}
	default:
		v.Y = []string{"accepted", "accepted_min"}
	}
	return v
}

func (v View) dimension() (dimension, bool) {
	at := slices.IndexFunc(dimensions, func(d dimension) bool { return d.name == v.X })
	return dimensions[max(at, 0)], at >= 0
}

type row struct {
	traffic string
	lines   []*line
}

type line struct {
	key
	name   string
	xs     []float64
	points []sweep.Point
}

// key is what the points of a line share. What lies along X is −1.
type key struct {
	sweep.Setting
	load float64
}

// arrange sorts the points into lines, and the lines into rows.
func (v View) arrange(curves []sweep.Curve) (shared string, rows []row) {
	var all []*line
	byKey := map[key]*line{}
	square := !slices.ContainsFunc(curves, func(c sweep.Curve) bool { return c.Routers != c.Terminals })
	for _, c := range curves {
		for _, p := range c.Points {
			if p.Probe && v.X != load {
				continue
			}
			k, x := v.split(key{Setting: c.Setting, load: p.Load}, square)
			if byKey[k] == nil {
				byKey[k] = &line{key: k}
				all = append(all, byKey[k])
			}
			byKey[k].xs = append(byKey[k].xs, x)
			byKey[k].points = append(byKey[k].points, p)
		}
	}
	shared = name(all)
	for _, l := range all {
		at := slices.IndexFunc(rows, func(r row) bool { return r.traffic == l.Traffic })
		if at < 0 {
			at = len(rows)
			rows = append(rows, row{traffic: l.Traffic})
		}
		rows[at].lines = append(rows[at].lines, l)
	}
	return shared, rows
}

// split takes a point's X out of its key. On square meshes the terminals go with the routers.
func (v View) split(k key, square bool) (_ key, x float64) {
	if v.X == load {
		x, k.load = k.load, -1
	} else if d, ok := v.dimension(); ok {
		x = float64(*d.of(&k.Setting))
		*d.of(&k.Setting) = -1
		if square && min(k.Routers, k.Terminals) < 0 {
			k.Routers, k.Terminals = -1, -1
		}
	}
	return k, x
}

// name names the lines by what tells them apart, and returns what they share.
func name(all []*line) (shared string) {
	var settings []sweep.Setting
	for _, l := range all {
		s := l.Setting
		s.Traffic = "" // the panel's title says it
		settings = append(settings, s)
	}
	shared, names := sweep.Names(settings)
	oneLoad := !slices.ContainsFunc(all, func(l *line) bool { return l.load != all[0].load })
	for i, l := range all {
		l.name = names[i]
		if !oneLoad {
			l.name += fmt.Sprintf(", load %g", l.load)
		}
	}
	if oneLoad && len(all) > 0 && all[0].load > 0 {
		shared += fmt.Sprintf(", load %g", all[0].load)
	}
	return shared
}

func (v View) panel(r row, y string) chart.Panel {
	p := chart.Panel{Title: r.traffic, Y: chart.Axis{Label: cmp.Or(labels[y], y)}, Bars: v.X == ""}
	// Past saturation there is no steady state, and so no latency to draw.
	latency := strings.Contains(y, "latency")
	var xs, ys []float64
	for _, l := range r.lines {
		s := chart.Series{Name: l.name}
		for i, point := range l.points {
			if latency && !point.Stable() && v.X == load {
				s.Soars = true
				break
			}
			if mean, ci, ok := point.Figure(y); ok && !(latency && (!point.Stable() || mean == 0)) {
				s.Points = append(s.Points, chart.Point{X: l.xs[i], Y: mean, Error: ci})
				xs = append(xs, l.xs[i])
				ys = append(ys, mean)
			}
		}
		slices.SortStableFunc(s.Points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
		p.Series = append(p.Series, s)
	}
	p.Y.Log = y == "deadlock_cycle" && !p.Bars && spreadWidely(ys)
	if d, ok := v.dimension(); ok {
		p.X = chart.Axis{Label: d.label, Log: spreadWidely(xs)}
		return p
	}
	p.X.Label = "offered load (flits a terminal a cycle)"
	if latency && v.X == load && len(ys) > 0 {
		p.Y.Max = min(1.2*slices.Max(ys), latencyRange*slices.Min(ys))
	}
	return p
}

// spreadWidely reports whether values are better read on a logarithmic axis.
func spreadWidely(values []float64) bool {
	return len(values) > 0 && slices.Min(values) > 0 && slices.Max(values) >= 8*slices.Min(values)
}
