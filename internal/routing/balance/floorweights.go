package balance

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Bounds on the search for weights.
const (
	mostFloorWork    = 1 << 27 // channels looked at
	mostFloorPasses  = 512
	leastFloorPasses = 4 // the mean of fewer says too little
)

const (
	// heaviestBits makes 2¹⁶ the weight of the heaviest wire, where the lightest has 1.
	heaviestBits = 16
	// meanBits are the binary places to which each pass's weights are normalised.
	meanBits = 30
)

// raise searches for better weights, until the floor is within 1% of the best possible,
// or reaches a load that tables are known to have.
//
// It is the method of multiplicative weights. It routes all traffic again and again by the lightest paths,
// and makes each wire heavier with what it has borne. The mean of those routes comes down toward the
// best fractional load, and the mean of the weights gives a floor that comes up toward it.
func (s *floorSearch) raise(ctx context.Context, known int64) floor {
	wires := len(s.width)
	passes := min(mostFloorPasses, mostFloorWork/max(1, len(s.receivers)*wires))
	if passes < leastFloorPasses || s.best.load == 0 || wires == 0 {
		return s.best
	}

	random := rand.New(rand.NewPCG(0, 0))
	receivers := slices.Clone(s.receivers)
	w := newWireWeights(s.width, s.best.load)
	leastPercent := int64(math.MaxInt64) // a hundred times the least fractional load so far
	for pass := 1; pass <= passes && ctx.Err() == nil; pass++ {
		withinOnePercent := 101*s.best.load >= leastPercent
		if withinOnePercent || s.best.load >= known {
			break
		}

		random.Shuffle(len(receivers), func(a, b int) { receivers[a], receivers[b] = receivers[b], receivers[a] })
		for _, targets := range receivers {
			s.routeLightest(targets, w)
		}
		w.endPass()
		leastPercent = min(leastPercent, w.meanLoadPercent())

		// The means start anew at each halving of the passes, since the early ones are far off.
		halvings := bits.Len(uint(passes/pass)) - 1
		if pass >= leastFloorPasses && pass == passes>>halvings {
			s.tryRounded(w.sums)
			w.restartMeans()
		}
	}
	return s.best
}

// routeLightest puts the traffic for one router's targets on the lightest paths.
func (s *floorSearch) routeLightest(targets []target, w *wireWeights) {
	s.sumSent(targets)
	s.findLightest(targets[0].router, w.weights)
	for _, r := range slices.Backward(s.order[1:]) {
		c := s.t[r]
		s.flow[s.to[c]] += s.flow[r]
		w.borne[c] += s.flow[r] * s.unit
		w.update(int(c))
	}
}

// tryRounded tries the weights as they are, and as 0 or 1, which makes a cut exact.
func (s *floorSearch) tryRounded(weights []int64) {
	const cutDivisor = 4 // a wire is in the cut if it has more than a quarter of the mean weight
	highest := slices.Max(weights)
	total := sum(weights)
	scaled := make([]int64, len(weights))
	cut := make([]int64, len(weights))
	for c, weight := range weights {
		scaled[c] = (weight << heaviestBits) / max(1, highest)
		if weight*int64(len(weights))*cutDivisor > total {
			cut[c] = 1
		}
	}
	s.tryWeights(scaled)
	s.tryWeights(cut)
}

// wireWeights are weights that grow exponentially with what each wire has borne. All slices go by wire.
type wireWeights struct {
	width   []int64
	borne   []int64 // paths times the unit of width, in all passes
	weights []int64
	rate    float64 // doublings for each path, in fixed point
	top     int64   // the highest exponent at the end of the last pass

	// Since the means last started anew.
	passes      int64
	borneBefore []int64
	sums        []int64 // of the normalised weights
}

func newWireWeights(width []int64, floorLoad int64) *wireWeights {
	w := &wireWeights{
		width:   width,
		borne:   make([]int64, len(width)),
		weights: make([]int64, len(width)),
		// A weight doubles with each floor's worth of load. Faster is noisier, and ends lower.
		rate:        hop / float64(floorLoad),
		borneBefore: make([]int64, len(width)),
		sums:        make([]int64, len(width)),
	}
	for wire := range width {
		w.update(wire)
	}
	return w
}

func (w *wireWeights) exponent(wire int) int64 {
	return int64(float64(w.borne[wire]) * w.rate / float64(w.width[wire]))
}

// update sets a wire's weight from what it has borne.
func (w *wireWeights) update(wire int) {
	const mostBits = heaviestBits + 8 // within a pass, a wire may outgrow the heaviest of the last
	doublings := min(w.exponent(wire)-w.top+heaviestBits*hop, mostBits*hop)
	w.weights[wire] = exp2(doublings) >> hopBits
}

// endPass scales the weights back into their range, and adds them to the mean.
func (w *wireWeights) endPass() {
	w.passes++
	for wire := range w.weights {
		w.top = max(w.top, w.exponent(wire))
	}
	for wire := range w.weights {
		w.update(wire)
	}
	total := sum(w.weights)
	for wire, weight := range w.weights {
		w.sums[wire] += (weight << meanBits) / total
	}
}

// meanLoadPercent is a hundred times the highest load of the mean of the routes.
func (w *wireWeights) meanLoadPercent() int64 {
	var highest int64
	for wire, width := range w.width {
		borne := w.borne[wire] - w.borneBefore[wire]
		highest = max(highest, share(100*borne, width*w.passes))
	}
	return highest
}

func (w *wireWeights) restartMeans() {
	w.passes = 0
	copy(w.borneBefore, w.borne)
	clear(w.sums)
}
