package solver_test

import (
	"context"
	"fmt"
	"log"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/solver"
)

func ExampleSolve() {
	q := solver.Question{Spec: mesh.Spec{Routers: 7}, MinPair: 3}
	r, err := solver.Solve(context.Background(), q, solver.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Answer, numbering.Count(r.Numbering).MinPerPair())
	// Output: found 3
}

func ExampleBest() {
	q := solver.Question{Spec: mesh.Spec{Routers: 8}}
	best, err := solver.Best(context.Background(), q, mesh.Pair, solver.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(best.Answer, best.Lower, best.Upper)
	// Output: found 3 3
}

func ExampleSolve_counting() {
	q := solver.Question{Spec: mesh.Spec{Routers: 32}, MinPair: mesh.Bound(32)}
	r, err := solver.Solve(context.Background(), q, solver.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Reason)
	// Output: with no slack every pair has exactly 20, but the pair opposite the lowest channel has 30
}
