package change

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// Limits on the work of finding stages and of proving them, in entries and turns looked at. Each is a few seconds.
const (
	searchWork = 1 << 28
	proofWork  = 1 << 26
)

// However large the network, the search may go through its tables this often, and a plan may have this many stages.
const (
	leastPasses = 64
	leastStages = 8
)

const noPacketsAdvice = "Change the routes while no packets are under way."

const onlyTablesAdvice = "Stages are planned only between tables with one port for each destination. " + noPacketsAdvice

// planForNetwork looks for stages, and keeps them if they are proved.
func (r *Result) planForNetwork(ctx context.Context, mix transition.Mix, opt Options) error {
	before := route.ForwardingOf(mix.Before)
	after := route.ForwardingOf(mix.After)
	if before == nil || after == nil {
		r.Advice = []string{onlyTablesAdvice}
		return nil
	}

	stages, err := r.findStages(ctx, before, after, nil, opt)
	if stages == nil {
		return err
	}
	return r.prove(ctx, mix.Before, designsOf(stages), nil)
}

// findStages lists tables that end in after, and keep clear of some multicast trees.
// At the limit of work there are none, and the advice says so.
func (r *Result) findStages(
	ctx context.Context, before, after *route.Forwarding, trees []*route.Forwarding, opt Options,
) ([]*route.Forwarding, error) {
	mostWork, mostStages := limitsFor(before.Fabric(), int64(max(opt.Effort, 1)))
	search := balance.StageOptions{Roundabout: !opt.Direct, MostWork: mostWork, Trees: trees, Avoid: r.idle}
	stages, err := balance.Stages(ctx, before, after, search)
	if errors.Is(err, balance.ErrTooMuchWork) || int64(len(stages)) > mostStages {
		r.Advice = []string{adviceAtLimit(opt)}
		return nil, nil
	}
	return stages, err
}

func designsOf(all []*route.Forwarding) []*route.Design {
	var designs []*route.Design
	for _, tables := range all {
		designs = append(designs, route.DesignOf(tables))
	}
	return designs
}

// limitsFor gives the most work that the search may do on a network, and the most stages that are worth proving.
func limitsFor(f *fabric.Fabric, effort int64) (work, stages int64) {
	addresses := int64(f.Addresses())
	passWork := addresses * int64(len(f.Routers()))
	stageWork := addresses * int64(len(f.Terminals())+len(f.Channels()))

	work = effort * max(searchWork, leastPasses*passWork)
	stages = effort * max(proofWork/stageWork, leastStages)
	return work, stages
}

func adviceAtLimit(opt Options) string {
	advice := fmt.Sprintf("Planning has stopped at its limit of work. %s allows N times as much",
		option.ChangeEffort.Is("N"))
	if !opt.Direct {
		advice += fmt.Sprintf(", and %s, which may pause traffic, needs less", option.ChangeDirect)
	}
	return advice + "."
}

// prove makes the stages the plan of r, if the verifier finds every step safe and the checker agrees.
// The verdict on the first step may be known already, and is otherwise nil.
func (r *Result) prove(ctx context.Context, first *route.Design, stages []*route.Design, known *verify.Mixed) error {
	steps, err := verifySteps(ctx, first, stages, known)
	if err != nil {
		return err
	}
	if len(steps) < len(stages) {
		r.Advice = append(r.Advice, "No stages were found that are proved safe. "+noPacketsAdvice)
		return nil
	}

	var plan []Stage
	paused := map[fabric.Address]bool{}
	for i, step := range steps {
		stage, err := step.describe(ctx)
		if err != nil {
			return err
		}
		stage.File = r.stageName(i, len(stages))
		plan = append(plan, stage)

		r.evidence.Stages = append(r.evidence.Stages, changeplan.Stage{File: stage.File, Order: step.proof.Order})
		for _, a := range step.proof.Unreached {
			paused[a] = true
		}
	}
	r.evidence.Paused = len(paused)
	if err := confirm(ctx, &r.evidence, first, stages); err != nil {
		return err
	}

	r.Stages = len(stages)
	r.Paused = len(paused)
	r.Plan = plan
	r.routings = stages
	if len(stages) > 1 {
		r.Assumptions = append(r.Assumptions, proofs.StagesDrain)
	}
	return nil
}

// safeStep is the loading of one stage, with the verifier's proof that it cannot deadlock.
type safeStep struct {
	mix   transition.Mix
	proof *verify.Mixed
}

// verifySteps lists the steps before the first that is not proved, or that a plan has no room for.
func verifySteps(
	ctx context.Context, first *route.Design, stages []*route.Design, known *verify.Mixed,
) ([]safeStep, error) {
	var steps []safeStep
	before := first
	for i, after := range stages {
		mix := transition.Mix{Before: before, After: after}
		mixed := known
		if i > 0 || known == nil {
			var err error
			mixed, err = verify.Mix(ctx, mix.Before, mix.After)
			if err != nil {
				return nil, err
			}
		}
		if mixed.Verdict != verify.DeadlockFree || i == proofs.MaxStages {
			break
		}

		steps = append(steps, safeStep{mix: mix, proof: mixed})
		before = after
	}
	return steps, nil
}

// describe gives the figures of the stage that the step loads.
func (s safeStep) describe(ctx context.Context) (Stage, error) {
	alone, err := verify.Routing(ctx, s.mix.After, verify.Options{VerdictOnly: true})
	if err != nil {
		return Stage{}, err
	}

	stage := Stage{Changed: changedEntries(s.mix), MaxLinkLoad: loadOf(alone)}
	for _, a := range s.proof.Unreached {
		stage.Paused = append(stage.Paused, nameOfAddress(s.mix.Fabric(), a))
	}
	return stage, nil
}

func nameOfAddress(f *fabric.Fabric, a fabric.Address) string {
	name := f.Terminals()[f.Owner(a)].Name
	if f.Technology() == fabric.InfiniBand {
		name += fmt.Sprintf(" (LID %d)", a)
	}
	return name
}

// confirm has the checker replay the evidence.
func confirm(ctx context.Context, evidence *changeplan.Evidence, first *route.Design, stages []*route.Design) error {
	err := evidence.Holds(ctx, first, func(i int) (*route.Design, error) { return stages[i], nil })
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("the checker does not confirm the verifier, so there is no verdict: %v", err)
}
