package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/boomgate/boomgate/fabric"
)

// point lies in the unit square.
type point struct{ x, y float64 }

func circle(routers int) []point {
	points := make([]point, routers)
	for r := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(r) / float64(routers))
		points[r] = point{x: 0.5 + sin/2, y: 0.5 - cos/2}
	}
	return points
}

// hopsFrom is each router's distance from the nearest start, or −1.
func hopsFrom(neighbours [][]int, starts ...int) []int {
	hops := slices.Repeat([]int{-1}, len(neighbours))
	for _, r := range starts {
		hops[r] = 0
	}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		for _, r := range neighbours[queue[0]] {
			if hops[r] < 0 {
				hops[r] = hops[queue[0]] + 1
				queue = append(queue, r)
			}
		}
	}
	return hops
}

// layOut draws a tree in tiers, a small or dense network on a circle, and any
// other so that distances on the page follow those in the network.
func layOut(f *fabric.Fabric) (points []point, tiered bool) {
	neighbours := make([][]int, len(f.Routers()))
	for _, c := range f.Channels() {
		neighbours[c.From], neighbours[c.To] = append(neighbours[c.From], int(c.To)), append(neighbours[c.To], int(c.From))
	}
	if points := tiers(f, neighbours); points != nil {
		return points, true
	}
	if hops := hopsFrom(neighbours, 0); slices.Min(hops) >= 0 && slices.Max(hops) > 2 {
		if points := byDistance(neighbours); points != nil {
			return points, false
		}
	}
	return circle(len(neighbours)), false
}

// tiers is nil unless nearly all cables join different distances from the leaves.
func tiers(f *fabric.Fabric, neighbours [][]int) []point {
	hosts := make([]int, len(neighbours))
	for _, h := range f.Hosts() {
		hosts[h.Router]++
	}
	var leaves []int
	for r, count := range hosts {
		// A spine may have a host or two, such as an aggregation node.
		if count > 2 || count > 0 && slices.Max(hosts) < 6 {
			leaves = append(leaves, r)
		}
	}
	tier := hopsFrom(neighbours, leaves...)
	level := 0
	for _, c := range f.Channels() {
		if tier[c.From] == tier[c.To] {
			level++
		}
	}
	top := slices.Max(tier)
	if top < 1 || slices.Min(tier) < 0 || 10*level > len(f.Channels()) {
		return nil
	}
	sizes := make([]int, top+1)
	placed := make([]int, top+1)
	for _, t := range tier {
		sizes[t]++
	}
	points := make([]point, len(tier))
	for r, t := range tier {
		points[r] = point{x: (float64(placed[t]) + 0.5) / float64(sizes[t]), y: 1 - float64(t)/float64(top)}
		placed[t]++
	}
	return points
}

// byDistance is multidimensional scaling from a few pivots (Brandes and Pich).
func byDistance(neighbours [][]int) []point {
	n := len(neighbours)
	pivots := min(len(neighbours), 48)
	squares := mat.NewDense(n, pivots, nil)
	nearest := slices.Repeat([]int{n}, n)
	rowMeans := make([]float64, n)
	mean := 0.0
	columnMeans := make([]float64, pivots)
	for p := range pivots {
		for r, hops := range hopsFrom(neighbours, slices.Index(nearest, slices.Max(nearest))) {
			square := float64(hops * hops)
			squares.Set(r, p, square)
			nearest[r] = min(nearest[r], hops)
			rowMeans[r], columnMeans[p], mean = rowMeans[r]+square/float64(pivots), columnMeans[p]+square/float64(n), mean+square/float64(n*pivots)
		}
	}
	squares.Apply(func(r, p int, square float64) float64 { return square - rowMeans[r] - columnMeans[p] + mean }, squares)
	var svd mat.SVD
	if !svd.Factorize(squares, mat.SVDThinU) {
		return nil
	}
	var axes mat.Dense
	svd.UTo(&axes)
	weights := svd.Values(nil)
	points := make([]point, n)
	for r := range points {
		// A share of the next two axes parts the routers of a torus that would coincide.
		at := func(axis int) float64 { return axes.At(r, axis) * math.Sqrt(weights[axis]) }
		points[r] = point{x: at(0) + 0.35*at(2), y: at(1) + 0.35*at(3)}
	}
	return fitted(points)
}

func fitted(points []point) []point {
	low, high := points[0], points[0]
	for _, p := range points {
		low = point{x: min(low.x, p.x), y: min(low.y, p.y)}
		high = point{x: max(high.x, p.x), y: max(high.y, p.y)}
	}
	side := max(high.x-low.x, high.y-low.y, 1e-9)
	for i, p := range points {
		points[i] = point{x: 0.5 + (p.x-(low.x+high.x)/2)/side, y: 0.5 + (p.y-(low.y+high.y)/2)/side}
	}
	return points
}
