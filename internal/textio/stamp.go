package textio

import (
	"io"
	"io/fs"
	"os"
)

// Stamp remembers a file as it was read, so that its digest can be taken later, and only if that is wanted.
type Stamp struct {
	Path string
	info fs.FileInfo // nil if it could not be found
	pipe *Source
}

// StampOf is that of a file as it is now.
func StampOf(path string) Stamp {
	info, _ := os.Stat(path)
	return Stamp{Path: path, info: info}
}

// StampOfPipe reports false for a file that can be read again. Call it before a pipe is read.
func (s *Source) StampOfPipe() (Stamp, bool) {
	s.KeepDigest()
	return Stamp{Path: s.Name, pipe: s}, s.pipe != nil
}

// Check refuses a file whose Digest cannot be known.
func (s Stamp) Check() error {
	if s.pipe != nil {
		return nil
	}
	now, err := os.Stat(s.Path)
	switch {
	case s.Path == Stdin || err == nil && !now.Mode().IsRegular():
		return Errorf(s.Path, 0, "it has to be read again for its digest, so save it in a file")
	case err != nil:
		return readError(s.Path, 0, err)
	case s.info == nil || now.Size() != s.info.Size() || !now.ModTime().Equal(s.info.ModTime()):
		return Errorf(s.Path, 0, "it has changed since it was read")
	}
	return nil
}

// Digest is that of the file's Source.
func (s Stamp) Digest() (string, error) {
	if err := s.Check(); err != nil {
		return "", err
	}
	if s.pipe == nil {
		return (&Source{Name: s.Path}).Digest()
	}
	if _, err := io.Copy(io.Discard, s.pipe.pipe); err != nil {
		return "", readError(s.Path, 0, err)
	}
	return s.pipe.Digest()
}
