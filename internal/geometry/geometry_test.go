package geometry_test

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
)

// twoRows has routers 0 to 2 in one row and 3 to 5 in the other, with every channel that linked allows.
func twoRows(t *testing.T, linked func(a, b int) bool) *fabric.Fabric {
	f, err := fabric.PartialMesh(6, 1, linked)
	if err != nil {
		t.Fatal(err)
	}
	f, err = f.WithGrid(fabric.Grid{Dimensions: []int{2, 3}})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestStepsWrapOnlyWhereACableDoes(t *testing.T) {
	c := geometry.CoordsOf(twoRows(t, func(a, b int) bool { return true }))
	if !slices.Equal(c.Wraps, []bool{false, true}) || !slices.Equal(c.Of(5), []int{1, 2}) {
		t.Errorf("the dimensions wrap: %v; router 5 is at %v", c.Wraps, c.Of(5))
	}

	steps := []fabric.RouterID{c.Step(5, 1, 1), c.Step(5, 0, -1), c.Step(5, 0, 1)}
	if !slices.Equal(steps, []fabric.RouterID{3, 2, geometry.NoRouter}) {
		t.Errorf("the steps from router 5 lead to %v", steps)
	}
	if dimension, by := c.Along(5, 3); dimension != 1 || by != -2 {
		t.Errorf("router 3 is %d from router 5 along %d", by, dimension)
	}
	if dimension, _ := c.Along(0, 4); dimension != -1 {
		t.Errorf("a diagonal runs along %d", dimension)
	}
}

func TestDistancesFollowTheDirectionOfChannels(t *testing.T) {
	chain := twoRows(t, func(a, b int) bool { return b == a+1 })
	got := geometry.Distances(chain)(4)
	if !slices.Equal(got, []uint16{4, 3, 2, 1, 0, geometry.Unreachable}) {
		t.Errorf("the distances to router 4 are %v", got)
	}
}
