package audit

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// StagePrefix starts the name of each file of a change plan that is to be loaded.
const StagePrefix = "stage-"

// changePlan is the evidence of a change, and the folder that holds it and its stages.
type changePlan struct {
	*changeplan.Evidence
	folder string
}

func (a *audit) change(ctx context.Context) error {
	evidence, err := textio.Parse(a.source, changeplan.Read)
	if err != nil {
		return err
	}
	design, err := a.loadDesign(ctx, evidence.Reading)
	if err != nil {
		return err
	}
	design = design.AsStartOfChange()
	a.found.Files = design.Files
	a.found.PassedOver = design.PassedOver

	plan := changePlan{Evidence: evidence, folder: filepath.Dir(a.source.Name)}
	scope, err := plan.replayAll(ctx, design)
	if err != nil {
		return err
	}

	for i := range plan.Stages {
		a.found.Files = append(a.found.Files, files.File{Path: plan.pathOf(i), Kind: "stage"})
	}
	a.found.Verdict = check.Order.Verdict()
	a.found.Assumptions = append(scope.Assumptions(), proofs.StagesDrain)
	pauses := "traffic pauses for " + words.Count(plan.Paused, "address")
	if plan.Paused > 0 && plan.OpenSM != nil && plan.OpenSM.Lost == 0 {
		pauses = "no traffic pauses that the old routes deliver"
	}
	a.found.Reason = fmt.Sprintf("in a plan of %s, each is safe in any order after the tables before it, "+
		"and the last delivers everything; %s; it covers %s",
		words.Count(len(plan.Stages), "stage"),
		pauses,
		cmp.Or(scope.Covers, "every flow of the routing"))
	if plan.OpenSM != nil && plan.OpenSM.MulticastPauses {
		a.found.Reason += "; multicast is interrupted while its trees move"
	}
	return nil
}

// ChangePlan confirms the evidence of a change, and the stages beside it, for a design that has been read.
func ChangePlan(ctx context.Context, evidence string, design *assemble.Design) error {
	change, err := textio.ParseFile(evidence, changeplan.Read)
	if err != nil {
		return err
	}
	_, err = changePlan{Evidence: change, folder: filepath.Dir(evidence)}.replayAll(ctx, design)
	return err
}

func (p changePlan) pathOf(stage int) string { return filepath.Join(p.folder, p.Stages[stage].File) }

// replayAll confirms the plan for a design, and gives the scope of what it has shown.
func (p changePlan) replayAll(ctx context.Context, design *assemble.Design) (route.Scope, error) {
	subnet := changeplan.SubnetOf(design)
	switch {
	case subnet != nil && p.OpenSM != nil:
		return p.replayProcedure(ctx, subnet)
	case p.OpenSM != nil:
		return route.Scope{}, fmt.Errorf("%w: it is for the tables of an InfiniBand subnet", check.ErrRejected)
	case subnet != nil:
		return p.replayWithoutProcedure(ctx, subnet)
	}
	return p.replay(ctx, design)
}

// replayWithAnyGroups is replay. If the plan's author had no multicast tables
// and the design has some, it is replayed without them, and every step must then be safe with them too.
func (p changePlan) replayWithAnyGroups(ctx context.Context, design *assemble.Design) (route.Scope, error) {
	if !design.HasUnaskedGroups() {
		return p.replay(ctx, design)
	}

	unicast, err := design.WithoutMulticast(ctx)
	if err != nil {
		return route.Scope{}, err
	}
	scope, err := p.replay(ctx, unicast)
	if err != nil {
		return route.Scope{}, err
	}

	before := design.Routes
	for i := range p.Stages {
		stage, err := p.readStage(ctx, design, i)
		if err != nil {
			return route.Scope{}, err
		}
		if err := check.Acyclic(ctx, transition.Mix{Before: before, After: stage.Routes}); err != nil {
			return route.Scope{}, err
		}
		before = stage.Routes
	}
	scope.Covers = design.Scope().Covers
	return scope, nil
}

// replay confirms the plan for a design. It gives the scope of that design, with the caveats of all stages.
func (p changePlan) replay(ctx context.Context, design *assemble.Design) (route.Scope, error) {
	if err := p.loadsInOrder(); err != nil {
		return route.Scope{}, err
	}

	scope := design.Scope()
	addCaveats := func(of route.Scope) { scope = scope.With(route.Scope{Caveats: of.Caveats}) }

	// A script is asked about the packets of the stage that follows it, so that one is read first.
	first := transition.Mix{Before: design.Routes}
	if len(p.Stages) > 0 {
		stage, err := p.readStage(ctx, design, 0)
		if err != nil {
			return route.Scope{}, err
		}
		first, err = design.MixWith(ctx, stage)
		if err != nil {
			return route.Scope{}, err
		}
		addCaveats(stage.Scope())
		addCaveats(first.Before.Scope)
	}

	load := func(i int) (*route.Design, error) {
		if i == 0 {
			return first.After, nil
		}
		stage, err := p.readStage(ctx, design, i)
		if err != nil {
			return nil, err
		}
		addCaveats(stage.Scope())
		return stage.Routes, nil
	}
	if err := p.Holds(ctx, first.Before, load); err != nil {
		return route.Scope{}, err
	}
	return scope, p.Within(scope)
}

func (p changePlan) readStage(ctx context.Context, design *assemble.Design, i int) (*assemble.Design, error) {
	stage, err := design.Replacement(ctx, []string{p.pathOf(i)})
	if err != nil {
		return nil, err
	}
	// Only listed routes say what becomes of the packets of the stages on either side.
	if stage.Algorithm != "" {
		return nil, fmt.Errorf("%w: %.80q computes its routes, and a stage lists them", check.ErrRejected, p.Stages[i].File)
	}
	return stage, nil
}

// loadsInOrder confirms that the stages are the folder's files stage-*, in the order in which a shell lists them.
func (p changePlan) loadsInOrder() error {
	entries, err := os.ReadDir(p.folder)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), StagePrefix) })

	for i, entry := range entries {
		if !p.isStage(i, entry.Name()) {
			path := filepath.Join(p.folder, entry.Name())
			return fmt.Errorf("%w: %s would be loaded as stage %d, which it is not", check.ErrRejected, path, i+1)
		}
	}
	if len(entries) < len(p.Stages) {
		return fmt.Errorf("%w: %s lacks the stage %.80q", check.ErrRejected, p.folder, p.Stages[len(entries)].File)
	}
	return nil
}

// isStage reports whether name is that of stage i. All must have one length, or programs would sort them differently.
func (p changePlan) isStage(i int, name string) bool {
	return i < len(p.Stages) && name == p.Stages[i].File && len(name) == len(p.Stages[0].File)
}
