package memcap

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// addressesLeft is 0 if there is no cap.
func addressesLeft() int64 {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit)
	if err != nil || limit.Cur > math.MaxInt64 {
		return 0
	}

	// The first number of statm is the pages that are mapped already.
	var pages int64
	if sizes, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(sizes), &pages)
	}
	return int64(limit.Cur) - pages*int64(os.Getpagesize())
}
