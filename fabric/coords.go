package fabric

import "slices"

// NoRouter stands for the absence of a router.
const NoRouter RouterID = -1

// Coords is a Grid as routing algorithms see it. In a Dragonfly the coordinates
// are the place in the group, and then the group. Its slices must not be written to.
type Coords struct {
	Shape []int
	// Wraps says, for each dimension, whether some cable leads from its end round to its start.
	Wraps   []bool
	Grouped bool

	of      [][]int
	strides []int
	routers []RouterID // by place
}

// Coords is nil if the routers' coordinates are not known.
func (f *Fabric) Coords() *Coords {
	g := f.grid
	if g.Dimensions == nil {
		return nil
	}
	c := &Coords{
		Shape:   slices.Clone(g.Dimensions),
		Wraps:   make([]bool, len(g.Dimensions)),
		Grouped: g.Grouped,
		of:      make([][]int, len(f.routers)),
		routers: slices.Repeat([]RouterID{NoRouter}, g.Size()),
	}
	stride := g.Size()
	for _, size := range g.Dimensions {
		stride /= size
		c.strides = append(c.strides, stride)
	}
	if g.Grouped {
		slices.Reverse(c.Shape)
		slices.Reverse(c.strides)
	}
	for r := RouterID(len(f.routers) - 1); r >= 0; r-- {
		for d, place := 0, g.Place(r); place != NoPlace && d < len(c.Shape); d++ {
			c.routers[place] = r
			c.of[r] = append(c.of[r], place/c.strides[d]%c.Shape[d])
		}
	}
	// Two routers are neighbours anyway, so it takes a second cable to make them a ring.
	joined := map[[2]RouterID]bool{}
	for _, channel := range f.channels {
		if d, by := c.Along(channel.From, channel.To); d >= 0 && max(by, -by) == c.Shape[d]-1 {
			pair := [2]RouterID{channel.From, channel.To}
			c.Wraps[d] = c.Wraps[d] || c.Shape[d] > 2 || joined[pair]
			joined[pair] = true
		}
	}
	return c
}

// Of is nil for a router that has no coordinates.
func (c *Coords) Of(r RouterID) []int { return c.of[r] }

// At is the first router with these coordinates, or NoRouter.
func (c *Coords) At(coord []int) RouterID {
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
func (c *Coords) Step(r RouterID, dimension, by int) RouterID {
	if c.of[r] == nil {
		return NoRouter
	}
	var room [MaxDimensions]int
	coord := append(room[:0], c.of[r]...)
	coord[dimension] += by
	if c.Wraps[dimension] {
		size := c.Shape[dimension]
		coord[dimension] = (coord[dimension]%size + size) % size
	}
	return c.At(coord)
}

// Along is the one dimension in which two routers differ, and by how much. It is −1 if there is no such one.
func (c *Coords) Along(from, to RouterID) (dimension, by int) {
	dimension = -1
	for d := range min(len(c.of[from]), len(c.of[to])) {
		if apart := c.of[to][d] - c.of[from][d]; apart != 0 && dimension >= 0 {
			return -1, 0
		} else if apart != 0 {
			dimension, by = d, apart
		}
	}
	return dimension, by
}
