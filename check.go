package boomgate

import (
	"context"

	"github.com/boomgate/boomgate/audit"
	"github.com/boomgate/boomgate/verify"
)

// Checked says whether a file of evidence holds.
type Checked struct {
	Holds bool `json:"holds"`
	// Evidence is "certificate", "refutation" or "plan".
	Evidence string `json:"evidence"`
	// Verdict is what a certificate that holds has shown.
	Verdict verify.Verdict `json:"verdict,omitempty"`
	// Reason says what was shown, or why it was not.
	Reason string `json:"reason"`
	// Assumptions are those of the verdict, some on the certificate's word.
	Assumptions []string    `json:"assumptions,omitempty"`
	Files       []InputFile `json:"files,omitempty"`
	PassedOver  []string    `json:"passed_over,omitempty"`
}

// Check replays the certificate or refutation in the file evidence. A
// certificate needs the paths of the design that it speaks of, and a routing
// that it names is computed again. Evidence that fails is an answer, not an error.
func Check(ctx context.Context, evidence string, paths []string) (*Checked, error) {
	return CheckAs(ctx, evidence, paths, ReadOptions{})
}

// CheckAs is Check with the Routing, Lanes and Hosts of opt in place of the certificate's own.
func CheckAs(ctx context.Context, evidence string, paths []string, opt ReadOptions) (*Checked, error) {
	f, err := audit.Check(ctx, evidence, paths, opt.reader())
	if err != nil {
		return nil, err
	}
	return &Checked{f.Holds, f.Evidence, verify.Verdict(f.Verdict), f.Reason, f.Assumptions, inputFiles(f.Files), f.PassedOver}, nil
}
