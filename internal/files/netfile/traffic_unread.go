package netfile

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file recognises a table of traffic that is in none of our forms.

// HostFinder looks for the hosts of a network in files that are not read.
// Its methods take the start of a file, and give a line or 0.
type HostFinder struct {
	known *names
	// machines are the first words of hosts' names, as node1 of "node1 HCA-1".
	machines map[string]bool
}

// NewHostFinder looks for the hosts of f.
func NewHostFinder(f *fabric.Fabric) *HostFinder {
	finder := &HostFinder{known: namesOf(&Topology{Fabric: f}), machines: map[string]bool{}}
	for _, host := range f.Hosts() {
		machine, _, _ := strings.Cut(host.Name, " ")
		finder.machines[strings.ToLower(machine)] = true
	}
	return finder
}

// pairColumns are those of tables that say which hosts talk or are cabled, and how much. None can add a dependency.
var pairColumns = slices.Concat(edgeColumns[:edgeType], []textio.Column{
	{Names: []string{"weight"}, Optional: true},
	{Names: []string{"class"}, Optional: true},
})

var (
	routerPairColumns = []textio.Column{
		{Names: []string{"src_router"}},
		{Names: []string{"dst_router"}},
		{Names: []string{"weight"}, Optional: true},
	}
	// replyWords are what others might call a column of replies.
	replyWords = slices.Concat(replyNames, []string{"answer", "ack", "triggers"})
	// replyKey is such a column as JSON or YAML has it, perhaps within a longer name.
	replyKey = sync.OnceValue(func() *regexp.Regexp {
		anyWord := strings.Join(replyWords, "|")
		return regexp.MustCompile(`(?im)(?:^[\s-]*|[{,"']\s*)(?:\w+_)?(?:` + anyWord + `)(?:_\w+)?["']?\s*[:=]`)
	})
)

// mostOtherWords is how many words may stand beside two hosts in a row without separators. A sentence has more.
const mostOtherWords = 4

type tableLine struct {
	number int
	text   string
	cells  []string
}

// linesOf cuts the start of a file into lines and cells. A binary file has none.
func linesOf(head []byte) []tableLine {
	if bytes.IndexByte(head, 0) >= 0 {
		return nil
	}

	var all []tableLine
	lines := textio.NewLines("", bytes.NewReader(head))
	// NumPy writes a header as a comment.
	lines.OnComment = func(text []byte) {
		if lines.Number() == 1 {
			all = append(all, cutLine(1, strings.TrimLeft(string(text), "#/ ")))
		}
	}
	for lines.Next() {
		all = append(all, cutLine(lines.Number(), lines.Text()))
	}
	return all
}

var cellSeparators = strings.NewReplacer(";", ",", "|", ",", "\t", ",")

func cutLine(number int, text string) tableLine {
	line := tableLine{number: number, text: text}
	for cell := range strings.SplitSeq(cellSeparators.Replace(text), ",") {
		line.cells = append(line.cells, strings.Trim(cell, " \"'`[]"))
	}
	return line
}

// TableIn finds a table that could say that one host waits for another: one with a column of replies,
// or one that pairs hosts and says more of them than a number.
func (f *HostFinder) TableIn(head []byte) (line int) {
	if textio.OnlyHeader(head, pairColumns...) || textio.OnlyHeader(head, routerPairColumns...) {
		return 0
	}

	lines := linesOf(head)
	pairLine := f.firstPair(lines)
	saysMore := func(l tableLine) bool { return slices.ContainsFunc(f.wordsOf(l.text), f.isOtherWord) }
	if pairLine > 0 && slices.ContainsFunc(lines, saysMore) {
		return pairLine
	}
	if replyKey().Match(head) {
		return cmp.Or(f.firstName(lines), replyHeader(lines))
	}
	return replyHeader(lines)
}

// RepliesIn finds a table with a column of replies that names some host or router.
func (f *HostFinder) RepliesIn(head []byte) (line int) {
	lines := linesOf(head)
	if replyHeader(lines) == 0 {
		return 0
	}
	return f.firstName(lines)
}

// PairIn finds a row that names two hosts.
func (f *HostFinder) PairIn(head []byte) (line int) { return f.firstPair(linesOf(head)) }

