package failures

import (
	"testing"

	"github.com/boomgate/boomgate/verify"
)

func TestOnlyTheFirstSetsOfEachVerdictAreListed(t *testing.T) {
	r := new(Results)
	for part := MaxListed + 1; part >= 0; part-- {
		for _, verdict := range []verify.Verdict{verify.Broken, verify.Deadlock} {
			c := Case{Verdict: verdict, Parts: []int{part}}
			if !r.wouldList(c) {
				t.Fatalf("%v is left out, though it comes before all others", c)
			}
			r.list(c)
		}
	}

	if len(r.Smallest) != 2*MaxListed {
		t.Fatalf("%d sets are listed", len(r.Smallest))
	}
	for i, c := range r.Smallest {
		if c.Parts[0] != i%MaxListed || r.wouldList(c) {
			t.Fatalf("set %d is %v, or would be listed again", i, c)
		}
	}
	if r.wouldList(Case{Verdict: verify.Deadlock, Parts: []int{MaxListed}}) {
		t.Error("a set past the limit would be listed")
	}
}
