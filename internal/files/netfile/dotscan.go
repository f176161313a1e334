package netfile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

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

	kind, text string
}

func (s *dotScanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = textio.Errorf(s.file, s.line, format, args...)
	}
	s.kind, s.rest = dotEnd, nil
}

func (s *dotScanner) take(count int) []byte {
	taken := s.rest[:count]
	s.rest, s.line = s.rest[count:], s.line+bytes.Count(taken, []byte("\n"))
	return taken
}

func (s *dotScanner) skipSpace() {
	for len(s.rest) > 0 {
		switch c := s.rest[0]; {
		case c <= ' ':
			s.take(1)
		case c == '#' || bytes.HasPrefix(s.rest, []byte("//")):
			line, _, _ := bytes.Cut(s.rest, []byte("\n"))
			s.take(len(line))
		case bytes.HasPrefix(s.rest, []byte("/*")):
			if end := bytes.Index(s.rest[2:], []byte("*/")); end >= 0 {
				s.take(end + 4)
			} else {
				s.fail("not valid DOT, or cut off: a comment is not closed")
			}
		default:
			return
		}
	}
}

func isLetter(c byte) bool { return c == '_' || c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

var dotNumber = regexp.MustCompile(`^-?(?:\.\d+|\d+(?:\.\d*)?)`)

func (s *dotScanner) next() {
	s.skipSpace()
	if len(s.rest) == 0 {
		s.kind = dotEnd
		return
	}
	switch c := s.rest[0]; {
	case c == '"':
		s.quoted()
	case c == '<':
		s.html()
	case bytes.HasPrefix(s.rest, []byte("--")), bytes.HasPrefix(s.rest, []byte("->")):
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
		if end := len(dotNumber.Find(s.rest)); end > 0 {
			s.word(end)
		} else {
			s.fail("not valid DOT: %q needs quotes around its name", c)
		}
	}
}

// word refuses what Graphviz would cut in two, as it does leaf-1 and 10.0.0.1.
func (s *dotScanner) word(end int) {
	s.kind, s.text = dotName, string(s.take(end))
	if len(s.rest) > 1 && (isLetter(s.rest[0]) || s.rest[0] == '.' || s.rest[0] == '-' && isDigit(s.rest[1])) {
		s.fail("not valid DOT: the name that starts with %.40q needs quotes, or Graphviz reads it as two", s.text)
	} else if i := slices.IndexFunc(dotKeywords, func(keyword string) bool { return strings.EqualFold(keyword, s.text) }); i >= 0 {
		s.kind = dotKeywords[i]
	}
}

var dotEscapes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, "\\\n", "")

func (s *dotScanner) quoted() {
	for end := 1; end < len(s.rest); end++ {
		if s.rest[end] == '\\' {
			end++
		} else if s.rest[end] == '"' {
			s.kind, s.text = dotString, dotEscapes.Replace(string(s.take(end + 1)[1:end]))
			return
		}
	}
	s.fail("not valid DOT, or cut off: a quote is not closed")
}

func (s *dotScanner) html() {
	depth := 0
	for end, c := range s.rest {
		if c == '<' {
			depth++
		} else if c == '>' && depth == 1 {
			s.kind, s.text = dotString, string(s.take(end + 1)[1:end])
			return
		} else if c == '>' {
			depth--
		}
	}
	s.fail("not valid DOT, or cut off: a < is not closed")
}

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
