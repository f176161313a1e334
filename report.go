package boomgate

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/report"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/sim/sweep"
	"github.com/boomgate/boomgate/verify"
)

// ReportOptions says how a report's design is read and judged.
type ReportOptions struct {
	Reading ReadOptions
	Verify  verify.Options
	// Flags are the same options as the command takes them, for the commands that re-check the verdict.
	Flags []string
	// Version is that of the program, for the foot of the page.
	Version string
}

// Report is a verdict, curves from sweeps, or both, ready to be written as a page.
type Report struct {
	*Verification          // nil if only sweeps were given
	Sweeps        []string `json:"sweeps,omitempty"`

	page report.Page
}

// NewReport verifies the design among paths, which Load must be able to read,
// and plots the sweep results among them.
func NewReport(ctx context.Context, paths []string, opt ReportOptions) (*Report, error) {
	r := &Report{page: report.Page{Version: opt.Version}}
	loader := load.Loader(opt.Reading)
	var sweeps []*files.Source
	loader.Divert = func(in *files.Source) bool {
		if sweep.Is(in.Head) {
			sweeps = append(sweeps, in)
		}
		return sweep.Is(in.Head)
	}
	var cabling *Cabling
	loader.Compared = func(c *Cabling) { cabling = c }
	loaded, err := loader.Load(ctx, paths)
	if err != nil {
		return nil, err
	}
	isEmpty := loaded.IsEmpty()
	if isEmpty && sweeps == nil {
		return nil, fmt.Errorf("%s: no table, topology or sweep is there", strings.Join(paths, ", "))
	}
	if isEmpty && opt.Verify != (verify.Options{}) {
		return nil, fmt.Errorf("the %s describe a verdict, and only sweeps are given", option.Plural)
	}
	if !isEmpty {
		if err := load.Check(ctx, loaded); err != nil {
			return nil, err
		}
		isSweep := func(path string) bool {
			return slices.ContainsFunc(sweeps, func(in *files.Source) bool { return in.Name == path })
		}
		designPaths := slices.DeleteFunc(slices.Clone(paths), isSweep)
		if err := r.addVerdict(ctx, designOf(loaded, cabling), designPaths, opt); err != nil {
			return nil, err
		}
	}
	for _, in := range sweeps {
		r.Sweeps = append(r.Sweeps, in.Name)
	}
	return r, r.page.AddSweeps(sweeps)
}

func (r *Report) addVerdict(ctx context.Context, d *Design, paths []string, opt ReportOptions) (err error) {
	opt.Verify.Worth = true
	opt.Verify.Classes = true
	if r.Verification, err = Verify(ctx, d, opt.Verify); err != nil {
		return err
	}
	r.page.Result = r.Result
	r.page.Routing = d.Design
	r.page.SlowCables = r.SlowCables
	r.page.Planned = r.Planned
	for _, f := range d.Files {
		r.page.AddFile(f.Path, f.Kind)
	}
	r.page.Recheck = []string{words.Shell([]string{"boomgate", "verify"}, paths, opt.Flags)}
	if r.Verdict != verify.Undecided {
		r.page.Recheck[0] += " " + option.Certificate.Is("evidence.json").String()
		r.page.Recheck = append(r.page.Recheck, words.Shell([]string{"boomgate", "check", "evidence.json"}, paths))
	}
	return nil
}

// Inputs lists every file that the report was made from.
func (r *Report) Inputs() []InputFile {
	var inputs []InputFile
	for _, f := range r.page.Files {
		inputs = append(inputs, InputFile{Path: f.Path, Kind: f.Kind})
	}
	return inputs
}

// WriteHTML writes the report as one page that needs no other file and no network.
func (r *Report) WriteHTML(w io.Writer) error { return report.Write(w, r.page) }
