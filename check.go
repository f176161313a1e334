package boomgate

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/internal/audit"
	"github.com/boomgate/boomgate/internal/load"
)

// Checked says whether a file of evidence Holds, and gives the Reason. For a certificate or bundle that holds,
// it also has the Verdict that was shown, and its Assumptions.
type Checked = audit.Finding

// Check replays the bundle, certificate, refutation or change plan in the file evidence. A certificate and a plan
// need the paths of the design that they speak of, and a routing that they name is computed again.
// A bundle needs none. If it is given some, it holds only if its flat design is what they say.
// Evidence that fails is an answer, not an error.
func Check(ctx context.Context, evidence string, paths []string) (*Checked, error) {
	return audit.Check(ctx, evidence, paths, load.Loader(ReadOptions{}))
}

// notConfirmed is the error for evidence of our own that the checker rejects, which means a fault in this program.
func notConfirmed(ctx context.Context, what string, rejection error) error {
	return errors.Join(ctx.Err(), fmt.Errorf("the checker does not confirm %s: %v", what, rejection))
}
