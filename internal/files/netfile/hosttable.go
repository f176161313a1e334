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

// HostFinder looks for the hosts of a network in files that are not read. Its methods take the start of a file, and give a line or 0.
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
var pairColumns = slices.Concat(edgeColumns[:6], []textio.Column{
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
		return regexp.MustCompile(`(?im)(?:^[\s-]*|[{,"']\s*)(?:\w+_)?(?:` + strings.Join(replyWords, "|") + `)(?:_\w+)?["']?\s*[:=]`)
	})
)

// mostOtherWords is how many words may stand beside two hosts in a row without separators. A sentence has more.
const mostOtherWords = 4

type tableLine struct {
	number int
	text   string
	cells  []string
}

func linesOf(head []byte) (all []tableLine) {
	if bytes.IndexByte(head, 0) >= 0 {
		return nil
	}
	separators := strings.NewReplacer(";", ",", "|", ",", "\t", ",")
	lines := textio.NewLines("", bytes.NewReader(head))
	cut := func(text string) tableLine {
		line := tableLine{number: lines.Number(), text: text}
		for cell := range strings.SplitSeq(separators.Replace(text), ",") {
			line.cells = append(line.cells, strings.Trim(cell, " \"'`[]"))
		}
		return line
	}
	// NumPy writes a header as a comment.
	lines.OnComment = func(text []byte) {
		if lines.Number() == 1 {
			all = append(all, cut(strings.TrimLeft(string(text), "#/ ")))
		}
	}
	for lines.Next() {
		all = append(all, cut(lines.Text()))
	}
	return all
}

// TableIn finds a table that could say that one host waits for another: one with a column of replies,
// or one that pairs hosts and says more of them than a number.
func (f *HostFinder) TableIn(head []byte) (line int) {
	if textio.OnlyHeader(head, pairColumns...) || textio.OnlyHeader(head, routerPairColumns...) {
		return 0
	}
	lines := linesOf(head)
	saysMore := func(l tableLine) bool { return slices.ContainsFunc(f.wordsOf(l.text), f.isOtherWord) }
	if pair := f.firstPair(lines); pair > 0 && slices.ContainsFunc(lines, saysMore) {
		return pair
	}
	if replyKey().Match(head) {
		line = f.firstName(lines)
	}
	return cmp.Or(line, replyHeader(lines))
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
		if f.cellsPair(l.cells) && hasLikeNeighbour(lines, i) || f.wordsPair(f.wordsOf(l.text)) {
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
	for i, l := range lines {
		below := lines[min(i+1, len(lines)-1)] // the rows may lie beyond the start of the file
		if heads(l.cells, below.cells) || i == 0 && len(lines) > 1 && heads(strings.Fields(l.text), strings.Fields(below.text)) {
			return l.number
		}
	}
	return 0
}

func (f *HostFinder) firstName(lines []tableLine) (line int) {
	isName := func(word string) bool { return f.isHost(word) || f.known.matches(word) != nil }
	for _, l := range lines {
		if slices.Contains(l.cells, "*") || slices.ContainsFunc(l.cells, isName) || slices.ContainsFunc(f.wordsOf(l.text), isName) {
			return l.number
		}
	}
	return 0
}

func count(words []string, is func(string) bool) (n int) {
	for _, word := range words {
		if is(word) {
			n++
		}
	}
	return n
}

func (f *HostFinder) cellsPair(cells []string) bool {
	hosts := count(cells, f.isHost)
	anyHosts := count(cells, func(cell string) bool { return slices.Contains([]string{"*", "all", "sender"}, strings.ToLower(cell)) })
	return hosts+anyHosts > 1 && (hosts > 0 || slices.Contains(cells, "*"))
}

func (f *HostFinder) wordsPair(words []string) bool {
	return count(words, f.isHost) == 2 && count(words, f.isOtherWord) <= mostOtherWords
}

// wordsOf cuts a line at spaces, arrows and punctuation, but keeps a colon that is part of a host's name.
func (f *HostFinder) wordsOf(line string) (words []string) {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|=\"'`{}[]()<>→", r) }
	for word := range strings.FieldsFuncSeq(strings.NewReplacer("->", " ", "--", " ").Replace(line), separates) {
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
	return slices.ContainsFunc(f.known.matches(word), func(p place) bool { return p.terminal != fabric.NoTerminal })
}

// isOtherWord reports whether a word is neither a number nor a name of the network.
func (f *HostFinder) isOtherWord(word string) bool {
	_, err := strconv.ParseFloat(word, 64)
	return err != nil && !f.isHost(word) && f.known.matches(word) == nil
}
