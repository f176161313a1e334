package sweep

import "slices"

// Figures are what a run measures. Those without a comment are as in sim.Result.
type Figures struct {
	Offered        float64 `json:"offered"`
	Accepted       float64 `json:"accepted"`
	AcceptedMin    float64 `json:"accepted_min"`
	Latency        float64 `json:"latency"`
	NetworkLatency float64 `json:"network_latency"`
	LatencyP50     float64 `json:"latency_p50"`
	LatencyP99     float64 `json:"latency_p99"`
	LatencyP999    float64 `json:"latency_p999"`
	Hops           float64 `json:"hops"`
	DetourShare    float64 `json:"detour_share"`
	IllegalShare   float64 `json:"illegal_share"`
	ChannelLoadMax float64 `json:"channel_load_max"`
	BufferInUse    float64 `json:"buffer_in_use"`  // mean credits in use on a channel, over all its lanes
	BufferWaiting  float64 `json:"buffer_waiting"` // mean flits held up behind a channel
	Completion     float64 `json:"completion"`     // of the runs whose Workload finished
	DeadlockCycle  float64 `json:"deadlock_cycle"` // of the runs that deadlocked
}

// figure is one of the Figures, under its name in JSON and CSV.
type figure struct {
	name  string
	value *float64
}

func (f *Figures) list() []figure {
	return []figure{
		{name: "offered", value: &f.Offered},
		{name: "accepted", value: &f.Accepted},
		{name: "accepted_min", value: &f.AcceptedMin},
		{name: "latency", value: &f.Latency},
		{name: "network_latency", value: &f.NetworkLatency},
		{name: "latency_p50", value: &f.LatencyP50},
		{name: "latency_p99", value: &f.LatencyP99},
		{name: "latency_p999", value: &f.LatencyP999},
		{name: "hops", value: &f.Hops},
		{name: "detour_share", value: &f.DetourShare},
		{name: "illegal_share", value: &f.IllegalShare},
		{name: "channel_load_max", value: &f.ChannelLoadMax},
		{name: "buffer_in_use", value: &f.BufferInUse},
		{name: "buffer_waiting", value: &f.BufferWaiting},
		{name: "completion", value: &f.Completion},
		{name: "deadlock_cycle", value: &f.DeadlockCycle},
	}
}

// FigureNames lists the [Figures] by their names in JSON and CSV, which [Point.Figure] takes.
func FigureNames() []string {
	var names []string
	for _, figure := range new(Figures).list() {
		names = append(names, figure.name)
	}
	return names
}

// Figure is the mean of a named figure, and the half-width of its confidence
// interval or 0. It is not ok if the name is unknown, or no run has the figure.
func (p Point) Figure(name string) (mean, ci float64, ok bool) {
	means := p.Figures.list()
	i := slices.IndexFunc(means, func(f figure) bool { return f.name == name })
	switch {
	case i < 0:
		return 0, 0, false
	case name == "completion" && p.Completion == 0:
		return 0, 0, false
	case name == "deadlock_cycle" && p.Deadlocked == 0:
		return 0, 0, false
	}
	if p.CI != nil {
		ci = *p.CI.list()[i].value
	}
	return *means[i].value, ci, true
}
