// Package change judges the replacement of a network's routes under traffic. If the entries cannot change all at
// once, it looks for stages that can be loaded one after another. Those and their evidence are a change plan.
//
// Start with [Judge]. drain.go picks tables that avoid something, verdict.go judges the change at once, stages.go
// finds and proves stages, and save.go writes them. The files subnet*.go add what OpenSM does to an InfiniBand subnet.
package change

import (
	"context"
	"fmt"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/fabric"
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
	// PauseMulticast stops a subnet's multicast while the stages load, so that they need not keep clear of its trees.
	PauseMulticast bool
	// Effort multiplies the limit on the work of finding stages. 0 is 1.
	Effort int
	// Judged, if set, is shown the verdict as soon as it is known, which may be long before the plan is.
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
	// Warning is what an operator must know before anything else.
	Warning string `json:"warning,omitempty"`

	Verdict     verify.Verdict `json:"verdict"`
	Reason      string         `json:"reason"`
	Covers      string         `json:"covers"`
	Assumptions []string       `json:"assumptions,omitempty"`
	Advice      []string       `json:"advice,omitempty"`
	// Notes tell of choices that were made on the way.
	Notes []string `json:"notes,omitempty"`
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
	// LoadRate is the rate at which paths are counted, if the cables have several.
	LoadRate string `json:"load_rate,omitempty"`
	// OpenSM is set for a plan for an InfiniBand subnet.
	OpenSM *Steps `json:"opensm,omitempty"`

	Files      []files.File `json:"files,omitempty"`
	PassedOver []string     `json:"passed_over,omitempty"`

	// Save needs the rest.
	design   *assemble.Design // with the old routes
	scope    route.Scope      // of both routings
	lanes    int              // of both routings
	onSubnet bool             // the stages are for OpenSM
	subnet   *subnetPlan      // set if the old routes are also tables that it could load
	idle     fabric.Damage    // what carries nothing, and is to stay so
	routings []*route.Design  // by stage
	evidence changeplan.Evidence
	// drainedRouters are those of this drain and of any earlier one.
	drainedRouters []fabric.RouterID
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
	old, drained, err := loadOld(ctx, loader, paths, opt)
	if err != nil {
		return nil, err
	}
	r, err := newResult(ctx, old, drained, opt)
	if err != nil {
		return nil, err
	}

	var mix transition.Mix
	if opt.To != nil {
		mix, err = r.readWanted(ctx, opt.To)
	} else {
		mix, err = r.drain(ctx, drained)
	}
	if err != nil {
		return nil, err
	}
	return r, r.judge(ctx, mix, opt)
}

// loadOld gives the design as it is, and what is to be drained.
func loadOld(
	ctx context.Context, loader assemble.Loader, paths []string, opt Options,
) (*assemble.Design, fabric.Damage, error) {
	old, err := loader.Load(ctx, paths)
	if err != nil {
		return nil, fabric.Damage{}, err
	}
	if old.Routes == nil {
		err = fmt.Errorf("a change starts from the present routes; add the tables, or give %s", option.Routing)
		return nil, fabric.Damage{}, err
	}

	old = old.AsStartOfChange()

	drained, err := findDrained(old.Network(), opt.Drain)
	if err != nil {
		return nil, fabric.Damage{}, err
	}
	if routers := routersWithHosts(old.Network(), drained); len(routers) > 0 && !loader.SwitchLIDs {
		old, err = loadWithoutHostsOf(ctx, loader, paths, routers)
	}
	return old, drained, err
}

// newResult has all that is known of the old routes.
func newResult(ctx context.Context, old *assemble.Design, drained fabric.Damage, opt Options) (*Result, error) {
	reading, err := json.Marshal(old.EvidenceOptions())
	if err != nil {
		return nil, err
	}
	r := &Result{
		Cycle:      []verify.Step{},
		Files:      slices.Clip(old.Files),
		PassedOver: old.PassedOver,
		design:     old,
		onSubnet:   old.Site() != nil,
		evidence:   changeplan.Evidence{Reading: reading},
	}

	subnet := changeplan.SubnetOf(old)
	switch {
	case subnet != nil:
		r.subnet, err = newSubnetPlan(ctx, subnet, drained, opt)
		r.Warning = managerWarning(subnet, drained)
	case opt.PauseMulticast:
		err = fmt.Errorf("%s is for the tables of an InfiniBand subnet", option.ChangePauseMulticast)
	}
	return r, err
}

// readWanted reads the new routes, and gives them with the old.
func (r *Result) readWanted(ctx context.Context, paths []string) (transition.Mix, error) {
	wanted, err := r.design.Replacement(ctx, paths)
	if err != nil {
		return transition.Mix{}, err
	}
	for _, file := range wanted.Files {
		if !slices.Contains(r.Files, file) {
			r.Files = append(r.Files, file)
		}
	}
	r.PassedOver = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.PassedOver, wanted.PassedOver))))

	if r.subnet != nil && wanted.Tables() != nil {
		r.subnet.wanted = r.subnet.Plain(wanted.Tables())
	}
	return r.design.MixWith(ctx, wanted)
}

// judge gives the verdict on changing all at once, and then makes a plan if it can.
func (r *Result) judge(ctx context.Context, mix transition.Mix, opt Options) error {
	r.scope = mix.Before.Scope.With(route.Scope{Caveats: mix.After.Scope.Caveats})
	r.lanes = mix.Lanes()
	if opt.PauseMulticast {
		mix = withoutMulticast(mix)
	}

	found, err := verifyAll(ctx, mix, r.scope)
	if err != nil {
		return err
	}
	r.noteFigures(mix, found)
	canChange := r.judgeEnds(found)
	if canChange {
		r.judgeMix(found)
	}

	switch {
	case !canChange:
		r.adviseOnEnds(found, opt)
		r.announce(opt)
		return nil
	case r.subnet != nil:
		return r.planForSubnet(ctx, opt)
	}
	r.announce(opt)
	if r.onSubnet {
		r.Advice = []string{onlyTablesAdvice}
		return nil
	}
	if r.Verdict == verify.DeadlockFree {
		return r.prove(ctx, mix.Before, []*route.Design{mix.After}, found.mixed)
	}
	return r.planForNetwork(ctx, mix, opt)
}

// announce shows the verdict to the caller, once it can no longer change.
func (r *Result) announce(opt Options) {
	if opt.Judged != nil {
		opt.Judged(r)
	}
}
