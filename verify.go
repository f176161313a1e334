package boomgate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/audit"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/meshgraph"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// Verification is a design with the verifier's answer.
type Verification struct {
	*verify.Result
	Files      []InputFile `json:"files,omitempty"`
	PassedOver []string    `json:"passed_over,omitempty"`
	// ImageDiffers says that a memory image is not what was written, or not the table beside it.
	ImageDiffers bool `json:"image_differs,omitempty"`

	design Design
	proof  *proof // nil unless deadlock-free
}

// Verify decides whether d delivers every packet and cannot deadlock. A
// certificate, if asked for, has passed the checker before it is returned.
func Verify(ctx context.Context, d *Design, opt verify.Options) (*Verification, error) {
	routing, err := d.routing()
	if err != nil {
		return nil, err
	}
	v := &Verification{Files: d.Files, PassedOver: d.PassedOver, design: *d}
	v.design.Design = routing.WithRouting(routing)
	if v.Result, err = verify.Routing(ctx, routing, opt); err != nil {
		return nil, err
	}
	if d.image != nil {
		if err := v.locateCycle(ctx, d.image); err != nil {
			return nil, err
		}
		v.ImageDiffers = d.image.Differences != nil
		v.Advice = append(v.Advice, d.image.Differences...)
	}
	if c := v.Certificate; c != nil {
		if c.Reading, err = json.Marshal(d.reading); err != nil {
			return nil, err
		}
		if err := check.Routing(ctx, c, routing); err != nil {
			return nil, errors.Join(ctx.Err(), fmt.Errorf("the checker does not confirm the verifier, so there is no verdict: %v", err))
		}
	}
	if v.Verdict == verify.DeadlockFree {
		v.proof = newProof(d, routing, opt, v.Result)
	}
	return v, nil
}

// verifyTable is Verify for a table that a search has just built.
func verifyTable(ctx context.Context, t *route.Table, opt verify.Options) (*Verification, error) {
	return Verify(ctx, DesignOf(t), opt)
}

// Design is a copy of what was verified. Whatever is done to it, only proved routes are exported.
func (v *Verification) Design() *Design {
	d := v.design
	if d.Design != nil {
		d.Design = new(*d.Design)
	}
	return &d
}

// bitsNamed bounds the list of bits in advice.
const bitsNamed = 10

// locateCycle names the bits of a cycle in an image, or only those that every cycle needs.
func (v *Verification) locateCycle(ctx context.Context, image *files.Image) error {
	if v.MeshFigures == nil {
		return nil // under flows, the cycle is not the table's own
	}
	var cycle []mesh.Detour
	for i, step := range v.Cycle {
		cycle = append(cycle, mesh.Detour{
			Src: int(step.From),
			Via: int(step.To),
			Dst: int(v.Cycle[(i+1)%len(v.Cycle)].To),
		})
	}
	if cycle == nil {
		return nil
	}
	culprits, err := meshgraph.Breakers(ctx, image.Table, image.Suspects(cycle))
	for _, d := range culprits {
		bit := image.Locate(d)
		v.Fixes = []verify.Entry{{
			Router:      strconv.Itoa(d.Src),
			Destination: strconv.Itoa(d.Dst),
			Port:        new(fabric.Port(bit.Bit)),
		}}
		v.FixCount = 1
		v.Advice = append(v.Advice, fmt.Sprintf("clearing this one bit removes every cycle: %v", bit))
	}
	if len(culprits) > 1 {
		v.Advice = append(v.Advice, "to see which of them has flipped, give the table beside the image")
	}
	for i := 0; culprits == nil && i < min(len(cycle), bitsNamed); i++ {
		v.Advice = append(v.Advice, fmt.Sprintf("on the cycle: %v", image.Locate(cycle[i])))
	}
	return err
}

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
	// LoadFloor is a load that some channel has under any tables, if a certificate has shown one.
	LoadFloor int64 `json:"load_floor,omitempty"`
}

// Check replays the certificate or refutation in the file evidence. A
// certificate needs the paths of the design that it speaks of, and a routing
// that it names is computed again. Evidence that fails is an answer, not an error.
func Check(ctx context.Context, evidence string, paths []string) (*Checked, error) {
	return CheckAs(ctx, evidence, paths, ReadOptions{})
}

// CheckAs is Check with the Routing, Lanes and Hosts of opt in place of the certificate's own.
func CheckAs(ctx context.Context, evidence string, paths []string, opt ReadOptions) (*Checked, error) {
	f, err := audit.Check(ctx, evidence, paths, opt.loader())
	if err != nil {
		return nil, err
	}
	return &Checked{
		Holds:       f.Holds,
		Evidence:    f.Evidence,
		Verdict:     verify.Verdict(f.Verdict),
		Reason:      f.Reason,
		Assumptions: f.Assumptions,
		Files:       inputFiles(f.Files),
		PassedOver:  f.PassedOver,
		LoadFloor:   f.LoadFloor,
	}, nil
}
