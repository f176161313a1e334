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
	// Places, if the routers do not stand in their order, has the place of each, or NoPlace.
	Places []int `json:"places,omitempty"`
}

// NoPlace is that of a router without coordinates.
const NoPlace = -1

// Place counts the places before that of router r.
func (g Grid) Place(r RouterID) int {
	if g.Places != nil {
		return g.Places[r]
	}
	return int(r) % g.Size()
}

func (g Grid) clone() Grid {
	return Grid{Dimensions: slices.Clone(g.Dimensions), Grouped: g.Grouped, Places: slices.Clone(g.Places)}
}

func (g Grid) fits(routers int) bool {
	size := g.Size()
	if size == 0 || size > MaxRouters || len(g.Dimensions) > MaxDimensions || g.Grouped && (len(g.Dimensions) != 2 || g.Places != nil) {
		return false
	}
	if g.Places == nil {
		return routers%size == 0
	}
	taken := make([]bool, size)
	for _, place := range g.Places {
		if place < NoPlace || place >= size || place != NoPlace && taken[place] {
			return false
		}
		if place != NoPlace {
			taken[place] = true
		}
	}
	return len(g.Places) == routers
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
func (f *Fabric) Grid() Grid { return f.grid.clone() }

// WithGrid is f with coordinates. Routings and traffic go by them, and the verifier does not.
func (f *Fabric) WithGrid(g Grid) (*Fabric, error) {
	if !g.fits(len(f.routers)) {
		return nil, fmt.Errorf("%d routers make no grid of the sizes %.80s", len(f.routers), fmt.Sprint(g.Dimensions))
	}
	with := *f
	with.grid = g.clone()
	return &with, nil
}

// rewired is f with other channels and terminals, which it takes over.
func (f *Fabric) rewired(channels []Channel, terminals []Terminal) (*Fabric, error) {
	with, err := New(slices.Clone(f.routers), channels, terminals)
	if err == nil {
		with.grid, with.labels = f.grid, f.labels
		with = with.WithTechnologyOf(f)
	}
	return with, err
}
