// Package geometry tells where the routers of a fabric lie: their coordinates in its grid ([CoordsOf]),
// and how many channels apart they are ([Distances]).
package geometry

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
)

// NoRouter stands for the absence of a router.
const NoRouter fabric.RouterID = -1

// Coords is a [fabric.Grid] as routing algorithms see it. In a Dragonfly the coordinates
// are the place in the group, and then the group. Its slices must not be written to.
type Coords struct {
	Shape []int
	// Wraps says, for each dimension, whether some cable leads from its end round to its start.
	Wraps   []bool
	Grouped bool

	of      [][]int           // by router
	strides []int             // how many places a step along each dimension passes
	routers []fabric.RouterID // by place
}

// CoordsOf is nil if the coordinates of f's routers are not known.
func CoordsOf(f *fabric.Fabric) *Coords {
	grid := f.Grid()
	if grid.Dimensions == nil {
		return nil
	}

	c := &Coords{Shape: slices.Clone(grid.Dimensions), Grouped: grid.Grouped}
	stride := grid.Size()
	for _, size := range grid.Dimensions {
		stride /= size
		c.strides = append(c.strides, stride)
	}
	if grid.Grouped {
		slices.Reverse(c.Shape)
		slices.Reverse(c.strides)
	}

	c.placeRouters(grid, len(f.Routers()))
	c.findWraps(f.Channels())
	return c
}

func (c *Coords) placeRouters(grid fabric.Grid, routers int) {
	c.of = make([][]int, routers)
	c.routers = slices.Repeat([]fabric.RouterID{NoRouter}, grid.Size())
	for r := range fabric.RouterID(routers) {
		place := grid.Place(r)
		if place == fabric.NoPlace || len(c.Shape) == 0 {
			continue
		}
		if c.routers[place] == NoRouter {
			c.routers[place] = r
		}
		for d, size := range c.Shape {
			c.of[r] = append(c.of[r], place/c.strides[d]%size)
		}
	}
}

func (c *Coords) findWraps(channels []fabric.Channel) {
	c.Wraps = make([]bool, len(c.Shape))
	joined := map[[2]fabric.RouterID]bool{}
	for _, channel := range channels {
		d, by := c.Along(channel.From, channel.To)
		joinsEnds := d >= 0 && max(by, -by) == c.Shape[d]-1
		if !joinsEnds {
			continue
		}
		// Two routers are neighbours anyway, so it takes a second cable to make them a ring.
		pair := [2]fabric.RouterID{channel.From, channel.To}
		if c.Shape[d] > 2 || joined[pair] {
			c.Wraps[d] = true
		}
		joined[pair] = true
	}
}

// Of gives the coordinates of r, or nil if it has none.
func (c *Coords) Of(r fabric.RouterID) []int { return c.of[r] }

// At is the first router with these coordinates, or NoRouter.
func (c *Coords) At(coord []int) fabric.RouterID {
	if len(coord) != len(c.Shape) {
		return NoRouter
	}
	place := 0
	for d, x := range coord {
		if x < 0 || x >= c.Shape[d] {
			return NoRouter
		}
		place += x * c.strides[d]
	}
	return c.routers[place]
}

// Step is the router so far from r along a dimension. It is NoRouter past an end that does not wrap.
func (c *Coords) Step(r fabric.RouterID, dimension, by int) fabric.RouterID {
	if c.of[r] == nil {
		return NoRouter
	}
	var room [limits.Dimensions]int
	coord := append(room[:0], c.of[r]...)
	coord[dimension] += by
	if c.Wraps[dimension] {
		size := c.Shape[dimension]
		coord[dimension] = (coord[dimension]%size + size) % size
	}
	return c.At(coord)
}

// Along gives the one dimension in which two routers differ, and by how much.
// The dimension is −1 if they differ in none, or in several.
func (c *Coords) Along(from, to fabric.RouterID) (dimension, by int) {
	dimension = -1
	for d := range min(len(c.of[from]), len(c.of[to])) {
		apart := c.of[to][d] - c.of[from][d]
		if apart == 0 {
			continue
		}
		if dimension >= 0 {
			return -1, 0
		}
		dimension = d
		by = apart
	}
	return dimension, by
}
