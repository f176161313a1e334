package mpi

import "slices"

// grid lays ranks out along axes of these lengths. Neighbours along the first
// axis have consecutive ranks.
type grid []int

// newGrid is the most even grid of so many ranks, with its longest axis first.
func newGrid(ranks, axes int) grid {
	best := append(grid{ranks}, slices.Repeat(grid{1}, axes-1)...)
	if axes == 1 {
		return best
	}
	for length := 2; length*length <= ranks; length++ {
		if ranks%length != 0 {
			continue
		}
		g := append(newGrid(ranks/length, axes-1), length)
		slices.Sort(g)
		slices.Reverse(g)
		if slices.Compare(g, best) < 0 {
			best = g
		}
	}
	return best
}

// at gives a rank's coordinate on an axis, and the ranks between one coordinate and the next.
func (g grid) at(rank, axis int) (coordinate, pitch int) {
	pitch = 1
	for _, length := range g[:axis] {
		pitch *= length
	}
	return rank / pitch % g[axis], pitch
}

// step goes k places round an axis, counting only coordinates that stride divides.
func (g grid) step(rank, axis, k, stride int) int {
	coordinate, pitch := g.at(rank, axis)
	places := (g[axis] + stride - 1) / stride
	place := (coordinate/stride + k + places) % places
	return rank + (place*stride-coordinate)*pitch
}

// coarse rounds each of a rank's coordinates down to a multiple of stride.
func (g grid) coarse(rank, stride int) int {
	for axis := range g {
		coordinate, pitch := g.at(rank, axis)
		rank -= coordinate % stride * pitch
	}
	return rank
}

// children are the other ranks of a level that the next coarser one folds into rank.
func (g grid) children(rank, stride int) []int {
	family := []int{rank}
	for axis, length := range g {
		coordinate, pitch := g.at(rank, axis)
		if coordinate+stride < length {
			for _, member := range family {
				family = append(family, member+stride*pitch)
			}
		}
	}
	return family[1:]
}
