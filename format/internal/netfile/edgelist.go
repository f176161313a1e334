package netfile

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

var edgeColumns = []textio.Column{
	{Names: []string{"from", "source", "src"}},
	{Names: []string{"to", "target", "dst", "dest", "destination"}},
	{Names: []string{"from_port", "source_port", "src_port"}, Optional: true},
	{Names: []string{"to_port", "target_port", "dst_port"}, Optional: true},
	{Names: []string{"latency"}, Optional: true},
	{Names: []string{"width"}, Optional: true},
	{Names: []string{"weight", "label", "id"}, Optional: true},
}

// bareEdge is two names, perhaps with an arrow between them, and perhaps
// followed by the weight or the attributes that NetworkX writes.
var bareEdge = regexp.MustCompile(`^([^\s,;]+?)(?:\s*(->|<->|--)\s*|[\s,;]+)([^\s,;]+)(?:[\s,;]+([\d.]+|\{.*\}))?[\s,;]*(?:\s#.*)?$`)

// setting matches a word of YAML, INI, JSON or a program, which would pass for a router's name.
var setting = regexp.MustCompile(`=|[:{}]$|^[-{}:]$`)

func hasEdgeHeader(head []byte) bool { return textio.HasHeader(head, edgeColumns...) }

// IsEdgeList reports whether head, the start of a file, has an edge list's
// header or starts with bare edges.
func IsEdgeList(head []byte) bool {
	if hasEdgeHeader(head) {
		return true
	}
	lines, edges := textio.NewLines("", bytes.NewReader(head)), 0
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
	s, read := newSketch(name, r), readBareEdges
	if hasEdgeHeader(text[:min(len(text), textio.HeadSize)]) {
		read = readEdgeRows
	}
	if err := read(s, textio.Again(r, text)); err != nil {
		return nil, err
	}
	s.pairUp(true)
	return s.fabric()
}

func readBareEdges(s *sketch, r io.Reader) error {
	lines := textio.NewLines(s.file, r)
	for lines.Next() {
		m := bareEdge.FindStringSubmatch(lines.Text())
		// In "1 - 2" the dash would be a router, and the 2 a weight.
		if m == nil || strings.Trim(m[3], "-<>=:|→←↔–—") == "" || strings.HasPrefix(m[3], ">") || setting.MatchString(m[1]) || setting.MatchString(m[3]) {
			return lines.Errorf("%.60q is not a link: write two names, as in \"a b\", or \"a -> b\" for one direction", lines.Text())
		}
		if m[4] != "" && m[4] != "{}" {
			lines.Notef("has more than two names on a line; what follows them is taken for a weight, and set aside")
		}
		if err := s.connectNames(m[1], m[3], m[2] == "->", nil, lines.Number()); err != nil {
			return err
		}
	}
	return lines.Err()
}

func readEdgeRows(s *sketch, r io.Reader) error {
	rows := textio.NewRows(s.file, r, edgeColumns...)
	rows.Known = func(word string) bool { _, isNode := s.index[word]; return isNode || textio.IsCount(word) }
	for rows.Next() {
		for _, port := range []string{rows.Field(2), rows.Field(3)} {
			if _, err := rows.Int("port", port, 0, int(fabric.NoPort)-1); port != "" && err != nil {
				return err
			}
		}
		attributes := map[string]string{"sourceport": rows.Field(2), "targetport": rows.Field(3), "latency": rows.Field(4), "width": rows.Field(5)}
		if err := s.connectNames(rows.Field(0), rows.Field(1), false, attributes, rows.Number()); err != nil {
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
