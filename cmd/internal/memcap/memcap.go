// Package memcap fits the garbage collector to a cap on the address space, as `ulimit -v`
// and batch systems set. Left alone, it lets the heap double, and so crashes a job that needs half the cap.
package memcap

import (
	"os"
	"runtime/debug"
)

// Heed sets Go's memory limit below the cap, if there is one and GOMEMLIMIT does not say otherwise.
func Heed() {
	room := addressesLeft()
	if room <= 0 || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// The last quarter is for threads, and for gaps in the heap.
	debug.SetMemoryLimit(room / 4 * 3)
}
