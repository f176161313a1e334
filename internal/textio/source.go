// Package textio reads text files as people save them: gzipped or not, with a
// byte-order mark, in UTF-16, with any line ending. Every reader in the module
// goes through it, and reports faults as an Error.
package textio

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Error is a fault in a user's file. Line is 0 when no one line is at fault.
type Error struct {
	File  string
	Line  int
	Cause error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Cause)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Errorf makes an Error.
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Cause: fmt.Errorf(format, args...)}
}

// readError words a failure of the bytes themselves.
func readError(file string, line int, err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the compressed file is cut off")
	}
	return &Error{File: file, Line: line, Cause: err}
}

const (
	bufferSize = 64 << 10
	// smallBuffer is enough for text that is in memory already, or comes from the decoder.
	smallBuffer = 8 << 10
)

// Decode turns the bytes of a file into UTF-8.
func Decode(r io.Reader) (io.Reader, error) {
	size := bufferSize
	if _, inMemory := r.(*bytes.Reader); inMemory {
		size = smallBuffer
	}
	raw := bufio.NewReaderSize(r, size)
	if magic, _ := raw.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
		raw = bufio.NewReaderSize(unzipped, bufferSize)
	}
	return transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), nil
}

// Stdin is the path that stands for standard input.
const Stdin = "-"

// StdinName is the Name of its Source.
const StdinName = "standard input"

// HeadSize is how much of a file Peek shows.
const HeadSize = 64 << 10

// Source is an input file whose kind can be told before it is read.
type Source struct {
	Name string
	// Head is the start of the text, decoded, with every line ending made "\n".
	Head []byte
	// Start is the first bytes as they are stored.
	Start []byte
	// Notes are what its reader has set aside, or taken on trust.
	Notes []string
	// Gaps are what it has met that stands in the way of a proof.
	Gaps []Gap
	// once holds a pipe, which cannot be opened again. It stays open, so that standard input can still be told from an output.
	once io.Reader
}

// Peek looks at the start of a file, or of standard input.
func Peek(path string) (*Source, error) {
	file := os.Stdin
	s := &Source{Name: StdinName}
	if path != Stdin {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, readError(path, 0, err)
		}
		s.Name = path
	}
	var taken bytes.Buffer
	var r io.Reader = file
	if info, err := file.Stat(); path != Stdin && err == nil && (info.Mode().IsRegular() || info.IsDir()) {
		defer file.Close()
	} else {
		r = io.TeeReader(file, &taken)
		s.once = io.MultiReader(&taken, file)
	}
	raw := bufio.NewReaderSize(r, 16)
	start, _ := raw.Peek(4)
	s.Start = bytes.Clone(start)
	text, err := Decode(raw)
	if err == nil {
		s.Head, err = io.ReadAll(io.LimitReader(text, HeadSize))
	}
	if err != nil {
		return nil, readError(s.Name, 0, err)
	}
	s.Head = unixLines(s.Head)
	return s, nil
}

// Read calls read with the file's name and its raw bytes. A pipe can be read once.
func (s *Source) Read(read func(name string, r io.Reader) error) error {
	if s.once != nil {
		return read(s.Name, noting{Reader: s.once, source: s})
	}
	file, err := os.Open(s.Name)
	if err != nil {
		return readError(s.Name, 0, err)
	}
	defer file.Close()
	return read(s.Name, noting{Reader: file, source: s})
}

// Parse reads s with a parser that returns a value.
func Parse[T any](s *Source, parse func(name string, r io.Reader) (T, error)) (value T, err error) {
	err = s.Read(func(name string, r io.Reader) error {
		value, err = parse(name, r)
		return err
	})
	return value, err
}

// ParseFile is Peek and then Parse, for a file whose kind is known.
func ParseFile[T any](path string, parse func(name string, r io.Reader) (T, error)) (value T, err error) {
	s, err := Peek(path)
	if err != nil {
		return value, err
	}
	return Parse(s, parse)
}

// ReadAll decodes a whole file of at most limit bytes, and makes every line
// ending "\n". It refuses a file that holds only white space.
func ReadAll(name string, r io.Reader, limit int64) ([]byte, error) {
	all, size, err := readUpTo(r, limit+1)
	switch {
	case err != nil:
		return nil, readError(name, 0, err)
	case size > limit:
		return nil, Errorf(name, 0, "the file is larger than the limit of %d MiB", limit>>20)
	case len(bytes.TrimSpace(all)) == 0:
		return nil, Errorf(name, 0, "the file is empty")
	}
	return unixLines(all), nil
}

// keptUnmeasured is how much of a file is taken into memory before its size is known.
const keptUnmeasured = 8 << 20

// readUpTo decodes r and gives its size. If that reaches limit, the text is not
// whole. A large file that can be read twice is measured first, so that a small
// compressed one cannot take the memory for which it is then refused.
func readUpTo(r io.Reader, limit int64) (all []byte, size int64, err error) {
	first, start := limit, int64(0)
	file, seeks := r.(io.Seeker)
	if seeks {
		start, err = file.Seek(0, io.SeekCurrent)
		if err == nil {
			first = min(limit, keptUnmeasured)
		}
	}
	text, err := Decode(r)
	if err != nil {
		return nil, 0, err
	}
	all, err = io.ReadAll(io.LimitReader(text, first))
	size = int64(len(all))
	if err != nil || size < first || first == limit {
		return all, size, err
	}
	rest, err := io.Copy(io.Discard, io.LimitReader(text, limit-first))
	size += rest
	if err != nil || size == limit {
		return nil, size, err
	}
	_, err = file.Seek(start, io.SeekStart)
	if err == nil {
		text, err = Decode(r)
	}
	if err == nil {
		all = make([]byte, size)
		_, err = io.ReadFull(text, all)
	}
	return all, size, err
}

func unixLines(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// Reopened is s for a further reader, with notes of its own.
func (s *Source) Reopened() (*Source, error) {
	if s.once != nil {
		return nil, Errorf(s.Name, 0, "it has to be read more than once, so save it in a file")
	}
	return &Source{Name: s.Name, Head: s.Head, Start: s.Start}, nil
}

// SameText reports whether two files can be read again, and hold the same text.
func SameText(a, b *Source) bool {
	digest := func(name string, r io.Reader) (string, error) {
		text, err := Decode(r)
		sum := sha256.New()
		if err == nil {
			_, err = io.Copy(sum, text)
		}
		return string(sum.Sum(nil)), err
	}
	if a.once != nil || b.once != nil {
		return false
	}
	first, err := Parse(a, digest)
	second, other := Parse(b, digest)
	return err == nil && other == nil && first == second
}
