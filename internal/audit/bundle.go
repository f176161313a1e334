package audit

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/verify/check"
)

// bundle confirms that the verdict holds for the flat design, and that this is what any given files say.
func (a *audit) bundle(ctx context.Context) error {
	if len(a.paths) == 0 && a.hasOptions() {
		return fmt.Errorf("%s is a bundle, which holds its design; the %s are for files that are named after it",
			a.source.Name, option.Plural)
	}
	b, err := textio.Parse(a.source, bundle.Read)
	if err != nil {
		return err
	}
	if err := b.Judge(ctx); err != nil {
		return err
	}

	assumptions := b.Assumptions()
	reason := b.Evidence.Method.Shows()
	covers := b.Covers
	if len(a.paths) > 0 {
		design, err := a.compareWithFiles(ctx, b)
		if err != nil {
			return err
		}
		assumptions = withNew(assumptions, design.Scope().Assumptions())
		reason += imageRemark(design)
		// Nothing has confirmed the bundle's own words.
		covers = cmp.Or(design.Scope().Covers, "every flow of the routing") + design.Routes.CoversPorts()
	}

	a.found.Verdict = b.Evidence.Method.Verdict()
	a.found.Reason = reason
	a.found.Assumptions = assumptions
	a.found.Covers = covers
	a.found.Inputs = b.Inputs
	if b.Mesh != nil {
		a.found.Detours = new(bundle.CountDetours(b.Mesh.Table))
	}
	return nil
}

// withNew adds those of further that are not known. A bundle names options by their flags.
func withNew(known, further []string) []string {
	for _, text := range further {
		if !slices.Contains(known, text) && !slices.Contains(known, option.AsFlags(text)) {
			known = append(known, text)
		}
	}
	return known
}

func (a *audit) compareWithFiles(ctx context.Context, b *bundle.Bundle) (*assemble.Design, error) {
	var reading json.RawMessage
	if b.Reading != "" {
		reading = json.RawMessage(b.Reading)
	}
	design, err := a.loadDesign(ctx, reading)
	if err != nil {
		return nil, err
	}
	if err := b.Matches(ctx, design.Routes); err != nil {
		return nil, err
	}
	if err := b.Certificate().Within(design.Scope()); err != nil {
		return nil, err
	}

	// A table says nothing of the ports that its image was given, but an image does.
	if b.Mesh != nil && design.Image != nil {
		ports, err := files.MeshPorts(b.Mesh.Table, design.Image, "")
		if err != nil {
			return nil, err
		}
		if !reflect.DeepEqual(ports, b.Mesh.Ports) {
			return nil, fmt.Errorf("%w: the designs differ in their ports", check.ErrRejected)
		}
	}

	a.found.MatchesFiles = true
	a.found.Files = design.Files
	a.found.PassedOver = design.PassedOver
	return design, nil
}
