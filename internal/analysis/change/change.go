// Package change judges the replacement of a network's routes under traffic. If the entries cannot change all at
// once, it looks for stages that can be loaded one after another. Those and their evidence are a change plan.
//
// Start with [Judge]. verdict.go judges the change at once, stages.go finds and proves stages, and save.go writes them.
package change

import (
	"context"
	"fmt"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// MostEffort bounds Options.Effort.
const MostEffort = 10_000

// Options says what the routes are to become. It has To or Drain.
type Options struct {
	// To names the files of the new routes.
	To []string
	// Drain names cables and routers that no packet is to use, as topology.FindDamage takes them.
	Drain []string
	// Direct rules out stages with routes that are in neither set of tables. Traffic is then paused more often.
	Direct bool
	// Effort multiplies the limit on the work of finding stages. 0 is 1.
	Effort int
	// Judged, if set, is shown the verdict before the search for stages begins.
	Judged func(*Result)
}

func (opt Options) check() error {
	if (opt.To == nil) == (opt.Drain == nil) {
		return fmt.Errorf("give either the new tables with %s, or what is to be taken out with %s",
			option.ChangeTo, option.ChangeDrain)
	}
	if opt.Effort < 0 || opt.Effort > MostEffort {
		return fmt.Errorf("the effort of planning is 1 to %d, not %d", MostEffort, opt.Effort)
	}
	return nil
}

// Result is the verdict on changing everything at once, and a change plan if one was proved.
type Result struct {
	Verdict     verify.Verdict `json:"verdict"`
	Reason      string         `json:"reason"`
	Covers      string         `json:"covers"`
	Assumptions []string       `json:"assumptions,omitempty"`
	Advice      []string       `json:"advice,omitempty"`
	// Before and After are the verdicts of each routing alone.
	Before verify.Verdict `json:"before"`
	After  verify.Verdict `json:"after"`
	// Changed counts the entries that differ, if both are forwarding tables.
	Changed int `json:"changed"`
	// Cycle is that of a deadlock, and Mix lists the old and the new entries that make it.
	Cycle []verify.Step  `json:"cycle"`
	Mix   []verify.Entry `json:"mix,omitempty"`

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

	// Save needs the rest.
	design   *assemble.Design // with the old routes
	scope    route.Scope      // of both routings
	lanes    int              // of both routings
	onSubnet bool             // the stages are for an InfiniBand subnet manager
	routings []*route.Design  // by stage
	evidence changeplan.Evidence
}

// Stage is one set of tables to load.
type Stage struct {
	File string `json:"file"`
	// Changed counts the entries that differ from those before.
	Changed int `json:"changed"`
	// MaxLinkLoad is the most paths on one channel once it is loaded.
	MaxLinkLoad int64 `json:"max_link_load,omitempty"`
	// Paused names the destinations that some host cannot reach while it is loaded.
	Paused []string `json:"paused,omitempty"`
}

// Judge reads a design and its new routes, and judges the change. Any plan has passed the verifier and the checker.
func Judge(ctx context.Context, loader assemble.Loader, paths []string, opt Options) (*Result, error) {
	if err := opt.check(); err != nil {
		return nil, err
	}
	old, wanted, err := loadBoth(ctx, loader, paths, opt)
	if err != nil {
		return nil, err
	}
	mix, err := old.MixWith(ctx, wanted)
	if err != nil {
		return nil, err
	}

	r, err := newResult(old, wanted)
	if err != nil {
		return nil, err
	}
	scope := mix.Before.Scope.With(route.Scope{Caveats: mix.After.Scope.Caveats})
	return r, r.judge(ctx, mix, scope, opt)
}

// loadBoth gives the design as it is, and as it is to become.
func loadBoth(
	ctx context.Context, loader assemble.Loader, paths []string, opt Options,
) (old, wanted *assemble.Design, err error) {
	old, err = loader.Load(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	if old.Routes == nil {
		return nil, nil, fmt.Errorf("a change starts from the present routes; add the tables, or give %s", option.Routing)
	}
	if opt.To != nil {
		wanted, err = old.Replacement(ctx, opt.To)
		return old, wanted, err
	}

	damage, err := findDrained(old.Network(), opt.Drain)
	if err != nil {
		return nil, nil, err
	}
	if routers := routersWithHosts(old.Network(), damage); len(routers) > 0 {
		old, err = loadWithoutHostsOf(ctx, loader, paths, routers)
		if err != nil {
			return nil, nil, err
		}
	}
	wanted, err = drained(ctx, old, damage)
	return old, wanted, err
}

// newResult has all that is known before the verdict.
func newResult(old, wanted *assemble.Design) (*Result, error) {
	reading, err := json.Marshal(old.EvidenceOptions())
	if err != nil {
		return nil, err
	}

	read := slices.Clip(old.Files)
	for _, file := range wanted.Files {
		if !slices.Contains(read, file) {
			read = append(read, file)
		}
	}
	passedOver := slices.Concat(old.PassedOver, wanted.PassedOver)
	slices.Sort(passedOver)

	return &Result{
		Cycle:      []verify.Step{},
		Files:      read,
		PassedOver: slices.Compact(passedOver),
		design:     old,
		onSubnet:   old.OperationalLanes > 0,
		evidence:   changeplan.Evidence{Reading: reading},
	}, nil
}

// judge gives the verdict on changing all at once, and then makes a plan if it can.
func (r *Result) judge(ctx context.Context, mix transition.Mix, scope route.Scope, opt Options) error {
	r.scope = scope
	r.lanes = mix.Lanes()

	found, err := verifyAll(ctx, mix, scope)
	if err != nil {
		return err
	}
	r.noteFigures(mix, found)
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
	return r.findStages(ctx, mix, opt)
}
