package sweep_test

import (
	"context"
	"fmt"
	"log"

	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

// Four terminals share the one direct link, so each gets a quarter of it.
func Example() {
	c := sim.Defaults()
	c.Scheme, c.Routers, c.Terminals, c.Traffic = sim.Minimal, 4, 4, sim.NextRouter
	results, err := sweep.Run(context.Background(), &sweep.Plan{
		Cases:     []sweep.Case{{Routing: "min", Traffic: "next-router", Config: c}},
		Loads:     []float64{0.1, 1},
		Seeds:     []uint64{1, 2, 3},
		Precision: 0.1,
	}, sweep.Options{})
	if err != nil {
		log.Fatal(err)
	}
	curve := results.Curves[0]
	full, _ := curve.At(1)
	fmt.Printf("saturates between %v and %v; accepts %.2f ± %.2f\n", curve.Saturation.Load, curve.Saturation.Above, full.Accepted, full.CI.Accepted)
	// Output: saturates between 0.2 and 0.3; accepts 0.25 ± 0.00
}
