package audit

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/boomgate/boomgate/internal/audit/refutation"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
)

func (a *audit) refutation(ctx context.Context) error {
	const standsAlone = "%s is a refutation, which stands alone: leave out %s"
	if len(a.paths) > 0 {
		return fmt.Errorf(standsAlone, a.source.Name, a.paths[0])
	}
	if a.hasOptions() {
		return fmt.Errorf(standsAlone, a.source.Name, "the "+option.Plural.String())
	}

	shown, err := textio.Parse(a.source, func(name string, r io.Reader) (*refutation.Shown, error) {
		return refutation.Check(ctx, name, r)
	})
	if err != nil {
		return err
	}
	a.found.Reason = whatIsRefuted(shown)
	return nil
}

// whatIsRefuted is the reason for a refutation that holds.
func whatIsRefuted(shown *refutation.Shown) string {
	question := shown.Question
	reason := fmt.Sprintf("there is no numbering for %v; %s", question, shown.Reason)

	// On a whole mesh with no detour named, the question says all that is demanded.
	namesDetours := len(question.Allow) > 0 || len(question.Forbid) > 0
	if question.Whole() && !namesDetours {
		return reason
	}

	names := make([]string, len(shown.Demands))
	for i, demand := range shown.Demands {
		names[i] = demand.String()
	}
	return reason + "; the demands that conflict are: " + strings.Join(names, ", ")
}
