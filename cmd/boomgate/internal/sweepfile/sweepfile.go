// Package sweepfile keeps the results of a sweep in a file, from which it resumes.
// The sweep command and the study both run their sweeps through [File.Run].
package sweepfile

import (
	"context"
	"errors"
	"fmt"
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

const (
	// saveEvery bounds the work that a crash or a kill can lose, beyond the runs under way.
	saveEvery = 2 * time.Second
	// workPerSave is how many times as long as a save the work until the next one lasts, at least.
	// So a large file is saved less often, and saving stays a small part of the whole.
	workPerSave = 20
)

// File is where results go. With no Path they go nowhere.
type File struct {
	Path   string
	Format Format // if empty: CSV for a name that ends in .csv, and else JSON
	Fresh  bool   // replace what is there, and do not resume from it
}

func (f File) isCSV() bool {
	if f.Format != "" {
		return f.Format == CSV
	}
	return strings.EqualFold(filepath.Ext(f.Path), ".csv")
}

// Save writes results whole or not at all, even after an interrupt.
func (f File) Save(ctx context.Context, r *sweep.Results) error {
	if f.Path == "" || len(r.Curves) == 0 {
		return nil
	}
	write := r.WriteJSON
	if f.isCSV() {
		write = r.WriteCSV
	}
	return safefile.Write(context.WithoutCancel(ctx), f.Path, write)
}

// Resumable reports whether a later Run can go on from what this one saves: the path can be written again and again,
// unlike a pipe.
func (f File) Resumable() bool {
	if f.Path == "" || f.Path == safefile.Stdout {
		return false
	}
	info, err := os.Stat(f.Path)
	return err != nil || info.Mode().IsRegular()
}

func (f File) holdsAnything() bool {
	info, err := os.Stat(f.Path)
	return err == nil && info.Size() > 0
}

// Run is sweep.Run, but it goes on from the results in the file, and saves new
// ones there as they come. It leaves a file of anything else as it is.
func (f File) Run(ctx context.Context, plan *sweep.Plan, o sweep.Options) (*sweep.Results, error) {
	const remedy = "name another file, or replace this one with --fresh"
	resumable := f.Resumable()
	if resumable && !f.Fresh && f.holdsAnything() {
		earlier, err := textio.ParseFile(f.Path, sweep.Read)
		if err != nil {
			return nil, fmt.Errorf("cannot resume from %w; %s", err, remedy)
		}
		o.Earlier = earlier
	}
	if resumable {
		o.Progress = f.savingBefore(ctx, o.Progress)
	}

	results, runErr := sweep.Run(ctx, plan, o)
	switch {
	case errors.Is(runErr, sweep.ErrOtherSweep):
		return nil, fmt.Errorf("cannot resume from %s: %w; %s", f.Path, runErr, remedy)
	case results == nil:
		return nil, runErr
	case runErr != nil && !resumable:
		return results, runErr // in a pipe, a part would pass for the whole
	}
	if err := f.Save(ctx, results); err != nil {
		return nil, err
	}
	return results, runErr
}

type progressFunc = func(soFar *sweep.Results, done, tasks int) error

// savingBefore saves the results so far from time to time, and then calls next unless that is nil.
func (f File) savingBefore(ctx context.Context, next progressFunc) progressFunc {
	due := time.Now().Add(saveEvery)
	return func(soFar *sweep.Results, done, tasks int) error {
		start := time.Now()
		if start.After(due) {
			if err := f.Save(ctx, soFar); err != nil {
				return err
			}
			due = time.Now().Add(max(saveEvery, workPerSave*time.Since(start)))
		}
		if next == nil {
			return nil
		}
		return next(soFar, done, tasks)
	}
}

// Merge reads the parts of one sweep, and joins them.
func Merge(paths []string) (*sweep.Results, error) {
	var whole *sweep.Results
	for _, path := range paths {
		part, err := textio.ParseFile(path, sweep.Read)
		if err != nil {
			return nil, err
		}
		if whole == nil {
			whole = part
			continue
		}
		if err := whole.Merge(part); err != nil {
			return nil, fmt.Errorf("cannot merge %s with %s: %w", path, paths[0], err)
		}
	}
	return whole, nil
}
