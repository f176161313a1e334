package boomgate_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

func TestLoadNetworkRefusesWhatANetworkAloneWouldLose(t *testing.T) {
	ring := testenv.Path("testdata", "networks", "ring.dot")
	for want, paths := range map[string][]string{
		"multicast tables": {testenv.Path("testdata", "infiniband", "triangle-multicast")},
		"have messages": {
			ring,
			testenv.Path("testdata", "networks", "ring-dateline.csv"),
			testenv.Path("testdata", "networks", "replies-apart.csv"),
		},
		"could be proved": {testenv.File(t, "twins.edges", "from to\na b\nb c\nc A\n")},
	} {
		_, err := boomgate.LoadNetwork(t.Context(), paths, boomgate.ReadOptions{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if f, err := boomgate.LoadNetwork(t.Context(), []string{ring}, boomgate.ReadOptions{}); err != nil || f == nil {
		t.Errorf("got %v, %v", f, err)
	}
}

func TestAMissingFactWithholdsAProofUnlessItSaysOtherwise(t *testing.T) {
	ring := testenv.Must(newRing(4))
	sound := route.DesignOf(onward{ring: ring, lanes: 2})
	proof := testenv.Must(verify.Routing(t.Context(), sound, verify.Options{Certificate: true}))

	for gap, want := range map[route.Caveat]verify.Verdict{
		{Missing: "a cable is not listed"}:                          verify.Undecided,
		{Missing: "a cable is not listed", Loop: true, Proof: true}: verify.Undecided,
		{Missing: "the lanes are not known", Loop: true}:            verify.DeadlockFree,
		{Missing: "the model is a guess", Accepted: true}:           verify.DeadlockFree,
		{Assumed: "arbiters are fair"}:                              verify.DeadlockFree,
	} {
		design := sound.WithScope(route.Scope{Caveats: []route.Caveat{gap}})
		result := testenv.Must(verify.Routing(t.Context(), design, verify.Options{}))
		rejection := check.Routing(t.Context(), proof.Certificate, design)
		if result.Verdict != want || (rejection == nil) != (want == verify.DeadlockFree) {
			t.Errorf("%+v: the verdict is %s, and the checker says %v", gap, result.Verdict, rejection)
		}
	}
}
