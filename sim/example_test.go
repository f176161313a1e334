package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/boomgate/boomgate/sim"
)

// With direct routing, the eight terminals of a router share one link to the next.
func ExampleRun() {
	c := sim.Defaults()
	c.Scheme, c.Routers, c.Terminals = sim.Minimal, 8, 8
	c.Traffic, c.Load = sim.NextRouter, 1
	r, err := sim.Run(context.Background(), c)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("accepted %.3f, saturated %v, deadlocked %v\n", r.Accepted, r.Saturated, r.Deadlocked)
	// Output: accepted 0.125, saturated true, deadlocked false
}
