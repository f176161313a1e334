package kerneltest

import (
	"flag"
	"fmt"
	"testing"

	"github.com/boomgate/boomgate/verify"
)

var (
	fabrics   = flag.Int("fabrics", 10, "how many random fabrics to build")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first fabric")
)

// tally shows that the test does not pass by vagueness.
type tally struct {
	fabrics  int
	lookups  map[certainty]int
	verdicts map[verify.Verdict]int
	// exact counts the fabrics whose verdict and hops had to be just the kernel's.
	exact              int
	attempted, refused int
}

func TestAgainstKernel(t *testing.T) {
	counts := &tally{lookups: map[certainty]int{}, verdicts: map[verify.Verdict]int{}}
	for i := range uint64(*fabrics) {
		seed := *firstSeed + i
		t.Run(fmt.Sprint(seed), func(t *testing.T) { checkFabric(t, seed, counts) })
	}
	if counts.fabrics == 0 && !t.Failed() {
		t.Skip("no fabric was built")
	}
	t.Logf("%+v", *counts)
	counts.check(t)
}

func checkFabric(t *testing.T, seed uint64, counts *tally) {
	l := build(t, newPlan(seed))
	counts.fabrics++
	counts.attempted += l.attempted
	counts.refused += l.refused

	folder := l.capture()
	defer func() {
		if t.Failed() {
			l.keep(folder)
		}
	}()
	kernel := l.askKernel()
	unsure := l.checkLookups(folder, kernel, counts)
	l.checkVerdict(folder, l.followTraffic(kernel, unsure), counts)
}

// Shares mean little in a run with fewer fabrics than these.
const (
	enoughForLookups  = 10
	enoughForVerdicts = 100
)

func (c *tally) check(t *testing.T) {
	atLeast := func(percent, part, whole int, what string) {
		if 100*part < percent*whole {
			t.Errorf("only %d of %d %s; want %d%%", part, whole, what, percent)
		}
	}
	if c.fabrics >= enoughForLookups {
		atLeast(85, c.lookups[sure], c.lookups[sure]+c.lookups[doubtful]+c.lookups[unknown], "lookups are sure")
		atLeast(85, c.attempted-c.refused, c.attempted, "changes are accepted by the kernel")
		atLeast(25, c.exact, c.fabrics, "fabrics are compared exactly")
	}
	if c.fabrics >= enoughForVerdicts {
		for _, verdict := range []verify.Verdict{verify.DeadlockFree, verify.Deadlock, verify.Broken} {
			atLeast(8, c.verdicts[verdict], c.fabrics, "fabrics are "+string(verdict))
		}
	}
}
