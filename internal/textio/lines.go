package textio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxLine = 4 << 20
	// maxIdle stops a compressed file of nothing from being read for minutes.
	maxIdle = 1 << 20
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
	l.scanner.Buffer(make([]byte, smallBuffer), maxLine)
	l.scanner.Split(l.split)
	return l
}

// split ends a line at LF, CRLF or a lone CR.
func (l *Lines) split(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexByte(data, '\n')
	line := data
	if end >= 0 {
		line = data[:end]
	}
	switch cr := bytes.IndexByte(line, '\r'); {
	case cr >= 0 && cr < len(line)-1:
		l.SawLoneCR = true
		return cr + 1, line[:cr], nil
	case end >= 0:
		return end + 1, line, nil
	case atEOF && len(data) > 0:
		l.unterminated = cr < 0
		return len(data), data, nil
	}
	return 0, nil, nil
}

// Next moves to the next line. When it reports false, ask Err.
func (l *Lines) Next() bool {
	if l.err != nil {
		return false
	}
	for idle := 0; l.scanner.Scan(); idle++ {
		l.number++
		l.line = bytes.TrimSpace(l.scanner.Bytes())
		if l.Clean != nil {
			l.line = l.Clean(l.line)
		}
		switch {
		case l.unterminated && l.scanner.Err() != nil:
			// The half line before a read error would give a misleading message.
		case idle == maxIdle:
			l.err = l.Errorf("more than %d blank or comment lines in a row", maxIdle)
			return false
		case isComment(l.line) && cellError.Match(l.line):
			l.err = l.Errorf("%s is a spreadsheet's error, where a value should be", cellError.Find(l.line))
			return false
		case isComment(l.line):
			if l.OnComment != nil {
				l.OnComment(l.line)
			}
		case len(l.line) > 0:
			if l.unterminated {
				l.Notef("ends without a newline, and is taken not to be cut off")
			}
			return true
		}
	}
	if err := l.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		l.err = Errorf(l.name, l.number+1, "the line is longer than the limit of %d MiB", maxLine>>20)
	} else if err != nil {
		l.err = readError(l.name, l.number, err)
	}
	return false
}

// A row that starts with one of these must not be lost as a comment.
var cellError = regexp.MustCompile(`^#(?:REF!|N/A|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)`)

func isComment(line []byte) bool {
	return len(line) > 0 && (line[0] == '#' || len(line) > 1 && line[0] == '/' && line[1] == '/')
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

// Notef is the package's Notef.
func (l *Lines) Notef(format string, args ...any) { Notef(l.from, format, args...) }

// Lack is the package's Lack, for the current line.
func (l *Lines) Lack(gap Gap) { Lack(l.from, l.number, gap) }

// Int is the package's Int, blaming the current line.
func (l *Lines) Int(what, text string, low, high int) (int, error) {
	value, err := Int(what, text, low, high)
	if err != nil {
		return 0, l.Errorf("%w", err)
	}
	return value, nil
}

// Int reads a whole number from low to high; what names it in the error. The
// ".0" that spreadsheets add is allowed.
func Int(what, text string, low, high int) (int, error) {
	value, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%s %.40q is not a whole number", what, text)
	}
	if err != nil || value < low || value > high {
		return 0, fmt.Errorf("%s %.40s is outside the limits of %d to %d", what, text, low, high)
	}
	return value, nil
}

// Name gives a name its one spelling in Unicode. Bytes that are not UTF-8 are refused, since two such names could become the same.
func Name(text string) (string, error) {
	// The decoder, or a program before it, may have replaced them already.
	if strings.ContainsRune(text, utf8.RuneError) {
		return "", fmt.Errorf("%.60q is not UTF-8; save the file as UTF-8", text)
	}
	return norm.NFC.String(text), nil
}

// Printable keeps a name from steering a terminal, or from passing for a line of output.
func Printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name)
}
