// Package frrtest holds boomgate to what real FRR does when real cables fail. It has only tests.
//
// A [shape] describes a fabric, and a [lab] runs it: each switch is a network namespace with FRR and lldpd in it.
// The tests need root and the Debian packages frr, lldpd and iproute2. A long run prints its table of verdicts:
//
//	go test ./internal/files/ethernet/frrtest -v -timeout 1h -failures 100 -keep /tmp/captures
package frrtest

import (
	"flag"
	"os"
	"testing"
)

var (
	failureCount = flag.Int("failures", 4, "how many sets of failures each shape gets")
	failureSeed  = flag.Uint64("seed", 1, "the seed of those sets")
	keptFolder   = flag.String("keep", "", "a folder in which the captures stay")
)

func TestMain(m *testing.M) {
	// Labs mostly wait, so all run at once, however few the cores are. A -parallel flag still overrides this.
	flag.Set("test.parallel", "32")
	os.Exit(m.Run())
}
