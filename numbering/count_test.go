package numbering

import (
	"math/rand/v2"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
)

func build(t testing.TB, scheme Scheme, routers int) *mesh.Numbering {
	t.Helper()
	n, err := Build(t.Context(), scheme, routers, 1)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// plainCount is the definition, and the oracle of the tests.
func plainCount(n *mesh.Numbering, src, dst int) int {
	legal := 0
	for via := range n.Routers() {
		if n.Legal(src, via, dst) {
			legal++
		}
	}
	return legal
}

func TestCountAgreesWithTheDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	numberings := []*mesh.Numbering{build(t, enum.RINR, 260)} // counts past one byte
	for _, routers := range []int{2, 3, 7, 8, 9, 33} {
		// Few ranks make ties, and -1 makes absent channels.
		n, err := mesh.NewNumbering(routers, rankMatrix(routers, func(_, _ int) int { return rng.IntN(8) - 1 }))
		if err != nil {
			t.Fatal(err)
		}
		numberings = append(numberings, n)
	}
	for _, n := range numberings {
		counts := Count(n)
		for src := range n.Routers() {
			for dst := range n.Routers() {
				want := plainCount(n, src, dst)
				if got := counts.Pair(src, dst); got != want {
					t.Fatalf("N=%d: %d detours from %d to %d, want %d", n.Routers(), got, src, dst, want)
				}
			}
		}
	}
}

func TestPublishedSchemes(t *testing.T) {
	rinr := Count(build(t, enum.RINR, 9))
	for src := range 9 {
		for dst := range 9 {
			if want := 7 - min(src, dst); src != dst && rinr.Pair(src, dst) != want {
				t.Errorf("RINR has %d detours from %d to %d, want %d", rinr.Pair(src, dst), src, dst, want)
			}
		}
	}
	for routers, want := range map[int]int{8: 2, 16: 6, 32: 14, 64: 30} {
		if got := Count(build(t, enum.SRINR, routers)).MinPerPair(); got != want {
			t.Errorf("sRINR at N=%d has a weakest pair of %d, want %d", routers, got, want)
		}
	}
}
