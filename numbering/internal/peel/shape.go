package peel

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
)

// maxLayer is the most routers in a layer.
const maxLayer = 6

// members holds a count for each router of a layer.
type members [maxLayer]int

// A shape numbers the channels within a layer, with two legal detours in every
// triangle.
type shape struct {
	size      int
	rank      [maxLayer]members
	charge    members // illegal detours from each router
	worstInto members // the most illegal detours that one source has to each router
}

// sampleShapes draws shapes of every size, and keeps for each size the few
// that share their charge most evenly, no two in the same way.
func sampleShapes(rng *rand.Rand) []*shape {
	const draws = 500 // of each size
	const kept = 4
	var shapes []*shape
	for size := 1; size <= maxLayer; size++ {
		byCharge := map[members]*shape{}
		for range draws {
			s := drawShape(size, rng)
			key := s.charge
			slices.Sort(key[:])
			old := byCharge[key]
			if old == nil || sum(s.worstInto) < sum(old.worstInto) {
				byCharge[key] = s
			}
		}
		keys := slices.SortedFunc(maps.Keys(byCharge), func(a, b members) int {
			return cmp.Or(sumOfSquares(a)-sumOfSquares(b), slices.Compare(a[:], b[:]))
		})
		for _, key := range keys[:min(kept, len(keys))] {
			shapes = append(shapes, byCharge[key])
		}
	}
	return shapes
}

// drawShape thinks of the channels as a circle, on which every triangle must
// run clockwise. That stays so when a new router's inbound channels, followed
// by its outbound ones, are put anywhere on it. The circle is then cut.
func drawShape(size int, rng *rand.Rand) *shape {
	var circle [][2]int
	for v := 1; v < size; v++ {
		block := make([][2]int, 2*v)
		for i, other := range rng.Perm(v) {
			block[i] = [2]int{other, v}
			block[v+i] = [2]int{v, other}
		}
		circle = slices.Insert(circle, rng.IntN(len(circle)+1), block...)
	}
	s := &shape{size: size}
	cut := rng.IntN(len(circle) + 1)
	for i, channel := range circle {
		s.rank[channel[0]][channel[1]] = (i + cut) % len(circle)
	}
	for src := range size {
		for dst := range size {
			illegal := s.illegal(src, dst)
			s.charge[src] += illegal
			s.worstInto[dst] = max(s.worstInto[dst], illegal)
		}
	}
	return s
}

// illegal counts the illegal detours of a pair within the layer.
func (s *shape) illegal(src, dst int) int {
	detours := 0
	for via := range s.size {
		if src != dst && via != src && via != dst && s.rank[src][via] > s.rank[via][dst] {
			detours++
		}
	}
	return detours
}

func sum(counts members) int {
	total := 0
	for _, c := range counts {
		total += c
	}
	return total
}

func sumOfSquares(counts members) int {
	total := 0
	for _, c := range counts {
		total += c * c
	}
	return total
}
