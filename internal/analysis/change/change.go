// Package change judges the replacement of a network's routes under traffic, and plans it in stages.
package change

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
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
	// Effort multiplies the limit on the work of planning. 0 is 1.
	Effort int
	// Judged, if set, is shown the verdict before any stages are planned.
	Judged func(*Result)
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

	Files      []files.File `json:"files,omitempty"`
	PassedOver []string     `json:"passed_over,omitempty"`

	design   *assemble.Design
	scope    route.Scope
	lanes    int // of both routings
	onSubnet bool
	routings []*route.Design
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
func Judge(ctx context.Context, loader assemble.Loader, paths []string, opt Options) (*Result, error) {
	if (opt.To == nil) == (opt.Drain == nil) {
		return nil, fmt.Errorf("give either the new tables with %s, or what is to be taken out with %s", option.ChangeTo, option.ChangeDrain)
	}
	if opt.Effort < 0 || opt.Effort > MostEffort {
		return nil, fmt.Errorf("the effort of planning is 1 to %d, not %d", MostEffort, opt.Effort)
	}
	old, err := loader.Load(ctx, paths)
	if err != nil {
		return nil, err
	}
	if old.Routes == nil {
		return nil, fmt.Errorf("a change starts from the present routes; add the tables, or give %s", option.Routing)
	}
	var wanted *assemble.Design
	if opt.To != nil {
		wanted, err = old.Replacement(ctx, opt.To)
	} else {
		old, wanted, err = drained(ctx, &loader, paths, old, opt.Drain)
	}
	if err != nil {
		return nil, err
	}
	mix, err := old.MixWith(ctx, wanted)
	if err != nil {
		return nil, err
	}
	passedOver := slices.Sorted(slices.Values(slices.Concat(old.PassedOver, wanted.PassedOver)))
	r := &Result{
		Cycle:      []verify.Step{},
		Files:      slices.Clip(old.Files),
		PassedOver: slices.Compact(passedOver),
		design:     old,
		onSubnet:   old.OperationalLanes > 0,
	}
	for _, file := range wanted.Files {
		if !slices.Contains(r.Files, file) {
			r.Files = append(r.Files, file)
		}
	}
	if r.evidence.Reading, err = json.Marshal(old.EvidenceOptions()); err != nil {
		return nil, err
	}
	return r, r.judge(ctx, mix, mix.Before.Scope.With(route.Scope{Caveats: mix.After.Scope.Caveats}), opt)
}

// judge gives the verdict, and then plans.
func (r *Result) judge(ctx context.Context, mix route.Mix, scope route.Scope, opt Options) error {
	r.scope, r.lanes = scope, mix.Lanes()
	found, err := verifyAll(ctx, mix, scope)
	if err != nil {
		return err
	}
	r.note(mix, found)
	canChange := r.judgeEnds(found)
	if canChange {
		r.judgeMix(found)
	}
	if opt.Judged != nil {
		opt.Judged(r)
	}
	switch {
	case !canChange:
		return nil
	case r.Verdict == verify.DeadlockFree:
		return r.prove(ctx, mix.Before, []*route.Design{mix.After}, found.mixed)
	}
	return r.plan(ctx, mix, opt)
}

// findings are the verdicts on a change at once.
type findings struct {
	before, after *verify.Result
	// unchanged is the old routes mixed with themselves, and so shows what is wrong already.
	mixed, unchanged *verify.Mixed
}

func verifyAll(ctx context.Context, mix route.Mix, scope route.Scope) (found findings, err error) {
	if found.mixed, err = verify.Mix(ctx, mix); err != nil {
		return found, err
	}
	found.unchanged, err = verify.Mix(ctx, route.Mix{Before: mix.Before, After: mix.Before})
	if err != nil {
		return found, err
	}
	found.before, err = verify.Routing(ctx, mix.Before.WithScope(scope.With(mix.Before.Scope)), verify.Options{})
	if err != nil {
		return found, err
	}
	found.after, err = verify.Routing(ctx, mix.After.WithScope(scope.With(mix.After.Scope)), verify.Options{})
	return found, err
}

func (r *Result) note(mix route.Mix, found findings) {
	r.Before = found.before.Verdict
	r.After = found.after.Verdict
	r.Changed = changed(mix)
	r.LoadBefore = loadOf(found.before)
	r.Unreached = len(found.unchanged.Unreached)
	r.Covers = found.before.Covers
	r.Assumptions = r.scope.Assumptions()
}

// judgeEnds reports whether the old and the new routes, each alone, allow a safe change. If not, that is the verdict.
func (r *Result) judgeEnds(found findings) bool {
	switch {
	case found.after.Verdict != verify.DeadlockFree:
		r.Verdict = found.after.Verdict
		r.Reason = "the new routes are not proved even alone: " + found.after.Reason
		r.Cycle = found.after.Cycle
		r.Advice = found.after.Advice
	case found.unchanged.Verdict != verify.Deadlock:
		return true
	case found.before.Verdict == verify.Undecided:
		r.Verdict = verify.Undecided
		r.Reason = "the old routes are not proved: " + found.before.Reason
		r.Cycle = found.unchanged.Cycle
		r.Advice = found.before.Advice
	default:
		r.Verdict = verify.Deadlock
		r.Reason = "the old routes can deadlock already, so no order of changing them is safe"
		r.Cycle = found.unchanged.Cycle
		r.Advice = []string{"The new routes are proved alone. Load them soon, while there is little traffic."}
	}
	return false
}

func (r *Result) judgeMix(found findings) {
	const while = "while old and new entries are mixed"
	mixed := found.mixed
	r.Verdict = mixed.Verdict
	r.Cycle = mixed.Cycle
	r.Mix = mixed.Entries
	gap := slices.IndexFunc(r.scope.Caveats, func(c route.Caveat) bool { return c.Loop && (!c.OfGroups || needsGroups(mixed.Cycle)) })
	lost := len(mixed.Unreached) - len(found.unchanged.Unreached)
	switch {
	case mixed.Verdict == verify.Deadlock && gap >= 0:
		r.Verdict = verify.Undecided
		r.Reason = while + " there may be a credit loop: " + r.scope.Caveats[gap].Missing
	case mixed.Verdict == verify.Deadlock:
		r.Reason = while + ", " + mixed.Reason
	case mixed.Verdict == verify.Undecided:
		r.Reason = mixed.Reason
	case lost > 0:
		r.Verdict = verify.Broken
		r.Reason = fmt.Sprintf("%s, packets for %s can meet a missing entry", while, words.Count(lost, "address"))
	default:
		r.Reason = "the entries may change in any order, with packets of both tables in flight"
		if r.scope.Only != "" {
			r.Reason = "for " + r.scope.Only + " only, " + r.Reason
		}
	}
}

func needsGroups(cycle []verify.Step) bool {
	return slices.ContainsFunc(cycle, func(step verify.Step) bool { return step.Packet.Dest == fabric.NoTerminal })
}

func loadOf(r *verify.Result) int64 {
	if r.LinkLoads == nil {
		return 0
	}
	return r.MaxLinkLoad
}

// changed counts the entries that differ, if both routings are tables.
func changed(mix route.Mix) (entries int) {
	before := route.ForwardingOf(mix.Before)
	wasTables := before != nil
	after := route.ForwardingOf(mix.After)
	isTables := after != nil
	if !wasTables || !isTables {
		return 0
	}
	f := mix.Fabric()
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
