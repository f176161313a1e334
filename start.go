package boomgate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// This file lets Generate and Search go on from a table.

// takeStart moves what Start says into the spec and the numbering's options.
func (opt *GenerateOptions) takeStart(ctx context.Context) (err error) {
	if opt.Start == nil {
		return nil
	}
	saved := opt.Start.Spec()
	opt.Routers = cmp.Or(opt.Routers, saved.Routers)
	if opt.Routers == saved.Routers {
		opt.FailedCables = slices.Concat(opt.FailedCables, saved.FailedCables)
		opt.FailedRouters = slices.Concat(opt.FailedRouters, saved.FailedRouters)
	}
	opt.From = opt.Start.Numbering()
	if opt.From == nil {
		opt.From, err = numberingOfList(ctx, opt.Start)
	}
	return err
}

// numberingOfList ranks the channels of a route list in the order that proves
// it deadlock-free, which keeps all of its detours legal.
func numberingOfList(ctx context.Context, list *route.Table) (*mesh.Numbering, error) {
	v, err := Verify(ctx, DesignOf(list), verify.Options{Certificate: true})
	if err != nil {
		return nil, err
	}
	if v.Verdict != verify.DeadlockFree {
		return nil, errors.New("the table to start from has no numbering, since " + v.Reason)
	}
	n := list.Routers()
	ranks := make([]int32, n*n)
	for rank, channel := range v.Certificate.Order {
		ranks[channel] = int32(rank)
	}
	for channel := range ranks {
		if !list.Linked(channel/n, channel%n) {
			ranks[channel] = mesh.Absent
		}
	}
	return mesh.NewNumbering(n, ranks)
}
