// Package audit replays a file of evidence against the files that it speaks of.
// It joins the readers to the checkers, and links no search, verifier or simulator.
//
// Start with [Check]. Each kind of evidence has a file here: certificate.go, change.go and refutation.go.
package audit

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/verify/check"
)

// Finding says whether a file of evidence holds.
type Finding struct {
	// Holds reports whether the evidence shows what it claims, even if that is a deadlock.
	Holds bool `json:"holds"`
	// Evidence is the kind of file: "certificate", "refutation", or "plan" for the stages of a change.
	Evidence string `json:"evidence"`
	// Verdict is what a certificate or plan that holds has shown: "deadlock-free", "deadlock" or "broken".
	Verdict string `json:"verdict,omitempty"`
	// Reason says what was shown, or why the evidence does not hold.
	Reason string `json:"reason"`
	// Assumptions are what the verdict takes for granted. Some come from the options that the evidence records.
	Assumptions []string `json:"assumptions,omitempty"`
	// Files lists the files of the design that were read.
	Files []files.File `json:"files,omitempty"`
	// PassedOver lists the files in its folders that were not.
	PassedOver []string `json:"passed_over,omitempty"`
	// LoadFloor is a load that some channel has under any tables, if a certificate has shown one.
	LoadFloor int64 `json:"load_floor,omitempty"`
}

// Headline words the finding for a person, as an answer such as "The certificate holds" and its reason.
func (f *Finding) Headline() (answer, reason string) {
	reason = strings.TrimPrefix(f.Reason, check.ErrRejected.Error()+": ")
	switch {
	case !f.Holds:
		return "The " + f.Evidence + " does not hold", reason
	case f.Verdict == "":
		return "The " + f.Evidence + " holds", reason
	}
	return "The " + f.Evidence + " holds, and shows " + f.Verdict, reason
}

// Check replays the certificate, change plan or refutation in the file evidence.
// Evidence that fails is an answer, not an error.
//
// All but a refutation need the paths of their design, which are read under the options that the evidence records.
// The loader may name the routing, lanes, hosts and failures in their place.
func Check(ctx context.Context, evidence string, paths []string, loader assemble.Loader) (*Finding, error) {
	source, err := textio.Peek(evidence)
	if err != nil {
		return nil, err
	}

	a := &audit{source: source, paths: paths, loader: loader}
	switch textio.FormatOf(source.Head) {
	case proofs.CertificateFormat, "json": // a certificate need not state its format first
		a.found.Evidence = "certificate"
		err = a.certificate(ctx)
	case proofs.ChangeFormat:
		a.found.Evidence = "plan"
		err = a.change(ctx)
	case encoding.RefutationFormat:
		a.found.Evidence = "refutation"
		err = a.refutation(ctx)
	default:
		err = textio.Errorf(source.Name, 0, "neither a certificate nor a refutation")
	}

	found := a.found
	switch {
	case err == nil:
		found.Holds = true
	case errors.Is(err, check.ErrRejected):
		found.Reason = err.Error()
	default:
		return nil, err
	}
	return &found, nil
}

// audit is what Check was given, and what it has found so far.
type audit struct {
	source *textio.Source
	paths  []string
	loader assemble.Loader
	found  Finding
}

// hasOptions reports whether the caller has given options of its own.
func (a *audit) hasOptions() bool { return !reflect.DeepEqual(a.loader.Options, files.Options{}) }
