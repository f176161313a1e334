package infiniband

import "bytes"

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

// hexValue is a digit's value, or more than 15 for any other byte.
var hexValue = func() (values [256]byte) {
	for c := range values {
		values[c] = byte(bytes.IndexByte([]byte("0123456789abcdef"), lower(byte(c))))
	}
	return values
}()

func (s *scan) blanks() {
	s.rest = s.rest[pastBlanks(s.rest, 0):]
}

func pastBlanks(line []byte, at int) int {
	for at < len(line) && isBlank(line[at]) {
		at++
	}
	return at
}

// gap passes over what a spreadsheet may put between two columns.
func (s *scan) gap() {
	for len(s.rest) > 0 && (isBlank(s.rest[0]) || s.rest[0] == ',' || s.rest[0] == ';') {
		s.rest = s.rest[1:]
	}
}

// take consumes text, given in lower case, if it comes next. A space in it
// stands for any number of blanks.
func (s *scan) take(text string) bool {
	s.blanks()
	rest, at := s.rest, 0
	for i := range len(text) {
		if text[i] == ' ' {
			at = pastBlanks(rest, at)
		} else if at < len(rest) && lower(rest[at]) == text[i] {
			at++
		} else {
			return false
		}
	}
	s.rest = s.rest[at:]
	return true
}

func (s *scan) need(text string) { s.failed = !s.take(text) || s.failed }

// seek consumes everything up to the end of the first occurrence of text.
func (s *scan) seek(text string) bool {
	for i, c := range s.rest {
		if lower(c) != text[0] {
			continue
		}
		if ahead := (scan{rest: s.rest[i:], failed: s.failed}); ahead.take(text) {
			*s = ahead
			return true
		}
	}
	return false
}

// digits reads at most limit digits, which keeps the value from overflowing.
func (s *scan) digits(base byte, limit int) (value uint64) {
	rest, n := s.rest, 0
	for ; n < len(rest) && hexValue[rest[n]] < base; n++ {
		value = value*uint64(base) + uint64(hexValue[rest[n]])
	}
	s.rest = s.rest[n:]
	if n == 0 || n > limit {
		s.failed = true
		return 0
	}
	return value
}

// decimal never guesses the base: port 010 is ten.
func (s *scan) decimal() int {
	s.blanks()
	return int(s.digits(10, 9))
}

// hex reads a small number, with or without 0x.
func (s *scan) hex() int {
	s.take("0x")
	return int(s.digits(16, 7))
}

// number is hex after 0x, and otherwise decimal.
func (s *scan) number() int {
	if s.take("0x") {
		return int(s.digits(16, 7))
	}
	return s.decimal()
}

func (s *scan) guid() guid {
	s.take("0x")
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
	s.gap()
	return !s.failed && (len(s.rest) == 0 || s.rest[0] == '#' || s.take("//"))
}

func startsWith(line []byte, texts ...string) bool {
	for _, text := range texts {
		if s := (scan{rest: line}); s.take(text) {
			return true
		}
	}
	return false
}
