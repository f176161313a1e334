package boomgate

import (
	"context"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/fabric"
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
	// SlowCables have trained below their peers, and Planned is set if a planned topology was given.
	// Neither bears on the verdict.
	SlowCables []fabric.SlowCable `json:"slow_cables,omitempty"`
	Planned    *Cabling           `json:"planned,omitempty"`

	design Design
	proof  *proof // nil unless deadlock-free
	// whole is set if the Result is for more than the design, such as its routes under messages.
	whole       *route.Design
	flowControl route.FlowControl // that was asked about
}

// Verify decides whether d delivers every packet and cannot deadlock. A
// certificate, if asked for, has passed the checker before it is returned.
func Verify(ctx context.Context, d *Design, opt verify.Options) (*Verification, error) {
	routing, err := d.routing()
	if err != nil {
		return nil, err
	}
	result, err := verify.Routing(ctx, routing, opt)
	if err != nil {
		return nil, err
	}
	v := &Verification{Result: result, Files: d.Files, PassedOver: d.PassedOver, design: *d}
	v.design.Design = selfContained(routing)
	v.flowControl = opt.FlowControl
	v.Planned = d.cabling
	// Only a subnet has rates, and asking a full mesh for its fabric would spell out its channels.
	if routing.Technology() == fabric.InfiniBand {
		v.SlowCables = routing.Fabric().SlowCables()
	}

	if d.image != nil {
		if err := v.adviseOnImage(ctx, d.image); err != nil {
			return nil, err
		}
	}
	if v.Certificate != nil {
		if err := v.confirmCertificate(ctx); err != nil {
			return nil, err
		}
	}
	if v.Verdict == verify.DeadlockFree {
		v.proof = newProof(d, routing, opt, v.Result)
	}
	return v, nil
}

// confirmCertificate adds how the files were read, which a later check needs, and replays the evidence.
func (v *Verification) confirmCertificate(ctx context.Context) error {
	reading, err := json.Marshal(v.design.reading)
	if err != nil {
		return err
	}
	v.Certificate.Reading = reading
	if err := check.Routing(ctx, v.Certificate, v.design.Design); err != nil {
		return notConfirmed(ctx, "the verifier, so there is no verdict", err)
	}
	return nil
}

// Design is a copy of what was verified. Whatever is done to it, only proved routes are exported.
func (v *Verification) Design() *Design {
	d := v.design
	if d.Design != nil {
		d.Design = new(*d.Design)
	}
	return &d
}
