package netfile

import (
	"bytes"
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
	routerPairColumns = []textio.Column{{Names: []string{"src_router"}}, {Names: []string{"dst_router"}}, {Names: []string{"weight"}, Optional: true}}
	// replyKey is a column of replies as JSON or YAML has it.
	replyKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:` + strings.Join(replyNames, "|") + `)["']?\s*[:=]`)
	})
)

// TableIn gives the line at which head, the start of a file, pairs hosts with each other. It gives 0 if none does,
// or if the file has nothing but such pairs and numbers, since then it cannot say that a host waits for another.
func (f *HostFinder) TableIn(head []byte) (line int) {
	if bytes.IndexByte(head, 0) >= 0 || textio.OnlyHeader(head, pairColumns...) || textio.OnlyHeader(head, routerPairColumns...) {
		return 0
	}
	isKeyed := replyKey().Match(head)
	saysMore := false
	for lines := textio.NewLines("", bytes.NewReader(head)); lines.Next(); {
		cells, isRow := f.cellsOf(lines.Text())
		if line == 0 && (isRow || isKeyed && slices.ContainsFunc(keyedWords(lines.Text()), f.isHost)) {
			line = lines.Number()
		}
		saysMore = saysMore || slices.ContainsFunc(cells, f.isWord)
	}
	if !saysMore {
		return 0
	}
	return line
}

// cellsOf cuts a line, and reports whether it pairs hosts. In a sentence, two names seldom stand side by side.
func (f *HostFinder) cellsOf(line string) (cells []string, isRow bool) {
	hosts := 0
	for cell := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(",;|\t", r) }) {
		cell = strings.Trim(cell, ` "'[]`)
		if f.isHost(cell) {
			hosts++
			continue
		}
		words := slices.DeleteFunc(strings.Fields(cell), func(word string) bool { return word == "->" || word == "--" })
		for i := 1; i < len(words); i++ {
			isRow = isRow || f.isHost(words[i-1]) && f.isHost(words[i])
		}
		cells = append(cells, words...)
	}
	return cells, isRow || hosts > 1
}

func keyedWords(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,:="'{}[]`, r) })
}

// isHost reports whether a cell could stand for hosts in a file of flows.
func (f *HostFinder) isHost(cell string) bool {
	if cell == "*" || strings.EqualFold(cell, "sender") || f.machines[strings.ToLower(cell)] || f.known.adapters[cell] != nil {
		return true
	}
	if strings.Trim(cell, "*") == "" || strings.Contains(cell, " ") && strings.Contains(cell, "*") {
		return false
	} else if strings.Contains(cell, "*") {
		_, err := f.known.hostsLike(cell)
		return err == nil
	}
	return slices.ContainsFunc(f.known.matches(cell), func(p place) bool { return len(p.hosts(f.known.fabric)) > 0 })
}

// isWord reports whether a cell is neither a number nor a name of the network.
func (f *HostFinder) isWord(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil && !f.isHost(cell) && f.known.matches(cell) == nil
}
