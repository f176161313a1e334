package boomgate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/flatten"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// BundleOptions says what a bundle holds beyond the design that was verified.
type BundleOptions struct {
	// PortMap is as in ExportOptions. The bundle then has the ports of the image that is written with it.
	PortMap string
	// Inputs are the paths of further files that had a part in the design, for their digests.
	Inputs []string
}

// Check refuses files that cannot be read again for their digests, before any long work.
func (opt BundleOptions) Check() error {
	for _, stamp := range opt.stamps() {
		if err := stamp.Check(); err != nil {
			return err
		}
	}
	return nil
}

func (opt BundleOptions) stamps() []textio.Stamp {
	var stamps []textio.Stamp
	for _, path := range append(slices.Clip(opt.Inputs), opt.PortMap) {
		if path != "" {
			stamps = append(stamps, textio.StampOf(path))
		}
	}
	return stamps
}

// ErrNoEvidence is the refusal of a bundle where [Verification.HasEvidence] is false.
var ErrNoEvidence = errors.New("no routes have a verdict, so there is no evidence to write")

// HasEvidence reports whether there is a bundle to save. There is none if the verdict is undecided or was all that
// was asked for, if Route found no routes, or if it refused them for a cycle that was not shown to deadlock.
func (v *Verification) HasEvidence() bool {
	return v.design.Design != nil && v.Evidence() != nil && v.Evidence().Method.Verdict() == string(v.Verdict)
}

// SaveBundle writes one file with the flat design, the evidence for its verdict and the digest of each input.
// [Check] confirms it with no other file. It is written as by Save, whole or not at all,
// once it has been read back, judged and compared with the design.
func (v *Verification) SaveBundle(ctx context.Context, path string, opt BundleOptions) error {
	if !v.HasEvidence() {
		return ErrNoEvidence
	}
	inputs, err := digestsOf(slices.Concat(v.design.stamps, opt.stamps()), path)
	if err != nil {
		return err
	}
	reading, err := json.Marshal(v.design.reading)
	if err != nil {
		return err
	}

	design, b, err := v.flatten(ctx, opt.PortMap)
	if err != nil {
		return err
	}
	b.Inputs = inputs
	b.Reading = string(reading)
	// Whoever gets the file may have no program of ours that could put flags in the place of options.
	b.Covers = option.AsFlags(v.Covers)
	for i, assumption := range b.Assumes {
		b.Assumes[i] = option.AsFlags(assumption)
	}
	return flatten.Save(ctx, path, b, design)
}

// digestsOf lists each file once, and refuses one that the output would replace.
func digestsOf(stamps []textio.Stamp, output string) ([]bundle.Input, error) {
	var inputs []bundle.Input
	isListed := map[string]bool{}
	for _, stamp := range stamps {
		if isListed[stamp.Path] {
			continue
		}
		isListed[stamp.Path] = true
		if err := safefile.Spare(output, stamp.Path); err != nil {
			return nil, err
		}
		digest, err := stamp.Digest()
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, bundle.Input{Path: stamp.Path, SHA256: digest})
	}
	return inputs, nil
}

// flatten gives the design that the verdict speaks of, on the ports of any map, and its bundle.
func (v *Verification) flatten(ctx context.Context, portMap string) (*route.Design, *bundle.Bundle, error) {
	design := route.DesignOf(v.design.Design)
	if v.whole != nil {
		design = route.DesignOf(v.whole)
	}
	evidence := v.Evidence()
	if portMap != "" && route.TableOf(design) == nil {
		var err error
		design, err = files.Rewired(design, portMap)
		if err != nil {
			return nil, nil, err
		}
		evidence, err = v.evidenceFor(ctx, design)
		if err != nil {
			return nil, nil, err
		}
	}

	b, err := flatten.Bundle(ctx, design, evidence)
	if err == nil && b.Mesh != nil {
		b.Mesh.Ports, err = files.MeshPorts(route.TableOf(design), v.design.image, portMap)
	}
	return design, b, err
}

// evidenceFor verifies the design again once it is rewired, as its channels then have other numbers.
func (v *Verification) evidenceFor(ctx context.Context, design *route.Design) (*check.Certificate, error) {
	again, err := verify.Routing(ctx, design, verify.Options{FlowControl: v.flowControl})
	if err != nil {
		return nil, err
	}
	if again.Verdict != v.Verdict {
		return nil, fmt.Errorf("no bundle is written, as the design is %s when it is verified again: %s",
			again.Verdict, again.Reason)
	}
	return again.Evidence(), nil
}
