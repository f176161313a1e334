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

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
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
		Reserve: func(ctx context.Context, r *route.Design, packet, buffer, linkLatency int) (*route.Design, error) {
			return ofc.Planned(ctx, r, route.Hardware{Buffer: buffer, Packet: packet, LinkLatency: linkLatency})
		},
		Route: namedRouting,
	}
}

func namedRouting(ctx context.Context, c *files.Contents, opt files.Options) (*route.Design, error) {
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
	if c.Design == nil {
		return nil, withoutRoutes(c)
	}
	opt = ReadOptions(c.Recall(files.Options(opt)))
	d := &Design{
		// The Routing is the whole design again, so that a caller who hands on just that loses no trait.
		Design:     c.Design.WithRouting(c.Design),
		Files:      inputFiles(c.Files),
		PassedOver: c.PassedOver,
		reading:    opt,
		image:      c.Image,
	}
	d.conditions = c.Conditions.Clauses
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

// withoutRoutes is the refusal of files that give nothing to judge.
func withoutRoutes(c *files.Contents) error {
	var names string
	for _, f := range c.Files {
		names += f.Path + ": "
	}
	return fmt.Errorf("%sa topology without routes; add forwarding tables, next hops (router,destination,next) or paths (src,dst,path), "+
		"or give %s with one of %s", names, option.Routing, strings.Join(catalog.Names(), ", "))
}

// routing is what d has to be judged by now.
func (d *Design) routing() (*route.Design, error) {
	if d == nil {
		return nil, errors.New("there is no design")
	}
	routing := route.DesignOf(d.Design)
	return routing, routing.Check()
}
