package trace_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/trace"
)

func Example() {
	t, err := trace.Read("ping.goal", strings.NewReader(`
		num_ranks 2
		rank 0 {
			work: calc 100
			ping: send 32b to 1
			ping requires work
		}
		rank 1 {
			recv 32b from 0
		}`))
	if err != nil {
		log.Fatal(err)
	}
	c := sim.Defaults()
	c.Scheme, c.Routers, c.Terminals = sim.Minimal, 2, 1
	c.Workload = t.Replay(trace.DefaultMachine(), c.Seed)
	result, err := sim.Run(context.Background(), c)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t, "takes", result.Completion, "cycles")
	// Output: the trace ping.goal takes 115 cycles
}
