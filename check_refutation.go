package boomgate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/solver/encoding"
	"github.com/boomgate/boomgate/verify/check"
	"github.com/boomgate/boomgate/verify/check/refutation"
)

func checkRefutation(ctx context.Context, source *textio.Source, paths []string) (*Checked, error) {
	if textio.FormatOf(source.Head) != encoding.RefutationFormat {
		return nil, textio.Errorf(source.Name, 0, "neither a certificate nor a refutation")
	}
	if len(paths) > 0 {
		return nil, fmt.Errorf("%s is a refutation, which stands alone: leave out %s", source.Name, paths[0])
	}
	shown, err := textio.Parse(source, func(name string, r io.Reader) (*refutation.Shown, error) {
		return refutation.Check(ctx, name, r)
	})
	if errors.Is(err, check.ErrRejected) {
		return &Checked{Evidence: "refutation", Reason: err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	reason := fmt.Sprintf("there is no numbering for %v; %s", shown.Question, shown.Reason)
	if q := shown.Question; !q.Whole() || len(q.Allow)+len(q.Forbid) > 0 {
		reason += fmt.Sprintf("; the demands that conflict are: %s", demandNames(shown.Demands))
	}
	return &Checked{Holds: true, Evidence: "refutation", Reason: reason}, nil
}

func demandNames(demands []encoding.Demand) string {
	names := make([]string, len(demands))
	for i, d := range demands {
		names[i] = d.String()
	}
	return strings.Join(names, ", ")
}
