package main

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/route"
)

// load reads a design. It gives up at an interrupt even while a read is blocked.
func load(ctx context.Context, paths []string, opt boomgate.ReadOptions) (*boomgate.Design, error) {
	return untilInterrupt(ctx, func() (*boomgate.Design, error) { return boomgate.Load(ctx, paths, opt) })
}

// loadStart reads the table of --from, if there is one.
func loadStart(ctx context.Context, path string) (*route.Table, error) {
	if path == "" {
		return nil, nil
	}
	design, err := load(ctx, []string{path}, boomgate.ReadOptions{})
	if err != nil {
		return nil, err
	}
	if design.Table == nil {
		return nil, fmt.Errorf("%s is not a full-mesh table or a route list", path)
	}
	return design.Table, nil
}

// untilInterrupt abandons work, which must write no files, when ctx ends.
func untilInterrupt[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
