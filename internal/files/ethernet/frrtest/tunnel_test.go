package frrtest

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/verify"
)

// The servers have no routed subnet, so all that crosses the fabric goes between the leaves' loopbacks.
func TestTrafficBetweenTunnelEndsIsJudged(t *testing.T) {
	t.Parallel()
	s := clos(4).withLoopbacks().unnumbered()
	s.tunnelsServers = true
	l := newLab(t, s)
	healthy := l.capture()[kernel]

	var want []string
	leaves := series("leaf", 0, 4)
	for _, end := range leaves {
		to := " to " + s.loopback(end) + "/32"
		want = append(want, end+to+" is delivered", "spine0"+to+" by "+end, "spine1"+to+" by "+end)
		for _, sender := range without(leaves, []string{end}) {
			want = append(want, sender+to+" by spine0", sender+to+" by spine1")
		}
	}
	slices.Sort(want)
	proof := judgement{verdict: verify.DeadlockFree, hops: want}
	if difference := judge(t, healthy, files.Options{}).differenceFrom(proof); difference != "" {
		t.Errorf("the healthy fabric:%s", difference)
	}

	l.fail(crossed)
	actual := judge(t, l.capture()[kernel], files.Options{})
	if actual.verdict != verify.Deadlock {
		t.Errorf("%v: want a deadlock, got %v", crossed, actual)
	}
	modelled := judge(t, healthy, files.Options{Fail: crossed, Settle: shortest})
	if difference := modelled.differenceFrom(actual); difference != "" {
		t.Errorf("%v: the model is not FRR:%s", crossed, difference)
	}
}
