package audit

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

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
	scope := design.Scope
	f.Files, f.PassedOver = design.Files, design.PassedOver
	err = c.Holds(ctx, design.Routing, func(i int) (route.Routing, error) {
		if name := c.Stages[i].File; name != filepath.Base(name) || !filepath.IsLocal(name) {
			return nil, textio.Errorf(source.Name, 0, "the stage %.80q is no file beside it", name)
		}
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
	f.Reason = fmt.Sprintf("each of %s is safe in any order after the one before, and the last delivers everything; traffic pauses for %s; it covers %s",
		words.Count(len(c.Stages), "stage"), words.Count(c.Paused, "address"), cmp.Or(scope.Covers, "every flow of the routing"))
	return nil
}
