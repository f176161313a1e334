// Package audit replays a file of evidence against the files that it speaks of.
// It joins the readers to the checkers, and links no search, verifier or simulator.
//
// Start with [Check]. Each kind of evidence has a file here: bundle.go, certificate.go,
// change.go and refutation.go.
package audit

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/verify/check"
)

// Finding says whether a file of evidence holds.
type Finding struct {
	// Holds reports whether the evidence shows what it claims, even if that is a deadlock.
	Holds bool `json:"holds"`
	// Evidence is the kind of file: "bundle", "certificate", "refutation", or "plan" for the stages of a change.
	Evidence string `json:"evidence"`
	// Verdict is what a bundle, certificate or plan that holds has shown: "deadlock-free", "deadlock" or "broken".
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

	// The rest are for a bundle that holds. Inputs are as it states them, and so is Covers unless MatchesFiles.
	Covers string         `json:"covers,omitempty"`
	Inputs []bundle.Input `json:"inputs,omitempty"`
	// Detours were counted in a full mesh.
	Detours *bundle.Detours `json:"detours,omitempty"`
	// MatchesFiles says that paths were given, and that the flat design is what they say.
	MatchesFiles bool `json:"matches_files,omitempty"`
}

// Field is a line for a person, with its label.
type Field struct{ Label, Text string }

// Fields words all that follows the Headline, but for the files that were passed over.
func (f *Finding) Fields() []Field {
	var fields []Field
	if f.Covers != "" {
		fields = append(fields, Field{Label: "covers", Text: f.Covers})
	}
	if d := f.Detours; d != nil {
		text := fmt.Sprintf("each router has at least %d on average; the weakest, router %d, has %d to %s",
			d.Guaranteed(), d.Router, d.Count, words.Count(d.Destinations, "destination"))
		fields = append(fields, Field{Label: "detours", Text: text})
	}
	for _, assumption := range f.Assumptions {
		fields = append(fields, Field{Label: "assumes", Text: assumption})
	}
	for _, input := range f.Inputs {
		fields = append(fields, Field{Label: "input", Text: input.SHA256 + "  " + input.Path})
	}
	if f.MatchesFiles {
		const text = "the flat design is the one that the given files describe"
		fields = append(fields, Field{Label: "compared", Text: text})
	}
	return fields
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

// Check replays the bundle, certificate, change plan or refutation in the file evidence.
// Evidence that fails is an answer, not an error.
//
// A certificate and a plan need the paths of their design, and a bundle is compared with any that it is given.
// They are read under the options that the evidence records.
// The loader may name the routing, lanes, hosts and failures in their place.
func Check(ctx context.Context, evidence string, paths []string, loader assemble.Loader) (*Finding, error) {
	source, err := textio.Peek(evidence)
	if err != nil {
		return nil, err
	}

	a := &audit{source: source, paths: paths, loader: loader}
	switch format := textio.FormatOf(source.Head); {
	case bundle.Is(source.Head):
		a.found.Evidence = "bundle"
		err = a.bundle(ctx)
	case format == proofs.CertificateFormat || format == "json": // a certificate need not state its format first
		a.found.Evidence = "certificate"
		err = a.certificate(ctx)
	case format == proofs.ChangeFormat:
		a.found.Evidence = "plan"
		err = a.change(ctx)
	case format == encoding.RefutationFormat:
		a.found.Evidence = "refutation"
		err = a.refutation(ctx)
	default:
		err = textio.Errorf(source.Name, 0, "neither a certificate nor a refutation, nor a bundle")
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
