package failures

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"
)

func TestShufflingLosesNoNumber(t *testing.T) {
	for _, limit := range []int64{1, 2, 3, 16, 17, 1000} {
		var places []int64
		for number := range limit {
			places = append(places, shuffled(big.NewInt(number), big.NewInt(limit), 7).Int64())
		}
		if limit > 3 && slices.IsSorted(places) {
			t.Errorf("the numbers below %d keep their order", limit)
		}
		slices.Sort(places)
		if places[0] != 0 || places[limit-1] != limit-1 || int64(len(slices.Compact(places))) != limit {
			t.Errorf("the numbers below %d are not permuted", limit)
		}
	}
}

func TestSmallerSubsetsComeFirst(t *testing.T) {
	got := fmt.Sprint(slices.Collect(properSubsets([]int{3, 5, 8})))
	if want := "[[] [3] [5] [8] [3 5] [3 8] [5 8]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// No memory could hold so many cases, so each must come of its number alone.
func TestACaseOfAHugeSampleNeedsNoOther(t *testing.T) {
	c := newCases([]partKind{{count: 100_000, failed: 5}}, math.MaxInt, 1)
	seen := map[string]bool{}
	for _, i := range []int{0, 1, math.MaxInt / 2, math.MaxInt - 1} {
		set := c.at(i)
		if len(slices.Compact(set)) != 5 || seen[fmt.Sprint(set)] {
			t.Errorf("case %d is %v", i, set)
		}
		seen[fmt.Sprint(set)] = true
	}
}
