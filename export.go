package boomgate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/route"
)

// Format is a kind of file that a proved design can be written as.
type Format string

// The formats.
const (
	JSON Format = "json" // the table file
	CSV  Format = "csv"  // the route list
)

// ExportOptions says how to write a design.
type ExportOptions struct {
	// Format, if empty, follows from the file's name, or else is JSON.
	Format Format
}

// Check refuses options that no design could satisfy, before any long work.
func (opt ExportOptions) Check() error {
	if opt.Format != "" && opt.Format != JSON && opt.Format != CSV {
		return fmt.Errorf("unknown format %q", opt.Format)
	}
	return nil
}

// ErrNotProved is the refusal to write a design that is not deadlock-free.
var ErrNotProved = errors.New("only a design that is proved deadlock-free is written")

// Export writes the design to w.
func (v *Verification) Export(w io.Writer, opt ExportOptions) error {
	if err := opt.Check(); err != nil {
		return err
	}
	switch {
	case !v.proved:
		return ErrNotProved
	case v.design.Table == nil:
		return errors.New("only full-mesh tables can be exported")
	case opt.Format == CSV:
		return route.WriteList(w, v.design.Table)
	}
	return route.WriteTable(w, v.design.Table)
}

// Save writes the design to a file, whole or not at all. The path "-" is standard output.
func (v *Verification) Save(ctx context.Context, path string, opt ExportOptions) error {
	if opt.Format == "" && strings.EqualFold(filepath.Ext(path), ".csv") {
		opt.Format = CSV
	}
	return safefile.Write(ctx, path, func(w io.Writer) error { return v.Export(w, opt) })
}
