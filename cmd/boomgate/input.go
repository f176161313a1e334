package main

import (
	"context"
	"io"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/textio"
)

// load reads a design, and refuses outputs that would replace its files. It
// gives up at an interrupt even while a read is blocked.
func (a *app) load(ctx context.Context, paths []string, opt boomgate.ReadOptions) (*boomgate.Design, error) {
	design, err := untilInterrupt(ctx, func() (*boomgate.Design, error) { return boomgate.Load(ctx, paths, opt) })
	if err != nil {
		return nil, err
	}
	return design, a.spareFiles(design.Files)
}

// parseInput is load for a file of a known kind.
func parseInput[T any](ctx context.Context, a *app, path string, parse func(string, io.Reader) (T, error)) (T, error) {
	if err := a.spare(path); err != nil {
		var none T
		return none, err
	}
	return untilInterrupt(ctx, func() (T, error) { return textio.ParseFile(path, parse) })
}

// untilInterrupt abandons work, which must write no files, when ctx ends.
func untilInterrupt[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := work()
		done <- outcome{value: value, err: err}
	}()

	select {
	case finished := <-done:
		return finished.value, finished.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
