package textio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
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

// Gap is something that a file shows and the model lacks, so that nothing can be proved.
type Gap struct {
	Missing string // as a clause that starts with the file's name
	Assumed string // what is judged instead, as a clause
	Supply  string // how to close the gap, as a sentence
	// OfRoutes is set if the gap ends when the routes are replaced.
	OfRoutes bool
}

// Lack tells the Source behind r, if there is one, of a gap. The name and the line are put before its clause.
func Lack(r io.Reader, line int, gap Gap) {
	n, ok := r.(noting)
	if !ok || slices.ContainsFunc(n.source.Gaps, func(known Gap) bool { return known.Assumed == gap.Assumed }) {
		return
	}
	place := n.source.Name
	if line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	gap.Missing = place + " " + gap.Missing
	n.source.Gaps = append(n.source.Gaps, gap)
}

// Again reads text that came from r, and keeps the way to r's Source.
func Again(r io.Reader, text []byte) io.Reader {
	if n, ok := r.(noting); ok {
		return noting{Reader: bytes.NewReader(text), source: n.source}
	}
	return bytes.NewReader(text)
}
