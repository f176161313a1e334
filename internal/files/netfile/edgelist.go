package netfile

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

var edgeColumns = []textio.Column{
	{Names: []string{"from", "source", "src"}},
	{Names: []string{"to", "target", "dst", "dest", "destination"}},
	{Names: spellings([]string{"port", "interface"}, 0), Optional: true},
	{Names: spellings([]string{"port", "interface"}, 1), Optional: true},
	{Names: []string{"latency"}, Optional: true},
	{Names: []string{"width"}, Optional: true},
	{Names: []string{"type"}, Optional: true}, // Gephi's Directed or Undirected
	{Names: []string{"weight"}, Optional: true, Unread: true},
	{Names: []string{"label"}, Optional: true, Unread: true},
	{Names: []string{"id", "key"}, Optional: true, Unread: true},
	{Names: []string{"timeset"}, Optional: true, Unread: true},
}

// spellings gives the ways to name a column for one end of a link, as port_a or from_port.
func spellings(nouns []string, end int) (all []string) {
	for _, noun := range nouns {
		for _, side := range [2][]string{{"from", "source", "src", "local", "a", "1"}, {"to", "target", "dst", "dest", "destination", "remote", "peer", "b", "z", "2"}}[end] {
			all = append(all, side+"_"+noun, noun+"_"+side)
		}
	}
	return all
}

var endNouns = []string{"node", "switch", "router", "device", "vertex", "end", "endpoint", "side", "sw"}

// looseColumns has headers that could also be the names of two routers.
var looseColumns = slices.Concat([]textio.Column{
	{Names: slices.Concat(spellings(endNouns, 0), []string{"u", "i", "tail"})},
	{Names: slices.Concat(spellings(endNouns, 1), []string{"v", "j", "head"})},
}, edgeColumns[2:])

// columnsOf gives those of a file's header, or nil if it has none. Words that stand again are routers.
func columnsOf(text []byte) []textio.Column {
	head := text[:min(len(text), textio.HeadSize)]
	if textio.HasHeader(head, edgeColumns...) {
		return edgeColumns
	}
	rows := textio.NewRows("", bytes.NewReader(head), looseColumns...)
	if !textio.HasHeader(head, looseColumns...) || !rows.Next() && rows.Err() != nil && rows.Header() == nil {
		return nil
	}
	for _, word := range rows.Header() {
		if (looseColumns[0].Matches(word) || looseColumns[1].Matches(word)) && standsAgain(text, word) {
			return nil
		}
	}
	if rows.Field(0) == "" && len(rows.Header()) == 2 {
		return nil // one link alone
	}
	return looseColumns
}

func standsAgain(text []byte, word string) bool {
	return len(regexp.MustCompile(`(?m)^(?:(?:[^#/\n][^#\n]*?)?[ \t,;|">])?`+regexp.QuoteMeta(strings.ToValidUTF8(word, "?"))+`(?:$|[\s,;|"<]|->|--)`).FindAllIndex(text, 2)) > 1
}

const bareName = `\((?:[^()]|\([^()]*\))*\)|[^\s,;]+?`

// bareEdge is two names, perhaps with an arrow between them, and perhaps
// followed by the weight or the attributes that NetworkX writes.
var bareEdge = regexp.MustCompile(`^(` + bareName + `)(?:\s*(->|<->|--)\s*|[\s,;]+)(` + bareName + `)(?:[\s,;]+([\d.]+|\{.*\}))?[\s,;]*(?:\s#.*)?$`)

// setting matches a word of YAML, INI, JSON or a program, which would pass for a router's name.
var setting = regexp.MustCompile(`=|[:{}]$|^[-{}:]$`)

// IsEdgeList reports whether head, the start of a file, has an edge list's
// header or starts with bare edges.
func IsEdgeList(head []byte) bool {
	if columnsOf(head) != nil {
		return true
	}
	lines := textio.NewLines("", bytes.NewReader(head))
	edges := 0
	for ; edges < 2 && lines.Next(); edges++ {
		if !bareEdge.Match(lines.Bytes()) {
			return false
		}
	}
	return edges > 0 && bytes.IndexByte(head, 0) < 0
}

