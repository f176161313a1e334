package infiniband

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

const (
	lastMulticastLID = 0xfffe
	// maxGroupEntries bounds the memory: it allows 1,000 groups on each of 4,000 switches.
	maxGroupEntries = 1 << 22
)

func isMulticastLID(lid int) bool { return maxLID < lid && lid <= lastMulticastLID }

// groups holds the multicast tables of all files.
type groups struct {
	*directory
	file    string
	of      map[*station]map[int][]fabric.Port // by multicast LID
	entries int
	// last is the switch at the end of the file, whose last row a cut may have shortened.
	last     *station
	headings int
	headed   map[*station]bool
	// skipsFirst is that of any heading. stopsInFirst says that a file stops within its first table, without a newline.
	skipsFirst, stopsInFirst bool
	// footed has the switches whose tables are whole, as their footers show.
	footed map[*station]bool
}

// excuse counts switches that are newer than the dumps as listed, so that their absence is not taken for a cut.
func (g *groups) excuse(switches []*station) {
	for _, sw := range switches {
		if g.headings > 0 && !g.headed[sw] {
			g.headings++
		}
	}
}

// groupLayout is how a multicast table gives the ports of a group.
type groupLayout int

const (
	listedPorts groupLayout = iota // opensm.mcfdbs and ibdiagnet.mcfdbs: "0xC000 : 0x001  0x00B"
	markedPorts                    // dump_fts -M and ibroute -M: an x in each port's column
	maskedPorts                    // the same with -n: a mask in hex
)

type groupHeading struct {
	id     guid
	layout groupLayout
	// skipsFirst says that the dump was asked for a range that leaves out the first groups.
	skipsFirst bool
}

// multicastHeading matches "Switch 0xGUID", and "Multicast mlids … guid 0xGUID …".
func multicastHeading(line []byte) (groupHeading, bool) {
	s := scan{rest: line}
	if s.take("multicast mlids") && s.seek("guid") {
		s.need("0x")
		h := groupHeading{id: s.guid(), layout: markedPorts}
		h.skipsFirst = bytes.Contains(line, []byte("mlids [")) && !bytes.Contains(bytes.ToLower(line), []byte("[0xc000"))
		return h, !s.failed
	}
	s.need("switch")
	s.need("0x")
	h := groupHeading{id: s.guid(), layout: listedPorts}
	return h, s.done()
}

// multicastFooter matches "3 valid mlids dumped", and gives the count.
func multicastFooter(line []byte) (int, bool) {
	s := scan{rest: line}
	count := s.decimal()
	s.take("valid")
	s.need("mlids dumped")
	return count, !s.failed
}

// multicastReader reads one file of multicast tables.
type multicastReader struct {
	*groups
	lines  *textio.Lines
	sw     *station // nil between tables
	layout groupLayout
	rows   int // of the current table
}

func (g *groups) read(name string, r io.Reader) error {
	g.file = name
	if g.headed == nil {
		g.headed = map[*station]bool{}
		g.footed = map[*station]bool{}
	}
	m := &multicastReader{groups: g, lines: newLines(name, r)}
	for m.lines.Next() {
		if err := m.readLine(m.lines.Bytes()); err != nil {
			return err
		}
	}
	if err := m.lines.Err(); err != nil {
		return err
	}
	if m.awaitsFooter() {
		return m.lines.Errorf("the table of %v has no footer; the dump is cut off", m.sw)
	}
	g.stopsInFirst = m.sw != nil && g.headings == 1 && m.lines.Unterminated()
	return nil
}

// awaitsFooter reports whether a table is open in a layout that has footers.
func (m *multicastReader) awaitsFooter() bool { return m.sw != nil && m.layout != listedPorts }

func (m *multicastReader) readLine(line []byte) error {
	if isRow(line) && m.sw != nil {
		return m.readRow(line)
	}
	if h, ok := multicastHeading(line); ok {
		return m.startTable(h)
	}
	if count, ok := multicastFooter(line); ok {
		return m.endTable(count)
	}

	inListedTable := m.sw != nil && m.layout == listedPorts
	switch {
	case m.awaitsFooter() && startsWith(line, "mlid port mask"):
		m.layout = maskedPorts
	case startsWith(line, "lid : out port(s)"):
		if m.sw == nil || m.rows > 0 {
			return m.lines.Errorf("the column names do not follow a switch's heading; the lines are out of order")
		}
	case inListedTable || isRow(line) || startsWith(line, "unicast lids"):
		return unexpected(m.lines, "part of a multicast table")
	}
	return nil
}

