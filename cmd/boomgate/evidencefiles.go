package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/verify"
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

// whyNoBundle is empty if v has one.
func whyNoBundle(v *boomgate.Verification) string {
	switch {
	case v.HasEvidence():
		return ""
	case v.Design().Design == nil:
		return "no routes were found"
	case v.Verdict == verify.Undecided:
		return "the verdict is undecided"
	}
	return "the cycle was not shown to deadlock"
}

// noTable is why generate and search may have no bundle.
const noTable = "no table was found"

// excuseBundle makes the answer say why a bundle that was asked for is not written, if there is a reason.
// As with any output, a file of that name is left as it is.
func (f evidenceFiles) excuseBundle(a *app, why string) {
	if f.bundle == "" || why == "" {
		return
	}
	a.postscript = fmt.Sprintf("No bundle was written, as %s.", why)
	if info, err := os.Stat(f.bundle); err == nil && info.Mode().IsRegular() && f.bundle != safefile.Stdout {
		a.postscript += fmt.Sprintf(" The file %s is not from this run.", f.bundle)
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
	if !v.HasEvidence() {
		f.bundle = ""
	}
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
	p.wrote("the bundle", f.bundle)
}
