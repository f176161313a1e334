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
	"os"

	"github.com/boomgate/boomgate/cmd/internal/memcap"
	_ "github.com/boomgate/boomgate/cmd/internal/quiet"
)

func main() {
	memcap.Heed()
	os.Exit(int(run(interruptible(), os.Args[1:])))
}
