package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// qualifyByMulticast withdraws a proof that would have to hold for multicast under
// wormhole, and says what to do about a cycle that multicast takes part in.
func (v *verifier) qualifyByMulticast() {
	flow := v.opt.FlowControl
	mayBeWormhole := flow == route.Wormhole || flow == "" && v.design.Technology() == fabric.Custom

	switch {
	case v.Verdict == DeadlockFree && mayBeWormhole && v.design.HasGroups():
		const reason = "under wormhole a stalled branch of a multicast packet stalls its siblings, " +
			"and no proof covers that"
		v.conclude(Undecided, reason, nil)
		v.advise(safeUnderCutThrough)
	case v.evidence != nil && v.evidence.NeedsGroups():
		v.adviseOnMulticastCycle()
	}
}

func (v *verifier) adviseOnMulticastCycle() {
	// Such a cycle cannot be provoked in the simulator.
	v.Advice = slices.DeleteFunc(v.Advice, func(advice string) bool { return advice == provokeAdvice })

	hasUnicast := slices.ContainsFunc(v.Cycle, func(step Step) bool { return step.Packet.Dest != fabric.NoTerminal })
	if hasUnicast {
		v.advise(fmt.Sprintf("This cycle needs multicast. %s looks for unicast entries that keep clear of the trees.",
			option.Route.With(option.RouteRepair)))
	} else {
		v.advise("The multicast trees close this cycle by themselves. Have the subnet manager build them anew.")
	}
}

// scopeOfEvidence is the scope of the design. But the gaps in what is known of multicast do not bear on
// a deadlock of unicast packets alone, so it looks for one, and then leaves those gaps out.
func (v *verifier) scopeOfEvidence(ctx context.Context) (route.Scope, error) {
	scope := v.design.Scope
	ofGroups := func(c route.Caveat) bool { return c.OfGroups }
	if v.Verdict != Deadlock || !slices.ContainsFunc(scope.Caveats, ofGroups) {
		return scope, nil
	}

	byUnicast, err := v.refuteByUnicast(ctx)
	if byUnicast {
		scope.Caveats = slices.DeleteFunc(slices.Clone(scope.Caveats), ofGroups)
	}
	return scope, err
}

// refuteByUnicast makes the evidence of a deadlock one that needs no multicast, and reports whether it could.
func (v *verifier) refuteByUnicast(ctx context.Context) (bool, error) {
	if v.evidence != nil && !v.evidence.NeedsGroups() {
		return true, nil
	}

	x := newExplorer(v.design)
	x.skipsGroups = true
	s, err := scanAll(ctx, x)
	if err != nil || s.adaptive {
		return false, err
	}
	_, acyclic, err := cdg.Sort(ctx, s.graph)
	if err != nil || acyclic {
		return false, err
	}

	v.Cycle = nil
	v.Advice = nil
	v.Fixes = nil
	v.FixCount = 0
	return true, v.refuteByShortestCycle(ctx, s)
}
