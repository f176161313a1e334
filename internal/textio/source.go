package textio

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"os"
)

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
	// pipe is the whole content of a file that cannot be opened again, and otherwise nil.
	// The file stays open, so that standard input can still be told from an output.
	pipe io.Reader
	// pipeSum has the bytes that were read of the pipe, under KeepDigest.
	pipeSum hash.Hash
}

// startSize is the length of a Source's Start: enough for any byte-order mark.
const startSize = 4

// Peek looks at the start of a file, or of standard input.
func Peek(path string) (*Source, error) {
	if path == Stdin {
		return peekPipe(StdinName, os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, readError(path, 0, err)
	}
	if !opensAgain(file) {
		return peekPipe(path, file)
	}
	defer file.Close()
	return peek(path, file)
}

func opensAgain(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && (info.Mode().IsRegular() || info.IsDir())
}

// peekPipe keeps what it takes from the pipe, so that Read can still give all of it.
func peekPipe(name string, pipe io.Reader) (*Source, error) {
	var taken bytes.Buffer
	s, err := peek(name, io.TeeReader(pipe, &taken))
	if err != nil {
		return nil, err
	}
	s.pipe = io.MultiReader(&taken, pipe)
	return s, nil
}

func peek(name string, r io.Reader) (*Source, error) {
	raw := bufio.NewReaderSize(r, startSize)
	start, _ := raw.Peek(startSize)
	s := &Source{Name: name, Start: bytes.Clone(start)}

	text, err := Decode(raw)
	if err != nil {
		return nil, readError(name, 0, err)
	}
	// With this much room the buffer never grows.
	head := bytes.NewBuffer(make([]byte, 0, HeadSize+bytes.MinRead))
	if _, err := head.ReadFrom(io.LimitReader(text, HeadSize)); err != nil {
		return nil, readError(name, 0, err)
	}
	s.Head = unixLines(head.Bytes())
	return s, nil
}

// Read calls read with the file's name and its raw bytes. A pipe can be read once.
func (s *Source) Read(read func(name string, r io.Reader) error) error {
	if s.pipe != nil {
		return read(s.Name, sourceReader{Reader: s.pipe, source: s})
	}
	file, err := os.Open(s.Name)
	if err != nil {
		return readError(s.Name, 0, err)
	}
	defer file.Close()
	return read(s.Name, sourceReader{Reader: file, source: s})
}

// Parse reads s with a parser that returns a value.
func Parse[T any](s *Source, parse func(name string, r io.Reader) (T, error)) (T, error) {
	var value T
	err := s.Read(func(name string, r io.Reader) error {
		var err error
		value, err = parse(name, r)
		return err
	})
	return value, err
}

// ParseFile is Peek and then Parse, for a file whose kind is known.
func ParseFile[T any](path string, parse func(name string, r io.Reader) (T, error)) (T, error) {
	s, err := Peek(path)
	if err != nil {
		var none T
		return none, err
	}
	return Parse(s, parse)
}

// Reopened is a copy of s for a further reader, without the notes and gaps of earlier ones.
func (s *Source) Reopened() (*Source, error) {
	if s.pipe != nil {
		return nil, Errorf(s.Name, 0, "it has to be read more than once, so save it in a file")
	}
	return &Source{Name: s.Name, Head: s.Head, Start: s.Start}, nil
}

// KeepDigest prepares for Digest. Call it before the file is read, since the bytes of a pipe pass only once.
func (s *Source) KeepDigest() {
	if s.pipe != nil && s.pipeSum == nil {
		s.pipeSum = sha256.New()
		s.pipe = io.TeeReader(s.pipe, s.pipeSum)
	}
}

// Digest is the SHA-256 of the file's raw bytes, in hex. A pipe must have been read to its end, after KeepDigest.
func (s *Source) Digest() (string, error) {
	if s.pipeSum != nil {
		return hex.EncodeToString(s.pipeSum.Sum(nil)), nil
	}
	again, err := s.Reopened()
	if err != nil {
		return "", err
	}
	return Parse(again, func(name string, r io.Reader) (string, error) {
		sum := sha256.New()
		if _, err := io.Copy(sum, r); err != nil {
			return "", readError(name, 0, err)
		}
		return hex.EncodeToString(sum.Sum(nil)), nil
	})
}

// SameText reports whether two files can be read again, and hold the same text.
func SameText(a, b *Source) bool {
	if a.pipe != nil || b.pipe != nil {
		return false
	}
	first, err := Parse(a, textDigest)
	if err != nil {
		return false
	}
	second, err := Parse(b, textDigest)
	return err == nil && bytes.Equal(first, second)
}

func textDigest(_ string, r io.Reader) ([]byte, error) {
	text, err := Decode(r)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, text)
	return sum.Sum(nil), err
}