func (m *multicastReader) startTable(h groupHeading) error {
	if m.awaitsFooter() {
		return m.badFooter()
	}
	sw, err := m.findSwitch(m.lines, h.id)
	if err != nil {
		return err
	}
	m.sw = sw
	m.layout = h.layout
	m.rows = 0
	m.last = sw
	m.skipsFirst = m.skipsFirst || h.skipsFirst
	m.headings++
	m.headed[sw] = true
	return nil
}

func (m *multicastReader) endTable(count int) error {
	if !m.awaitsFooter() || count != m.rows {
		return m.badFooter()
	}
	m.footed[m.sw] = true
	m.sw = nil
	return nil
}

func (m *multicastReader) badFooter() error {
	return m.lines.Errorf("the rows of the table above do not match its footer, or it has none; " +
		"the dump is cut off or damaged")
}

func (m *multicastReader) readRow(line []byte) error {
	s := scan{rest: line}
	lid := s.hex()
	s.require(isMulticastLID(lid))

	var ports []fabric.Port
	expected := "a multicast LID with its ports"
	switch m.layout {
	case listedPorts:
		ports = s.listedPorts()
	case markedPorts:
		ports = s.markedPorts(len(line))
	case maskedPorts:
		ports = s.maskedPorts(m.sw.ports)
		expected = "a multicast LID with a mask of all ports"
	}
	if s.failed {
		return unexpected(m.lines, expected)
	}

	m.rows++
	slices.Sort(ports)
	return m.add(lid, slices.Compact(ports))
}

func (s *scan) listedPorts() []fabric.Port {
	var ports []fabric.Port
	s.need(":")
	for !s.done() && !s.failed {
		// Ports are padded to three digits, so a shorter one at the end has lost some.
		s.require(len(s.rest) >= len("0x001"))
		port := s.hex()
		s.require(port <= maxPort && len(ports) <= maxPort)
		ports = append(ports, fabric.Port(port))
	}
	return ports
}

// markedPorts reads the rest of a line of that length. Each port takes two columns.
func (s *scan) markedPorts(length int) []fabric.Port {
	const columnOfPort0 = len("0xc000      ")
	var ports []fabric.Port
	for !s.done() && !s.failed {
		column := length - len(s.rest) - columnOfPort0
		port := column / 2
		s.need("x")
		s.require(column >= 0 && column%2 == 0 && port <= maxPort)
		ports = append(ports, fabric.Port(port))
	}
	return ports
}

// maskedPorts reads four hex digits for each 16 ports, the lowest ports first. They must reach the highest.
func (s *scan) maskedPorts(highest int) []fabric.Port {
	const mostBits = 256
	s.blanks()
	mask, err := hex.DecodeString(string(s.rest))
	bits := 8 * len(mask)
	s.require(err == nil && bits%16 == 0 && highest < bits && bits <= mostBits)
	if s.failed {
		return nil
	}

	var ports []fabric.Port
	for port := range bits {
		word := binary.BigEndian.Uint16(mask[port/16*2:])
		if word>>(port%16)&1 != 0 {
			ports = append(ports, fabric.Port(port))
		}
	}
	return ports
}

// add records a row of the current switch, which must agree with any earlier one.
func (m *multicastReader) add(lid int, ports []fabric.Port) error {
	earlier, known := m.of[m.sw][lid]
	switch {
	case known && !slices.Equal(earlier, ports):
		return m.lines.Errorf("%v copies %#04x to ports %v here, but to %v in an earlier row; "+
			"the multicast tables contradict each other", m.sw, lid, ports, earlier)
	case known || len(ports) == 0:
		return nil
	case m.entries == maxGroupEntries:
		return m.lines.Errorf("more multicast entries than the limit of %d", maxGroupEntries)
	}

	if m.of[m.sw] == nil {
		m.of[m.sw] = map[int][]fabric.Port{}
	}
	m.of[m.sw][lid] = ports
	m.entries++
	return nil
}
