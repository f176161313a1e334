package infiniband

import (
	"io"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// dropLane is VL 15, which is kept for management: data mapped to it is discarded.
const dropLane = 15

// maxLaneRows allows over 25,000 switches of 65 ports.
const maxLaneRows = 1 << 27

// laneSet is the lane for each SL.
type laneSet [route.Levels]fabric.Lane

// laneRow is a row of an SL-to-VL map.
type laneRow struct {
	id      guid
	in, out int
	lanes   laneSet
}

// laneMaps holds the SL-to-VL maps of all files.
type laneMaps struct {
	*directory
	file string
	// of has a host port's one row, or a switch's rows by in×len(cables)+out. Nil is no row.
	of       map[*station][]*laneSet
	distinct map[laneSet]*laneSet
	size     int
	// listsHosts is false for a file that has only switches, as ibdiagnet may write.
	listsHosts bool
}

// portHeading matches OpenSM's `Switch 0x…, base LID 2, "name"`.
func portHeading(line []byte) (guid, bool) {
	s := scan{rest: line}
	if !s.take("switch") && !s.take("channel adapter") && !s.take("router") {
		return 0, false
	}
	s.need("0x")
	id := s.guid()
	s.gap()
	s.need("base lid")
	return id, !s.failed
}

// packedLaneRow matches ibdiagnet's "0xGUID IN OUT" and eight bytes, a digit for each SL.
func packedLaneRow(line []byte) (row laneRow, ok bool) {
	s := scan{rest: line}
	s.need("0x")
	row.id = s.guid()
	s.gap()
	row.in = s.decimal()
	s.gap()
	row.out = s.decimal()
	for level := 0; level < route.Levels && !s.failed; level += 2 {
		s.gap()
		s.take("0x")
		before := len(s.rest)
		pair := s.digits(16, 2)
		s.failed = s.failed || before-len(s.rest) != 2
		row.lanes[level] = fabric.Lane(pair >> 4)
		row.lanes[level+1] = fabric.Lane(pair & 15)
	}
	return row, s.done()
}

// plainLaneRow matches OpenSM's "IN OUT : v0 … v15".
func plainLaneRow(line []byte) (row laneRow, ok bool) {
	s := scan{rest: line}
	row.in = s.decimal()
	s.gap()
	row.out = s.decimal()
	s.gap()
	s.need(":")
	for level := range row.lanes {
		s.gap()
		lane := s.decimal()
		s.failed = s.failed || lane > dropLane
		row.lanes[level] = fabric.Lane(lane)
	}
	return row, s.done()
}

func (m *laneMaps) read(name string, r io.Reader) error {
	m.file = name
	lines := newLines(name, r)
	var current *station
	for lines.Next() {
		line := lines.Bytes()
		var err error
		if row, ok := plainLaneRow(line); ok && current != nil {
			err = m.add(lines, current, row)
		} else if id, ok := portHeading(line); ok {
			current, m.listsHosts = m.byPort[id], true
			if current == nil {
				err = m.stranger(lines, "port", id)
			}
		} else if row, ok := packedLaneRow(line); ok {
			err = m.addByNode(lines, row)
		} else if len(m.of) > 0 || current != nil || isRow(line) {
			err = unexpected(lines, "two ports and a VL from 0 to 15 for each of the 16 SLs")
		}
		if err != nil {
			return err
		}
	}
	return lines.Err()
}

func (m *laneMaps) addByNode(lines *textio.Lines, row laneRow) error {
	stations := m.byNode[row.id]
	if port := m.byPort[row.id]; stations == nil && port != nil {
		stations = []*station{port}
	}
	if stations == nil && m.namesNodes() {
		return m.stranger(lines, "node", row.id)
	}
	for _, s := range stations {
		if s.typ == switchNode || row.out == 0 || s.far(row.out).at != nil {
			m.listsHosts = m.listsHosts || s.typ != switchNode && m.namesNodes()
			if err := m.add(lines, s, row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *laneMaps) add(lines *textio.Lines, s *station, row laneRow) error {
	size, at := 1, 0
	if ports := len(s.cables); s.typ == switchNode {
		if row.in >= ports || row.out >= ports {
			return nil // no cable is there
		}
		size, at = ports*ports, row.in*ports+row.out
	}
	if m.of[s] == nil {
		m.size += size
		if m.size > maxLaneRows {
			return lines.Errorf("more SL-to-VL rows than the limit of %d", maxLaneRows)
		}
		m.of[s] = make([]*laneSet, size)
	}
	if m.distinct[row.lanes] == nil {
		m.distinct[row.lanes] = new(row.lanes)
	}
	slot := &m.of[s][at]
	lanes := m.distinct[row.lanes]
	if *slot != nil && *slot != lanes {
		return lines.Errorf("%v has another map from port %d to port %d in an earlier row; the SL-to-VL maps contradict each other", s, row.in, row.out)
	}
	*slot = lanes
	return nil
}

// lanesInReach checks that every way through a switch has its row, and gives a
// bit for each lane in those rows. Port 0 sends only if internal is set.
func (m *laneMaps) lanesInReach(internal bool) (lanes uint16, err error) {
	seen := map[*laneSet]bool{}
	for _, sw := range m.switches {
		rows, ports := m.of[sw], len(sw.cables)
		for at := range ports * ports {
			in, out := at/ports, at%ports
			if in == out || sw.cables[out].at == nil || sw.cables[in].at == nil && (in != 0 || !internal) {
				continue
			}
			if rows == nil || rows[at] == nil {
				return 0, textio.Errorf(m.file, 0, "%v has no row from port %d to port %d; the file is cut off, or older than %s", sw, in, out, m.directory.file)
			}
			seen[rows[at]] = true
		}
	}
	for _, host := range m.hosts {
		if rows := m.of[host]; rows != nil {
			seen[rows[0]] = true
		} else if m.listsHosts {
			return 0, textio.Errorf(m.file, 0, "%v has no row; the file is cut off, or older than %s", host, m.directory.file)
		}
	}
	for set := range seen {
		lanes |= set.bits()
	}
	return lanes, nil
}

func (set *laneSet) bits() (lanes uint16) {
	for _, lane := range set {
		lanes |= 1 << lane
	}
	return lanes
}
