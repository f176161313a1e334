package hardware

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// Limits on the memory of a Layout: the masks of the largest mesh, and the largest plan.
const (
	maxLayoutWords = 2*limits.MeshRouters*limits.MeshRouters + limits.Reservations
	maxLayoutLimbs = maxLayoutWords + limits.MeshRouters*limits.MeshRouters*limits.MeshRouters/64
)

// Memory is the content of one $readmemh file: an image in either format, or a dump.
type Memory struct {
	name   string
	limbs  []uint64 // of all words, each without leading zeros
	starts []uint32 // by address: where its limbs start; one more marks the end
	lines  []int32  // by address

	comments

	firstDigits int  // the length of the first word
	lastDigits  int  // and of the last
	ragged      bool // a word before the last differs from the first in length
}

// size counts the words.
func (m *Memory) size() int { return len(m.lines) }

func (m *Memory) word(address int) mask { return m.limbs[m.starts[address]:m.starts[address+1]] }

// errorAt blames the line of a word.
func (m *Memory) errorAt(address int, format string, args ...any) error {
	return textio.Errorf(m.name, int(m.lines[address]), format, args...)
}

// ReadMemory reads a file in the syntax of $readmemh. Unknown words at its end are the unused part of a larger memory.
func ReadMemory(name string, r io.Reader) (*Memory, error) {
	m := &Memory{name: name, starts: []uint32{0}}
	scanner := newWordScanner(name, r)
	lines := scanner.lines
	scanner.onWord = func(word mask, digits int) error {
		return m.addWord(word, digits, lines.Number())
	}
	scanner.onComment = func(line []byte) error {
		if line[0] != '#' {
			return m.addComment(line, lines.Number())
		}
		lines.Lack(textio.Gap{
			Missing:  "starts with #, at which $readmemh would stop",
			Assumed:  "the words after a line that starts with # are loaded",
			Supply:   "Start comments with //.",
			OfRoutes: true,
		})
		return nil
	}
	if err := scanner.scan(); err != nil {
		return nil, err
	}

	stated := m.header.words
	switch {
	case m.size() == 0:
		return nil, lines.Errorf("the image holds no words")
	case !m.isDump() && m.size() < stated:
		return nil, lines.Errorf("the image has %d of its %d words: it is cut off", m.size(), stated)
	case !m.isDump() && m.size() > stated:
		return nil, m.errorAt(stated, "the image has more than the %d words that its header states", stated)
	case m.isMisnamed():
		return nil, textio.Errorf(name, 0, "it holds the image of router %d, and by its name another would load it",
			m.header.router)
	case scanner.inComment || m.endsWithinAWord():
		return nil, lines.Errorf("the image ends within a word or a comment: it is cut off")
	}
	return m, nil
}

func (m *Memory) addWord(word mask, digits, line int) error {
	mostWords := mostWordsOf(m.header.format)
	if m.size() == mostWords || len(m.limbs) > max(maxLayoutLimbs, mostWords) {
		return fmt.Errorf("the image is larger than the limit, which for a full mesh is that of %d routers",
			limits.MeshRouters)
	}

	if m.lastDigits != m.firstDigits {
		m.ragged = true
	}
	if m.size() == 0 {
		m.firstDigits = digits
	}
	m.lastDigits = digits

	m.limbs = append(m.limbs, word...)
	m.starts = append(m.starts, uint32(len(m.limbs)))
	m.lines = append(m.lines, int32(line))
	return nil
}

func mostWordsOf(format string) int {
	if format == lookupFormat {
		return maxLookupLimbs
	}
	return maxLayoutWords
}

// endsWithinAWord reports whether the last word alone is short. The words of an OFC plan may be shorter than masks.
func (m *Memory) endsWithinAWord() bool {
	return !m.ragged && m.lastDigits < m.firstDigits && !m.hasPlan()
}

var routerFile = textio.LazyRegexp(`^router(\d{1,5})\.memh$`)

// isMisnamed reports whether the image of one router has the file name of another.
func (m *Memory) isMisnamed() bool {
	match := routerFile().FindStringSubmatch(filepath.Base(m.name))
	if match == nil || !m.header.ofOneRouter {
		return false
	}
	named, _ := strconv.Atoi(match[1])
	return named != m.header.router
}
