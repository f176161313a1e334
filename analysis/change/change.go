// Package change judges the replacement of a network's routes under traffic, and plans it in stages.
package change

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/format"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/route/forwarding"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// Options says what the routes are to become. It has To or Drain.
type Options struct {
	// To names the files of the new routes.
	To []string
	// Drain names cables and routers that no packet is to use, as topology.FindDamage takes them.
	Drain []string
	// Direct rules out stages with routes that are in neither set of tables. Traffic is then paused more often.
	Direct bool
}

// Result is the verdict on changing everything at once, and a plan.
type Result struct {
	Verdict     verify.Verdict `json:"verdict"`
	Reason      string         `json:"reason"`
	Covers      string         `json:"covers"`
	Assumptions []string       `json:"assumptions,omitempty"`
	Advice      []string       `json:"advice,omitempty"`
	// Before and After are the verdicts of each routing alone.
	Before verify.Verdict `json:"before"`
	After  verify.Verdict `json:"after"`
	// Changed counts the entries that differ, if both are tables.
	Changed int `json:"changed"`
	// Cycle is that of a deadlock, and Mix lists the old and the new entries that make it.
	Cycle []verify.Step       `json:"cycle"`
	Mix   []verify.MixedEntry `json:"mix,omitempty"`

	// Stages counts the tables to load. It is 0 if there is no proved plan.
	Stages int `json:"stages"`
	// Paused counts the addresses that some host cannot reach at some moment of the plan.
	Paused int `json:"paused"`
	// Unreached counts those among them that the old routes do not reach either.
	Unreached int     `json:"unreached_before"`
	Plan      []Stage `json:"plan,omitempty"`
	// LoadBefore is the most paths on one channel under the old routes.
	LoadBefore int64 `json:"max_link_load_before,omitempty"`

	Files      []format.File `json:"files,omitempty"`
	PassedOver []string      `json:"passed_over,omitempty"`

	onSubnet bool
	routings []route.Routing
	evidence check.Change
}

// Stage is one set of tables to load.
type Stage struct {
	File    string `json:"file"`
	Changed int    `json:"changed"`
	// MaxLinkLoad is the most paths on one channel once it is loaded.
	MaxLinkLoad int64 `json:"max_link_load,omitempty"`
	// Paused names the destinations that some host cannot reach while it is loaded.
	Paused []string `json:"paused,omitempty"`
}

// Judge reads a design and its new routes. A plan has passed the verifier and the checker.
func Judge(ctx context.Context, reader format.Reader, paths []string, opt Options) (*Result, error) {
	if (opt.To == nil) == (opt.Drain == nil) {
		return nil, errors.New("give either the new tables with --to, or what is to be taken out with --drain")
	}
	old, err := reader.Read(ctx, paths)
	if err != nil {
		return nil, err
	} else if old.Routing == nil {
		return nil, errors.New("a change starts from the present routes; add the tables, or give --routing")
	}
	var wanted *format.Contents
	if opt.To != nil {
		wanted, err = old.Instead(ctx, opt.To)
	} else {
		old, wanted, err = drained(ctx, &reader, paths, old, opt.Drain)
	}
	if err != nil {
		return nil, err
	}
	r := &Result{Cycle: []verify.Step{}, Files: slices.Clip(old.Files), PassedOver: slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.PassedOver, wanted.PassedOver)))), onSubnet: old.OperationalLanes > 0}
	for _, file := range wanted.Files {
		if !slices.Contains(r.Files, file) {
			r.Files = append(r.Files, file)
		}
	}
	if r.evidence.Reading, err = json.Marshal(old.Recall(reader.Options)); err != nil {
		return nil, err
	}
	return r, r.judge(ctx, route.Mix{Before: old.Routing, After: wanted.Routing}, old.Scope.With(route.Scope{Caveats: wanted.Scope.Caveats}), opt)
}

