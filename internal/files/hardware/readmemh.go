package hardware

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file knows the syntax of $readmemh: hex words, @addresses, unknown words, and both kinds of Verilog comment.

// maxDigits bounds the length of one word.
const maxDigits = MaxPorts

// wordScanner reads the words of a file in order, and keeps none of them.
type wordScanner struct {
	lines *textio.Lines
	// onWord is lent each word, without leading zeros, and is told how many digits it was written with.
	onWord func(word mask, digits int) error
	// onComment is shown each line that starts with // or #, outside of any /* */.
	onComment func(line []byte) error

	words       int  // so far, which is the address of the next
	unknownLine int  // of the first word with x or z, or 0
	inComment   bool // within /* */
	buffer      mask
	fault       error // the first
}

func newWordScanner(name string, r io.Reader) *wordScanner {
	return &wordScanner{lines: textio.NewLines(name, r)}
}

// scan reads to the end of the file, or to the first fault.
func (s *wordScanner) scan() error {
	s.lines.OnComment = func(line []byte) {
		if s.inComment {
			// Within /* */ such a line states nothing, and may end that comment.
			s.scanLine(line)
		} else {
			s.note(s.onComment(line))
		}
	}
	for s.fault == nil && s.lines.Next() {
		s.scanLine(s.lines.Bytes())
	}

	if s.fault != nil {
		return s.fault
	}
	return s.lines.Err()
}

// note keeps the first error, and blames the current line for it.
func (s *wordScanner) note(err error) {
	if err != nil && s.fault == nil {
		s.fault = s.lines.Errorf("%w", err)
	}
}

func (s *wordScanner) scanLine(line []byte) {
	line, s.inComment = blankComments(line, s.inComment)
	for token := range bytes.FieldsSeq(line) {
		s.note(s.scanToken(token))
		if s.fault != nil {
			return
		}
	}
}

func (s *wordScanner) scanToken(token []byte) error {
	switch {
	case token[0] == '@':
		return s.checkAddress(token)
	case isUnknownWord(token):
		if s.unknownLine == 0 {
			s.unknownLine = s.lines.Number()
		}
		return nil
	case s.unknownLine != 0:
		return fmt.Errorf("word %d, on line %d, is unknown (x or z), so the memory was not loaded whole",
			s.words, s.unknownLine)
	case len(token) > maxDigits:
		return fmt.Errorf("a word is wider than the limit of %d bits", MaxPorts)
	}

	word, digits, ok := parseHex(s.buffer[:0], token)
	if !ok {
		return fmt.Errorf("word %d is %.40q, which is not a hex number", s.words, token)
	}
	s.buffer = word
	s.words++
	return s.onWord(word, digits)
}

// checkAddress refuses an @address that skips or repeats words. Among unknown words any address will do.
func (s *wordScanner) checkAddress(token []byte) error {
	digits := string(token[1:])
	if strings.Contains(digits, "_") {
		return fmt.Errorf("the address %.40q has an underscore, where some simulators end it and start a word", token)
	}
	address, err := strconv.ParseUint(digits, 16, 32)
	jumps := s.unknownLine == 0 && int(address) != s.words
	if err != nil || jumps {
		return fmt.Errorf("%.40q stands where word @%x is due; an image holds every word, in order", token, s.words)
	}
	return nil
}

func isUnknownWord(token []byte) bool { return len(bytes.Trim(token, "xXzZ_")) == 0 }

// parseHex reads a number of any length into an empty buffer, and counts its digits. Underscores may part them.
func parseHex(buffer mask, text []byte) (word mask, digits int, ok bool) {
	var count uint
	var limb uint64
	for _, c := range slices.Backward(text) {
		value := textio.HexValue(c)
		if value == textio.NotHex {
			if c != '_' {
				return nil, 0, false
			}
			continue
		}
		limb |= uint64(value) << (count % digitsPerLimb * 4)
		count++
		if count%digitsPerLimb == 0 {
			buffer = append(buffer, limb)
			limb = 0
		}
	}
	return append(buffer, limb).trimmed(), int(count), true
}

// blankComments removes both kinds of Verilog comment from a line, in place.
// It is told whether the line starts within /* */, and tells whether it ends there.
func blankComments(line []byte, inComment bool) ([]byte, bool) {
	if !inComment && bytes.IndexByte(line, '/') < 0 {
		return line, false
	}
	for i := range line {
		pair := string(line[i:min(i+2, len(line))])
		switch {
		case !inComment && pair == "//":
			return line[:i], false
		case !inComment && pair == "/*", inComment && pair == "*/":
			copy(line[i:], "  ")
			inComment = !inComment
		case inComment:
			line[i] = ' '
		}
	}
	return line, inComment
}

var dumpToken = textio.LazyRegexp(`^(?:@?[0-9a-fA-F][0-9a-fA-F_]*|[xXzZ_]+)$`)

// IsDump reports whether head, the start of a file, holds nothing but hex words.
// Lines of two or three numbers are more likely cables or routes, and so count only if there are @addresses too.
func IsDump(head []byte) bool {
	const enoughWords = 64 // to tell a dump from other text

	lines := textio.NewLines("", bytes.NewReader(head))
	inComment := false
	lines.OnComment = func(line []byte) {
		if inComment {
			_, inComment = blankComments(line, inComment)
		}
	}

	words := 0
	hasShortRows := false
	hasAddresses := false
	for words < enoughWords && lines.Next() {
		var line []byte
		line, inComment = blankComments(lines.Bytes(), inComment)
		tokens := bytes.Fields(line)
		for _, token := range tokens {
			if !dumpToken().Match(token) {
				return false
			}
			if token[0] == '@' {
				hasAddresses = true
			}
		}
		if len(tokens) == 2 || len(tokens) == 3 {
			hasShortRows = true
		}
		words += len(tokens)
	}
	return words > 0 && (hasAddresses || !hasShortRows)
}

// writeWords writes count words of width bits, one on a line.
func writeWords(out io.Writer, count, width int, word func(i int) mask) error {
	var line []byte
	for i := range count {
		line = word(i).appendHex(line[:0], width)
		line = append(line, '\n')
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return nil
}
