package fabric_test

import (
	"math"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
)

func TestAGridMustFitTheRouters(t *testing.T) {
	f := testenv.Must(fabric.FullMesh(4, 1))
	for _, c := range []struct {
		grid fabric.Grid
		fits bool
	}{
		{grid: fabric.Grid{Dimensions: []int{2, 2}, Grouped: true}, fits: true},
		{grid: fabric.Grid{Dimensions: []int{2}}, fits: true},
		{grid: fabric.Grid{Dimensions: []int{3}, Places: []int{2, fabric.NoPlace, 0, 1}}, fits: true},
		{grid: fabric.Grid{Dimensions: []int{3}}},
		{grid: fabric.Grid{Dimensions: []int{-2, -2}}},
		{grid: fabric.Grid{Dimensions: []int{math.MaxInt, math.MaxInt}}},
		{grid: fabric.Grid{Dimensions: []int{4}, Grouped: true}},
		{grid: fabric.Grid{Dimensions: []int{4}, Places: []int{0, 1, 2}}},
		{grid: fabric.Grid{Dimensions: []int{4}, Places: []int{0, 1, 2, 2}}},
		{grid: fabric.Grid{Dimensions: []int{4}, Places: []int{0, 1, 2, 4}}},
		{grid: fabric.Grid{Dimensions: []int{4}, Places: []int{0, 1, 2, -2}}},
	} {
		if _, err := f.WithGrid(c.grid); (err == nil) != c.fits {
			t.Errorf("%v: %v", c.grid, err)
		}
	}
}

func TestAGridIsNotSharedWithTheCaller(t *testing.T) {
	grid := fabric.Grid{Dimensions: []int{2, 2}}
	f := testenv.Must(testenv.Must(fabric.FullMesh(4, 1)).WithGrid(grid))
	grid.Dimensions[0] = 9
	f.Grid().Dimensions[1] = 9
	if f.Grid().Size() != 4 {
		t.Errorf("the grid has become %v", f.Grid())
	}
}

func TestPlacesAndGroups(t *testing.T) {
	grid := fabric.Grid{Dimensions: []int{2, 3}, Grouped: true}
	if grid.Place(7) != 1 {
		t.Errorf("a router past the grid has place %d", grid.Place(7))
	}
	if grid.Global(fabric.Channel{From: 0, To: 2}) || !grid.Global(fabric.Channel{From: 2, To: 3}) {
		t.Error("a channel must be global just if it joins two groups")
	}
}
