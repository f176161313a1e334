package queue

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPopReturnsTheLeast(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var heap Heap
	var sorted []uint64
	for step := 0; step < 2000 || len(sorted) > 0; step++ {
		if step < 2000 && (len(sorted) == 0 || rng.IntN(5) < 3) {
			x := rng.Uint64N(100) // few values, so that many are equal
			heap.Push(x)
			sorted = append(sorted, x)
			slices.Sort(sorted)
			continue
		}

		if got := heap.Pop(); got != sorted[0] {
			t.Fatalf("step %d: got %d, want %d", step, got, sorted[0])
		}
		sorted = sorted[1:]
	}
	if len(heap) != 0 {
		t.Errorf("%v is left over", heap)
	}
}
