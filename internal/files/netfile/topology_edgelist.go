package netfile

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// The columns of an edge list.
const (
	edgeFrom = iota
	edgeTo
	edgeFromPort
	edgeToPort
	edgeLatency
	edgeWidth
	edgeType // Gephi's Directed or Undirected
	edgeWeight
)

var edgeColumns = []textio.Column{
	edgeFrom:     {Names: []string{"from", "source", "src"}},
	edgeTo:       {Names: []string{"to", "target", "dst", "dest", "destination"}},
	edgeFromPort: {Names: spellings(portNouns, nearSides), Optional: true},
	edgeToPort:   {Names: spellings(portNouns, farSides), Optional: true},
	edgeLatency:  {Names: []string{"latency"}, Optional: true},
	edgeWidth:    {Names: []string{"width"}, Optional: true},
	edgeType:     {Names: []string{"type"}, Optional: true},
	edgeWeight:   {Names: []string{"weight"}, Optional: true},

	{Names: []string{"label"}, Optional: true, Unread: true},
	{Names: []string{"id", "key"}, Optional: true, Unread: true},
	{Names: []string{"timeset"}, Optional: true, Unread: true},
}

var (
	portNouns = []string{"port", "interface"}
	nearSides = []string{"from", "source", "src", "local", "a", "1"}
	farSides  = []string{"to", "target", "dst", "dest", "destination", "remote", "peer", "b", "z", "2"}
)

// spellings gives the ways to name a column for one end of a link, as port_a or from_port.
func spellings(nouns, sides []string) []string {
	var all []string
	for _, noun := range nouns {
		for _, side := range sides {
			all = append(all, side+"_"+noun, noun+"_"+side)
		}
	}
	return all
}

var endNouns = []string{"node", "switch", "router", "device", "vertex", "end", "endpoint", "side", "sw"}

// looseColumns has headers that could also be the names of two routers.
var looseColumns = slices.Concat([]textio.Column{
	edgeFrom: {Names: slices.Concat(spellings(endNouns, nearSides), []string{"u", "i", "tail"})},
	edgeTo:   {Names: slices.Concat(spellings(endNouns, farSides), []string{"v", "j", "head"})},
}, edgeColumns[edgeFromPort:])

// columnsOf gives those of a file's header, or nil if it has none. Words that stand again are routers.
func columnsOf(text []byte) []textio.Column {
	head := text[:min(len(text), textio.HeadSize)]
	if textio.HasHeader(head, edgeColumns...) {
		return edgeColumns
	}
	if !textio.HasHeader(head, looseColumns...) {
		return nil
	}

	rows := textio.NewRows("", bytes.NewReader(head), looseColumns...)
	hasRow := rows.Next()
	if !hasRow && rows.Err() != nil && rows.Header() == nil {
		return nil
	}
	for _, word := range rows.Header() {
		namesAnEnd := looseColumns[edgeFrom].Matches(word) || looseColumns[edgeTo].Matches(word)
		if namesAnEnd && standsAgain(text, word) {
			return nil
		}
	}
	if rows.Field(edgeFrom) == "" && len(rows.Header()) == 2 {
		return nil // one link alone
	}
	return looseColumns
}

// standsAgain reports whether a word stands by itself on two lines, outside comments.
func standsAgain(text []byte, word string) bool {
	const (
		before = `(?m)^(?:(?:[^#/\n][^#\n]*?)?[ \t,;|">])?`
		after  = `(?:$|[\s,;|"<]|->|--)`
	)
	pattern := regexp.MustCompile(before + regexp.QuoteMeta(strings.ToValidUTF8(word, "?")) + after)
	return len(pattern.FindAllIndex(text, 2)) > 1
}

// bareName is a word, or a tuple as NetworkX writes it.
const bareName = `\((?:[^()]|\([^()]*\))*\)|[^\s,;]+?`

// bareEdge is two names, perhaps with an arrow between them, and perhaps
// followed by the weight or the attributes that NetworkX writes.
var bareEdge = textio.LazyRegexp(`^(` + bareName + `)(?:\s*(->|<->|--)\s*|[\s,;]+)(` + bareName + `)` +
	`(?:[\s,;]+([\d.]+(?:e[-+]\d+)?|\{.*\}))?[\s,;]*(?:\s#.*)?$`)

// setting matches a word of YAML, INI, JSON or a program, which would pass for a router's name.
var setting = textio.LazyRegexp(`=|[:{}]$|^[-{}:]$`)

