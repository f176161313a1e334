package failures

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// outcome is a Case whose parts have not been named.
type outcome struct {
	set     []int
	verdict verify.Verdict
	reason  string
	load    float64
	upDown  string
}

func outcomeOf(set []int, r *verify.Result) outcome {
	o := outcome{set: set, verdict: r.Verdict, reason: r.Reason, load: r.MaxExpectedLoad}
	if r.LinkLoads != nil {
		o.load = float64(r.MaxLinkLoad)
	}
	return o
}

func (a *Analysis) caseOf(o outcome) Case {
	c := Case{Failed: []string{}, Verdict: o.verdict, Reason: o.reason, Load: o.load, UpDown: o.upDown, Parts: o.set}
	for _, part := range o.set {
		c.Failed = append(c.Failed, topology.Word(a.design.Whole(), a.parts[part]))
	}
	if a.opt.Command != nil {
		c.Command = a.opt.Command(c.Failed)
	}
	return c
}

// judge verifies the design under one set of failures.
func (a *Analysis) judge(ctx context.Context, set []int) (outcome, error) {
	var damage fabric.Damage
	for _, part := range set {
		damage = damage.With(a.parts[part])
	}

	r, err := a.verifyUnder(ctx, damage)
	if ctx.Err() != nil {
		return outcome{}, ctx.Err()
	}
	if err != nil {
		// An algorithm may not apply to what is left.
		return a.withoutRoutes(set, damage, err)
	}

	o := outcomeOf(set, r)
	if o.verdict == verify.Deadlock && a.design.Settles == "shortest" {
		o.upDown, err = a.underUpDown(ctx, damage)
	}
	return o, err
}

func (a *Analysis) verify(ctx context.Context, design *route.Design) (*verify.Result, error) {
	return verify.Routing(ctx, design, verify.Options{FlowControl: a.opt.FlowControl, VerdictOnly: true})
}

// verifyUnder gives the verdict under some damage, after a repair if one is wanted and needed.
func (a *Analysis) verifyUnder(ctx context.Context, damage fabric.Damage) (*verify.Result, error) {
	left, err := a.design.Under(ctx, damage)
	if err != nil {
		return nil, err
	}
	unrepaired, err := a.verify(ctx, left.Routes)
	if err != nil {
		return nil, err
	}
	if !a.opt.Repair || unrepaired.Verdict == verify.DeadlockFree {
		return unrepaired, nil
	}

	old := route.ForwardingOf(left.Routes)
	if old == nil {
		// Hosts have given up some pairs of their ports, which a repair brings back.
		old = route.ForwardingOf(a.design.Routes).On(left.Network())
	}
	opt := balance.RepairOptions{Trees: []*route.Forwarding{old}}
	tables, changes, err := balance.Repair(ctx, old, left.Network(), opt)
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 {
		return unrepaired, nil
	}
	repaired := route.DesignOf(tables.WithGroupsOf(old))
	return a.verify(ctx, repaired.WithScope(scopeAfterRepair(left.Scope()).With(repaired.Scope)))
}

// scopeAfterRepair is that of mended tables. The switches are as they were, so a gap in the proof stays one.
func scopeAfterRepair(scope route.Scope) route.Scope {
	allowsProof := func(c route.Caveat) bool { return !c.WithholdsProof() }
	gaps := slices.DeleteFunc(slices.Clone(scope.Caveats), allowsProof)
	return scope.OfNetwork().With(route.Scope{Caveats: gaps})
}

// withoutRoutes is the outcome of failures for which no routes could be made, for this cause.
func (a *Analysis) withoutRoutes(set []int, damage fabric.Damage, cause error) (outcome, error) {
	left, err := a.design.Network().Damaged(damage)
	if err != nil {
		return outcome{}, err
	}

	// If only some hosts send to each other, they may all be on one side.
	if a.design.Scope().Only == "" && left.CutsOffHosts() {
		return outcome{set: set, verdict: verify.Broken, reason: "the network is disconnected"}, nil
	}
	return outcome{set: set, verdict: verify.Undecided, reason: "no routes were found: " + cause.Error()}, nil
}

// lostPathsNamed is how many lost paths fit in a line of the report.
const lostPathsNamed = 4

// underUpDown says what it would cost to forbid the paths that go down and up again.
func (a *Analysis) underUpDown(ctx context.Context, damage fabric.Damage) (string, error) {
	left, err := a.design.UpDown().Under(ctx, damage)
	if err != nil {
		return "", err
	}
	r, err := a.verify(ctx, left.Routes)
	if err != nil {
		return "", err
	}
	if r.Verdict == verify.Undecided {
		return string(r.Verdict), nil
	}
	if r.Verdict != verify.Broken {
		return string(r.Verdict) + ", and nothing is lost", nil
	}

	var lost []string
	for _, fault := range r.Faults[:min(len(r.Faults), lostPathsNamed)] {
		lost = append(lost, fault.Router+" to "+fault.Destination)
	}
	if r.FaultCount > lostPathsNamed {
		lost = append(lost, fmt.Sprint(r.FaultCount-lostPathsNamed, " more"))
	}
	return fmt.Sprintf("no deadlock, but %d of %d paths are lost: from %s",
		r.Undelivered, r.Paths, strings.Join(lost, ", ")), nil
}

// mostSubsets bounds the search for a smaller set in each case. It is enough for all subsets of six failures.
const mostSubsets = 64

// smallestPart finds the fewest of some failures that have the same verdict. That may be all of them.
func (a *Analysis) smallestPart(ctx context.Context, whole outcome) (outcome, error) {
	tried := 0
	for subset := range properSubsets(whole.set) {
		if tried == mostSubsets {
			break
		}
		tried++

		o, err := a.judgeOnce(ctx, subset)
		if err != nil {
			return outcome{}, err
		}
		if o.verdict == whole.verdict {
			return o, nil
		}
	}
	return whole, nil
}

func setKey(set []int) string { return fmt.Sprint(set) }

// judgeOnce is judge for a small set, which many cases contain.
func (a *Analysis) judgeOnce(ctx context.Context, set []int) (outcome, error) {
	if known, ok := a.known.Load(setKey(set)); ok {
		return known.(outcome), nil
	}

	o, err := a.judge(ctx, set)
	if err != nil {
		return outcome{}, err
	}
	a.known.Store(setKey(set), o)
	return o, nil
}
