package textio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

const (
	// maxLine bounds the memory that a file without line endings takes.
	maxLine = 4 << 20
	// maxPassedOver stops a compressed file of nothing from being read for minutes.
	maxPassedOver = 1 << 20
)

// Lines yields the lines of a file that say something: white space is trimmed,
// and blank lines and those that start with # or // are passed over.
type Lines struct {
	// OnComment, if set, is shown each comment line.
	OnComment func(line []byte)
	// Clean, if set, may change a line before it is looked at.
	Clean func(line []byte) []byte
	// SawLoneCR says that some line so far has ended in a carriage return alone.
	SawLoneCR bool

	name         string
	from         io.Reader
	scanner      *bufio.Scanner
	line         []byte
	number       int
	unterminated bool
	err          error
}

// NewLines reads r, calling it name in errors.
func NewLines(name string, r io.Reader) *Lines {
	l := &Lines{name: name, from: r}
	text, err := Decode(r)
	if err != nil {
		l.err = readError(name, 0, err)
		return l
	}
	l.scanner = bufio.NewScanner(text)
	size := bufferSize
	if _, inMemory := r.(*bytes.Reader); inMemory {
		size = smallBuffer
	}
	l.scanner.Buffer(make([]byte, size), maxLine)
	l.scanner.Split(l.split)
	return l
}

// Skim lets a reader of very many plain rows take them in bulk. Before each
// line, skim is shown the text that lies ahead, and says how many bytes and how
// many whole lines of it it has dealt with; Next yields the others as usual.
// Call Skim before the first Next.
func (l *Lines) Skim(skim func(ahead []byte) (size, lines int)) {
	if l.scanner == nil {
		return
	}
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		taken, lines := skim(data)
		l.number += lines
		size, line, err := l.split(data[taken:], atEOF)
		return taken + size, line, err
	})
}

// split is a bufio.SplitFunc that ends a line at LF, CRLF or a lone CR.
func (l *Lines) split(data []byte, atEOF bool) (int, []byte, error) {
	lf := bytes.IndexByte(data, '\n')
	line := data
	if lf >= 0 {
		line = data[:lf]
	}
	cr := bytes.IndexByte(line, '\r')

	switch {
	case cr >= 0 && cr < len(line)-1:
		l.SawLoneCR = true
		return cr + 1, line[:cr], nil
	case lf >= 0:
		return lf + 1, line, nil
	case atEOF && len(data) > 0:
		l.unterminated = cr < 0
		return len(data), data, nil
	}
	return 0, nil, nil
}

// Next moves to the next line. When it reports false, ask Err.
func (l *Lines) Next() bool {
	for passed := 0; l.err == nil && l.scanLine(); passed++ {
		switch {
		case l.unterminated && l.scanner.Err() != nil:
			// The half line before a read error would give a misleading message.
		case passed == maxPassedOver:
			l.err = l.Errorf("more than %d blank or comment lines in a row", maxPassedOver)
		case isComment(l.line):
			l.passComment()
		case len(l.line) > 0:
			if l.unterminated {
				l.Notef("ends without a newline, and is taken not to be cut off")
			}
			return true
		}
	}
	return false
}

// scanLine moves to the next line, whatever it holds.
func (l *Lines) scanLine() bool {
	if !l.scanner.Scan() {
		l.err = l.scanError()
		return false
	}
	l.number++
	l.line = bytes.TrimSpace(l.scanner.Bytes())
	if l.Clean != nil {
		l.line = l.Clean(l.line)
	}
	return true
}

// scanError words why the scanner has stopped. It is nil at the end of the file.
func (l *Lines) scanError() error {
	err := l.scanner.Err()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, bufio.ErrTooLong):
		return Errorf(l.name, l.number+1, "the line is longer than the limit of %d MiB", maxLine>>20)
	}
	return readError(l.name, l.number, err)
}

// cellError is what a spreadsheet shows for a broken formula. A row that starts with one is no comment.
var cellError = LazyRegexp(`^#(?:REF!|N/A|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)`)

func (l *Lines) passComment() {
	if cell := cellError().Find(l.line); cell != nil {
		l.err = l.Errorf("%s is a spreadsheet's error, where a value should be", cell)
	} else if l.OnComment != nil {
		l.OnComment(l.line)
	}
}

func isComment(line []byte) bool {
	return len(line) > 0 && line[0] == '#' || len(line) > 1 && string(line[:2]) == "//"
}

// Bytes is the current line, valid until Next.
func (l *Lines) Bytes() []byte { return l.line }

// Untrimmed is the current line as the file has it, without its ending.
func (l *Lines) Untrimmed() []byte { return l.scanner.Bytes() }

// Text is a copy of the current line.
func (l *Lines) Text() string { return string(l.line) }

// Number is the current line's number, from 1.
func (l *Lines) Number() int { return l.number }

// Unterminated reports whether the current line is the last and has no line ending.
func (l *Lines) Unterminated() bool { return l.unterminated }

// Err is the error that ended the reading, if one did.
func (l *Lines) Err() error { return l.err }

// Errorf blames the current line.
func (l *Lines) Errorf(format string, args ...any) error {
	return Errorf(l.name, l.number, format, args...)
}

// Notef leaves a note with the file's Source, as [Notef] does.
func (l *Lines) Notef(format string, args ...any) { Notef(l.from, format, args...) }

// Lack reports a gap at the current line, as [Lack] does.
func (l *Lines) Lack(gap Gap) { Lack(l.from, l.number, gap) }

// Int reads a number as [Int] does, and blames the current line.
func (l *Lines) Int(what, text string, low, high int) (int, error) {
	value, err := Int(what, text, low, high)
	if err != nil {
		return 0, l.Errorf("%w", err)
	}
	return value, nil
}
