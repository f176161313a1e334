package hardware

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
)

// Limits on a memory: the masks of the largest mesh, and the largest plan.
const (
	maxWords = 2*mesh.MaxRouters*mesh.MaxRouters + limits.Reservations
	maxLimbs = maxWords + mesh.MaxRouters*mesh.MaxRouters*mesh.MaxRouters/64
)

// Memory is the content of one $readmemh file.
type Memory struct {
	name string
	// A word's limbs, without leading zeros, start at starts[address].
	limbs  []uint64
	starts []uint32
	lines  []int32

	// What comments of ours state. A dump has none of it.
	format      string
	header      map[string]int
	description []byte // of a Lookup, with its lines where the file has them
	described   int    // lines
	checks      map[int]uint32
	plans       map[int]uint64 // the checks of the routers' shares of the plan
	ports       *PortMap

	digits, lastDigits int  // of the first and the last word
	ragged             bool // a word before the last differs from the first in length
	unknown            int  // the line of the first word with x or z
}

func (m *Memory) size() int { return len(m.lines) }

func (m *Memory) word(address int) mask { return m.limbs[m.starts[address]:m.starts[address+1]] }

func (m *Memory) errorAt(address int, format string, args ...any) error {
	return textio.Errorf(m.name, int(m.lines[address]), format, args...)
}

var (
	headerComment = regexp.MustCompile(`(?im)^\s*//\s*(` + imageFormat + `|` + lookupFormat + `)\s+(version\s.*)`)
	routerComment = regexp.MustCompile(`(?i)^//\s*router\s+(\d{1,4})\s+check\s+([0-9a-f]{1,8})(?:\s+plan\s+([0-9a-f]{1,16}))?(?:\s+neighbours\s+(.*))?$`)
	dumpToken     = regexp.MustCompile(`^(?:@?[0-9a-fA-F][0-9a-fA-F_]*|[xXzZ_]+)$`)
)

// IsImage reports whether head, the start of a file, has an image's header.
func IsImage(head []byte) bool { return headerComment.Match(head) }

// IsDump reports whether head holds nothing but hex words: one on a line, or
// under addresses, which no list of numbered routers has.
func IsDump(head []byte) bool {
	lines := textio.NewLines("", bytes.NewReader(head))
	inComment := false
	lines.OnComment = func(line []byte) {
		if inComment {
			withoutComments(line, &inComment)
		}
	}
	words := 0
	crowded := false
	addressed := false
	for words < 64 && lines.Next() {
		tokens := bytes.Fields(withoutComments(lines.Bytes(), &inComment))
		for _, token := range tokens {
			if !dumpToken.Match(token) {
				return false
			}
			addressed = addressed || token[0] == '@'
		}
		words = words + len(tokens)
		crowded = crowded || len(tokens) > 1 && len(tokens) < 4
	}
	return words > 0 && (addressed || !crowded)
}

// withoutComments blanks both kinds of Verilog comment in place.
func withoutComments(line []byte, inComment *bool) []byte {
	if !*inComment && bytes.IndexByte(line, '/') < 0 {
		return line
	}
	for i := 0; i < len(line); i++ {
		switch pair := string(line[i:min(i+2, len(line))]); {
		case !*inComment && pair == "//":
			return line[:i]
		case !*inComment && pair == "/*", *inComment && pair == "*/":
			line[i], line[i+1], *inComment = ' ', ' ', !*inComment
		case *inComment:
			line[i] = ' '
		}
	}
	return line
}

// ReadMemory reads a file in the syntax of $readmemh. Unknown words at its end
// are the unused part of a larger memory.
func ReadMemory(name string, r io.Reader) (*Memory, error) {
	m := &Memory{name: name, starts: []uint32{0}, checks: map[int]uint32{}, plans: map[int]uint64{}}
	lines := textio.NewLines(name, r)
	inComment := false
	var fault error
	note := func(err error) {
		if err != nil && fault == nil {
			fault = lines.Errorf("%w", err)
		}
	}
	addWords := func(line []byte) {
		for token := range bytes.FieldsSeq(withoutComments(line, &inComment)) {
			note(m.addToken(token, lines.Number()))
			if fault != nil {
				return
			}
		}
	}
	lines.OnComment = func(line []byte) {
		// Within /* */ such a line states nothing, and may end that comment.
		if inComment {
			addWords(line)
		} else if line[0] == '#' {
			lines.Lack(textio.Gap{
				Missing:  "starts with #, at which $readmemh would stop",
				Assumed:  "the words after a line that starts with # are loaded",
				Supply:   "Start comments with //.",
				OfRoutes: true,
			})
		} else {
			note(m.addComment(line, lines.Number()))
		}
	}
	for fault == nil && lines.Next() {
		addWords(lines.Bytes())
	}
	switch err := cmp.Or(fault, lines.Err()); {
	case err != nil:
		return nil, err
	case m.size() == 0:
		return nil, lines.Errorf("the image holds no words")
	case m.header != nil && m.size() < m.header["words"]:
		return nil, lines.Errorf("the image has %d of its %d words: it is cut off", m.size(), m.header["words"])
	case m.header != nil && m.size() > m.header["words"]:
		return nil, m.errorAt(m.header["words"], "the image has more than the %d words that its header states", m.header["words"])
	case m.isMisnamed():
		return nil, textio.Errorf(name, 0, "it holds the image of router %d, and by its name another would load it", m.header["router"])
	case inComment || !m.ragged && m.lastDigits < m.digits && m.planStart() == m.size():
		return nil, lines.Errorf("the image ends within a word or a comment: it is cut off")
	}
	return m, nil
}

var routerFile = regexp.MustCompile(`^router(\d{1,5})\.memh$`)

