package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// Limits on planning, in entries and turns looked at. Each is a few seconds' work.
const (
	searchWork = 1 << 28
	proofWork  = 1 << 26
	// However large the network, a search may go through its tables so often, and a plan may have so many stages.
	leastPasses = 64
	leastStages = 8
	// MostEffort bounds Options.Effort.
	MostEffort = 10_000
)

const noPacketsAdvice = "Change the routes while no packets are under way."

// plan looks for stages, within the limits on work.
func (r *Result) plan(ctx context.Context, mix route.Mix, opt Options) error {
	before := route.ForwardingOf(mix.Before)
	wasTables := before != nil
	after := route.ForwardingOf(mix.After)
	isTables := after != nil
	if !wasTables || !isTables {
		r.Advice = []string{"Stages are planned only between tables with one port for each destination. " + noPacketsAdvice}
		return nil
	}
	mostWork, mostStages := limitsFor(mix.Fabric(), int64(max(opt.Effort, 1)))
	tables, err := balance.Stages(ctx, before, after, !opt.Direct, mostWork)
	if errors.Is(err, balance.ErrTooMuchWork) || int64(len(tables)) > mostStages {
		r.giveUp(opt)
		return nil
	}
	if err != nil {
		return err
	}
	var stages []*route.Design
	for _, t := range tables {
		stages = append(stages, route.DesignOf(t))
	}
	return r.prove(ctx, mix.Before, stages, nil)
}

func limitsFor(f *fabric.Fabric, effort int64) (work, stages int64) {
	addresses := int64(f.Addresses())
	entries := addresses * int64(len(f.Routers()))
	stageWork := addresses * int64(len(f.Terminals())+len(f.Channels()))
	return effort * max(searchWork, leastPasses*entries), effort * max(proofWork/stageWork, leastStages)
}

func (r *Result) giveUp(opt Options) {
	advice := fmt.Sprintf("Planning has stopped at its limit of work. %s allows N times as much", option.ChangeEffort.Is("N"))
	if !opt.Direct {
		advice += fmt.Sprintf(", and %s, which may pause traffic, needs less", option.ChangeDirect)
	}
	r.Advice = []string{advice + "."}
}

// prove keeps the stages only if every step is safe. The verdict on the first may be known already.
func (r *Result) prove(ctx context.Context, first *route.Design, stages []*route.Design, mixed *verify.Mixed) (err error) {
	var plan []Stage
	paused := map[fabric.Address]bool{}
	before := first
	for i, after := range stages {
		mix := route.Mix{Before: before, After: after}
		if i > 0 || mixed == nil {
			if mixed, err = verify.Mix(ctx, mix); err != nil {
				return err
			}
		}
		if mixed.Verdict != verify.DeadlockFree || i == proofs.MaxStages {
			r.Advice = append(r.Advice, "No stages were found that are proved safe. "+noPacketsAdvice)
			return nil
		}
		stage, err := describeStage(ctx, mix, mixed)
		if err != nil {
			return err
		}
		stage.File = r.stageName(i, len(stages))
		for _, a := range mixed.Unreached {
			paused[a] = true
		}
		plan = append(plan, stage)
		r.evidence.Stages = append(r.evidence.Stages, check.Stage{File: stage.File, Order: mixed.Order})
		before = after
	}
	r.evidence.Paused = len(paused)
	if err := r.evidence.Holds(ctx, first, func(i int) (*route.Design, error) { return stages[i], nil }); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("the checker does not confirm the verifier, so there is no verdict: %v", err))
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

func describeStage(ctx context.Context, mix route.Mix, mixed *verify.Mixed) (Stage, error) {
	alone, err := verify.Routing(ctx, mix.After, verify.Options{VerdictOnly: true})
	if err != nil {
		return Stage{}, err
	}
	stage := Stage{Changed: changed(mix), MaxLinkLoad: loadOf(alone)}
	f := mix.Fabric()
	for _, a := range mixed.Unreached {
		name := f.Terminals()[f.Owner(a)].Name
		if f.Technology() == fabric.InfiniBand {
			name += fmt.Sprintf(" (LID %d)", a)
		}
		stage.Paused = append(stage.Paused, name)
	}
	return stage, nil
}
