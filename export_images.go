package boomgate

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/internal/safefile"
)

// SplitsInto reports whether Save takes path as a folder for one image a router.
func (opt ExportOptions) SplitsInto(path string) bool { return opt.Format == Memh && isFolder(path) }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || path != "" && os.IsPathSeparator(path[len(path)-1])
}

// saveImages moves the images into the folder only once all are written.
func (v *Verification) saveImages(ctx context.Context, folder string, opt ExportOptions) error {
	if err := v.mayExport(opt); err != nil {
		return err
	}
	layout, err := v.layout(opt)
	if err != nil {
		return err
	}
	names := make([]string, layout.Routers())
	for router := range names {
		names[router] = fmt.Sprintf("router%0*d.memh", len(strconv.Itoa(len(names)-1)), router)
	}
	present, _ := os.ReadDir(folder)
	for _, entry := range present {
		if stale, _ := filepath.Match("router*.memh", entry.Name()); stale && !slices.Contains(names, entry.Name()) {
			return fmt.Errorf("%s holds %s, an image of a mesh of another size; remove those, or name another folder", folder, entry.Name())
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	drafts, err := os.MkdirTemp(folder, ".boomgate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(drafts)
	for router := range names {
		write := func(w io.Writer) error { return layout.WriteRouterImage(w, router) }
		if err := safefile.Write(ctx, filepath.Join(drafts, names[router]), write); err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := os.Rename(filepath.Join(drafts, name), filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}
