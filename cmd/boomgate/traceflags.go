package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/sim"
)

// traceFlags adds the flags that replace synthetic traffic by a closed-loop
// workload. If they were given, the function that it returns sets the
// Workload of an otherwise finished Config, and says in a few words what it is.
func traceFlags(*cobra.Command) func(context.Context, *sim.Config) (what string, err error) {
	return func(context.Context, *sim.Config) (string, error) { return "", nil }
}
