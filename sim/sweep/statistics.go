package sweep

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mathext"

	"github.com/boomgate/boomgate/sim"
)

// Figures are rounded to so many significant digits, so that files are short and alike on every machine.
const (
	meanDigits     = 6
	intervalDigits = 3
	quantileDigits = 5
)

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
		f.BufferInUse += lane.InUse
		f.BufferWaiting += lane.Waiting
	}
	if r.Deadlocked {
		f.Completion = absent
		f.DeadlockCycle = float64(r.Deadlock.Formed)
	}
	return f
}

// summarise makes one point of the runs of all seeds.
func summarise(runs []*sim.Result) Point {
	p := Point{Seeds: len(runs)}
	var ci Figures
	means := p.Figures.list()
	intervals := ci.list()

	samples := make([][]float64, len(means)) // by figure, then run
	for _, r := range runs {
		p.countEnding(r)
		measured := figuresOf(r)
		for i, figure := range measured.list() {
			samples[i] = append(samples[i], *figure.value)
		}
	}
	for i := range means {
		*means[i].value, *intervals[i].value = estimate(samples[i])
	}
	if len(runs) > 1 {
		p.CI = &ci
	}

	for lane := range runs[0].Lanes {
		var inUse []float64
		for _, r := range runs {
			inUse = append(inUse, r.Lanes[lane].InUse)
		}
		mean, _ := estimate(inUse)
		p.Lanes = append(p.Lanes, mean)
	}
	return p
}

func (p *Point) countEnding(r *sim.Result) {
	if r.Saturated {
		p.Saturated++
	}
	if r.Deadlocked {
		p.Deadlocked++
	}
	if r.Dropped > 0 {
		p.Lossy++
	}
}

// estimate is the mean of the samples that are not absent, and the half-width
// of its 95% confidence interval by Student's t.
func estimate(samples []float64) (mean, ci float64) {
	samples = slices.DeleteFunc(slices.Clone(samples), math.IsNaN)
	if len(samples) == 0 {
		return 0, 0
	}
	n := float64(len(samples))
	var sum float64
	for _, x := range samples {
		sum += x
	}
	mean = sum / n
	if slices.Min(samples) == slices.Max(samples) {
		return rounded(mean, meanDigits), 0
	}

	var squares float64
	for _, x := range samples {
		// The conversion keeps a compiler from fusing the product and the sum, as some would.
		squares += float64((x - mean) * (x - mean))
	}
	standardError := math.Sqrt(squares / (n - 1) / n)
	return rounded(mean, meanDigits), rounded(studentT(n-1)*standardError, intervalDigits)
}

// studentT is the value that |t| exceeds with probability 0.05.
func studentT(freedom float64) float64 {
	x := mathext.InvRegIncBeta(freedom/2, 0.5, 0.05)
	return rounded(math.Sqrt(freedom*(1-x)/x), quantileDigits)
}

// rounded keeps so many significant digits, and all before the decimal point.
func rounded(x float64, digits int) float64 {
	if x >= math.Pow10(digits) {
		return math.Round(x)
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return x
}
