package audit

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/format"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// change reads the stages from the folder of their evidence.
func (f *Finding) change(ctx context.Context, source *textio.Source, paths []string, reader format.Reader) error {
	c, err := textio.Parse(source, check.ReadChange)
	if err != nil {
		return err
	}
	design, err := f.recall(ctx, source, c.Reading, paths, reader)
	if err != nil {
		return err
	}
	if err := loadsInOrder(filepath.Dir(source.Name), c.Stages); err != nil {
		return err
	}
	scope := design.Scope
	f.Files, f.PassedOver = design.Files, design.PassedOver
	err = c.Holds(ctx, design.Routing, func(i int) (route.Routing, error) {
		path := filepath.Join(filepath.Dir(source.Name), c.Stages[i].File)
		stage, err := design.Instead(ctx, []string{path})
		if err != nil {
			return nil, err
		}
		scope, f.Files = scope.With(route.Scope{Caveats: stage.Scope.Caveats}), append(f.Files, format.File{Path: path, Kind: "stage"})
		return stage.Routing, nil
	})
	if err := cmp.Or(err, check.Order.Within(scope)); err != nil {
		return err
	}
	f.Verdict, f.Assumptions = check.Order.Verdict(), append(scope.Assumptions(), check.StagesDrain)
	f.Reason = fmt.Sprintf("in a plan of %s, each is safe in any order after the tables before it, and the last delivers everything; traffic pauses for %s; it covers %s",
		words.Count(len(c.Stages), "stage"), words.Count(c.Paused, "address"), cmp.Or(scope.Covers, "every flow of the routing"))
	return nil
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
