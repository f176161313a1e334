package main

import (
	"context"
	"io"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/safefile"
)

// evidenceFiles are the paths of what a command can write beside its verdict.
type evidenceFiles struct{ bundle, certificate, graph, cycle string }

func (f evidenceFiles) wantsCertificate() bool { return f.certificate != "" }

// checkBundle refuses, before the work, inputs whose digests a bundle could not have.
func (f evidenceFiles) checkBundle(opt boomgate.BundleOptions) error {
	if f.bundle == "" {
		return nil
	}
	return opt.Check()
}

// writeBundle comes before any other output, since it can be refused, and another may replace one of its inputs.
func (f evidenceFiles) writeBundle(ctx context.Context, v *boomgate.Verification, opt boomgate.BundleOptions) error {
	if f.bundle == "" || !v.HasEvidence() {
		return nil
	}
	return v.SaveBundle(ctx, f.bundle, opt)
}

func (f evidenceFiles) reportBundle(p *printer, v *boomgate.Verification) {
	if v.HasEvidence() {
		p.wrote("the bundle", f.bundle)
	} else if f.bundle != "" {
		p.line("No bundle was written, as nothing was shown of any routes.")
	}
}

// write writes all but the bundle.
func (f evidenceFiles) write(ctx context.Context, v *boomgate.Verification) error {
	// The graph comes first because it can be refused, as too large.
	if err := writeIfNamed(ctx, f.graph, v.WriteGraphDOT); err != nil {
		return err
	}
	if err := writeIfNamed(ctx, f.cycle, v.WriteCycleDOT); err != nil {
		return err
	}
	if v.Certificate == nil {
		return nil
	}
	return writeIfNamed(ctx, f.certificate, v.Certificate.Write)
}

func writeIfNamed(ctx context.Context, path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	return safefile.Write(ctx, path, write)
}

func (f evidenceFiles) report(p *printer, v *boomgate.Verification) {
	if f == (evidenceFiles{}) {
		return
	}
	p.line("")
	p.wrote("the graph", f.graph)
	p.wrote("the cycle", f.cycle)
	if v.Certificate != nil {
		p.wrote("the certificate", f.certificate)
	} else if f.wantsCertificate() {
		p.line("No certificate was written, as nothing was shown.")
	}
	f.reportBundle(p, v)
}
