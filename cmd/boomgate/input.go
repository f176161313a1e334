package main

import (
	"context"

	"github.com/boomgate/boomgate"
)

// load reads a design. It gives up at an interrupt even while a read is blocked.
func load(ctx context.Context, paths []string, opt boomgate.ReadOptions) (*boomgate.Design, error) {
	return untilInterrupt(ctx, func() (*boomgate.Design, error) { return boomgate.Load(ctx, paths, opt) })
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
