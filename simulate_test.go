package boomgate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/sim"
)

func ExampleSimulate() {
	ctx := context.Background()
	c := sim.Defaults()
	c.Routers, c.Terminals, c.Buffer = 8, 8, 128
	c.Traffic, c.Load, c.OFC = sim.NextRouter, 1, sim.Dynamic
	c, err := boomgate.WithRouting(ctx, c, "brinr")
	if err != nil {
		log.Fatal(err)
	}
	s, err := boomgate.Simulate(ctx, c)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the worst source gets %.1f, deadlocked %v\n", s.AcceptedMin, s.Deadlocked)
	// Output: the worst source gets 0.5, deadlocked false
}
