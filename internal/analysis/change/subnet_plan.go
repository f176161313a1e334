package change

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// This file plans a subnet's way through OpenSM's file engine. Where a step cannot be proved there is no plan.

// noPlan is why there is none, and what may help.
type noPlan struct{ why, advice string }

func (n noPlan) Error() string { return n.why }

var pauseMulticastAdvice = fmt.Sprintf("%s stops multicast while the stages load, and so needs no such tables.",
	option.ChangePauseMulticast)

// planForSubnet takes over once the hosts' traffic is judged.
func (r *Result) planForSubnet(ctx context.Context, opt Options) error {
	if err := r.judgeWithSwitches(ctx); err != nil {
		return err
	}
	// A change that OpenSM cannot carry out safely is not called safe, so that verdict waits for the plan.
	waits := r.Verdict == verify.DeadlockFree
	if !waits {
		r.announce(opt)
	}

	err := r.planSteps(ctx, opt)
	if refusal, isRefusal := errors.AsType[noPlan](err); isRefusal {
		r.dropPlan(refusal)
		err = nil
	}
	if waits && err == nil {
		r.announce(opt)
	}
	return err
}

func (r *Result) dropPlan(refusal noPlan) {
	r.Stages = 0
	r.Paused = 0
	r.Plan = nil
	r.routings = nil
	if r.Verdict == verify.DeadlockFree {
		r.Verdict = verify.Undecided
		r.Reason = refusal.why
	} else {
		r.Advice = slices.Insert(r.Advice, 0, "There is no plan: "+refusal.why+".")
	}
	if refusal.advice != "" {
		r.Advice = append(r.Advice, refusal.advice)
	}
}

// judgeWithSwitches takes back the verdict on changing all at once, if that would harm the traffic of the switches.
func (r *Result) judgeWithSwitches(ctx context.Context) error {
	s := r.subnet
	if r.Verdict != verify.DeadlockFree || s.wanted == nil || s.traffic == "" {
		return nil
	}
	if lost := changeplan.Lost(s.first, s.Under(changeplan.OfAll, s.wanted)); lost != nil {
		r.Verdict = verify.Broken
		r.Reason = "the new tables lack routes that the old ones have, such as to " + nameOfAddress(s.Network(), lost[0])
		return nil
	}
	if s.traffic == changeplan.OfHosts {
		return nil
	}

	trees := s.PresentTrees
	if s.pauseMulticast {
		trees = trees.Unicast()
	}
	before := s.Under(s.traffic, s.first).WithGroupsOf(trees)
	after := s.Under(s.traffic, s.wanted).WithGroupsOf(trees)
	mixed, err := verify.Mix(ctx, before, after)
	if err != nil || mixed.Verdict == verify.DeadlockFree {
		return err
	}
	r.Verdict = mixed.Verdict
	r.Reason = "with the traffic of the switches, which has no loop now, " + mixed.Reason
	r.Cycle = mixed.Cycle
	r.Mix = mixed.Entries
	return nil
}

func (r *Result) planSteps(ctx context.Context, opt Options) error {
	s := r.subnet
	if err := r.findObstacle(); err != nil {
		return err
	}
	// The trees keep off whatever the new tables do, since that may have been drained.
	idle := r.idle
	if opt.To != nil {
		idle = withoutHostRouters(s.Network(), idleParts(s.wanted), nil)
	}
	if err := s.chooseOpening(ctx, idle); err != nil {
		return err
	}
	if err := r.completeWanted(ctx); err != nil {
		return err
	}

	stages, err := r.findStages(ctx, s.Under(s.traffic, s.first), s.Under(s.traffic, s.wanted), s.treesToHeed(), opt)
	if err != nil {
		return err
	}
	if stages == nil {
		return noPlan{why: "no stages were found"}
	}
	for i, stage := range stages {
		stages[i] = s.Plain(stage)
	}
	if err := s.refuseUnsafeUnaided(ctx, stages); err != nil {
		return err
	}
	if err := s.chooseClosing(ctx, idle); err != nil {
		return err
	}

	if err := r.prove(ctx, route.DesignOf(s.first), designsOf(stages), nil); err != nil {
		return err
	}
	if r.Stages == 0 {
		return noPlan{why: "no stages were proved"}
	}
	return r.proveProcedure(ctx, stages, opt)
}

// findObstacle looks for what rules out the very first step, the change to the file engine.
func (r *Result) findObstacle() error {
	s := r.subnet
	if s.wanted == nil || s.Tables().Lanes() > 1 && s.Tables().LaneMap == nil {
		return noPlan{why: "OpenSM loads one port for each destination and no lanes, and the routes are not such tables"}
	}
	if obstacle := s.Obstacle(); obstacle != "" {
		return noPlan{why: obstacle, advice: "Change that setting, and plan again."}
	}
	if s.traffic == "" {
		return noPlan{
			why: "OpenSM's file engine gives every path SL 0, and on one lane the present tables have a credit loop",
			advice: "Stop the jobs, or let the site's own engine route around what you switch off. " +
				fmt.Sprintf("%s makes tables that need no lanes.", option.Route),
		}
	}
	for _, gap := range r.scope.IfRerouted {
		if gap.WithholdsProof() {
			return noPlan{why: gap.Missing, advice: gap.Supply}
		}
	}
	return nil
}

