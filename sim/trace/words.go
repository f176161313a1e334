package trace

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var endsWord = [256]bool{' ': true, '\t': true, ';': true, '{': true, '}': true, ':': true, '/': true, '#': true}

// split cuts a line into words and the marks { } :, without its comments.
func (p *parser) split(text string) {
	p.words = p.room[:0]
	for text != "" {
		if p.commented {
			_, rest, closed := strings.Cut(text, "*/")
			text, p.commented = rest, !closed
			continue
		}
		end := 0
		for end < len(text) && !endsWord[text[end]] {
			end++
		}
		switch {
		case end > 0:
			p.words = append(p.words, text[:end])
			text = text[end:]
		case text[0] == '#' || strings.HasPrefix(text, "//"):
			return
		case strings.HasPrefix(text, "/*"):
			text, p.commented = text[2:], true
		case text[0] == ' ' || text[0] == '\t' || text[0] == ';':
			text = text[1:]
		default:
			p.words = append(p.words, text[:1])
			text = text[1:]
		}
	}
}

// take consumes the next word if it is this one, in any letter case.
func (p *parser) take(word string) bool {
	found := len(p.words) > 0 && len(p.words[0]) == len(word) && strings.EqualFold(p.words[0], word)
	if found {
		p.words = p.words[1:]
	}
	return found
}

// txt2bin needs no spaces within an operation, as in "l1:send64bto1".
var glued = regexp.MustCompile(`^(?i:-?\d+|b|to|from|tag|cpu|nic)+$`)

// cut consumes the first n bytes of the next word, if what follows can go on with an operation.
func (p *parser) cut(n int) bool {
	switch rest := p.words[0][n:]; {
	case rest == "":
		p.words = p.words[1:]
	case rest == "b" || glued.MatchString(rest):
		p.words[0] = rest
	default:
		return false
	}
	return true
}

// keyword is take within an operation.
func (p *parser) keyword(word string) bool {
	return len(p.words) > 0 && len(p.words[0]) >= len(word) && strings.EqualFold(p.words[0][:len(word)], word) &&
		!p.atLabel() && !p.atDependency() && p.cut(len(word))
}

func (p *parser) atLabel() bool { return len(p.words) > 1 && p.words[1] == ":" }

func (p *parser) atDependency() bool {
	return len(p.words) > 1 && len(p.words[1]) >= len("requires") &&
		(strings.EqualFold(p.words[1], "requires") || strings.EqualFold(p.words[1], "irequires"))
}

func (p *parser) word(what string) string {
	if len(p.words) == 0 {
		p.fail("the line ends where %s should follow", what)
		return ""
	}
	word := p.words[0]
	p.words = p.words[1:]
	return word
}

// digits is the next word, less any keywords that are glued to its end.
func (p *parser) digits(what string) string {
	if len(p.words) > 0 {
		word, end := p.words[0], 1
		for end < len(word) && '0' <= word[end] && word[end] <= '9' {
			end++
		}
		if p.cut(end) {
			return word[:end]
		}
	}
	return p.word(what)
}

// number has 64 bits on every machine, as sizes need.
func (p *parser) number(what string, low, high int64) int64 {
	word := p.digits(what)
	switch value, err := strconv.ParseInt(word, 10, 64); {
	case errors.Is(err, strconv.ErrSyntax):
		p.fail("%s %.40q is not a whole number", what, word)
	case value < low || value > high:
		p.fail("%s %.40s is outside the limits of %d to %d", what, word, low, high)
	default:
		return value
	}
	return 0
}

// tag keeps all 64 bits. txt2bin keeps the low 32, which lets different tags match by accident.
func (p *parser) tag() int64 {
	word := p.digits("the tag")
	switch value, err := strconv.ParseUint(strings.TrimPrefix(word, "+"), 10, 64); {
	case word == "-1" || value == math.MaxUint32:
		return wildcard
	case err != nil:
		p.fail("the tag %.40q is not -1 or a whole number from 0 to %d", word, uint64(math.MaxUint64))
		return 0
	default:
		return int64(value)
	}
}
