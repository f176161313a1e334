package infiniband

import (
	"cmp"
	"fmt"
	"io"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// pathLevels holds the SL on which each source sends to each LID.
type pathLevels struct {
	*directory
	width int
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
func pathLevelRow(line []byte) (row pathLevel, ok bool) {
	s := scan{rest: line}
	s.need("0x")
	row.source = s.guid()
	s.gap()
	row.lid = s.decimal()
	s.gap()
	row.level = s.decimal()
	return row, s.done()
}

// read also takes opensm-path-records.dump, which has a heading for each source
// port and rows "0xLID : SL : …".
func (p *pathLevels) read(name string, r io.Reader) error {
	p.file = name
	lines := newLines(name, r)
	var source guid
	for started := false; lines.Next(); {
		line := lines.Bytes()
		row, ok := pathLevelRow(line)
		if !ok && source != 0 && isRow(line) {
			s := scan{rest: line}
			row = pathLevel{source: source, lid: s.hex()}
			s.need(":")
			if s.take("unreachable") {
				continue
			}
			row.level = s.decimal()
			ok = !s.failed
		}
		if ok {
			if err := p.add(lines, row); err != nil {
				return err
			}
		} else if id, ok := portHeading(line); ok {
			source = id
		} else if started || isRow(line) {
			return unexpected(lines, "a source GUID, a LID and an SL")
		}
		started = started || ok
	}
	return lines.Err()
}

func (p *pathLevels) add(lines *textio.Lines, row pathLevel) error {
	if row.level >= route.Levels || row.lid > maxLID {
		return lines.Errorf("LID %d with SL %d is past the limits of %d and %d", row.lid, row.level, maxLID, route.Levels-1)
	}
	p.used |= 1 << row.level
	levels := p.rows[row.source]
	if levels == nil {
		switch {
		case p.byNode[row.source] != nil || p.byPort[row.source] != nil:
		case p.namesNodes():
			return p.stranger(lines, "the source", row.source)
		default:
			p.unclear = Gap{Missing: fmt.Sprintf("%s names its sources by node GUID, which %s does not give", p.file, p.directory.file),
				Supply: "Add the output of plain ibnetdiscover, or opensm-subnet.lst."}
			return nil
		}
		if (len(p.rows)+1)*p.width > 2*maxEntries {
			return lines.Errorf("more path SLs than the limit of %d", 2*maxEntries)
		}
		levels = make([]uint8, p.width)
		p.rows[row.source] = levels
	}
	if row.lid >= p.width {
		return nil
	}
	switch earlier := int(levels[row.lid]) - 1; {
	case earlier < 0 || earlier == row.level:
		levels[row.lid] = uint8(row.level + 1)
	case len(p.byNode[row.source]) < 2 && p.namesNodes():
		return lines.Errorf("%v sends to LID %d on SL %d here, but on SL %d in an earlier row; the path SLs contradict each other", row.source, row.lid, row.level, earlier)
	case p.unclear.Missing == "":
		p.unclear = Gap{Missing: fmt.Sprintf("%s gives node %v both SL %d and SL %d for LID %d, and does not say which of its ports uses which", p.file, row.source, earlier, row.level, row.lid),
			Supply: "Write the source's port GUID in each row of the path SLs, in place of its node GUID."}
	}
	return nil
}

// from prefers rows for the port to those for its node.
func (p *pathLevels) from(s *station) []uint8 {
	if levels := p.rows[cmp.Or(s.portGUID, s.id)]; levels != nil {
		return levels
	}
	return p.rows[s.nodeGUID]
}

// sharesRows reports whether s has the rows of a node with other ports.
func (p *pathLevels) sharesRows(s *station) bool {
	return len(p.byNode[s.nodeGUID]) > 1 && p.rows[s.id] == nil && p.rows[s.nodeGUID] != nil
}