// completeWanted mends the entries of the new tables that only the switches' traffic takes, if they do harm.
func (r *Result) completeWanted(ctx context.Context) error {
	s := r.subnet
	isGood, err := s.doesNoHarm(ctx, s.wanted)
	if err != nil || isGood {
		return err
	}

	filled := s.Under(changeplan.OfHosts, s.Plain(s.wanted))
	fillGaps(filled, s.first)
	opt := balance.RepairOptions{Switches: true, Trees: s.treesToHeed(), Avoid: s.drained.With(r.idle)}
	mended, _, err := balance.Repair(ctx, filled, s.Network(), opt)
	if err != nil && !errors.Is(err, balance.ErrNoRoutes) {
		return err
	}
	if err == nil && areSameForHosts(s.wanted, mended) {
		if isGood, err = s.doesNoHarm(ctx, s.Plain(mended)); err != nil {
			return err
		}
	}
	if !isGood {
		return r.refuseWanted(ctx)
	}

	r.notef("the last stage differs from the new tables in %d entries that no packet between hosts takes, "+
		"so that the switches stay within reach and free of loops", changedEntries(between(s.wanted, mended)))
	s.wanted = s.Plain(mended)
	return nil
}

// refuseWanted says what harm the new tables would do.
func (r *Result) refuseWanted(ctx context.Context) error {
	s := r.subnet
	if err := s.refuseUnsafeUnaided(ctx, []*route.Forwarding{s.wanted}); err != nil {
		return err
	}
	if sizeOf(s.drained) > 0 {
		return noPlan{why: "no tables were found that keep every switch within reach and free of loops"}
	}
	return noPlan{
		why:    "on the one lane of OpenSM's file engine, the new tables close a loop or lose traffic that is safe now",
		advice: fmt.Sprintf("%s mends them, under %s.", option.Route.With(option.RouteRepair), option.SwitchLIDs),
	}
}

// refuseUnsafeUnaided holds the last of some stages to isSafeUnaided, and the others too if the first tables meet it.
func (s *subnetPlan) refuseUnsafeUnaided(ctx context.Context, stages []*route.Forwarding) error {
	holdsNow, err := s.isSafeUnaided(ctx, s.first)
	if err != nil {
		return err
	}
	if !holdsNow {
		stages = stages[len(stages)-1:]
	}

	for _, stage := range stages {
		isSafe, err := s.isSafeUnaided(ctx, stage)
		if err != nil {
			return err
		}
		if !isSafe {
			why := "the tables would close a loop with the multicast trees that OpenSM's file engine builds by default"
			return noPlan{why: why, advice: pauseMulticastAdvice}
		}
	}
	return nil
}

// fillGaps gives tables the entries of others where they have none.
func fillGaps(tables, others *route.Forwarding) {
	f := tables.Fabric()
	for r := range fabric.RouterID(len(f.Routers())) {
		for a, port := range others.Ports(r) {
			if tables.Port(r, fabric.Address(a)) == fabric.NoPort {
				tables.SetPort(r, fabric.Address(a), port)
			}
		}
	}
}

// areSameForHosts reports whether packets between hosts take the same ways under b as under a.
func areSameForHosts(a, b *route.Forwarding) bool {
	f := a.Fabric()
	for _, lid := range changeplan.Differing(a, b) {
		if int(f.Owner(lid)) >= len(f.Hosts()) {
			continue
		}
		passed := make([]bool, len(f.Routers()))
		for _, host := range f.Hosts() {
			for at := host.Router; !passed[at]; {
				passed[at] = true
				if a.Port(at, lid) != b.Port(at, lid) {
					return false
				}
				if c, _ := f.AtPort(at, a.Port(at, lid)); c != fabric.NoChannel {
					at = f.Channels()[c].To
				}
			}
		}
	}
	return true
}

func between(before, after route.Routing) transition.Mix {
	return transition.Mix{Before: route.DesignOf(before), After: route.DesignOf(after)}
}

// proveProcedure has the checker replay every state, with multicast and the traffic of the switches.
func (r *Result) proveProcedure(ctx context.Context, stages []*route.Forwarding, opt Options) error {
	s := r.subnet
	procedure, states := s.procedure(r.Plan, stages)
	harm, err := procedure.Replay(ctx, s.Subnet, func(i int) (changeplan.Loaded, error) { return states[i], nil })
	switch {
	case errors.Is(err, check.ErrRejected):
		fault := strings.TrimPrefix(err.Error(), check.ErrRejected.Error()+": ")
		return noPlan{why: "the stages that were found do not hold with multicast and the switches' traffic: " + fault}
	case err != nil:
		return err
	case harm.Lost != nil && !opt.Direct:
		return noPlan{
			why:    "no stages were found that keep " + nameOfAddress(s.Network(), harm.Lost[0]) + " within reach",
			advice: fmt.Sprintf("%s allows traffic to pause.", option.ChangeDirect),
		}
	}

	procedure.Lost = len(harm.Lost)
	procedure.MulticastPauses = harm.MulticastPauses
	r.evidence.OpenSM = procedure
	r.describeProcedure(harm)
	return nil
}

// withoutMulticast is a mix of tables without their groups.
func withoutMulticast(mix transition.Mix) transition.Mix {
	unicast := func(design *route.Design) *route.Design {
		if tables := route.ForwardingOf(design); tables != nil {
			return route.DesignOf(tables.Unicast()).WithScope(design.Scope)
		}
		return design
	}
	return transition.Mix{Before: unicast(mix.Before), After: unicast(mix.After)}
}