// ReadEdgeList reads a topology with one link on each line.
func ReadEdgeList(name string, r io.Reader) (*Topology, error) {
	text, err := textio.ReadAll(name, r, maxText)
	if err != nil {
		return nil, err
	}
	s := newSketch(name, r)
	if columns := columnsOf(text); columns != nil {
		err = s.readEdgeRows(textio.Again(r, text), columns)
	} else {
		err = s.readBareEdges(textio.Again(r, text))
	}
	if err != nil {
		return nil, err
	}
	s.pairUp(true)
	return s.fabric()
}

func (s *sketch) readBareEdges(r io.Reader) error {
	lines := textio.NewLines(s.file, r)
	var rows []bareRow
	for lines.Next() {
		m := bareEdge.FindStringSubmatch(lines.Text())
		// In "1 - 2" the dash would be a router, and the 2 a weight.
		if m == nil || strings.Trim(m[3], "-<>=:|→←↔–—") == "" || strings.HasPrefix(m[3], ">") || strings.Contains(m[1]+" "+m[3], "->") || setting.MatchString(m[1]) || setting.MatchString(m[3]) {
			return lines.Errorf("%.60q is not a link: write two names, as in \"a b\", or \"a -> b\" for one direction", lines.Text())
		}
		if m[4] != "" && m[4] != "{}" {
			lines.Notef("has more than two names on a line; what follows them is taken for a weight, and set aside")
		}
		if err := s.connectNames(m[1], m[3], m[2] == "->", nil, lines.Number()); err != nil {
			return err
		}
		if len(rows) == maxLinks {
			return lines.Errorf("more than the limit of %d links", maxLinks)
		}
		rows = append(rows, bareRow{ends: [2]string{m[1], m[3]}, third: m[4], hasArrow: m[2] != "", line: lines.Number()})
	}
	return cmp.Or(lines.Err(), s.refuseHeader(), s.refuseOtherReadings(rows))
}

// refuseHeader refuses a first link between two words that are like no other name, and have no other link.
func (s *sketch) refuseHeader() error {
	if len(s.links) < 3 || slices.ContainsFunc(s.links[1:], func(l link) bool { return min(l.ends[0], l.ends[1]) < 2 }) {
		return nil
	}
	stem := func(n node) string { return strings.TrimRight(n.name, "0123456789") }
	for _, first := range s.nodes[:2] {
		if len(stem(first)) < 3 || slices.ContainsFunc(s.nodes[2:], func(n node) bool { return stem(n) == stem(first) }) {
			return nil
		}
	}
	return textio.Errorf(s.file, s.links[0].line, "%q and %q have no other link, and look like a header; call the columns from and to, or start the line with #", s.nodes[0].name, s.nodes[1].name)
}

// portName is such as swp1 or Ethernet1/4.
var portName = regexp.MustCompile(`^[A-Za-z].*\d`)

func (s *sketch) readEdgeRows(r io.Reader, columns []textio.Column) error {
	rows := textio.NewRows(s.file, r, columns...)
	rows.Known = func(word string) bool {
		_, isNode := s.index[word]
		return isNode || textio.IsCount(word)
	}
	for rows.Next() {
		for _, port := range []string{rows.Field(2), rows.Field(3)} {
			if _, err := rows.Int("port", port, 0, int(fabric.NoPort)-1); port != "" && err != nil && !portName.MatchString(port) {
				return err
			}
		}
		attributes := map[string]string{"sourceport": rows.Field(2), "targetport": rows.Field(3), "latency": rows.Field(4), "width": rows.Field(5)}
		kind := strings.ToLower(rows.Field(6))
		if kind != "" && kind != "directed" && kind != "undirected" {
			return rows.Errorf("the type of a link is Directed or Undirected, not %.40q", rows.Field(6))
		}
		if err := s.connectNames(rows.Field(0), rows.Field(1), kind == "directed", attributes, rows.Number()); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (s *sketch) connectNames(fromName, toName string, oneWay bool, attributes map[string]string, line int) error {
	from, err := s.node(fromName, line)
	if err != nil {
		return err
	}
	to, err := s.node(toName, line)
	if err != nil {
		return err
	}
	return s.connect(from, to, oneWay, attributes, line)
}
