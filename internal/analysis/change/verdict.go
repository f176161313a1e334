package change

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// findings are what the verifier says about a change at once.
type findings struct {
	before, after *verify.Result // each routing alone
	mixed         *verify.Mixed
	// unchanged is the old routes mixed with themselves, and so shows what is wrong already.
	unchanged *verify.Mixed
}

func verifyAll(ctx context.Context, mix transition.Mix, scope route.Scope) (findings, error) {
	verifyAlone := func(design *route.Design) (*verify.Result, error) {
		return verify.Routing(ctx, design.WithScope(scope.With(design.Scope)), verify.Options{})
	}

	mixed, err := verify.Mix(ctx, mix.Before, mix.After)
	if err != nil {
		return findings{}, err
	}
	unchanged, err := verify.Mix(ctx, mix.Before, mix.Before)
	if err != nil {
		return findings{}, err
	}
	before, err := verifyAlone(mix.Before)
	if err != nil {
		return findings{}, err
	}
	after, err := verifyAlone(mix.After)
	if err != nil {
		return findings{}, err
	}
	return findings{before: before, after: after, mixed: mixed, unchanged: unchanged}, nil
}

// noteFigures fills in what does not depend on the verdict.
func (r *Result) noteFigures(mix transition.Mix, found findings) {
	r.Before = found.before.Verdict
	r.After = found.after.Verdict
	r.Changed = changedEntries(mix)
	r.LoadBefore = loadOf(found.before)
	if loads := found.before.LinkLoads; loads != nil {
		r.LoadRate = loads.LoadRate
	}
	r.Unreached = len(found.unchanged.Unreached)
	r.Covers = found.before.Covers
	r.Assumptions = r.scope.Assumptions()
}

// judgeEnds reports whether the old and the new routes, each alone, allow a safe change. If not, that is the verdict.
func (r *Result) judgeEnds(found findings) bool {
	if found.after.Verdict != verify.DeadlockFree {
		r.Verdict = found.after.Verdict
		r.Reason = "the new routes are not proved even alone: " + found.after.Reason
		r.Cycle = found.after.Cycle
		r.Advice = found.after.Advice
		return false
	}
	if found.unchanged.Verdict != verify.Deadlock {
		return true
	}

	r.Cycle = found.unchanged.Cycle
	if found.before.Verdict == verify.Undecided {
		r.Verdict = verify.Undecided
		r.Reason = "the old routes are not proved: " + found.before.Reason
		r.Advice = found.before.Advice
	} else {
		r.Verdict = verify.Deadlock
		r.Reason = "the old routes can deadlock already, so no order of changing them is safe"
		r.Advice = []string{"The new routes are proved alone. Load them soon, while there is little traffic."}
	}
	return false
}

// judgeMix gives the verdict on the time in which a packet may meet either entry at every router.
func (r *Result) judgeMix(found findings) {
	const whileMixed = "while old and new entries are mixed"
	mixed := found.mixed
	r.Verdict = mixed.Verdict
	r.Cycle = mixed.Cycle
	r.Mix = mixed.Entries

	gap, hasGap := gapInLoop(r.scope, mixed.Cycle)
	newlyLost := len(mixed.Unreached) - len(found.unchanged.Unreached)
	switch {
	case mixed.Verdict == verify.Deadlock && hasGap:
		r.Verdict = verify.Undecided
		r.Reason = whileMixed + " there may be a credit loop: " + gap.Missing
	case mixed.Verdict == verify.Deadlock:
		r.Reason = whileMixed + ", " + mixed.Reason
	case mixed.Verdict == verify.Undecided:
		r.Reason = mixed.Reason
	case newlyLost > 0:
		r.Verdict = verify.Broken
		r.Reason = fmt.Sprintf("%s, packets for %s can meet a missing entry", whileMixed, words.Count(newlyLost, "address"))
	default:
		r.Reason = "the entries may change in any order, with packets of both tables in flight"
		if r.scope.Only != "" {
			r.Reason = "for " + r.scope.Only + " only, " + r.Reason
		}
	}
}

// gapInLoop finds something that the files leave unsaid, and that could mean that the cycle is not there.
func gapInLoop(scope route.Scope, cycle []verify.Step) (route.Caveat, bool) {
	needsGroups := hasMulticast(cycle)
	for _, gap := range scope.Caveats {
		applies := needsGroups || !gap.OfGroups
		if gap.Loop && applies {
			return gap, true
		}
	}
	return route.Caveat{}, false
}

func hasMulticast(cycle []verify.Step) bool {
	return slices.ContainsFunc(cycle, func(step verify.Step) bool { return step.Packet.Dest == fabric.NoTerminal })
}

// loadOf is the most paths on one channel, or 0 where packets choose their paths.
func loadOf(r *verify.Result) int64 {
	if r.LinkLoads == nil {
		return 0
	}
	return r.MaxLinkLoad
}

// changedEntries counts the entries that differ, if both routings are forwarding tables.
func changedEntries(mix transition.Mix) int {
	before := route.ForwardingOf(mix.Before)
	after := route.ForwardingOf(mix.After)
	if before == nil || after == nil {
		return 0
	}

	f := mix.Fabric()
	entries := 0
	for r := range fabric.RouterID(len(f.Routers())) {
		for a := range fabric.Address(f.Addresses()) {
			differs := before.Port(r, a) != after.Port(r, a) || before.Lane(r, a) != after.Lane(r, a)
			if differs && f.Owner(a) != fabric.NoTerminal {
				entries++
			}
		}
	}
	return entries
}

// adviseOnEnds replaces the verifier's advice on the new routes where that of a change is more to the point.
func (r *Result) adviseOnEnds(found findings, opt Options) {
	switch {
	case r.After == verify.Broken && opt.Drain != nil:
		r.Advice = []string{"Some hosts have no way around what is drained. Drain less, or drain their routers too."}
		if sizeOf(r.idle) > 0 && r.mayHoldEarlierDrain() {
			r.notef("what carries nothing now may have been drained, and is not used; to use it, give %s the tables of %s",
				option.ChangeTo, option.Route.With(option.Fail))
		}
	case r.subnet != nil && r.Before == verify.DeadlockFree && hasMulticast(found.after.Cycle):
		r.Advice = []string{"The new tables close this loop with the present multicast trees.", pauseMulticastAdvice}
	}
}
