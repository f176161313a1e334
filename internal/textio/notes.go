package textio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// noting is the content of a Source, through which its reader leaves notes.
type noting struct {
	io.Reader
	source *Source
}

func (n noting) Seek(offset int64, whence int) (int64, error) {
	if file, ok := n.Reader.(io.Seeker); ok {
		return file.Seek(offset, whence)
	}
	return 0, errors.ErrUnsupported
}

// Notef tells the Source behind r, if there is one, of something that was set
// aside or taken on trust. The clause follows the file's name.
func Notef(r io.Reader, format string, args ...any) {
	if n, ok := r.(noting); ok {
		if note := n.source.Name + " " + fmt.Sprintf(format, args...); !slices.Contains(n.source.Notes, note) {
			n.source.Notes = append(n.source.Notes, note)
		}
	}
}

// Again reads text that came from r, and keeps the way to r's Source.
func Again(r io.Reader, text []byte) io.Reader {
	if n, ok := r.(noting); ok {
		return noting{bytes.NewReader(text), n.source}
	}
	return bytes.NewReader(text)
}
