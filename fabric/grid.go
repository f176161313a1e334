package fabric

import (
	"fmt"
	"slices"
)

// Grid gives the routers coordinates, the last changing fastest. Routers past
// its size, such as the spines of a Megafly, start again at the origin.
type Grid struct {
	Dimensions []int `json:"dimensions"`
	// Grouped says that the two Dimensions are the groups of a Dragonfly, and the places in each.
	Grouped bool `json:"grouped,omitempty"`
}

// Size is how many places there are.
func (g Grid) Size() int {
	size := 1
	for _, places := range g.Dimensions {
		size = min(size*min(max(places, 0), MaxRouters+1), MaxRouters+1)
	}
	return size
}

// Global reports whether c joins two groups.
func (g Grid) Global(c Channel) bool {
	group := func(r RouterID) int { return int(r) / g.Dimensions[1] % g.Dimensions[0] }
	return g.Grouped && group(c.From) != group(c.To)
}

// Grid has no Dimensions if the routers' coordinates are not known.
func (f *Fabric) Grid() Grid { return Grid{slices.Clone(f.grid.Dimensions), f.grid.Grouped} }

// WithGrid is f with coordinates. They name traffic and long cables, and have no bearing on a proof.
func (f *Fabric) WithGrid(g Grid) (*Fabric, error) {
	if size := g.Size(); size == 0 || len(f.routers)%size != 0 || g.Grouped && len(g.Dimensions) != 2 {
		return nil, fmt.Errorf("%d routers make no grid of the sizes %.80s", len(f.routers), fmt.Sprint(g.Dimensions))
	}
	with := *f
	with.grid = Grid{slices.Clone(g.Dimensions), g.Grouped}
	return &with, nil
}

// rewired is f with other channels and terminals, which it takes over.
func (f *Fabric) rewired(channels []Channel, terminals []Terminal) (*Fabric, error) {
	with, err := New(slices.Clone(f.routers), channels, terminals)
	if err == nil {
		with.grid = f.grid
	}
	return with, err
}
