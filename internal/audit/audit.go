// Package audit replays a file of evidence against the files that it speaks of.
// It joins the readers to the checkers, and links no search, verifier or simulator.
package audit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/audit/refutation"
	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/verify/check"
)

// Finding says whether a file of evidence holds.
type Finding struct {
	Holds bool `json:"holds"`
	// Evidence is "certificate", "refutation" or "plan".
	Evidence string `json:"evidence"`
	// Verdict is what a certificate that holds has shown.
	Verdict string `json:"verdict,omitempty"`
	// Reason says what was shown, or why it was not.
	Reason string `json:"reason"`
	// LoadFloor is a load that some channel has under any tables, if a certificate has shown one.
	LoadFloor int64 `json:"load_floor,omitempty"`
	// Assumptions are those of the verdict, some on the certificate's word.
	Assumptions []string     `json:"assumptions,omitempty"`
	Files       []files.File `json:"files,omitempty"`
	PassedOver  []string     `json:"passed_over,omitempty"`
}

// Headline words the finding as an answer and its reason.
func (f *Finding) Headline() (answer, reason string) {
	answer = "The " + f.Evidence + " holds"
	if !f.Holds {
		answer = "The " + f.Evidence + " does not hold"
	} else if f.Verdict != "" {
		answer += ", and shows " + f.Verdict
	}
	return answer, strings.TrimPrefix(f.Reason, check.ErrRejected.Error()+": ")
}

// Check replays the certificate or refutation in the file evidence. A
// certificate needs the paths of its design, which are read under the options
// that it keeps. The loader may name the routing, lanes and hosts in their place.
// Evidence that fails is an answer, not an error.
func Check(ctx context.Context, evidence string, paths []string, loader assemble.Loader) (*Finding, error) {
	source, err := textio.Peek(evidence)
	if err != nil {
		return nil, err
	}
	f := &Finding{Evidence: "certificate"}
	loader.Recalled = reflect.DeepEqual(loader.Options, files.Options{})
	switch textio.FormatOf(source.Head) {
	case proofs.CertificateFormat, "json":
		err = f.certificate(ctx, source, paths, loader)
	case proofs.ChangeFormat:
		f.Evidence = "plan"
		err = f.change(ctx, source, paths, loader)
	case encoding.RefutationFormat:
		f.Evidence = "refutation"
		if len(paths) > 0 || !loader.Recalled {
			return nil, fmt.Errorf("%s is a refutation, which stands alone: leave out %s", source.Name, append(paths, "the "+option.Plural.String())[0])
		}
		err = f.refutation(ctx, source)
	default:
		err = textio.Errorf(source.Name, 0, "neither a certificate nor a refutation")
	}
	f.Holds = err == nil
	if errors.Is(err, check.ErrRejected) {
		f.Reason = err.Error()
	} else if err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Finding) certificate(ctx context.Context, source *textio.Source, paths []string, loader assemble.Loader) error {
	c, err := textio.Parse(source, check.Read)
	if err != nil {
		return err
	}
	design, err := f.recall(ctx, source, c.Reading, paths, loader)
	if err != nil {
		return err
	}
	if err := cmp.Or(replay(ctx, c, design), c.Within(design.Scope())); err != nil {
		return err
	}
	f.Verdict = c.Method.Verdict()
	f.Reason = c.Method.Shows()
	f.Files = design.Files
	f.PassedOver = design.PassedOver
	if design.Scope().Covers != "" {
		f.Reason += "; it covers " + design.Scope().Covers
	}
	if c.Floor != nil {
		f.LoadFloor = c.Floor.Load
		f.Reason = f.Reason + fmt.Sprintf("; under any tables some channel has a load of %.9g", float64(c.Floor.Load)*cmp.Or(c.Floor.Unit, 1))
		if c.Floor.Traffic != nil {
			f.Reason += " from the traffic that the certificate lists"
		}
	}
	if design.Image != nil && design.Image.Differences != nil {
		f.Reason += "; but the image is not what was meant: " + design.Image.Differences[0]
	}
	f.Assumptions = append(design.Scope().Assumptions(), c.Method.Assumptions(design.Routes)...)
	return nil
}

// replay confirms a certificate. If its author had no multicast tables and the design has some, a proof must hold with those too.
func replay(ctx context.Context, c *check.Certificate, design *assemble.Design) error {
	if !design.HasUnaskedGroups() {
		return check.Routing(ctx, c, design.Routes)
	}
	unicast, err := design.WithoutMulticast(ctx)
	if err != nil {
		return err
	}
	if err := check.Routing(ctx, c, unicast.Routes); err != nil || c.Method.Verdict() != check.Order.Verdict() {
		return err
	}
	return check.Acyclic(ctx, design.Routes)
}

func (f *Finding) refutation(ctx context.Context, source *textio.Source) error {
	shown, err := textio.Parse(source, func(name string, r io.Reader) (*refutation.Shown, error) { return refutation.Check(ctx, name, r) })
	if err != nil {
		return err
	}
	f.Reason = fmt.Sprintf("there is no numbering for %v; %s", shown.Question, shown.Reason)
	if q := shown.Question; !q.Whole() || len(q.Allow)+len(q.Forbid) > 0 {
		names := make([]string, len(shown.Demands))
		for i, d := range shown.Demands {
			names[i] = d.String()
		}
		f.Reason += "; the demands that conflict are: " + strings.Join(names, ", ")
	}
	return nil
}

// recall reads a design under the options that its evidence keeps.
func (f *Finding) recall(ctx context.Context, source *textio.Source, reading json.RawMessage, paths []string, loader assemble.Loader) (*assemble.Design, error) {
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s is a %s: name the files that it was made for after it", source.Name, f.Evidence)
	}
	if given := loader.Options; reading != nil {
		loader.Aggregation = "hosts" // unless it says otherwise
		loader.Fail = nil            // or the decoder would write into the given list
		decoder := json.NewDecoder(bytes.NewReader(reading))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&loader.Options); err != nil {
			return nil, textio.Errorf(source.Name, 0, `"reading" is damaged, or from a later release: %v`, err)
		}
		loader.Replaces = cmp.Or(loader.Replaces, "none")
		loader.Routing = cmp.Or(given.Routing, loader.Routing)
		loader.Lanes = cmp.Or(given.Lanes, loader.Lanes)
		loader.Hosts = cmp.Or(given.Hosts, loader.Hosts)
		if given.Fail != nil {
			loader.Fail = given.Fail
		}
	}
	design, err := loader.Load(ctx, paths)
	if err != nil {
		return nil, err
	}
	if design.Routes == nil {
		return nil, fmt.Errorf("%s: a topology without routes; add those that the evidence was made for", strings.Join(paths, ", "))
	}
	// An anynet file says so itself.
	if name := design.Algorithm; name != "" && name != "BookSim" {
		design.Assume("the routes are those of %s", name)
	}
	return design, nil
}
