package peel

import (
	"flag"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering/internal/anneal"
)

var (
	smallest = flag.Int("smallest", 2, "test every size from this one")
	largest  = flag.Int("largest", 80, "test every size up to this one")
	stride   = flag.Int("stride", 1, "test only every so many sizes")
)

func TestEverySize(t *testing.T) {
	for n := *smallest; n <= *largest; n += *stride {
		checkSize(t, n, 1)
	}
}

func TestLargeSizesAndOtherSeeds(t *testing.T) {
	for seed, n := range []int{20, 23, 35, 257, 299, 300, 512, 1025} {
		checkSize(t, n, uint64(seed+2))
	}
}

func checkSize(t *testing.T, n int, seed uint64) {
	ranks, err := Ranks(t.Context(), n, seed)
	if err != nil {
		t.Fatal(err)
	}
	if ranks == nil {
		if !slices.Contains([]int{5, 11, 14}, n) {
			t.Errorf("N=%d: no layering", n)
		}
		return
	}
	detours := anneal.CountDetours(n, ranks)
	total := 0
	weakest := n
	for src := range n {
		fromSource := 0
		for dst, count := range detours[src*n:][:n] {
			fromSource += int(count)
			if dst != src {
				weakest = min(weakest, int(count))
			}
		}
		total += fromSource
		if fromSource < (n-1)*mesh.Bound(n) {
			t.Errorf("N=%d: router %d has only %d detours", n, src, fromSource)
		}
	}
	if want := 2 * n * (n - 1) * (n - 2) / 3; total != want {
		t.Errorf("N=%d: %d detours, but two in every triangle make %d", n, total, want)
	}
	if want := max((n-2)/3, 46*n/100-4); n > 17 && weakest < want {
		t.Errorf("N=%d: weakest pair %d, want %d", n, weakest, want)
	}
}
