package infiniband

import (
	"io"
	"math/bits"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// dropLane is VL 15, which is kept for management: data mapped to it is discarded.
const dropLane = 15

// maxLaneRows allows over 25,000 switches of 65 ports.
const maxLaneRows = 1 << 27

// laneSet is the lane for each SL.
type laneSet [limits.Levels]fabric.Lane

// laneBits has a bit for each of some lanes.
type laneBits uint16

// drops reports whether dropLane is among them.
func (b laneBits) drops() bool { return b>>dropLane != 0 }

// data is those that carry data.
func (b laneBits) data() uint16 { return uint16(b) &^ (1 << dropLane) }

// levelMatters reports whether packets on different SLs may fare differently.
func (b laneBits) levelMatters() bool { return bits.OnesCount16(b.data()) > 1 || b.drops() }

func (set *laneSet) bits() laneBits {
	var lanes laneBits
	for _, lane := range set {
		lanes |= 1 << lane
	}
	return lanes
}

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
	distinct map[laneSet]*laneSet // most rows are alike, so each is kept once
	size     int                  // the room for rows, over all stations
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
	s.separator()
	s.need("base lid")
	return id, !s.failed
}

// packedLaneRow matches ibdiagnet's "0xGUID IN OUT" and eight bytes, a digit for each SL.
func packedLaneRow(line []byte) (laneRow, bool) {
	var row laneRow
	s := scan{rest: line}
	s.need("0x")
	row.id = s.guid()
	s.separator()
	row.in = s.decimal()
	s.separator()
	row.out = s.decimal()
	for level := 0; level < limits.Levels && !s.failed; level += 2 {
		s.separator()
		s.take("0x")
		before := len(s.rest)
		pair := s.digits(16, 2)
		s.require(before-len(s.rest) == 2)
		row.lanes[level] = fabric.Lane(pair >> 4)
		row.lanes[level+1] = fabric.Lane(pair & 0xf)
	}
	return row, s.done()
}

// plainLaneRow matches OpenSM's "IN OUT : v0 … v15".
func plainLaneRow(line []byte) (laneRow, bool) {
	var row laneRow
	s := scan{rest: line}
	row.in = s.decimal()
	s.separator()
	row.out = s.decimal()
	s.separator()
	s.need(":")
	for level := range row.lanes {
		s.separator()
		lane := s.decimal()
		s.require(lane <= dropLane)
		row.lanes[level] = fabric.Lane(lane)
	}
	return row, s.done()
}

// read takes OpenSM's rows under a heading for each port, and ibdiagnet's rows that name their node.
func (m *laneMaps) read(name string, r io.Reader) error {
	m.file = name
	lines := newLines(name, r)
	var current *station // from the last heading
	for lines.Next() {
		line := lines.Bytes()
		var err error
		if row, ok := plainLaneRow(line); ok && current != nil {
			err = m.add(lines, current, row)
		} else if id, ok := portHeading(line); ok {
			current, err = m.startPort(lines, id)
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

// startPort takes a heading of OpenSM's dump, which always has the hosts too.
func (m *laneMaps) startPort(lines *textio.Lines, id guid) (*station, error) {
	s := m.byPort[id]
	if s == nil {
		return nil, m.notInTopology(lines, "port", id)
	}
	m.listsHosts = true
	return s, nil
}

// addByNode gives a row to a switch, or to those ports of an adapter that it is about.
func (m *laneMaps) addByNode(lines *textio.Lines, row laneRow) error {
	stations := m.byNode[row.id]
	if port := m.byPort[row.id]; stations == nil && port != nil {
		stations = []*station{port}
	}
	if stations == nil && m.namesNodes() {
		return m.notInTopology(lines, "node", row.id)
	}

	for _, s := range stations {
		isHost := s.typ != switchNode
		isForOtherPort := row.out != 0 && s.far(row.out).at == nil
		if isHost && isForOtherPort {
			continue
		}
		if isHost && m.namesNodes() {
			m.listsHosts = true
		}
		if err := m.add(lines, s, row); err != nil {
			return err
		}
	}
	return nil
}

// add records a row of a station, which must agree with any earlier one.
func (m *laneMaps) add(lines *textio.Lines, s *station, row laneRow) error {
	size := 1
	at := 0
	if s.typ == switchNode {
		ports := len(s.cables)
		if row.in >= ports || row.out >= ports {
			return nil // no cable is there
		}
		size = ports * ports
		at = row.in*ports + row.out
	}
	if m.of[s] == nil {
		m.size += size
		if m.size > maxLaneRows {
			return lines.Errorf("more SL-to-VL rows than the limit of %d", maxLaneRows)
		}
		m.of[s] = make([]*laneSet, size)
	}

	lanes := m.distinct[row.lanes]
	if lanes == nil {
		lanes = new(row.lanes)
		m.distinct[row.lanes] = lanes
	}
	rows := m.of[s]
	if rows[at] != nil && rows[at] != lanes {
		return lines.Errorf("%v has another map from port %d to port %d in an earlier row; "+
			"the SL-to-VL maps contradict each other", s, row.in, row.out)
	}
	rows[at] = lanes
	return nil
}

// lanesInReach checks that every host and every way through a switch has its row,
// and gives the lanes in those rows. Port 0 sends only if switchLIDs is set.
func (m *laneMaps) lanesInReach(switchLIDs bool) (laneBits, error) {
	inReach := map[*laneSet]bool{}
	for _, sw := range m.switches {
		if err := m.markWaysThrough(sw, switchLIDs, inReach); err != nil {
			return 0, err
		}
	}
	for _, host := range m.hosts {
		if rows := m.of[host]; rows != nil {
			inReach[rows[0]] = true
		} else if m.listsHosts {
			return 0, textio.Errorf(m.file, 0, "%v has no row; the file is cut off, or older than %s",
				host, m.directory.file)
		}
	}

	var lanes laneBits
	for set := range inReach {
		lanes |= set.bits()
	}
	return lanes, nil
}

func (m *laneMaps) markWaysThrough(sw *station, switchLIDs bool, inReach map[*laneSet]bool) error {
	rows := m.of[sw]
	for in, from := range sw.cables {
		sends := from.at != nil || in == 0 && switchLIDs
		if !sends {
			continue
		}
		for out, to := range sw.cables {
			if out == in || to.at == nil {
				continue
			}
			at := in*len(sw.cables) + out
			if rows == nil || rows[at] == nil {
				return textio.Errorf(m.file, 0, "%v has no row from port %d to port %d; "+
					"the file is cut off, or older than %s", sw, in, out, m.directory.file)
			}
			inReach[rows[at]] = true
		}
	}
	return nil
}
