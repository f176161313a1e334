package sweep

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mathext"

	"github.com/boomgate/boomgate/sim"
)

// Figures mean what the fields of sim.Result do.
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

// absent is a figure that a run does not have.
var absent = math.NaN()

func figuresOf(r *sim.Result) Figures {
	f := Figures{
		Offered:        r.Offered,
		Accepted:       r.Accepted,
		AcceptedMin:    r.AcceptedMin,
		Latency:        r.Latency,
		NetworkLatency: r.NetworkLatency,
		LatencyP50:     float64(r.LatencyP50),
		LatencyP99:     float64(r.LatencyP99),
		LatencyP999:    float64(r.LatencyP999),
		Hops:           r.Hops,
		DetourShare:    r.DetourShare,
		IllegalShare:   r.IllegalShare,
		ChannelLoadMax: r.ChannelLoadMax,
		Completion:     float64(r.Completion),
		DeadlockCycle:  absent,
	}
	for _, lane := range r.Lanes {
		f.BufferInUse = f.BufferInUse + lane.InUse
		f.BufferWaiting = f.BufferWaiting + lane.Waiting
	}
	if r.Deadlocked {
		f.Completion = absent
		f.DeadlockCycle = float64(r.Deadlock.Formed)
	}
	return f
}

// field is a value of a row, under its name in JSON and CSV.
type field struct {
	name  string
	value any // a pointer
}

func (f *Figures) fields() []field {
	return []field{
		{name: "offered", value: &f.Offered}, {name: "accepted", value: &f.Accepted}, {name: "accepted_min", value: &f.AcceptedMin},
		{name: "latency", value: &f.Latency}, {name: "network_latency", value: &f.NetworkLatency},
		{name: "latency_p50", value: &f.LatencyP50}, {name: "latency_p99", value: &f.LatencyP99}, {name: "latency_p999", value: &f.LatencyP999},
		{name: "hops", value: &f.Hops}, {name: "detour_share", value: &f.DetourShare}, {name: "illegal_share", value: &f.IllegalShare},
		{name: "channel_load_max", value: &f.ChannelLoadMax}, {name: "buffer_in_use", value: &f.BufferInUse}, {name: "buffer_waiting", value: &f.BufferWaiting},
		{name: "completion", value: &f.Completion}, {name: "deadlock_cycle", value: &f.DeadlockCycle},
	}
}

func (f *Figures) at(i int) *float64 { return f.fields()[i].value.(*float64) }

// FigureNames lists the Figures by their names in JSON and CSV.
func FigureNames() (names []string) {
	for _, f := range new(Figures).fields() {
		names = append(names, f.name)
	}
	return names
}

// Figure is the mean of a named figure, and the half-width of its confidence
// interval or 0. It is not ok if the name is unknown, or no run has the figure.
func (p Point) Figure(name string) (mean, ci float64, ok bool) {
	i := slices.Index(FigureNames(), name)
	if i < 0 || name == "completion" && p.Completion == 0 || name == "deadlock_cycle" && p.Deadlocked == 0 {
		return 0, 0, false
	}
	if p.CI != nil {
		ci = *p.CI.at(i)
	}
	return *p.at(i), ci, true
}

// summarise makes one point of the runs of all seeds.
func summarise(runs []*sim.Result) Point {
	p := Point{Seeds: len(runs)}
	figures := make([]Figures, len(runs))
	for i, r := range runs {
		figures[i] = figuresOf(r)
		p.Saturated, p.Deadlocked, p.Lossy = p.Saturated+one(r.Saturated), p.Deadlocked+one(r.Deadlocked), p.Lossy+one(r.Dropped > 0)
	}
	var ci Figures
	for k := range FigureNames() {
		*p.at(k), *ci.at(k) = estimate(len(runs), func(i int) float64 { return *figures[i].at(k) })
	}
	if len(runs) > 1 {
		p.CI = &ci
	}
	for k := range runs[0].Lanes {
		mean, _ := estimate(len(runs), func(i int) float64 { return runs[i].Lanes[k].InUse })
		p.Lanes = append(p.Lanes, mean)
	}
	return p
}

func one(when bool) int {
	if when {
		return 1
	}
	return 0
}

// estimate is the mean of the samples that are not absent, and the half-width
// of its 95% confidence interval by Student's t.
func estimate(runs int, sample func(run int) float64) (mean, ci float64) {
	var samples []float64
	for run := range runs {
		if x := sample(run); !math.IsNaN(x) {
			samples, mean = append(samples, x), mean+x
		}
	}
	n := float64(len(samples))
	if n < 2 || slices.Min(samples) == slices.Max(samples) {
		return rounded(mean/max(n, 1), 6), 0
	}
	mean /= n
	var squares float64
	for _, x := range samples {
		// The conversion keeps a compiler from fusing the product and the sum, as some would.
		squares += float64((x - mean) * (x - mean))
	}
	return rounded(mean, 6), rounded(studentT(n-1)*math.Sqrt(squares/(n-1)/n), 3)
}

// studentT is the value that |t| exceeds with probability 0.05.
func studentT(freedom float64) float64 {
	x := mathext.InvRegIncBeta(freedom/2, 0.5, 0.05)
	return rounded(math.Sqrt(freedom*(1-x)/x), 5)
}

// rounded keeps so many significant digits, and all before the decimal point.
func rounded(x float64, digits int) float64 {
	if x >= math.Pow10(digits) {
		return math.Round(x)
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return x
}
