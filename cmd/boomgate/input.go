package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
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
func parseInput[T any](ctx context.Context, a *app, path string, parse func(string, io.Reader) (T, error)) (value T, err error) {
	if err := a.spare(path); err != nil {
		return value, err
	}
	return untilInterrupt(ctx, func() (T, error) { return textio.ParseFile(path, parse) })
}

// loadStart reads the table of --from, if there is one. Only the new table may replace it.
func (a *app) loadStart(ctx context.Context, path string, to destination) (*route.Table, error) {
	if path == "" {
		return nil, nil
	}
	others := &app{outputs: slices.DeleteFunc(slices.Clone(a.outputs), func(output string) bool { return output == to.path })}
	design, err := others.load(ctx, []string{path}, boomgate.ReadOptions{})
	if err != nil {
		return nil, err
	}
	table := route.TableOf(design.Routing)
	if table == nil {
		return nil, fmt.Errorf("%s is not a full-mesh table or a route list", path)
	}
	a.ofStart = design.Scope.Assumptions()
	if table.Plan() != nil || !table.IsPlain() || slices.ContainsFunc(design.Files, func(f boomgate.InputFile) bool { return f.Kind == "memory image" }) {
		a.ofStart = append(a.ofStart, "only the detours and failures of "+path+" are taken over, and no OFC plan, names or ports")
	}
	return table, nil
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