func (f *HostFinder) firstPair(lines []tableLine) (line int) {
	for i, l := range lines {
		isTableRow := f.cellsPair(l.cells) && hasLikeNeighbour(lines, i)
		if isTableRow || f.wordsPair(f.wordsOf(l.text)) {
			return l.number
		}
	}
	return 0
}

// hasLikeNeighbour tells a row of a table from a list in a sentence.
func hasLikeNeighbour(lines []tableLine, i int) bool {
	isLike := func(j int) bool { return j >= 0 && j < len(lines) && len(lines[j].cells) == len(lines[i].cells) }
	return len(lines) == 1 || isLike(i-1) || isLike(i+1)
}

// replyHeader finds a column of replies, above a row with as many columns.
func replyHeader(lines []tableLine) (line int) {
	isReply := func(cell string) bool { return slices.Contains(replyWords, strings.ToLower(cell)) }
	heads := func(header, row []string) bool {
		return len(header) > 1 && len(header) == len(row) && slices.ContainsFunc(header, isReply)
	}

	// Only the first line may be a header whose columns are parted by spaces alone.
	if len(lines) > 1 && heads(strings.Fields(lines[0].text), strings.Fields(lines[1].text)) {
		return lines[0].number
	}
	for i, l := range lines {
		below := lines[min(i+1, len(lines)-1)] // the rows may lie beyond the start of the file
		if heads(l.cells, below.cells) {
			return l.number
		}
	}
	return 0
}

// firstName finds a line that names some host or router.
func (f *HostFinder) firstName(lines []tableLine) (line int) {
	isName := func(word string) bool { return f.isHost(word) || f.known.matches(word) != nil }
	for _, l := range lines {
		inCells := slices.Contains(l.cells, "*") || slices.ContainsFunc(l.cells, isName)
		if inCells || slices.ContainsFunc(f.wordsOf(l.text), isName) {
			return l.number
		}
	}
	return 0
}

func count(words []string, is func(string) bool) int {
	n := 0
	for _, word := range words {
		if is(word) {
			n++
		}
	}
	return n
}

// cellsPair reports whether two cells stand for hosts. Words such as "all" alone are too common to count.
func (f *HostFinder) cellsPair(cells []string) bool {
	hosts := count(cells, f.isHost)
	anyHosts := count(cells, func(cell string) bool {
		return slices.Contains([]string{"*", "all", "sender"}, strings.ToLower(cell))
	})
	return hosts+anyHosts > 1 && (hosts > 0 || slices.Contains(cells, "*"))
}

// wordsPair reports whether the words are two hosts and little else.
func (f *HostFinder) wordsPair(words []string) bool {
	return count(words, f.isHost) == 2 && count(words, f.isOtherWord) <= mostOtherWords
}

var arrowsToSpaces = strings.NewReplacer("->", " ", "--", " ")

// wordsOf cuts a line at spaces, arrows and punctuation, but keeps a colon that is part of a host's name.
func (f *HostFinder) wordsOf(line string) []string {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|=\"'`{}[]()<>→", r) }
	var words []string
	for word := range strings.FieldsFuncSeq(arrowsToSpaces.Replace(line), separates) {
		if f.isHost(word) {
			words = append(words, word)
		} else {
			words = append(words, strings.FieldsFunc(word, func(r rune) bool { return r == ':' })...)
		}
	}
	return words
}

// isHost reports whether a word is the name of a host, or a pattern for some.
func (f *HostFinder) isHost(word string) bool {
	switch {
	case f.machines[strings.ToLower(word)] || f.known.adapters[word] != nil:
		return true
	case strings.Trim(word, "*") == "" || strings.Contains(word, " ") && strings.Contains(word, "*"):
		return false
	case strings.Contains(word, "*"):
		_, err := f.known.hostsLike(word)
		return err == nil
	}
	return slices.ContainsFunc(f.known.matches(word), place.isHost)
}

// isOtherWord reports whether a word is neither a number nor a name of the network.
func (f *HostFinder) isOtherWord(word string) bool {
	_, err := strconv.ParseFloat(word, 64)
	return err != nil && !f.isHost(word) && f.known.matches(word) == nil
}
