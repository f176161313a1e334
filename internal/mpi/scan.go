package mpi

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// This file cuts lines into words, and takes words and numbers off their front.

var endsWord = [256]bool{' ': true, '\t': true, ';': true, '{': true, '}': true, ':': true, '/': true, '#': true}

// split cuts a line into words and the marks { } :, without its comments.
func (p *parser) split(text string) {
	p.words = p.room[:0]
	for text != "" {
		if p.inComment {
			_, rest, closed := strings.Cut(text, "*/")
			text = rest
			p.inComment = !closed
			continue
		}

		length := wordLength(text)
		switch {
		case length > 0:
			p.words = append(p.words, text[:length])
			text = text[length:]
		case text[0] == '#' || strings.HasPrefix(text, "//"):
			return
		case strings.HasPrefix(text, "/*"):
			text = text[2:]
			p.inComment = true
		case text[0] == ' ' || text[0] == '\t' || text[0] == ';':
			text = text[1:]
		default:
			p.words = append(p.words, text[:1])
			text = text[1:]
		}
	}
}

func wordLength(text string) int {
	length := 0
	for length < len(text) && !endsWord[text[length]] {
		length++
	}
	return length
}

// take consumes the next word if it is this one, in any letter case.
func (p *parser) take(word string) bool {
	found := len(p.words) > 0 && len(p.words[0]) == len(word) && strings.EqualFold(p.words[0], word)
	if found {
		p.words = p.words[1:]
	}
	return found
}

// glued matches the rest of an operation that has no spaces, which LogGOPSim's txt2bin allows:
// as in "l1:send64bto1".
var glued = regexp.MustCompile(`^(?i:-?\d+|b|to|from|tag|cpu|nic)+$`)

// cut consumes the first n bytes of the next word, if what follows can go on with an operation.
func (p *parser) cut(n int) bool {
	rest := p.words[0][n:]
	switch {
	case rest == "":
		p.words = p.words[1:]
	case rest == "b" || glued.MatchString(rest):
		p.words[0] = rest
	default:
		return false
	}
	return true
}

// keyword is take within an operation, where more may be glued to the word, and a label may look like it.
func (p *parser) keyword(word string) bool {
	if len(p.words) == 0 || len(p.words[0]) < len(word) {
		return false
	}
	if !strings.EqualFold(p.words[0][:len(word)], word) {
		return false
	}
	if p.atLabel() || p.atDependency() {
		return false
	}
	return p.cut(len(word))
}

func (p *parser) atLabel() bool { return len(p.words) > 1 && p.words[1] == ":" }

func (p *parser) atDependency() bool {
	if len(p.words) < 2 || len(p.words[1]) < len("requires") {
		return false
	}
	return strings.EqualFold(p.words[1], "requires") || strings.EqualFold(p.words[1], "irequires")
}

// word consumes the next word, whatever it is.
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
		word := p.words[0]
		end := 1 // the first byte may be a sign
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
	value, err := strconv.ParseInt(word, 10, 64)
	switch {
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
	value, err := strconv.ParseUint(strings.TrimPrefix(word, "+"), 10, 64)
	switch {
	case word == "-1" || value == math.MaxUint32: // which is −1 in 32 bits
		return Wildcard
	case err != nil:
		p.fail("the tag %.40q is not -1 or a whole number from 0 to %d", word, uint64(math.MaxUint64))
		return 0
	default:
		return int64(value)
	}
}
