package safefile

import (
	"context"
	"io"
	"os"
	"path/filepath"
)

// File is one of several to write.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// WriteAll moves files into a folder only once all of them are written, and check
// has accepted the folder of their drafts.
func WriteAll(ctx context.Context, folder string, files []File, check func(drafts string) error) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	drafts, err := os.MkdirTemp(folder, ".boomgate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(drafts)
	for _, file := range files {
		if err := Write(ctx, filepath.Join(drafts, file.Name), file.Write); err != nil {
			return err
		}
	}
	if err := check(drafts); err != nil {
		return err
	}
	for _, file := range files {
		if err := os.Rename(filepath.Join(drafts, file.Name), filepath.Join(folder, file.Name)); err != nil {
			return err
		}
	}
	return nil
}
