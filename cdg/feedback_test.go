package cdg_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/cdg"
)

// weighted is a graph as a matrix, with 0 for no edge.
type weighted [][]int64

func randomWeighted(rng *rand.Rand, vertices, edges int) weighted {
	w := make(weighted, vertices)
	for v := range w {
		w[v] = make([]int64, vertices)
	}
	for range edges {
		w[rng.IntN(vertices)][rng.IntN(vertices)] = 1 + rng.Int64N(9)
	}
	return w
}

func (w weighted) weight(from, to int) int64 { return w[from][to] }

func (w weighted) without(cut []cdg.Edge) *cdg.Sparse {
	g := cdg.NewSparse(len(w))
	for from := range w {
		for to, weight := range w[from] {
			if weight > 0 && !slices.Contains(cut, cdg.Edge{From: int32(from), To: int32(to), Weight: weight}) {
				g.Add(from, to)
			}
		}
	}
	return g
}

// leastBackward tries every set of vertices as the start of the order.
func (w weighted) leastBackward() int64 {
	least := slices.Repeat([]int64{1 << 40}, 1<<len(w))
	least[0] = 0
	for placed := range least {
		for v := range w {
			with, cost := placed|1<<v, least[placed]
			for to, weight := range w[v] {
				cost += weight * int64(with>>to&1)
			}
			if with != placed {
				least[with] = min(least[with], cost)
			}
		}
	}
	return least[len(least)-1]
}

func TestFeedbackBreaksEveryCycleWithFewEdges(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var found, least int64
	for trial := range 400 {
		vertices := 1 + rng.IntN(10)
		if trial%40 == 0 {
			vertices = 80
		}
		w := randomWeighted(rng, vertices, rng.IntN(4*vertices))
		cut, err := cdg.Feedback(t.Context(), w.without(nil), w.weight)
		if err != nil {
			t.Fatal(err)
		}
		if _, acyclic, _ := cdg.Sort(t.Context(), w.without(cut)); !acyclic {
			t.Fatalf("trial %d: a cycle is left without %v", trial, cut)
		}
		for i, e := range cut {
			if _, acyclic, _ := cdg.Sort(t.Context(), w.without(slices.Concat(cut[:i], cut[i+1:]))); acyclic {
				t.Fatalf("trial %d: %v need not be cut", trial, e)
			}
			if vertices <= 10 {
				found += e.Weight
			}
		}
		if vertices <= 10 {
			least += w.leastBackward()
		}
	}
	if least == 0 || found < least || found > least*105/100 {
		t.Errorf("the cuts weigh %d in all, and the best ones %d", found, least)
	}
}

func TestFeedbackStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	w := weighted{{0, 1}, {1, 0}}
	if _, err := cdg.Feedback(ctx, w.without(nil), w.weight); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func ExampleFeedback() {
	weights := [][]int64{{0, 5, 0}, {0, 0, 2}, {7, 0, 0}}
	g := cdg.NewSparse(3)
	g.Add(0, 1)
	g.Add(1, 2)
	g.Add(2, 0)
	cut, _ := cdg.Feedback(context.Background(), g, func(from, to int) int64 { return weights[from][to] })
	fmt.Printf("%+v\n", cut)
	// Output: [{From:1 To:2 Weight:2}]
}
