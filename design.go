// Package boomgate generates route tables, proves that they cannot deadlock,
// and checks the configurations that hardware runs.
//
// This package holds the jobs that join the others. A [Design] is a routing to
// be judged: [Load] reads one from files, and the generators build one. [Verify]
// gives a [Verification], and only a Verification that is deadlock-free can be
// exported. [Check] confirms saved evidence with code that shares nothing with
// the searches or the verifier.
package boomgate

import (
	"context"
	"errors"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/route"
)

// Design is a routing on its network with its traits, and the files that it came from.
type Design struct {
	*route.Design

	// Files were read to make the design, and PassedOver were not.
	Files      []InputFile
	PassedOver []string

	conditions []string // that the files state
	reading    ReadOptions
	image      *files.Image
}

// DesignOf is the design of a routing that comes from no file.
func DesignOf(r route.Routing) *Design { return &Design{Design: route.DesignOf(r)} }

// InputFile is a file that was read, and the kind that its content showed.
type InputFile files.File

// FileError is a fault in a file, with the fields File, Line and Cause. Line is
// 0 when no one line is at fault.
type FileError = files.Error

// ReadOptions is [files.Options]: the routing, lanes and hosts of a network
// that does not state them, and what InfiniBand dumps leave open.
type ReadOptions files.Options

// Load reads a design from files, folders and the name of a built-in topology,
// as [files.Reader.Read] does.
func Load(ctx context.Context, paths []string, opt ReadOptions) (*Design, error) {
	loaded, err := load.Design(ctx, paths, files.Options(opt))
	if err != nil {
		return nil, err
	}
	return designOf(loaded), nil
}

func (opt ReadOptions) loader() assemble.Loader { return load.Loader(files.Options(opt)) }

// designOf takes a design that has passed load.Check.
func designOf(loaded *assemble.Design) *Design {
	return &Design{
		// The Routing is the whole design again, so that a caller who hands on just that loses no trait.
		Design:     loaded.Routes.WithRouting(loaded.Routes),
		Files:      inputFiles(loaded.Files),
		PassedOver: loaded.PassedOver,
		conditions: loaded.Conditions.Clauses,
		reading:    ReadOptions(loaded.EvidenceOptions()),
		image:      loaded.Image,
	}
}

func inputFiles(files []files.File) (inputs []InputFile) {
	for _, f := range files {
		inputs = append(inputs, InputFile(f))
	}
	return inputs
}

// routing is what d has to be judged by now.
func (d *Design) routing() (*route.Design, error) {
	if d == nil {
		return nil, errors.New("there is no design")
	}
	routing := route.DesignOf(d.Design)
	return routing, routing.Check()
}
