package netfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/boomgate/boomgate/internal/textio"
)

// Kinds of token. Punctuation is its own kind, and a keyword is itself in lower case.
const (
	dotEnd    = "the end of the file"
	dotName   = "a name"
	dotString = "a quoted name"
)

var dotKeywords = []string{"strict", "graph", "digraph", "subgraph", "node", "edge"}

// dotScanner cuts DOT into tokens. After an error it stays at the end.
type dotScanner struct {
	file string
	rest []byte
	line int
	err  error

	// These are of the token in hand. Only a name has a text.
	kind, text string
}

func (s *dotScanner) fail(format string, args ...any) {
	s.stop(textio.Errorf(s.file, s.line, format, args...))
}

// stop keeps the first error, and skips the rest of the file.
func (s *dotScanner) stop(err error) {
	if s.err == nil {
		s.err = err
	}
	s.kind = dotEnd
	s.rest = nil
}

func (s *dotScanner) take(count int) []byte {
	taken := s.rest[:count]
	s.rest = s.rest[count:]
	s.line += bytes.Count(taken, []byte("\n"))
	return taken
}

func (s *dotScanner) isAt(prefix string) bool {
	return len(s.rest) >= len(prefix) && string(s.rest[:len(prefix)]) == prefix
}

// skipSpace skips comments too.
func (s *dotScanner) skipSpace() {
	for len(s.rest) > 0 {
		switch {
		case s.rest[0] <= ' ':
			s.take(1)
		case s.isAt("#") || s.isAt("//"):
			line, _, _ := bytes.Cut(s.rest, []byte("\n"))
			s.take(len(line))
		case s.isAt("/*"):
			s.take(len("/*"))
			comment, _, isClosed := bytes.Cut(s.rest, []byte("*/"))
			if !isClosed {
				s.fail("not valid DOT, or cut off: a comment is not closed")
				return
			}
			s.take(len(comment) + len("*/"))
		default:
			return
		}
	}
}

// isLetter is true, as in Graphviz, for every byte outside ASCII.
func isLetter(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c >= utf8.RuneSelf
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// next moves on by one token.
func (s *dotScanner) next() {
	s.skipSpace()
	if len(s.rest) == 0 {
		s.kind = dotEnd
		return
	}

	c := s.rest[0]
	switch {
	case c == '"':
		s.quoted()
	case c == '<':
		s.html()
	case s.isAt("--") || s.isAt("->"):
		s.kind = string(s.take(2))
	case isLetter(c):
		end := 1
		for end < len(s.rest) && (isLetter(s.rest[end]) || isDigit(s.rest[end])) {
			end++
		}
		s.word(end)
	case strings.IndexByte("{}[]=;,:+", c) >= 0:
		s.kind = string(s.take(1))
	default:
		number := dotNumber().Find(s.rest)
		if number == nil {
			s.fail("not valid DOT: %q needs quotes around its name", c)
			return
		}
		s.word(len(number))
	}
}

// word takes a name or a keyword. It refuses what Graphviz would cut in two, as it does leaf-1 and 10.0.0.1.
func (s *dotScanner) word(length int) {
	s.kind = dotName
	s.text = string(s.take(length))
	if seemsToGoOn(s.rest) {
		s.fail("not valid DOT: the name that starts with %.40q needs quotes, or Graphviz reads it as two", s.text)
		return
	}
	for _, keyword := range dotKeywords {
		if strings.EqualFold(keyword, s.text) {
			s.kind = keyword
		}
	}
}

// seemsToGoOn reports whether a person would take what follows a word for a part of it.
func seemsToGoOn(rest []byte) bool {
	if len(rest) < 2 {
		return false
	}
	return isLetter(rest[0]) || rest[0] == '.' || rest[0] == '-' && isDigit(rest[1])
}

var dotEscapes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, "\\\n", "")

// quoted takes a name in double quotes.
func (s *dotScanner) quoted() {
	for end := 1; end < len(s.rest); end++ {
		switch s.rest[end] {
		case '\\':
			end++
		case '"':
			s.kind = dotString
			s.text = dotEscapes.Replace(s.takeEnclosed(end))
			return
		}
	}
	s.fail("not valid DOT, or cut off: a quote is not closed")
}

// html takes a name in angle brackets, which nest.
func (s *dotScanner) html() {
	depth := 0
	for end, c := range s.rest {
		switch c {
		case '<':
			depth++
		case '>':
			depth--
		}
		if depth == 0 {
			s.kind = dotString
			s.text = s.takeEnclosed(end)
			return
		}
	}
	s.fail("not valid DOT, or cut off: a < is not closed")
}

// takeEnclosed takes all up to the closing mark at end, and gives what stands between the marks.
func (s *dotScanner) takeEnclosed(end int) string { return string(s.take(end + 1)[1:end]) }

var dotNumber = textio.LazyRegexp(`^-?(?:\.\d+|\d+(?:\.\d*)?)`)

// accept moves on if the token is of that kind.
func (s *dotScanner) accept(kind string) bool {
	if s.kind != kind {
		return false
	}
	s.next()
	return true
}

func (s *dotScanner) expect(kind string) {
	if !s.accept(kind) {
		s.fail("not valid DOT, or cut off: %s stands where %s is due", s.kind, kind)
	}
}

func (s *dotScanner) atName() bool { return s.kind == dotName || s.kind == dotString }

// name takes one, or several quoted ones that + joins.
func (s *dotScanner) name() string {
	text := s.text
	if !s.accept(dotString) {
		s.expect(dotName)
		return text
	}
	var more []string
	for s.accept("+") {
		more = append(more, s.text)
		s.expect(dotString)
	}
	return text + strings.Join(more, "")
}
