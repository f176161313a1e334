// Package safefile writes a file whole or not at all: it fills a draft beside
// the file, and renames the draft when it is complete. Start at [Write].
package safefile

import (
	"bufio"
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/boomgate/boomgate/internal/textio"
)

// Stdout is the path that stands for standard output.
const Stdout = "-"

// Write streams what write produces into a file beside path, and renames it
// into place once all of it is on disk. After any error, or once ctx ends, an
// earlier file at path is as it was. The writer is buffered and its first error
// sticks, so write need not check each call. Devices and pipes are written directly.
// A name that ends in .gz is compressed.
func Write(ctx context.Context, path string, write func(io.Writer) error) error {
	return WriteChecked(ctx, path, write, nil)
}

// WriteChecked is Write for a file that takes its name only once check, if there is one, has accepted its draft.
func WriteChecked(ctx context.Context, path string, write func(io.Writer) error, check func(draft string) error) error {
	if path == Stdout {
		return Stream(ctx, os.Stdout, write, check)
	}
	if filepath.Ext(path) == ".gz" {
		write = gzipped(write)
	}
	return blame(path, replace(ctx, path, write, check))
}

// Stream is WriteChecked for an open file. Its draft lies among the system's temporary files.
func Stream(ctx context.Context, w io.Writer, write func(io.Writer) error, check func(draft string) error) error {
	if check == nil {
		return stream(ctx, w, write)
	}
	draft, err := os.CreateTemp("", "boomgate-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err := fill(ctx, draft, write, check); err != nil {
		return err
	}
	if _, err := draft.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = io.Copy(interruptible{ctx: ctx, w: w}, draft)
	return err
}

// Probe reports now the errors of Write that can be foreseen, so that long work
// is not lost to a mistyped folder. An empty path passes.
func Probe(path string) error {
	if path == "" || path == Stdout {
		return nil
	}
	target, old, err := resolve(path)
	if err != nil || isDevice(old) {
		return blame(path, err)
	}
	draft, err := createDraft(target)
	if err != nil {
		return blame(path, err)
	}
	closeErr := draft.Close()
	removeErr := os.Remove(draft.Name())
	return blame(path, errors.Join(closeErr, removeErr))
}

// Spare refuses an output that is one of the input files, under any name.
// Standard input and output count as the files that the shell has opened for them.
func Spare(output string, inputs ...string) error {
	target, err := os.Stat(output)
	if output == Stdout {
		target, err = os.Stdout.Stat()
	}
	if err != nil || !target.Mode().IsRegular() {
		return nil
	}

	for _, input := range inputs {
		source, _ := os.Stat(input)
		if input == textio.Stdin || input == textio.StdinName {
			source, _ = os.Stdin.Stat()
		}
		if os.SameFile(source, target) {
			return fmt.Errorf("%s is an input, and would be overwritten", input)
		}
	}
	return nil
}

func gzipped(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		packer := gzip.NewWriter(w)
		if err := write(packer); err != nil {
			return err
		}
		return packer.Close()
	}
}

// blame words an error of the file system with the path that the user gave, and not the draft's.
func blame(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, cause.Err)
	}
	return err
}

// resolve follows links, so that a link stays one. old is nil for a new file.
func resolve(path string) (target string, old fs.FileInfo, err error) {
	old, err = os.Stat(path)
	switch {
	case err != nil:
		return path, nil, nil
	case old.IsDir():
		return "", nil, &fs.PathError{Path: path, Err: errors.New("it is a folder")}
	case !old.Mode().IsRegular():
		return path, old, nil
	}
	target, err = filepath.EvalSymlinks(path)
	return target, old, err
}

// isDevice reports whether a file is a device or a pipe, which no draft can replace.
func isDevice(file fs.FileInfo) bool { return file != nil && !file.Mode().IsRegular() }

func createDraft(target string) (*os.File, error) {
	name := filepath.Join(filepath.Dir(target), ".boomgate-"+rand.Text()[:10]+".tmp")
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// replace fills a draft, and renames it to the file at path.
func replace(ctx context.Context, path string, write func(io.Writer) error, check func(draft string) error) error {
	target, old, err := resolve(path)
	if err != nil {
		return err
	}
	if isDevice(old) {
		device, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		writeErr := Stream(ctx, device, write, check)
		return errors.Join(writeErr, device.Close())
	}
	draft, err := createDraft(target)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err := fill(ctx, draft, write, check); err != nil {
		return err
	}
	if old != nil {
		// Some file systems have no modes; the content matters more.
		_ = draft.Chmod(old.Mode().Perm())
	}
	syncErr := draft.Sync()
	closeErr := draft.Close()
	if err := errors.Join(syncErr, closeErr, ctx.Err()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), target)
}

// fill writes a draft, and shows it to check if there is one.
func fill(ctx context.Context, draft *os.File, write func(io.Writer) error, check func(draft string) error) error {
	if err := stream(ctx, draft, write); err != nil || check == nil {
		return err
	}
	return check(draft.Name())
}

// bufferSize keeps system calls few when a table takes gigabytes.
const bufferSize = 256 << 10

func stream(ctx context.Context, w io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(interruptible{ctx: ctx, w: w}, bufferSize)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

// interruptible is a writer that fails once its context has ended.
type interruptible struct {
	ctx context.Context
	w   io.Writer
}

func (w interruptible) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.w.Write(p)
}
