package infiniband

import (
	"bytes"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// scan takes a line apart from the left. Blanks between items and the case of
// letters do not matter. A failure sticks, so a caller asks once, at the end.
type scan struct {
	rest   []byte
	failed bool
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func (s *scan) blanks() {
	s.rest = s.rest[pastBlanks(s.rest, 0):]
}

func pastBlanks(line []byte, at int) int {
	for at < len(line) && isBlank(line[at]) {
		at++
	}
	return at
}

// separator passes over what a spreadsheet may put between two columns.
func (s *scan) separator() {
	for len(s.rest) > 0 && (isBlank(s.rest[0]) || s.rest[0] == ',' || s.rest[0] == ';') {
		s.rest = s.rest[1:]
	}
}

// take consumes text if it comes next. A space in it stands for any number of blanks.
// It is fastest if the text is spelt as the line has it.
func (s *scan) take(text string) bool {
	s.blanks()
	rest := s.rest
	if len(rest) == 0 || lower(rest[0]) != lower(text[0]) {
		return false
	}
	if len(rest) >= len(text) && string(rest[:len(text)]) == text {
		s.rest = rest[len(text):]
		return true
	}

	at := 0
	for i := range len(text) {
		if text[i] == ' ' {
			at = pastBlanks(rest, at)
		} else if at < len(rest) && lower(rest[at]) == lower(text[i]) {
			at++
		} else {
			return false
		}
	}
	s.rest = rest[at:]
	return true
}

// require fails the scan unless ok holds.
func (s *scan) require(ok bool) {
	if !ok {
		s.failed = true
	}
}

// need is take for a text that must come next.
func (s *scan) need(text string) { s.require(s.take(text)) }

// needAhead is seek for a text that must be there.
func (s *scan) needAhead(text string) { s.require(s.seek(text)) }

// atEndOr reports whether nothing is left, or else one of the bytes comes next.
func (s *scan) atEndOr(next string) bool {
	return len(s.rest) == 0 || strings.IndexByte(next, s.rest[0]) >= 0
}

// seek consumes everything up to the end of the first occurrence of text, given in lower case.
func (s *scan) seek(text string) bool {
	for i, c := range s.rest {
		if lower(c) != text[0] {
			continue
		}
		ahead := scan{rest: s.rest[i:]}
		if ahead.take(text) {
			s.rest = ahead.rest
			return true
		}
	}
	return false
}

// digits reads at most limit digits, which keeps the value from overflowing.
func (s *scan) digits(base byte, limit int) uint64 {
	var value uint64
	rest := s.rest
	n := 0
	for ; n < len(rest) && textio.HexValue(rest[n]) < base; n++ {
		value = value*uint64(base) + uint64(textio.HexValue(rest[n]))
	}
	s.rest = s.rest[n:]
	if n == 0 || n > limit {
		s.failed = true
		return 0
	}
	return value
}

// decimalDigits and hexDigits read a number that starts right here, and is short enough for 32 bits.
func (s *scan) decimalDigits() int { return int(s.digits(10, 9)) }
func (s *scan) hexDigits() int     { return int(s.digits(16, 7)) }

// decimal never guesses the base: port 010 is ten.
func (s *scan) decimal() int {
	s.blanks()
	return s.decimalDigits()
}

// hex reads a small number, with or without 0x.
func (s *scan) hex() int {
	s.hexPrefix()
	return s.hexDigits()
}

// hexPrefix passes over blanks and any 0x.
func (s *scan) hexPrefix() {
	s.blanks()
	if len(s.rest) >= len("0x") && s.rest[0] == '0' && lower(s.rest[1]) == 'x' {
		s.rest = s.rest[len("0x"):]
	}
}

// number is hex after 0x, and otherwise decimal.
func (s *scan) number() int {
	if s.take("0x") {
		return s.hexDigits()
	}
	return s.decimal()
}

func (s *scan) guid() guid {
	s.hexPrefix()
	return guid(s.digits(16, 16))
}

// quoted reads a name up to the last quote in the line, as names are not escaped.
func (s *scan) quoted(quote string) []byte {
	s.need(quote)
	end := bytes.LastIndexByte(s.rest, quote[0])
	if end < 0 {
		s.failed = true
		return nil
	}
	name := s.rest[:end]
	s.rest = s.rest[end+1:]
	return name
}

// done reports whether all went well and at most a comment is left.
func (s *scan) done() bool {
	s.separator()
	return !s.failed && (len(s.rest) == 0 || s.rest[0] == '#' || s.take("//"))
}

// startsWith reports whether take would find one of the texts at the start of a line.
func startsWith(line []byte, texts ...string) bool {
	for _, text := range texts {
		s := scan{rest: line}
		if s.take(text) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return textio.HexValue(c) < 10 }

// isRow reports whether a line starts with 0x, as the rows of all tables do.
func isRow(line []byte) bool { return len(line) > 2 && line[0] == '0' && lower(line[1]) == 'x' }
