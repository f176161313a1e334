package boomgate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/report"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/sim/sweep"
	"github.com/boomgate/boomgate/verify"
)

// maxSweeps keeps a report small.
const maxSweeps = 8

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
	loader := opt.Reading.loader()
	var sweeps []*files.Source
	loader.Divert = func(in *files.Source) bool {
		if sweep.Is(in.Head) {
			sweeps = append(sweeps, in)
		}
		return sweep.Is(in.Head)
	}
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
		if err := r.addVerdict(ctx, designOf(loaded), slices.DeleteFunc(slices.Clone(paths), isSweep), opt); err != nil {
			return nil, err
		}
	}
	return r, r.addSweeps(sweeps)
}

func (r *Report) addVerdict(ctx context.Context, d *Design, paths []string, opt ReportOptions) (err error) {
	opt.Verify.Worth = true
	opt.Verify.Classes = true
	if r.Verification, err = Verify(ctx, d, opt.Verify); err != nil {
		return err
	}
	r.page.Result = r.Result
	r.page.Routing = d.Design
	for _, f := range d.Files {
		r.addFile(f)
	}
	r.page.Recheck = []string{words.Shell([]string{"boomgate", "verify"}, paths, opt.Flags)}
	if r.Verdict != verify.Undecided {
		r.page.Recheck[0] += " " + option.Certificate.Is("evidence.json").String()
		r.page.Recheck = append(r.page.Recheck, words.Shell([]string{"boomgate", "check", "evidence.json"}, paths))
	}
	return nil
}

// addSweeps joins the shards of one sweep into one plot.
func (r *Report) addSweeps(files []*files.Source) error {
	var sweeps []*sweep.Results
	for _, in := range files {
		part, err := textio.Parse(in, sweep.Read)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(sweeps, func(s *sweep.Results) bool { return s.Sweep == part.Sweep }); i < 0 {
			sweeps = append(sweeps, part)
			r.page.Curves = append(r.page.Curves, report.Curves{Name: in.Name})
		} else if err := sweeps[i].Merge(part); err != nil {
			return fmt.Errorf("%s: %w", in.Name, err)
		}
		if len(sweeps) > maxSweeps {
			return fmt.Errorf("%s: a report holds at most %d sweeps", in.Name, maxSweeps)
		}
		r.Sweeps = append(r.Sweeps, in.Name)
		r.addFile(InputFile{Path: in.Name, Kind: "sweep"})
	}
	for i, results := range sweeps {
		curves := &r.page.Curves[i]
		var svg bytes.Buffer
		figure, err := report.Plot(results.Curves, report.View{})
		if err == nil {
			err = figure.WriteSVG(&svg)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", curves.Name, err)
		}
		curves.SVG = svg.Bytes()
		if results.Done() < results.Tasks {
			curves.Name += " (unfinished)"
		}
	}
	return nil
}

// addFile leaves out the digest of a pipe, which cannot be read again.
func (r *Report) addFile(f InputFile) {
	listed := report.File{Path: f.Path, Kind: f.Kind}
	if info, err := os.Stat(f.Path); err == nil && info.Mode().IsRegular() {
		if file, err := os.Open(f.Path); err == nil {
			defer file.Close()
			hash := sha256.New()
			if _, err := io.Copy(hash, file); err == nil {
				listed.SHA256 = fmt.Sprintf("%x", hash.Sum(nil))
			}
		}
	}
	r.page.Files = append(r.page.Files, listed)
}

// Inputs lists every file that the report was made from.
func (r *Report) Inputs() (files []InputFile) {
	for _, f := range r.page.Files {
		files = append(files, InputFile{Path: f.Path, Kind: f.Kind})
	}
	return files
}

// WriteHTML writes the report as one page that needs no other file and no network.
func (r *Report) WriteHTML(w io.Writer) error { return report.Write(w, r.page) }