// IsEdgeList reports whether head, the start of a file, has an edge list's
// header or starts with bare edges.
func IsEdgeList(head []byte) bool {
	if columnsOf(head) != nil {
		return true
	}
	lines := textio.NewLines("", bytes.NewReader(head))
	const enough = 2 // so that the first line of some other text does not pass
	edges := 0
	for ; edges < enough && lines.Next(); edges++ {
		if !bareEdge().Match(lines.Bytes()) {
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
	return s.topology()
}

// bareRow is a line of an edge list that has no header.
type bareRow struct {
	ends  [2]string
	arrow string // or ""
	third string // what follows the names, or ""
	line  int
}

// weightAttribute is the weight among the attributes that NetworkX writes. NumPy's numbers come with their type.
var weightAttribute = textio.LazyRegexp(`[{,]\s*['"]weight['"]\s*:\s*(?:np\.\w+\()?([^,})]*)`)

// weight is "" if the row has none.
func (row bareRow) weight() string {
	if !strings.HasPrefix(row.third, "{") {
		return row.third
	}
	match := weightAttribute().FindStringSubmatch(row.third)
	if match == nil {
		return ""
	}
	return match[1]
}

// parseBareRow reports whether text is a link.
func parseBareRow(text string, line int) (bareRow, bool) {
	m := bareEdge().FindStringSubmatch(text)
	if m == nil {
		return bareRow{}, false
	}
	from, to := m[1], m[3]

	// In "1 - 2" the dash would be a router, and the 2 a weight.
	isPunctuation := strings.Trim(to, "-<>=:|→←↔–—") == ""
	hasStrayArrow := strings.HasPrefix(to, ">") || strings.Contains(from, "->") || strings.Contains(to, "->")
	if isPunctuation || hasStrayArrow || setting().MatchString(from) || setting().MatchString(to) {
		return bareRow{}, false
	}
	return bareRow{ends: [2]string{from, to}, arrow: m[2], third: m[4], line: line}, true
}

func (s *sketch) readBareEdges(r io.Reader) error {
	lines := textio.NewLines(s.file, r)
	var rows []bareRow
	for lines.Next() {
		row, ok := parseBareRow(lines.Text(), lines.Number())
		if !ok {
			return lines.Errorf(`%.60q is not a link: write two names, as in "a b", or "a -> b" for one direction`,
				lines.Text())
		}
		if row.third != "" && row.third != "{}" {
			lines.Notef("has more than two names on a line; of what follows them, only a weight is read")
		}
		attributes := map[string]string{"weight": row.weight()}
		if err := s.connectNames(row.ends[0], row.ends[1], row.arrow == "->", attributes, row.line); err != nil {
			return err
		}
		if len(rows) == maxLinks {
			return lines.Errorf("more than the limit of %d links", maxLinks)
		}
		rows = append(rows, row)
	}
	if err := lines.Err(); err != nil {
		return err
	}

	if err := s.refuseHeader(); err != nil {
		return err
	}
	return s.refuseOtherReadings(rows)
}

// refuseHeader refuses a first link between two words that are like no other name, and have no other link.
func (s *sketch) refuseHeader() error {
	const (
		fewestLinks   = 3 // below which nothing stands out
		fewestLetters = 3 // of a column's name; routers are often called a or r1
	)
	touchesFirstTwo := func(l link) bool { return min(l.ends[0], l.ends[1]) < 2 }
	if len(s.links) < fewestLinks || slices.ContainsFunc(s.links[1:], touchesFirstTwo) {
		return nil
	}

	stem := func(n node) string { return strings.TrimRight(n.name, "0123456789") }
	for _, first := range s.nodes[:2] {
		isLikeFirst := func(n node) bool { return stem(n) == stem(first) }
		if len(stem(first)) < fewestLetters || slices.ContainsFunc(s.nodes[2:], isLikeFirst) {
			return nil
		}
	}
	return textio.Errorf(s.file, s.links[0].line, "%q and %q have no other link, and look like a header; "+
		"call the columns from and to, or start the line with #", s.nodes[0].name, s.nodes[1].name)
}

// portName is such as swp1 or Ethernet1/4.
var portName = textio.LazyRegexp(`^[A-Za-z].*\d`)

// readEdgeRows reads an edge list that has a header.
func (s *sketch) readEdgeRows(r io.Reader, columns []textio.Column) error {
	rows := textio.NewRows(s.file, r, columns...)
	rows.Known = func(word string) bool {
		_, isNode := s.index[word]
		return isNode || textio.IsCount(word)
	}
	for rows.Next() {
		if err := s.addEdgeRow(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (s *sketch) addEdgeRow(rows *textio.Rows) error {
	for _, port := range []string{rows.Field(edgeFromPort), rows.Field(edgeToPort)} {
		if port == "" || portName().MatchString(port) {
			continue
		}
		if _, err := rows.Int("port", port, 0, int(fabric.NoPort)-1); err != nil {
			return err
		}
	}

	kind := strings.ToLower(rows.Field(edgeType))
	if kind != "" && kind != "directed" && kind != "undirected" {
		return rows.Errorf("the type of a link is Directed or Undirected, not %.40q", rows.Field(edgeType))
	}

	attributes := map[string]string{
		"sourceport": rows.Field(edgeFromPort),
		"targetport": rows.Field(edgeToPort),
		"latency":    rows.Field(edgeLatency),
		"width":      rows.Field(edgeWidth),
		"weight":     rows.Field(edgeWeight),
	}
	return s.connectNames(rows.Field(edgeFrom), rows.Field(edgeTo), kind == "directed", attributes, rows.Number())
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
