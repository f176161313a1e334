package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/boomgate/boomgate/fabric"
)

// This file places routers that have no coordinates. All places are in the unit square.

// layOut draws a tree in tiers, a small or dense network on a circle, and any
// other so that distances on the page follow those in the network.
func layOut(f *fabric.Fabric) (points []point, tiered bool) {
	neighbours := make([][]int, len(f.Routers()))
	for _, c := range f.Channels() {
		neighbours[c.From] = append(neighbours[c.From], int(c.To))
		neighbours[c.To] = append(neighbours[c.To], int(c.From))
	}
	if points := inTiers(f, neighbours); points != nil {
		return points, true
	}

	const denseHops = 2 // where nothing is further away, distances give no shape
	hops := hopsFrom(neighbours, 0)
	connected := !slices.Contains(hops, unreached)
	if connected && slices.Max(hops) > denseHops {
		if points := byDistance(neighbours); points != nil {
			return points, false
		}
	}
	return circle(len(neighbours)), false
}

// circle goes clockwise from the top.
func circle(routers int) []point {
	points := make([]point, routers)
	for r := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(r) / float64(routers))
		points[r] = point{x: 0.5 + sin/2, y: 0.5 - cos/2}
	}
	return points
}

const unreached = -1

// hopsFrom is each router's distance from the nearest start.
func hopsFrom(neighbours [][]int, starts ...int) []int {
	hops := slices.Repeat([]int{unreached}, len(neighbours))
	for _, r := range starts {
		hops[r] = 0
	}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, r := range neighbours[at] {
			if hops[r] == unreached {
				hops[r] = hops[at] + 1
				queue = append(queue, r)
			}
		}
	}
	return hops
}

// inTiers puts the leaves at the bottom, and each other router as high as it is far from them.
// It is nil unless nearly all cables join different tiers.
func inTiers(f *fabric.Fabric, neighbours [][]int) []point {
	const oneIn = 10 // at most one channel in so many may stay within a tier
	tier := hopsFrom(neighbours, leavesOf(f)...)
	top := slices.Max(tier)
	level := 0
	for _, c := range f.Channels() {
		if tier[c.From] == tier[c.To] {
			level++
		}
	}
	if top < 1 || slices.Contains(tier, unreached) || oneIn*level > len(f.Channels()) {
		return nil
	}

	sizes := make([]int, top+1)
	for _, t := range tier {
		sizes[t]++
	}
	placed := make([]int, top+1)
	points := make([]point, len(tier))
	for r, t := range tier {
		points[r] = point{x: (float64(placed[t]) + 0.5) / float64(sizes[t]), y: 1 - float64(t)/float64(top)}
		placed[t]++
	}
	return points
}

// leavesOf lists the routers with hosts. But where leaves have many,
// one with a host or two, such as an aggregation node, is taken for a spine.
func leavesOf(f *fabric.Fabric) []int {
	const (
		manyHosts    = 6
		mostOnASpine = 2
	)
	hosts := make([]int, len(f.Routers()))
	for _, h := range f.Hosts() {
		hosts[h.Router]++
	}
	leastOnALeaf := 1
	if slices.Max(hosts) >= manyHosts {
		leastOnALeaf = mostOnASpine + 1
	}

	var leaves []int
	for r, count := range hosts {
		if count >= leastOnALeaf {
			leaves = append(leaves, r)
		}
	}
	return leaves
}

// byDistance is multidimensional scaling from a few pivots (Brandes and Pich). It is nil if that fails.
func byDistance(neighbours [][]int) []point {
	var svd mat.SVD
	converged := svd.Factorize(centredSquares(neighbours), mat.SVDThinU)
	if !converged {
		return nil
	}
	var axes mat.Dense
	svd.UTo(&axes)
	weights := svd.Values(nil)

	// A share of the third and fourth axes parts the routers of a torus that would coincide.
	const slant = 0.35
	points := make([]point, len(neighbours))
	for r := range points {
		along := func(axis int) float64 { return axes.At(r, axis) * math.Sqrt(weights[axis]) }
		points[r] = point{x: along(0) + slant*along(2), y: along(1) + slant*along(3)}
	}
	return fitToUnitSquare(points)
}

// centredSquares has the squared distance from each router to each pivot, less the means of its row and column.
// Each pivot is the router that is farthest from those before it.
func centredSquares(neighbours [][]int) *mat.Dense {
	const mostPivots = 48 // each costs a search of the whole network
	n := len(neighbours)
	pivots := min(n, mostPivots)
	squares := mat.NewDense(n, pivots, nil)
	toNearestPivot := slices.Repeat([]int{n}, n)
	rowMeans := make([]float64, n)
	columnMeans := make([]float64, pivots)
	mean := 0.0

	for p := range pivots {
		pivot := slices.Index(toNearestPivot, slices.Max(toNearestPivot))
		for r, hops := range hopsFrom(neighbours, pivot) {
			toNearestPivot[r] = min(toNearestPivot[r], hops)
			square := float64(hops * hops)
			squares.Set(r, p, square)
			rowMeans[r] += square / float64(pivots)
			columnMeans[p] += square / float64(n)
			mean += square / float64(n*pivots)
		}
	}

	squares.Apply(func(r, p int, square float64) float64 {
		return square - rowMeans[r] - columnMeans[p] + mean
	}, squares)
	return squares
}

// fitToUnitSquare scales both directions alike, in place.
func fitToUnitSquare(points []point) []point {
	low := points[0]
	high := points[0]
	for _, p := range points {
		low = point{x: min(low.x, p.x), y: min(low.y, p.y)}
		high = point{x: max(high.x, p.x), y: max(high.y, p.y)}
	}

	centre := point{x: (low.x + high.x) / 2, y: (low.y + high.y) / 2}
	side := max(high.x-low.x, high.y-low.y, tiny)
	for i, p := range points {
		points[i] = point{x: 0.5 + (p.x-centre.x)/side, y: 0.5 + (p.y-centre.y)/side}
	}
	return points
}
