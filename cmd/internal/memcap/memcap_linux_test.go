package memcap

import (
	"math"
	"runtime/debug"
	"syscall"
	"testing"
)

func TestHeedStaysBelowTheCap(t *testing.T) {
	var old syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &old); err != nil {
		t.Fatal(err)
	}
	// This leaves room for the race detector.
	capped := syscall.Rlimit{Cur: min(old.Cur, 1<<50), Max: old.Max}
	if err := syscall.Setrlimit(syscall.RLIMIT_AS, &capped); err != nil {
		t.Fatal(err)
	}
	defer syscall.Setrlimit(syscall.RLIMIT_AS, &old)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))

	t.Setenv("GOMEMLIMIT", "off")
	Heed()
	if debug.SetMemoryLimit(-1) != math.MaxInt64 {
		t.Error("GOMEMLIMIT was overruled")
	}
	t.Setenv("GOMEMLIMIT", "")
	Heed()
	if limit := debug.SetMemoryLimit(-1); limit <= 0 || uint64(limit) > capped.Cur/4*3 {
		t.Errorf("a limit of %d under a cap of %d", limit, capped.Cur)
	}
}
