package verify

import (
	"cmp"
	"strings"

	"github.com/boomgate/boomgate/route"
)

// qualifyByScope states what the verdict covers and assumes. It withdraws one that a
// gap in the files could overturn, or that would hold only because nothing is sent.
func (v *verifier) qualifyByScope(scope route.Scope) {
	v.Covers = cmp.Or(scope.Covers, v.Covers) + v.design.CoversPorts()

	gaps := v.noteCaveats(scope.Caveats)
	if len(gaps) > 0 {
		v.withdrawForGaps(gaps, cmp.Or(scope.Loop, "credit loop"))
		return
	}

	if scope.FaultsUnder != "" && (v.Verdict == Deadlock || v.Verdict == Broken) {
		v.Reason += ", " + scope.FaultsUnder
	}
	switch {
	case v.Verdict == Deadlock:
		v.advise(scope.IfDeadlock...)
	case v.Verdict == Broken:
		v.advise(scope.IfBroken...)
	case v.Verdict == DeadlockFree && v.Paths == 0:
		v.withdraw("no host sends to another, so there is nothing to prove")
	case v.Verdict == DeadlockFree && scope.Only != "":
		v.Reason = "for " + scope.Only + " only, " + v.Reason
	}
}

// noteCaveats adds the assumptions and the advice of each caveat.
// It lists what is missing for those that could overturn the verdict.
func (v *verifier) noteCaveats(caveats []route.Caveat) (gaps []string) {
	for _, c := range caveats {
		couldOverturn := c.WithholdsProof() && v.Verdict == DeadlockFree || c.Loop && v.Verdict == Deadlock
		if couldOverturn {
			gaps = append(gaps, c.Missing)
			c.Missing = "" // the reason will say it
		}
		v.Assumptions = append(v.Assumptions, c.String())

		staysProved := v.Verdict == DeadlockFree && !couldOverturn
		if c.Supply != "" && !staysProved {
			v.advise(c.Supply)
		}
	}
	return gaps
}

// withdrawForGaps takes back a proof or a deadlock. loop is what the technology calls a cycle.
func (v *verifier) withdrawForGaps(gaps []string, loop string) {
	missing := strings.Join(gaps, "; ")
	if v.Verdict == Deadlock {
		v.withdraw("there may be a " + loop + ": " + missing)
	} else {
		v.withdraw("no " + loop + " was found, but " + missing)
	}
	v.Unsettled = true
}
