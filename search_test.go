package boomgate_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/solver"
)

func ExampleSearch() {
	s, err := boomgate.Search(context.Background(), boomgate.SearchOptions{Spec: mesh.Spec{Routers: 7}, Goal: mesh.Pair, Min: new(3)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Answer, s.Verdict, s.MinPerPair)
	// Output: found deadlock-free 3
}

func TestSearchRoutesAroundATenthOfTheCables(t *testing.T) {
	for _, routers := range []int{8, 16, 33} {
		var cables []mesh.Cable
		for a := range routers {
			for b := range a {
				cables = append(cables, mesh.Cable{A: a, B: b})
			}
		}
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(cables), func(i, j int) { cables[i], cables[j] = cables[j], cables[i] })
		opt := boomgate.SearchOptions{Solver: enum.Embedded, Goal: mesh.Pair, Min: new(1), NoHeuristic: routers < 33}
		opt.Routers, opt.FailedCables = routers, cables[:(len(cables)+9)/10]
		s, err := boomgate.Search(t.Context(), opt)
		if err != nil || s.Answer != solver.Found {
			t.Fatalf("%d routers: %+v, %v", routers, s, err)
		}
		if !s.Holds() || s.MinPerPair < 1 || s.Channels != 2*(len(cables)-len(opt.FailedCables)) {
			t.Errorf("%d routers: %+v", routers, s.Result)
		}
	}
}

func TestAnInterruptedSearchKeepsItsBest(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s, err := boomgate.Search(ctx, boomgate.SearchOptions{
		Spec:     mesh.Spec{Routers: 16},
		Best:     true,
		Solver:   enum.Embedded,
		Progress: func(string) { interrupt() },
	})
	if err != nil || s.Answer != solver.Unknown || s.Verification == nil {
		t.Fatalf("%+v, %v", s, err)
	}
	if want := (boomgate.Interval{Lower: s.MinPerPair, Upper: 9}); !s.Holds() || *s.Best != want {
		t.Errorf("interval %+v, want %+v", s.Best, want)
	}
}
