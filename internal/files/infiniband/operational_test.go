package infiniband

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/verify"
)

func TestTooFewOperationalLanesUndoLASH(t *testing.T) {
	for settings, want := range map[string]verify.Verdict{
		"max_op_vls 5\n":               verify.DeadlockFree,
		"max_op_vls 1\nmax_op_vls 5\n": verify.Deadlock,
	} {
		s, err := lash(t).with("opensm.conf", settings).read(Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := judge(t, s).Verdict; got != want {
			t.Errorf("%q: %s, want %s", settings, got, want)
		}
	}

	_, err := lash(t).with("opensm.conf", "max_op_vls 0\n").read(Options{})
	if err == nil || !strings.Contains(err.Error(), "opensm.conf:1: max_op_vls is a number from 1") {
		t.Errorf("no lanes at all: %v", err)
	}
}
