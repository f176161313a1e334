package infiniband

import (
	"fmt"
	"io"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// maxPathLevels allows them as much memory as the unicast entries, which take two bytes each.
const maxPathLevels = 2 * maxEntries

// pathLevels holds the SL on which each source sends to each LID.
type pathLevels struct {
	*directory
	width int // one more than the highest LID that a port can own
	file  string
	// rows hold one more than the SL, by LID, and 0 where there is no row.
	rows map[guid][]uint8
	used uint16 // a bit for each SL
	// unclear says why the rows cannot be given to ports, if they cannot.
	unclear Gap
}

type pathLevel struct {
	source     guid
	lid, level int
}

// pathLevelRow matches "0xGUID LID SL", as ibdiagnet writes it and ibdmchk reads it.
func pathLevelRow(line []byte) (pathLevel, bool) {
	var row pathLevel
	s := scan{rest: line}
	s.need("0x")
	row.source = s.guid()
	s.separator()
	row.lid = s.decimal()
	s.separator()
	row.level = s.decimal()
	return row, s.done()
}

// pathRecord matches "0xLID : SL : …" in opensm-path-records.dump. Where there is no path, the level is unstated.
func pathRecord(line []byte, source guid) (pathLevel, bool) {
	s := scan{rest: line}
	row := pathLevel{source: source, lid: s.hex(), level: unstated}
	s.need(":")
	if s.take("unreachable") {
		return row, true
	}
	row.level = s.decimal()
	return row, !s.failed
}

// read takes rows that name their source, and also opensm-path-records.dump, which has a heading for each.
func (p *pathLevels) read(name string, r io.Reader) error {
	p.file = name
	lines := newLines(name, r)
	var source guid // from the last heading
	pastTitle := false
	for lines.Next() {
		line := lines.Bytes()
		row, ok := pathLevelRow(line)
		if !ok && source != 0 && isRow(line) {
			row, ok = pathRecord(line, source)
		}

		if ok && row.level == unstated {
			continue
		}
		if ok {
			if err := p.add(lines, row); err != nil {
				return err
			}
			pastTitle = true
		} else if id, isHeading := portHeading(line); isHeading {
			source = id
		} else if pastTitle || isRow(line) {
			return unexpected(lines, "a source GUID, a LID and an SL")
		}
	}
	return lines.Err()
}

func (p *pathLevels) add(lines *textio.Lines, row pathLevel) error {
	if row.level >= limits.Levels || row.lid > maxLID {
		return lines.Errorf("LID %d with SL %d is past the limits of %d and %d",
			row.lid, row.level, maxLID, limits.Levels-1)
	}
	p.used |= 1 << row.level

	levels := p.rows[row.source]
	if levels == nil {
		if err := p.addSource(lines, row.source); err != nil {
			return err
		}
		levels = p.rows[row.source]
	}
	if row.lid >= len(levels) {
		return nil // no port owns the LID, or the source is unclear
	}

	earlier := int(levels[row.lid]) - 1
	if earlier >= 0 && earlier != row.level {
		return p.weighSecondLevel(lines, row, earlier)
	}
	levels[row.lid] = uint8(row.level + 1)
	return nil
}

// addSource makes room for the rows of a new source, unless the topology cannot tell which that is.
func (p *pathLevels) addSource(lines *textio.Lines, source guid) error {
	isKnown := p.byNode[source] != nil || p.byPort[source] != nil
	switch {
	case !isKnown && p.namesNodes():
		return p.notInTopology(lines, "the source", source)
	case !isKnown:
		p.unclear = Gap{
			Missing: fmt.Sprintf("%s names its sources by node GUID, which %s does not give", p.file, p.directory.file),
			Supply:  "Add the output of plain ibnetdiscover, or opensm-subnet.lst.",
		}
		return nil
	case (len(p.rows)+1)*p.width > maxPathLevels:
		return lines.Errorf("more path SLs than the limit of %d", maxPathLevels)
	}
	p.rows[source] = make([]uint8, p.width)
	return nil
}

// weighSecondLevel is for a path with two SLs. That is a contradiction, unless the source may have several ports.
func (p *pathLevels) weighSecondLevel(lines *textio.Lines, row pathLevel, earlier int) error {
	isOnePort := p.namesNodes() && len(p.byNode[row.source]) < 2
	if isOnePort {
		return lines.Errorf("%v sends to LID %d on SL %d here, but on SL %d in an earlier row; "+
			"the path SLs contradict each other", row.source, row.lid, row.level, earlier)
	}
	if p.unclear.Missing == "" {
		p.unclear = Gap{
			Missing: fmt.Sprintf("%s gives node %v both SL %d and SL %d for LID %d, "+
				"and does not say which of its ports uses which", p.file, row.source, earlier, row.level, row.lid),
			Supply: "Write the source's port GUID in each row of the path SLs, in place of its node GUID.",
		}
	}
	return nil
}

// from gives the SLs of one source. It prefers rows for the port to those for its node.
func (p *pathLevels) from(s *station) []uint8 {
	if levels := p.rows[s.guidOfPort()]; levels != nil {
		return levels
	}
	return p.rows[s.nodeGUID]
}

// sharesRows reports whether s has the rows of a node with other ports.
func (p *pathLevels) sharesRows(s *station) bool {
	return len(p.byNode[s.nodeGUID]) > 1 && p.rows[s.id] == nil && p.rows[s.nodeGUID] != nil
}