func (m *Memory) isMisnamed() bool {
	stated, single := m.header["router"]
	match := routerFile.FindStringSubmatch(filepath.Base(m.name))
	return single && match != nil && strings.TrimLeft(match[1], "0") != strings.TrimLeft(strconv.Itoa(stated), "0")
}

func (m *Memory) addComment(line []byte, number int) error {
	if text, ok := bytes.CutPrefix(line, []byte(described)); ok && m.IsLookup() {
		m.description = append(append(m.description, bytes.Repeat([]byte("\n"), number-1-m.described)...), text...)
		m.described = number - 1
		return nil
	}
	if match := headerComment.FindSubmatch(line); match != nil {
		return m.setHeader(strings.ToLower(string(match[1])), strings.Fields(strings.ToLower(string(match[2]))))
	}
	match := routerComment.FindSubmatch(line)
	if match == nil {
		return nil
	}
	router, err := textio.Int("router", string(match[1]), 0, mesh.MaxRouters-1)
	if err != nil {
		return err
	}
	check, _ := strconv.ParseUint(string(match[2]), 16, 32)
	m.checks[router] = uint32(check)
	if match[3] != nil {
		m.plans[router], _ = strconv.ParseUint(string(match[3]), 16, 64)
	}
	for port, text := range strings.Fields(string(match[4])) {
		if m.ports == nil {
			m.ports = &PortMap{name: m.name}
		}
		if port >= MaxPorts {
			return fmt.Errorf("more than the limit of %d ports", MaxPorts)
		}
		if text == "-" {
			continue
		}
		neighbour, err := textio.Int("neighbour", text, 0, mesh.MaxRouters-1)
		if err != nil {
			return err
		}
		if err := m.ports.plug(router, port, neighbour); err != nil {
			return err
		}
	}
	return nil
}

func (m *Memory) setHeader(format string, fields []string) (err error) {
	if m.header != nil {
		return fmt.Errorf("a second image starts here; give each its own file")
	}
	m.format = format
	m.header = map[string]int{}
	for ; len(fields) >= 2; fields = fields[2:] {
		m.header[fields[0]], err = textio.Int(fields[0], fields[1], 0, m.mostWords())
		if err != nil {
			return err
		}
		if err := textio.CheckVersion(format, m.header["version"], map[string]int{imageFormat: imageVersion, lookupFormat: lookupVersion}[format]); err != nil {
			return err
		}
	}
	if m.header["words"] == 0 {
		return fmt.Errorf("the header does not state the number of words: it is cut off")
	}
	if m.IsLookup() {
		return nil
	}
	return mesh.CheckSize(m.header["routers"])
}

func (m *Memory) mostWords() int {
	if m.IsLookup() {
		return maxLookup
	}
	return maxWords
}

const notHex = 16

var hexValue = func() (values [256]uint8) {
	for c := range values {
		value, err := strconv.ParseUint(string(rune(c)), 16, 8)
		values[c] = uint8(value)
		if err != nil {
			values[c] = notHex
		}
	}
	return values
}()

func (m *Memory) addToken(token []byte, line int) error {
	switch {
	case token[0] == '@':
		address, err := strconv.ParseUint(strings.ReplaceAll(string(token[1:]), "_", ""), 16, 32)
		if err != nil || m.unknown == 0 && int(address) != m.size() {
			return fmt.Errorf("%.40q stands where word @%x is due; an image holds every word, in order", token, m.size())
		}
		return nil
	case len(bytes.Trim(token, "xXzZ_")) == 0:
		m.unknown = cmp.Or(m.unknown, line)
		return nil
	case m.unknown != 0:
		return fmt.Errorf("word %d, on line %d, is unknown (x or z), so the memory was not loaded whole", m.size(), m.unknown)
	case len(token) > MaxPorts:
		return fmt.Errorf("a word is wider than the limit of %d bits", MaxPorts)
	case m.size() == m.mostWords() || len(m.limbs) > max(maxLimbs, m.mostWords()):
		return fmt.Errorf("the image is larger than the limit, which for a full mesh is that of %d routers", mesh.MaxRouters)
	}
	start := len(m.limbs)
	digits := uint(0)
	limb := uint64(0)
	for _, c := range slices.Backward(token) {
		if value := hexValue[c]; value != notHex {
			limb |= uint64(value) << (digits % 16 * 4)
			digits++
			if digits%16 == 0 {
				m.limbs, limb = append(m.limbs, limb), 0
			}
		} else if c != '_' {
			return fmt.Errorf("word %d is %.40q, which is not a hex number", m.size(), token)
		}
	}
	for m.limbs = append(m.limbs, limb); len(m.limbs) > start && m.limbs[len(m.limbs)-1] == 0; {
		m.limbs = m.limbs[:len(m.limbs)-1]
	}
	m.ragged = m.ragged || m.lastDigits != m.digits
	m.digits = cmp.Or(m.digits, int(digits))
	m.lastDigits = int(digits)
	m.starts = append(m.starts, uint32(len(m.limbs)))
	m.lines = append(m.lines, int32(line))
	return nil
}

// record is a word as part of a plan. It reports false if the word is too wide for that.
func (m *Memory) record(address int) (record, bool) {
	word := m.word(address)
	if len(word) == 0 {
		return record{}, true
	}
	return recordOf(word[0]), len(word) == 1
}

// planStart is the address of the plan, or the memory's size if it ends in none.
func (m *Memory) planStart() int {
	last, ok := m.record(m.size() - 1)
	if count := int(last[2])<<16 | int(last[3]); ok && last[0] == planEnd && last[1] == 0 && count >= 2 && count <= m.size() {
		if first, ok := m.record(m.size() - count); ok && first[0] == planStart {
			return m.size() - count
		}
	}
	return m.size()
}
