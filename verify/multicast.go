package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// judgeGroups weighs what multicast means for a verdict. It may give other evidence, and take gaps out of the scope.
func (r *Result) judgeGroups(ctx context.Context, routing *route.Design, flow route.FlowControl, scope *route.Scope,
	evidence *check.Certificate) (*check.Certificate, error) {
	mayBeWormhole := flow == route.Wormhole || flow == "" && routing.Technology() == fabric.Custom
	if r.Verdict == DeadlockFree && mayBeWormhole && routing.HasGroups() {
		r.Verdict = Undecided
		r.Reason = "under wormhole a stalled branch of a multicast packet stalls its siblings, and no proof covers that"
		r.Advice = append(r.Advice, safeUnderCutThrough)
		return nil, nil
	}
	if evidence != nil && evidence.NeedsGroups() {
		r.Advice = slices.DeleteFunc(r.Advice, func(advice string) bool { return advice == provokeAdvice })
		advice := "The multicast trees close this cycle by themselves. Have the subnet manager build them anew."
		if slices.ContainsFunc(r.Cycle, func(step Step) bool { return step.Packet.Dest != fabric.NoTerminal }) {
			advice = fmt.Sprintf("This cycle needs multicast. %s looks for unicast entries that keep clear of the trees.", option.Route.With(option.RouteRepair))
		}
		r.Advice = append(r.Advice, advice)
	}
	ofGroups := func(c route.Caveat) bool { return c.OfGroups }
	if r.Verdict != Deadlock || !slices.ContainsFunc(scope.Caveats, ofGroups) {
		return evidence, nil
	}
	unicast, err := r.refuteByUnicast(ctx, routing, evidence)
	if unicast == nil {
		return evidence, err
	}
	scope.Caveats = slices.DeleteFunc(slices.Clone(scope.Caveats), ofGroups)
	return unicast, err
}

// refuteByUnicast looks for a cycle that needs no multicast, unless the evidence is one.
func (r *Result) refuteByUnicast(ctx context.Context, routing *route.Design, evidence *check.Certificate) (*check.Certificate, error) {
	if evidence != nil && !evidence.NeedsGroups() {
		return evidence, nil
	}
	x := newExplorer(routing)
	x.skipsGroups = true
	s, err := surveyOf(ctx, x)
	if err != nil || s.chooses {
		return nil, err
	}
	if _, acyclic, err := cdg.Sort(ctx, s.graph); acyclic || err != nil {
		return nil, err
	}
	r.Cycle = nil
	r.Advice = nil
	r.Fixes = nil
	r.FixCount = 0
	return r.explainCycle(ctx, s)
}
