package pairs

import (
	"testing"

	"github.com/boomgate/boomgate/mesh"
)

func TestFindLeastLooksOnlyAtDistinctWorkingRouters(t *testing.T) {
	got := FindLeast([]int{1, 2, 4}, func(src, dst int) int { return 10*src + dst })
	want := Least{OfPair: 12, OfSource: 12 + 14}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestPathsAvoidFailedCables(t *testing.T) {
	const routers = 70 // more than one word of bits
	spec := mesh.Spec{Routers: routers, FailedCables: []mesh.Cable{{A: 0, B: 69}, {A: 1, B: 69}, {A: 1, B: 2}}}
	neighbours := NewNeighbours(routers, spec.Links())
	for pair, want := range map[[2]int]int{{3, 4}: 68, {0, 3}: 67, {0, 1}: 66, {0, 69}: 67} {
		if got := neighbours.Paths(pair[0], pair[1]); got != want {
			t.Errorf("%v has %d paths, want %d", pair, got, want)
		}
	}
}
