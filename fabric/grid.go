package fabric

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/limits"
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

// NoPlace is the place of a router without coordinates.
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

// fits reports whether g is well formed, and places so many routers.
func (g Grid) fits(routers int) bool {
	size := g.Size()
	if size == 0 || size > limits.Routers || len(g.Dimensions) > limits.Dimensions {
		return false
	}
	if g.Grouped && (len(g.Dimensions) != 2 || g.Places != nil) {
		return false
	}
	if g.Places == nil {
		return routers%size == 0
	}
	return len(g.Places) == routers && g.placesAreDistinct()
}

// placesAreDistinct reports whether each of the Places lies in the grid and has one router at most.
func (g Grid) placesAreDistinct() bool {
	taken := make([]bool, g.Size())
	for _, place := range g.Places {
		if place == NoPlace {
			continue
		}
		if place < 0 || place >= len(taken) || taken[place] {
			return false
		}
		taken[place] = true
	}
	return true
}

// Size is how many places there are. It stops just past the limit on routers, so that it cannot overflow.
func (g Grid) Size() int {
	const tooMany = limits.Routers + 1
	size := 1
	for _, places := range g.Dimensions {
		places = min(max(places, 0), tooMany)
		size = min(size*places, tooMany)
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

// WithGridFault is f for a topology whose coordinates make no grid. Only some routings need one.
func (f *Fabric) WithGridFault(fault error) *Fabric {
	with := *f
	with.gridFault = fault
	return &with
}

// GridFault is the error of WithGridFault, or nil.
func (f *Fabric) GridFault() error { return f.gridFault }
