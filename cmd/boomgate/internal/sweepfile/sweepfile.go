// Package sweepfile keeps the results of a sweep in a file, from which it resumes.
package sweepfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/sim/sweep"
)

// Format is the syntax of a file.
type Format string

// The formats.
const (
	JSON Format = "json"
	CSV  Format = "csv"
)

// saveEvery bounds the work that a crash or a kill can lose, beyond the runs under way.
const saveEvery = 2 * time.Second

// File is where results go. With no Path they go nowhere.
type File struct {
	Path   string
	Format Format // if empty: CSV for a name that ends in .csv, and else JSON
	Fresh  bool   // replace what is there, and do not resume from it
}

// Save writes results whole or not at all, even after an interrupt.
func (f File) Save(ctx context.Context, r *sweep.Results) error {
	if f.Path == "" || len(r.Curves) == 0 {
		return nil
	}
	write := sweep.WriteJSON
	if f.Format == CSV || f.Format == "" && strings.EqualFold(filepath.Ext(f.Path), ".csv") {
		write = sweep.WriteCSV
	}
	return safefile.Write(context.WithoutCancel(ctx), f.Path, func(w io.Writer) error { return write(w, r) })
}

// state tells whether the path can be written again and again, unlike a pipe, and whether it holds anything.
func (f File) state() (rewritable, filled bool) {
	if f.Path == "" || f.Path == safefile.Stdout {
		return false, false
	}
	info, err := os.Stat(f.Path)
	return err != nil || info.Mode().IsRegular(), err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// Resumable reports whether a later Run can go on from what this one saves.
func (f File) Resumable() bool {
	rewritable, _ := f.state()
	return rewritable
}

// Run is sweep.Run, but it goes on from the results in the file, and saves new
// ones there as they come. It leaves a file of anything else as it is.
func (f File) Run(ctx context.Context, plan *sweep.Plan, o sweep.Options) (_ *sweep.Results, err error) {
	const remedy = "name another file, or replace this one with --fresh"
	rewritable, filled := f.state()
	if filled && !f.Fresh {
		if o.Earlier, err = textio.ParseFile(f.Path, sweep.Read); err != nil {
			return nil, fmt.Errorf("cannot resume from %w; %s", err, remedy)
		}
	}
	progress := o.Progress
	due := time.Now().Add(saveEvery)
	o.Progress = func(soFar *sweep.Results, done, tasks int) error {
		if start := time.Now(); rewritable && start.After(due) {
			if err := f.Save(ctx, soFar); err != nil {
				return err
			}
			// A large file is saved less often, so that saving stays a small part of the work.
			due = time.Now().Add(max(saveEvery, 20*time.Since(start)))
		}
		if progress == nil {
			return nil
		}
		return progress(soFar, done, tasks)
	}
	results, err := sweep.Run(ctx, plan, o)
	switch {
	case errors.Is(err, sweep.ErrOtherSweep):
		return nil, fmt.Errorf("cannot resume from %s: %w; %s", f.Path, err, remedy)
	case results == nil || err != nil && !rewritable:
		return results, err
	}
	if err := f.Save(ctx, results); err != nil {
		return nil, err
	}
	return results, err
}

// Merge reads the parts of one sweep, and joins them.
func Merge(paths []string) (whole *sweep.Results, err error) {
	for _, path := range paths {
		part, err := textio.ParseFile(path, sweep.Read)
		if err != nil {
			return nil, err
		}
		if whole == nil {
			whole = part
		} else if err := whole.Merge(part); err != nil {
			return nil, fmt.Errorf("cannot merge %s with %s: %w", path, paths[0], err)
		}
	}
	return whole, nil
}
