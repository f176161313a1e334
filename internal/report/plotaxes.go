package report

import "github.com/boomgate/boomgate/sim/sweep"

// loadAxis is the View.X that plots against the offered load. Any other is one of the dimensions.
const loadAxis = "load"

// dimension is a setting that can lie along the horizontal axis.
type dimension struct {
	name, label string
	of          func(*sweep.Setting) *int
}

var dimensions = []dimension{
	{name: "buffer", label: "buffer (flits a lane)", of: func(s *sweep.Setting) *int { return &s.Buffer }},
	{name: "packet", label: "packet (flits)", of: func(s *sweep.Setting) *int { return &s.Packet }},
	{name: "routers", label: "routers", of: func(s *sweep.Setting) *int { return &s.Routers }},
	{name: "terminals", label: "terminals on a router", of: func(s *sweep.Setting) *int { return &s.Terminals }},
	{name: "link-latency", label: "link latency (cycles)", of: func(s *sweep.Setting) *int { return &s.LinkLatency }},
}

// XNames lists what can lie along the horizontal axis.
func XNames() []string {
	names := []string{loadAxis}
	for _, d := range dimensions {
		names = append(names, d.name)
	}
	return names
}

// dimension is the setting along X, if that is one.
func (v View) dimension() (dimension, bool) {
	for _, d := range dimensions {
		if d.name == v.X {
			return d, true
		}
	}
	return dimension{}, false
}

// figureLabels are the titles of the vertical axis, for each of sweep.FigureNames.
var figureLabels = map[string]string{
	"offered":          "offered (flits a terminal a cycle)",
	"accepted":         "accepted (flits a terminal a cycle)",
	"accepted_min":     "accepted, worst source",
	"latency":          "mean latency (cycles)",
	"network_latency":  "mean latency in the network (cycles)",
	"latency_p50":      "median latency (cycles)",
	"latency_p99":      "99th percentile of latency (cycles)",
	"latency_p999":     "99.9th percentile of latency (cycles)",
	"hops":             "mean hops",
	"detour_share":     "share of detours",
	"illegal_share":    "share of illegal detours",
	"channel_load_max": "load of the busiest channel",
	"buffer_in_use":    "credits in use on a channel",
	"buffer_waiting":   "flits waiting behind a channel",
	"completion":       "completion time (cycles)",
	"deadlock_cycle":   "cycles to deadlock",
}

// withDefaults fills in what the view leaves empty.
func (v View) withDefaults(curves []sweep.Curve) View {
	if v.X == "" {
		v.X = defaultX(curves)
	}
	if len(v.Y) > 0 {
		return v
	}

	runsToCompletion := curves[0].Cycles == 0
	switch {
	case runsToCompletion:
		v.Y = []string{"completion"}
	case v.X == loadAxis:
		v.Y = []string{"latency", "accepted"}
	default:
		v.Y = []string{"accepted", "accepted_min"}
	}
	return v
}

// defaultX is the load if that varies, and else the setting that varies most. It is empty if nothing does.
func defaultX(curves []sweep.Curve) string {
	loads := map[float64]bool{}
	for _, c := range curves {
		for _, p := range c.Points {
			loads[p.Load] = true
		}
	}
	if len(loads) > 1 {
		return loadAxis
	}

	name := ""
	most := 1
	for _, d := range dimensions {
		values := map[int]bool{}
		for _, c := range curves {
			values[*d.of(&c.Setting)] = true
		}
		if len(values) > most {
			name = d.name
			most = len(values)
		}
	}
	return name
}