func (r *Result) judge(ctx context.Context, mix route.Mix, scope route.Scope, opt Options) error {
	mixed, err := verify.Mix(ctx, mix)
	if err != nil {
		return err
	}
	alone, err := verify.Mix(ctx, route.Mix{Before: mix.Before, After: mix.Before})
	if err != nil {
		return err
	}
	before, err := verify.Routing(ctx, mix.Before, verify.Options{Scope: &scope})
	if err != nil {
		return err
	}
	after, err := verify.Routing(ctx, mix.After, verify.Options{Scope: &scope})
	if err != nil {
		return err
	}
	r.Before, r.After, r.Changed, r.LoadBefore, r.Unreached = before.Verdict, after.Verdict, changed(mix), loadOf(before), len(alone.Unreached)
	r.Verdict, r.Covers, r.Assumptions, r.Cycle, r.Mix = mixed.Verdict, before.Covers, scope.Assumptions(), mixed.Cycle, mixed.Entries
	switch {
	case after.Verdict != verify.DeadlockFree:
		r.Verdict, r.Reason, r.Cycle, r.Mix, r.Advice = after.Verdict, "the new routes are not proved even alone: "+after.Reason, after.Cycle, nil, after.Advice
		return nil
	case alone.Verdict == verify.Deadlock && before.Verdict == verify.Undecided:
		r.Verdict, r.Reason, r.Cycle, r.Mix, r.Advice = verify.Undecided, "the old routes are not proved: "+before.Reason, alone.Cycle, nil, before.Advice
		return nil
	case alone.Verdict == verify.Deadlock:
		r.Reason, r.Cycle, r.Mix = "the old routes can deadlock already, so no order of changing them is safe", alone.Cycle, nil
		r.Advice = []string{"The new routes are proved alone. Load them soon, while there is little traffic."}
		return nil
	case mixed.Verdict == verify.Deadlock:
		r.Reason = "while old and new entries are mixed, " + mixed.Reason
		if i := slices.IndexFunc(scope.Caveats, func(c route.Caveat) bool { return c.Loop }); i >= 0 {
			r.Verdict, r.Reason = verify.Undecided, "while old and new entries are mixed there may be a credit loop: "+scope.Caveats[i].Missing
		}
	case mixed.Verdict == verify.Undecided:
		r.Reason = mixed.Reason
	case len(mixed.Unreached) > len(alone.Unreached):
		r.Verdict, r.Reason = verify.Broken, fmt.Sprintf("while old and new entries are mixed, packets for %s can meet a missing entry", words.Count(len(mixed.Unreached)-len(alone.Unreached), "address"))
	default:
		if r.Reason = "the entries may change in any order, with packets of both tables in flight"; scope.Only != "" {
			r.Reason = "for " + scope.Only + " only, " + r.Reason
		}
		return r.prove(ctx, mix.Before, []route.Routing{mix.After}, mixed)
	}
	return r.plan(ctx, mix, opt)
}

func (r *Result) plan(ctx context.Context, mix route.Mix, opt Options) error {
	before, wasTables := mix.Before.(*route.Forwarding)
	after, isTables := mix.After.(*route.Forwarding)
	if !wasTables || !isTables {
		r.Advice = []string{"Stages are planned only between tables with one port for each destination. Change these routes while no packets are under way."}
		return nil
	}
	tables, err := forwarding.Stages(ctx, before, after, !opt.Direct)
	if err != nil {
		return err
	}
	var stages []route.Routing
	for _, t := range tables {
		stages = append(stages, t)
	}
	return r.prove(ctx, before, stages, nil)
}

// prove keeps the stages only if every step is safe. The verdict on the first may be known already.
func (r *Result) prove(ctx context.Context, first route.Routing, stages []route.Routing, mixed *verify.Mixed) (err error) {
	var plan []Stage
	paused, before, f := map[fabric.Address]bool{}, first, first.Fabric()
	for i, after := range stages {
		mix := route.Mix{Before: before, After: after}
		if i > 0 || mixed == nil {
			if mixed, err = verify.Mix(ctx, mix); err != nil {
				return err
			}
		}
		if mixed.Verdict != verify.DeadlockFree || i == check.MaxStages {
			r.Advice = append(r.Advice, "No stages were found that are proved safe. Change the routes while no packets are under way.")
			return nil
		}
		alone, err := verify.Routing(ctx, after, verify.Options{VerdictOnly: true})
		if err != nil {
			return err
		}
		stage := Stage{File: r.stageName(i, len(stages)), Changed: changed(mix), MaxLinkLoad: loadOf(alone)}
		for _, a := range mixed.Unreached {
			name := f.Terminals()[f.Owner(a)].Name
			if paused[a] = true; f.Routers()[0].GUID != 0 {
				name += fmt.Sprintf(" (LID %d)", a)
			}
			stage.Paused = append(stage.Paused, name)
		}
		plan, before = append(plan, stage), after
		r.evidence.Stages = append(r.evidence.Stages, check.Stage{File: stage.File, Order: mixed.Order})
	}
	r.evidence.Paused = len(paused)
	if err := r.evidence.Holds(ctx, first, func(i int) (route.Routing, error) { return stages[i], nil }); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("the checker does not confirm the verifier, so there is no verdict: %v", err))
	}
	if r.Stages, r.Paused, r.Plan, r.routings = len(stages), len(paused), plan, stages; len(stages) > 1 {
		r.Assumptions = append(r.Assumptions, check.StagesDrain)
	}
	return nil
}

func loadOf(r *verify.Result) int64 {
	if r.LinkLoads == nil {
		return 0
	}
	return r.MaxLinkLoad
}

func changed(mix route.Mix) (entries int) {
	before, wasTables := mix.Before.(*route.Forwarding)
	after, isTables := mix.After.(*route.Forwarding)
	for r := fabric.RouterID(0); wasTables && isTables && int(r) < len(mix.Fabric().Routers()); r++ {
		for a := range fabric.Address(mix.Fabric().Addresses()) {
			if (before.Port(r, a) != after.Port(r, a) || before.Lane(r, a) != after.Lane(r, a)) && mix.Fabric().Owner(a) != fabric.NoTerminal {
				entries++
			}
		}
	}
	return entries
}
