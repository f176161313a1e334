package textio

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bufferSize = 64 << 10
	// smallBuffer is enough for text that is in memory already.
	smallBuffer = 1 << 10

	gzipMagic = "\x1f\x8b"
)

// Decode turns the bytes of a file into UTF-8.
func Decode(r io.Reader) (io.Reader, error) {
	size := bufferSize
	if _, inMemory := r.(*bytes.Reader); inMemory {
		size = smallBuffer
	}
	raw := bufio.NewReaderSize(r, size)
	magic, _ := raw.Peek(len(gzipMagic))
	if string(magic) == gzipMagic {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
		raw = bufio.NewReaderSize(unzipped, bufferSize)
	}
	return transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), nil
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
func readUpTo(r io.Reader, limit int64) ([]byte, int64, error) {
	kept := limit
	rewind := rewinder(r)
	if rewind != nil {
		kept = min(limit, keptUnmeasured)
	}

	text, err := Decode(r)
	if err != nil {
		return nil, 0, err
	}
	all, err := io.ReadAll(io.LimitReader(text, kept))
	size := int64(len(all))
	if err != nil || size < kept || kept == limit {
		return all, size, err
	}

	rest, err := io.Copy(io.Discard, io.LimitReader(text, limit-kept))
	size += rest
	if err != nil || size == limit {
		return nil, size, err
	}

	if err := rewind(); err != nil {
		return nil, size, err
	}
	all, err = readExactly(r, size)
	return all, size, err
}

// rewinder gives a function that takes r back to where it is now, or nil if r cannot go back.
func rewinder(r io.Reader) func() error {
	file, ok := r.(io.Seeker)
	if !ok {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return func() error {
		_, err := file.Seek(start, io.SeekStart)
		return err
	}
}

func readExactly(r io.Reader, size int64) ([]byte, error) {
	text, err := Decode(r)
	if err != nil {
		return nil, err
	}
	all := make([]byte, size)
	_, err = io.ReadFull(text, all)
	return all, err
}

// unixLines makes every line ending "\n".
func unixLines(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}
