package bundle

import (
	"bytes"
	"fmt"
	"math"

	"github.com/boomgate/boomgate/internal/textio"
)

// scanner takes a text apart into lines, words and numbers. Its first error sticks, and from then on it finds
// no more lines or words. So a caller must ask for err only before it uses a number as an index.
type scanner struct {
	name  string
	ahead []byte // the lines after this one
	rest  []byte // of this line
	line  int
	// isOpen says that the keyword of this line has been taken.
	isOpen bool
	err    error
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = textio.Errorf(s.name, s.line, format, args...)
	}
	s.rest = nil
	s.ahead = nil
}

func (s *scanner) expected(what string, found []byte) {
	if len(found) == 0 {
		s.fail("expected %s, but found the end of the line", what)
	} else {
		s.fail("expected %s, but found %.40q", what, found)
	}
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

// hasWord reports whether the line has another word.
func (s *scanner) hasWord() bool {
	for len(s.rest) > 0 && isSpace(s.rest[0]) {
		s.rest = s.rest[1:]
	}
	return len(s.rest) > 0
}

// peek is the next word of the line. It is empty if there is none.
func (s *scanner) peek() []byte {
	s.hasWord()
	end := 0
	for end < len(s.rest) && !isSpace(s.rest[end]) {
		end++
	}
	return s.rest[:end]
}

func (s *scanner) word() []byte {
	word := s.peek()
	s.rest = s.rest[len(word):]
	return word
}

// takesWord moves past the next word if it is this one.
func (s *scanner) takesWord(wanted string) bool {
	if string(s.peek()) != wanted {
		return false
	}
	s.word()
	return true
}

// text is the rest of the line.
func (s *scanner) text() string {
	text := bytes.Trim(s.rest, " \t")
	s.rest = nil
	return string(text)
}

// endLine refuses a word that is left over, and moves on to a line whose keyword has not been taken.
func (s *scanner) endLine() {
	if s.isOpen && s.hasWord() {
		s.expected("the end of the line", s.peek())
	}
	s.isOpen = false
	for !s.hasWord() && len(s.ahead) > 0 {
		s.rest, s.ahead, _ = bytes.Cut(s.ahead, []byte("\n"))
		s.line++
	}
}

// takesLine moves past the keyword of the next line if it is this one.
// Otherwise, too, the last line has ended, so refuse what is wrong with that one first.
func (s *scanner) takesLine(keyword string) bool {
	s.endLine()
	s.isOpen = s.takesWord(keyword)
	return s.isOpen
}

func (s *scanner) needLine(keyword string) {
	switch {
	case s.takesLine(keyword):
	case s.hasWord():
		s.expected(fmt.Sprintf("a line %q", keyword), s.peek())
	default:
		s.fail("the file is cut off: it ends before a line %q", keyword)
	}
}

// takesLineUpTo is takesLine for lines of which there may be only so many.
func (s *scanner) takesLineUpTo(keyword string, count, limit int) bool {
	if s.takesLine(keyword) && count == limit {
		s.fail("there are more than the limit of %d lines %q", limit, keyword)
	}
	return s.isOpen && s.err == nil
}

// number is any that the format allows.
func (s *scanner) number(what string) uint32 {
	word := s.word()
	var value uint64
	for _, digit := range word {
		if digit < '0' || digit > '9' {
			s.expected("a number for the "+what, word)
			return 0
		}
		value = 10*value + uint64(digit-'0')
		if value > math.MaxUint32 {
			s.fail("the %s is %.40s, and must be below 2³²", what, word)
			return 0
		}
	}
	if len(word) == 0 {
		s.expected("a number for the "+what, word)
	}
	return uint32(value)
}

// count is any number, as an int. Where that has 32 bits, the largest stands for those beyond it.
func (s *scanner) count(what string) int { return int(min(uint64(s.number(what)), math.MaxInt)) }

func (s *scanner) within(what string, least, most int) int {
	value := s.count(what)
	if value < least || value > most {
		s.fail("the %s is %d, and must be from %d to %d", what, value, least, most)
		return least
	}
	return value
}

// index is the number of one of so many things.
func (s *scanner) index(what string, count int) int {
	value := s.count(what)
	if value >= count {
		s.fail("there is no %s %d", what, value)
		return 0
	}
	return value
}

// hexWord is a word of just so many hex digits.
func (s *scanner) hexWord(digits int) []byte {
	word := s.word()
	isHex := len(word) == digits
	for _, digit := range word {
		isHex = isHex && textio.HexValue(digit) != textio.NotHex
	}
	if !isHex {
		s.expected(fmt.Sprintf("%d hex digits", digits), word)
		return nil
	}
	return word
}

func (s *scanner) needRising(what string, rises bool) {
	if !rises {
		s.fail("the %s must be in rising order, and each is listed once", what)
	}
}

// list reads items up to the end of the line.
func list[T any](s *scanner, item func() T) []T {
	var items []T
	for s.hasWord() {
		items = append(items, item())
	}
	return items
}

// risingList is a list in which each item is above the one before.
func risingList[T any](s *scanner, what string, item func() T, isBelow func(a, b T) bool) []T {
	items := list(s, item)
	for i := 1; i < len(items); i++ {
		s.needRising(what, isBelow(items[i-1], items[i]))
	}
	return items
}
