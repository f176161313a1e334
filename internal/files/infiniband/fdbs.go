package infiniband

import (
	"io"

	"github.com/boomgate/boomgate/internal/textio"
)

// fdbsHeading matches OpenSM's heading, and the longer one of ibdiagnet.
func fdbsHeading(line []byte) (guid, bool) {
	s := scan{rest: line}
	s.take("osm_ucast_mgr_")
	s.need("dump_ucast_routes : switch")
	id := s.guid()
	return id, !s.failed
}

// readFDBs reads opensm.fdbs or ibdiagnet.fdbs.
func (t *tables) readFDBs(name string, r io.Reader) error {
	lines := newLines(name, r)
	var sw *station
	lines.Skim(func(ahead []byte) (size, rows int) {
		if sw == nil {
			return 0, 0
		}
		return t.skim(ahead, fdbsRows, 0, maxLID, maxPort)
	})
	for lines.Next() {
		line := lines.Bytes()
		var err error
		if isRow(line) && sw != nil {
			err = t.readFDBRow(lines)
		} else if id, ok := fdbsHeading(line); ok {
			if err = t.endFDB(lines, name, sw); err == nil {
				sw, err = t.findSwitch(lines, id)
			}
		} else if s := (scan{rest: line}); s.take("plft_num :") {
			if s.decimal() != 0 {
				err = lines.Errorf("the switch has several private forwarding tables, and the file does not say which packets use which")
			}
		} else if isRow(line) || sw != nil && !startsWith(line, "lid : port") {
			err = unexpected(lines, "a row under a switch's heading")
		}
		if err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return t.endFDB(lines, name, sw)
}

func isRow(line []byte) bool { return len(line) > 2 && line[0] == '0' && line[1]|0x20 == 'x' }

func (t *tables) readFDBRow(lines *textio.Lines) error {
	s := scan{rest: lines.Bytes()[2:]}
	lid, port := int(s.digits(16, 7)), noRoute
	s.need(":")
	s.blanks()
	if before := len(s.rest); before > 0 && s.rest[0] <= '9' {
		port = int(s.digits(10, 9))
		// Ports are padded to three digits, so a shorter one at the end has lost some.
		s.failed = s.failed || len(s.rest) == 0 && before < 3 || len(s.rest) > 0 && !isBlank(s.rest[0]) && s.rest[0] != ':'
	} else {
		s.need("unreachable")
	}
	if s.failed {
		return unexpected(lines, "a LID with its port")
	}
	return t.set(lines, lid, port)
}

// endFDB demands a row for every LID in use, as there is no footer to show a cut.
func (t *tables) endFDB(lines *textio.Lines, name string, sw *station) error {
	if sw == nil {
		return nil
	}
	for lid, port := range t.block[:t.width] {
		if port == untold && t.owners[lid] != nil {
			return lines.Errorf("the table of %v ends without a row for LID %#04x, which is in use in %s; the file is cut off or damaged, or older than the topology", sw, lid, t.file)
		}
	}
	return t.commit(name, FDBs, sw, 0, t.top)
}
