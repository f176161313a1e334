package boomgate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// Verification is a design with the verifier's answer.
type Verification struct {
	*verify.Result
	Files      []InputFile `json:"files,omitempty"`
	PassedOver []string    `json:"passed_over,omitempty"`
	// ImageDiffers says that a memory image is not what was written, or not the table beside it.
	ImageDiffers bool `json:"image_differs,omitempty"`

	design Design
	proved bool // kept apart from Result, which a caller can change
}

// Verify decides whether d delivers every packet and cannot deadlock. A
// certificate, if asked for, has passed the checker before it is returned.
func Verify(ctx context.Context, d *Design, opt verify.Options) (*Verification, error) {
	if err := d.needRouting(); err != nil {
		return nil, err
	}
	v := &Verification{Files: d.Files, PassedOver: d.PassedOver, ImageDiffers: d.imageDiffers, design: *d}
	var err error
	if d.Table != nil {
		v.Result, err = verify.Table(ctx, d.Table, opt)
	} else {
		v.Result, err = verify.Routing(ctx, d.Routing, opt)
	}
	if err != nil {
		return nil, err
	}
	if d.covers != "" {
		v.Covers = d.covers
	}
	v.Assumptions = slices.Concat(d.assumptions, v.Assumptions)
	if d.qualify != nil {
		d.qualify(v.Result)
	}
	if c := v.Certificate; c != nil && c.Method.Verdict() != string(v.Verdict) {
		v.Certificate = nil
	} else if c != nil {
		if c.Reading, err = json.Marshal(d.reading); err != nil {
			return nil, err
		}
		if err := d.confirm(ctx, c); err != nil {
			return nil, errors.Join(ctx.Err(), fmt.Errorf("the checker does not confirm the verifier, so there is no verdict: %v", err))
		}
	}
	v.proved = v.Verdict == verify.DeadlockFree
	return v, nil
}

// verifyTable is Verify for a table that a search has just built.
func verifyTable(ctx context.Context, t *route.Table, opt verify.Options) (*Verification, error) {
	return Verify(ctx, &Design{Table: t}, opt)
}

// Design is a copy of what was verified.
func (v *Verification) Design() *Design { return new(v.design) }
