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
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// change reads the stages from the folder of their evidence.
func (f *Finding) change(ctx context.Context, source *textio.Source, paths []string, loader assemble.Loader) error {
	c, err := textio.Parse(source, check.ReadChange)
	if err != nil {
		return err
	}
	design, err := f.recall(ctx, source, c.Reading, paths, loader)
	if err != nil {
		return err
	}
	f.Files = design.Files
	f.PassedOver = design.PassedOver
	folder := filepath.Dir(source.Name)
	scope, err := replayPlan(ctx, c, folder, design)
	if err != nil {
		return err
	}
	for _, stage := range c.Stages {
		f.Files = append(f.Files, files.File{Path: filepath.Join(folder, stage.File), Kind: "stage"})
	}
	f.Verdict, f.Assumptions = check.Order.Verdict(), append(scope.Assumptions(), proofs.StagesDrain)
	f.Reason = fmt.Sprintf("in a plan of %s, each is safe in any order after the tables before it, "+
		"and the last delivers everything; traffic pauses for %s; it covers %s",
		words.Count(len(c.Stages), "stage"), words.Count(c.Paused, "address"), cmp.Or(scope.Covers, "every flow of the routing"))
	return nil
}

// Plan confirms the evidence of a change, and the stages beside it, for a design that has been read.
func Plan(ctx context.Context, evidence string, design *assemble.Design) error {
	c, err := textio.ParseFile(evidence, check.ReadChange)
	if err != nil {
		return err
	}
	_, err = holds(ctx, c, filepath.Dir(evidence), design)
	return err
}

// replayPlan gives the scope of the design and its stages. If the plan's author had
// no multicast tables and the design has some, every step must be safe with those too.
func replayPlan(ctx context.Context, c *check.Change, folder string, design *assemble.Design) (route.Scope, error) {
	if !design.HasUnaskedGroups() {
		return holds(ctx, c, folder, design)
	}
	unicast, err := design.WithoutMulticast(ctx)
	if err != nil {
		return route.Scope{}, err
	}
	scope, err := holds(ctx, c, folder, unicast)
	before := design.Routes
	for i := 0; err == nil && i < len(c.Stages); i++ {
		var stage *assemble.Design
		stage, err = design.Replacement(ctx, []string{filepath.Join(folder, c.Stages[i].File)})
		if err == nil {
			err = check.Acyclic(ctx, route.Mix{Before: before, After: stage.Routes})
			before = stage.Routes
		}
	}
	scope.Covers = design.Scope().Covers
	return scope, err
}

func holds(ctx context.Context, c *check.Change, folder string, design *assemble.Design) (route.Scope, error) {
	scope := design.Scope()
	if err := loadsInOrder(folder, c.Stages); err != nil {
		return scope, err
	}
	read := func(i int) (*assemble.Design, error) {
		stage, err := design.Replacement(ctx, []string{filepath.Join(folder, c.Stages[i].File)})
		if err != nil {
			return nil, err
		}
		// Only rows say what becomes of the packets of the stages on either side.
		if stage.Algorithm != "" {
			return nil, fmt.Errorf("%w: %.80q computes its routes, and a stage lists them", check.ErrRejected, c.Stages[i].File)
		}
		scope = scope.With(route.Scope{Caveats: stage.Scope().Caveats})
		return stage, nil
	}
	// A script is asked about the packets of the stage that follows it, so that one is read first.
	first := route.Mix{Before: design.Routes}
	if len(c.Stages) > 0 {
		stage, err := read(0)
		if err != nil {
			return scope, err
		}
		if first, err = design.MixWith(ctx, stage); err != nil {
			return scope, err
		}
		scope = scope.With(route.Scope{Caveats: first.Before.Scope.Caveats})
	}
	err := c.Holds(ctx, first.Before, func(i int) (*route.Design, error) {
		if i == 0 {
			return first.After, nil
		}
		stage, err := read(i)
		if err != nil {
			return nil, err
		}
		return stage.Routes, nil
	})
	return scope, cmp.Or(err, c.Within(scope))
}

// loadsInOrder confirms that the stages are the folder's files stage-*, in the order in which a shell lists them.
func loadsInOrder(folder string, stages []check.Stage) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), "stage-") })
	for i := range max(len(entries), len(stages)) {
		switch {
		case i == len(entries):
			return fmt.Errorf("%w: %s lacks the stage %.80q", check.ErrRejected, folder, stages[i].File)
		case i == len(stages) || entries[i].Name() != stages[i].File || len(stages[i].File) != len(stages[0].File):
			return fmt.Errorf("%w: %s would be loaded as stage %d, which it is not", check.ErrRejected, filepath.Join(folder, entries[i].Name()), i+1)
		}
	}
	return nil
}
