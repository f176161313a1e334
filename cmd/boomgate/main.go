// Boomgate generates route tables, proves that they cannot deadlock, and checks
// the configurations that hardware runs.
//
// Run "boomgate help" for the commands. Each prints a summary for a person, or
// one JSON object with --json, and exits with
//
//	0  done: the property holds, or a numbering was found
//	1  refuted: a deadlock, an undelivered path, a guarantee not met, no such numbering
//	2  bad input or usage
//	3  undecided within the limits given
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	_ "github.com/boomgate/boomgate/cmd/internal/quiet"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first interrupt lets the work wind down; a second one ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(int(run(ctx, os.Args[1:])))
}
