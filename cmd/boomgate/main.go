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
//
// # The source
//
// A command turns flags into the options of a job in the library, and its result
// into words. Start with app.go, which lists the commands, and verify.go, a short one.
// Each command is in the file of its name, with its words in NAMEprint.go if they are many.
//
// A flag that several commands take is added by one function: in flags.go, or in
// a file for its group, such as readflags.go. All that is printed passes through
// output.go, which respells the library's options as flags.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/boomgate/boomgate/cmd/internal/memcap"
	_ "github.com/boomgate/boomgate/cmd/internal/quiet"
)

func main() {
	memcap.Heed()
	delayFirstCollection()
	os.Exit(int(run(interruptible(), os.Args[1:])))
}

// delayFirstCollection lets the heap reach 32 MiB, and not 4, before its garbage is first collected.
// Most runs end sooner, and would spend a tenth of their time on that.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const percent = 800 // the first goal is 4 MiB for each 100
	usual := debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*int), func(usual int) { debug.SetGCPercent(usual) }, usual)
}
