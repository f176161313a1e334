package verify

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSetsOfHeadersAgreeWithLists(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 26))
	for range 200 {
		var a, b headerSet
		var inBoth, inEither []int32
		for number := range int32(300) {
			inA := rng.IntN(60) == 0
			inB := rng.IntN(4) == 0
			if inA {
				a = union(a, onlyHeader(number))
			}
			if inB {
				b = union(onlyHeader(number), b)
			}
			if inA && inB {
				inBoth = append(inBoth, number)
			}
			if inA || inB {
				inEither = append(inEither, number)
			}
		}

		both := intersection(a, b)
		if got := slices.Collect(both.all); !slices.Equal(got, inBoth) || (both == nil) != (inBoth == nil) {
			t.Fatalf("the intersection is %v, want %v", got, inBoth)
		}
		either := union(a, b)
		if got := slices.Collect(either.all); !slices.Equal(got, inEither) || either.last() != slices.Max(inEither) {
			t.Fatalf("the union is %v, and ends with %d; want %v", got, either.last(), inEither)
		}
	}
}
