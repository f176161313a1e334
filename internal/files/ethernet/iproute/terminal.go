package iproute

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file undoes what a terminal does to the text of ip.

// promptPattern is a line of the terminal that the output was copied from.
const promptPattern = `(?:\S+@\S+[$#]|\$)(?: .*)?`

var (
	prompt = textio.LazyRegexp(`^` + promptPattern + `$`)
	colour = textio.LazyRegexp(`\x1b\[[0-9;]*m`)
)

var errNoEnding = errors.New("the last line has no ending, so the file may be cut off; if it is whole, add a newline")

func uncoloured(text []byte) []byte {
	const escape = 0x1b
	if bytes.IndexByte(text, escape) < 0 {
		return text
	}
	return colour().ReplaceAll(text, nil)
}

// isPrompt is asked of every line, and so spares most of them the pattern.
func isPrompt(line []byte) bool {
	mayBe := bytes.IndexByte(line, '@') >= 0 || bytes.IndexByte(line, '$') >= 0
	return mayBe && prompt().Match(line)
}

func newLines(name string, r io.Reader) *textio.Lines {
	lines := textio.NewLines(name, r)
	lines.Clean = func(line []byte) []byte { return bytes.TrimSpace(uncoloured(line)) }
	return lines
}

// eachLine visits the lines that ip has printed, and gives a line to each error that has none.
// A last line without an ending must match whole, which has what a line that is cut off seldom ends in.
func eachLine(file string, lines *textio.Lines, whole func() *regexp.Regexp, visit func(line []byte) error) error {
	for lines.Next() {
		line := lines.Bytes()
		if isPrompt(line) {
			continue
		}
		if lines.Unterminated() && !whole().Match(line) {
			return atLine(file, lines.Number(), errNoEnding)
		}
		if err := visit(line); err != nil {
			return atLine(file, lines.Number(), err)
		}
	}
	return lines.Err()
}

// atLine gives an error its place, unless it is nil or has one.
func atLine(file string, line int, err error) error {
	if _, hasPlace := err.(*textio.Error); hasPlace || err == nil {
		return err
	}
	return textio.Errorf(file, line, "%w", err)
}
