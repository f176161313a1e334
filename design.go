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
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/meshes"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// Design is a network with one routing, and what its files leave unsaid.
// Loaded from a topology alone, it has only the Fabric.
type Design struct {
	Routing route.Routing
	// Fabric is nil for a table on a plain mesh, whose Routing makes it on demand.
	Fabric *fabric.Fabric
	// Table is the Routing again, if that is a table. Set by a caller, it takes the Routing's place.
	Table *route.Table
	// Scope says which traffic a verdict covers, and what it takes on trust. The
	// routing states its own part too, so that it is honest when verified alone.
	Scope route.Scope

	// Files were read to make the design, and PassedOver were not.
	Files      []InputFile
	PassedOver []string

	conditions []string // that the files state

	reading ReadOptions
	image   *files.Image
	table   *route.Table // Table as it was made, to tell which of the two a caller has changed
}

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
	c, err := opt.reader().Read(ctx, paths)
	if err != nil {
		return nil, err
	}
	return designOf(ctx, c, opt)
}

func (opt ReadOptions) reader() files.Reader {
	return files.Reader{
		Options: files.Options(opt),
		Seed:    files.DefaultSeed,
		Reserve: func(ctx context.Context, r route.Routing, packet, buffer, linkLatency int) (route.Routing, error) {
			return ofc.Planned(ctx, r, ofc.Hardware{Buffer: buffer, Packet: packet, LinkLatency: linkLatency})
		},
		Route: namedRouting,
	}
}

func namedRouting(ctx context.Context, c *files.Contents, opt files.Options) (route.Routing, error) {
	request := catalog.Request{
		Fabric:   c.Fabric,
		Shape:    c.Shape,
		Lanes:    opt.Lanes,
		Internal: opt.SwitchLIDs,
		Seed:     files.DefaultSeed,
	}
	routing, err := catalog.Build(ctx, opt.Routing, request)
	if err != nil || Algorithm(opt.Routing) != Balanced {
		return routing, err
	}
	return fitToTrees(ctx, routing, c, nil)
}

func designOf(ctx context.Context, c *files.Contents, opt ReadOptions) (*Design, error) {
	opt = ReadOptions(c.Recall(files.Options(opt)))
	d := &Design{
		Routing:    c.Routing,
		Fabric:     c.Fabric,
		Scope:      c.Scope,
		Files:      inputFiles(c.Files),
		PassedOver: c.PassedOver,
		reading:    opt,
		image:      c.Image,
	}
	d.conditions = c.Conditions.Clauses
	switch r := c.Routing.(type) {
	case *route.Table:
		d.Table, d.table = r, r
	case *route.Meshes:
		d.Routing = &meshes.Routing{Meshes: r}
	}
	if c.Image != nil && c.Image.Burnt != nil && c.Image.Overlap != nil {
		if r, err := verify.Table(ctx, c.Image.Table, verify.Options{}); err != nil || len(r.Cycle) == 0 {
			return nil, cmp.Or(err, c.Image.Overlap)
		}
	}
	return d, nil
}

func inputFiles(files []files.File) (inputs []InputFile) {
	for _, f := range files {
		inputs = append(inputs, InputFile(f))
	}
	return inputs
}

// routing is the one routing of d, or the refusal of a design that gives nothing to judge.
func (d *Design) routing() (route.Routing, error) {
	switch {
	case d == nil:
		return nil, errors.New("there is no design")
	case d.Table != nil && (d.Table != d.table || d.Routing == nil):
		return d.Table, nil
	case d.Routing != nil:
		return d.Routing, nil
	case d.Fabric == nil:
		return nil, errors.New("the design has neither a table nor a routing")
	}
	var names string
	for _, f := range d.Files {
		names += f.Path + ": "
	}
	return nil, fmt.Errorf("%sa topology without routes; add forwarding tables, next hops (router,destination,next) or paths (src,dst,path), "+
		"or give %s with one of %s", names, option.Routing, strings.Join(catalog.Names(), ", "))
}
