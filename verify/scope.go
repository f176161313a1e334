package verify

import (
	"cmp"
	"strings"

	"github.com/boomgate/boomgate/route"
)

// confine states what the verdict covers and assumes, and withdraws one that a
// gap could overturn, or that would hold only because nothing is sent.
func (r *Result) confine(s route.Scope) {
	r.Covers = cmp.Or(s.Covers, r.Covers)
	var missing []string
	loop := cmp.Or(s.Loop, "credit loop")
	for _, c := range s.Caveats {
		decisive := c.Proof && r.Verdict == DeadlockFree || c.Loop && r.Verdict == Deadlock
		if decisive {
			missing = append(missing, c.Missing)
			c.Missing = ""
		}
		r.Assumptions = append(r.Assumptions, c.String())
		if c.Supply != "" && (decisive || r.Verdict != DeadlockFree) {
			r.Advice = append(r.Advice, c.Supply)
		}
	}
	switch {
	case missing != nil && r.Verdict == Deadlock:
		r.Verdict = Undecided
		r.Reason = "there may be a " + loop + ": " + strings.Join(missing, "; ")
	case missing != nil:
		r.Verdict = Undecided
		r.Reason = "no " + loop + " was found, but " + strings.Join(missing, "; ")
	case r.Verdict == Deadlock:
		r.Advice = append(r.Advice, s.IfDeadlock...)
	case r.Verdict == Broken:
		r.Advice = append(r.Advice, s.IfBroken...)
	case r.Verdict == DeadlockFree && r.Paths == 0:
		r.Verdict = Undecided
		r.Reason = "no host sends to another, so there is nothing to prove"
	case r.Verdict == DeadlockFree && s.Only != "":
		r.Reason = "for " + s.Only + " only, " + r.Reason
	}
	r.Unsettled = missing != nil
}
