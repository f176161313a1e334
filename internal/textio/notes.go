package textio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// sourceReader is the content of a Source, through which its parser leaves notes and gaps.
type sourceReader struct {
	io.Reader
	source *Source
}

func (r sourceReader) Seek(offset int64, whence int) (int64, error) {
	if file, ok := r.Reader.(io.Seeker); ok {
		return file.Seek(offset, whence)
	}
	return 0, errors.ErrUnsupported
}

// Notef tells the Source behind r, if there is one, of something that was set
// aside or taken on trust. The clause follows the file's name.
func Notef(r io.Reader, format string, args ...any) {
	reader, ok := r.(sourceReader)
	if !ok {
		return
	}
	s := reader.source
	note := s.Name + " " + fmt.Sprintf(format, args...)
	if !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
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
	reader, ok := r.(sourceReader)
	if !ok {
		return
	}
	s := reader.source
	isKnown := slices.ContainsFunc(s.Gaps, func(known Gap) bool { return known.Assumed == gap.Assumed })
	if isKnown {
		return
	}

	place := s.Name
	if line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	gap.Missing = place + " " + gap.Missing
	s.Gaps = append(s.Gaps, gap)
}

// Again is a reader of text that was read from r. Notes and gaps left through it still reach r's Source.
func Again(r io.Reader, text []byte) io.Reader {
	if reader, ok := r.(sourceReader); ok {
		return sourceReader{Reader: bytes.NewReader(text), source: reader.source}
	}
	return bytes.NewReader(text)
}
