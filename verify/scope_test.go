package verify

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

type withoutTraffic struct{ route.Routing }

func (withoutTraffic) Headers(buf []route.Header, _, _ fabric.TerminalID) []route.Header { return buf }

func TestAGapWithdrawsTheVerdictsThatItCouldOverturn(t *testing.T) {
	const supply = "Give the whole file."
	safe := clockwise(t, 2)
	cyclic := clockwise(t, 3)
	lossy := droppingAll(t)
	hidesLoops := route.Caveat{
		Assumed: "no row is lacking",
		Missing: "the file is cut off",
		Supply:  supply,
		Proof:   true,
	}
	fakesLoops := route.Caveat{
		Assumed: "there is one lane",
		Missing: "the lanes are not known",
		Supply:  supply,
		Loop:    true,
	}
	for _, c := range []struct {
		name    string
		routing route.Routing
		gap     route.Caveat
		want    Verdict
		reason  string // if the verdict is withdrawn
	}{
		{
			name:    "a proof, where a loop could be hidden",
			routing: safe,
			gap:     hidesLoops,
			want:    Undecided,
			reason:  "no credit loop was found, but the file is cut off",
		},
		{
			name:    "a loop, which could be false",
			routing: cyclic,
			gap:     fakesLoops,
			want:    Undecided,
			reason:  "there may be a credit loop: the lanes are not known",
		},
		{name: "a proof, where a loop could be false", routing: safe, gap: fakesLoops, want: DeadlockFree},
		{name: "a loop, where another could be hidden", routing: cyclic, gap: hidesLoops, want: Deadlock},
		{name: "a loss, where a loop could be hidden", routing: lossy, gap: hidesLoops, want: Broken},
		{name: "a loss, where a loop could be false", routing: lossy, gap: fakesLoops, want: Broken},
	} {
		scope := route.Scope{Caveats: []route.Caveat{{Assumed: "the cables are as listed"}, c.gap}}
		for way, verify := range map[string]func() (*Result, error){
			"the routing": func() (*Result, error) {
				return Routing(t.Context(), withScope{Routing: c.routing, scope: scope}, Options{Certificate: true})
			},
			"the design": func() (*Result, error) {
				return Routing(t.Context(), route.DesignOf(c.routing).WithScope(scope), Options{Certificate: true})
			},
		} {
			t.Run(c.name+", says "+way, func(t *testing.T) {
				r, err := verify()
				if err != nil {
					t.Fatal(err)
				}
				withdrawn := c.want == Undecided
				if r.Verdict != c.want || r.Unsettled != withdrawn || withdrawn && r.Reason != c.reason {
					t.Errorf("%s (unsettled: %v): %s", r.Verdict, r.Unsettled, r.Reason)
				}
				if (r.Certificate == nil) != withdrawn || (r.Method == "") != withdrawn {
					t.Errorf("%s has the method %q and the certificate %v", r.Verdict, r.Method, r.Certificate)
				}
				if slices.Contains(r.Advice, supply) != (c.want != DeadlockFree) || slices.Contains(r.Advice, "") {
					t.Errorf("the advice is %q", r.Advice)
				}
				// A gap that is the reason is not said again.
				assumed := c.gap.String()
				if withdrawn {
					assumed = c.gap.Assumed
				}
				if !slices.Equal(r.Assumptions, []string{"the cables are as listed", assumed}) {
					t.Errorf("it assumes %q", r.Assumptions)
				}
			})
		}
	}
}

func TestAVerdictSaysWhatItsScopeSays(t *testing.T) {
	scope := route.Scope{
		Covers:     "some flows",
		Only:       "those flows",
		IfDeadlock: []string{"Add a lane."},
		IfBroken:   []string{"Add a row."},
	}
	for _, c := range []struct {
		routing route.Routing
		want    Verdict
		reason  string
	}{
		{
			routing: clockwise(t, 2),
			want:    DeadlockFree,
			reason:  "for those flows only, the channel dependency graph has no cycle",
		},
		{routing: clockwise(t, 3), want: Deadlock, reason: "3 channels can wait for each other in a cycle"},
		{routing: droppingAll(t), want: Broken, reason: "2 of 2 paths do not arrive"},
		{
			routing: withoutTraffic{Routing: clockwise(t, 3)},
			want:    Undecided,
			reason:  "no host sends to another, so there is nothing to prove",
		},
	} {
		r := mustVerify(t, withScope{Routing: c.routing, scope: scope}, "")
		if r.Verdict != c.want || r.Reason != c.reason || r.Covers != scope.Covers || r.Unsettled {
			t.Errorf("want %s, got %s: %s; covers %s", c.want, r.Verdict, r.Reason, r.Covers)
		}
		advisesLane := slices.Contains(r.Advice, "Add a lane.")
		advisesRow := slices.Contains(r.Advice, "Add a row.")
		if advisesLane != (c.want == Deadlock) || advisesRow != (c.want == Broken) {
			t.Errorf("%s has the advice %q", r.Verdict, r.Advice)
		}
	}
}
