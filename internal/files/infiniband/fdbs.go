package infiniband

import (
	"cmp"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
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

// fdbsReader reads opensm.fdbs or ibdiagnet.fdbs.
type fdbsReader struct {
	*tables
	lines *textio.Lines
	name  string
	sw    *station // nil above the first table

	// tops are the highest LIDs of the tables above.
	tops []int
	// short is the complaint about the first table that ends below a LID in use.
	short error
}

// shortFDBs is a file that is older than the topology, or else cut in each of its tables.
type shortFDBs struct {
	top       int
	complaint error
}

func (t *tables) readFDBs(name string, r io.Reader) error {
	f := &fdbsReader{tables: t, lines: newLines(name, r), name: name}
	t.rowStarts = fdbsRowStarts(t.width)
	f.lines.Skim(func(ahead []byte) (size, rows int) {
		if f.sw == nil {
			return 0, 0
		}
		return t.skimFDBs(ahead)
	})
	for f.lines.Next() {
		if err := f.readLine(f.lines.Bytes()); err != nil {
			return err
		}
	}
	if err := f.lines.Err(); err != nil {
		return err
	}
	if err := f.endTable(); err != nil {
		return err
	}
	return f.checkEnd()
}

// checkEnd refuses tables that end early, unless all do so at one LID, as those of a smaller subnet would.
func (f *fdbsReader) checkEnd() error {
	if len(f.tops) == 1 {
		f.mayBeCut = true
	}
	if f.short == nil {
		return nil
	}
	top := slices.Min(f.tops)
	if len(f.tops) == 1 || top != slices.Max(f.tops) {
		return f.short
	}
	if f.shortFDBs == nil || top < f.shortFDBs.top {
		f.shortFDBs = &shortFDBs{top: top, complaint: f.short}
	}
	return nil
}

func (f *fdbsReader) readLine(line []byte) error {
	if isRow(line) && f.sw != nil {
		return f.readRow(line)
	}
	if id, ok := fdbsHeading(line); ok {
		return f.startTable(id)
	}

	s := scan{rest: line}
	if s.take("plft_num :") {
		if s.decimal() == 0 {
			return nil
		}
		return f.lines.Errorf("the switch has several private forwarding tables, " +
			"and the file does not say which packets use which")
	}

	isTitle := f.sw == nil && !isRow(line)
	if isTitle || startsWith(line, "lid : port") {
		return nil
	}
	return unexpected(f.lines, "a row under a switch's heading")
}

// readRow reads "0x0004 : 011 : …" or "0x0004 : UNREACHABLE".
func (f *fdbsReader) readRow(line []byte) error {
	s := scan{rest: line[len("0x"):]}
	lid := s.hexDigits()
	s.need(":")

	port := noRoute
	s.blanks()
	if len(s.rest) > 0 && isDigit(s.rest[0]) {
		// Ports are padded to three digits, so a shorter one at the end has lost some.
		isShort := len(s.rest) < len("001")
		port = s.decimalDigits()
		s.require(s.atEndOr(" \t:"))
		s.require(!isShort || len(s.rest) > 0)
	} else {
		s.need("unreachable")
	}

	if s.failed {
		return unexpected(f.lines, "a LID with its port")
	}
	return f.set(f.lines, lid, port)
}

func (f *fdbsReader) startTable(id guid) error {
	if err := f.endTable(); err != nil {
		return err
	}
	var err error
	f.sw, err = f.findSwitch(f.lines, id)
	return err
}

// endTable demands a row for every LID in use, as there is no footer to show a cut.
func (f *fdbsReader) endTable() error {
	if f.sw == nil {
		return nil
	}
	top := f.top
	// With a row for each LID from 1 up, only those above need a look.
	isGapless := f.rows == top && f.block[0] == untold
	ports := f.takeBlock()
	first := 0
	if isGapless {
		first = top + 1
	}
	if err := f.checkRows(ports, first, top); err != nil {
		return err
	}
	if !isGapless {
		fillSpan(ports, span{high: top})
	}
	if ports[0] == untold {
		ports[0] = fabric.NoPort
	}

	f.tops = append(f.tops, top)
	f.commit(f.name, FDBs, f.sw, ports, span{high: top, stated: top})
	return f.ctx.Err()
}

// checkRows looks for a LID in use that has no row, from first on. One above the table's top may be new.
func (f *fdbsReader) checkRows(ports []fabric.Port, first, top int) error {
	for lid := first; lid < len(ports); lid++ {
		if ports[lid] != untold || f.owners[lid] == nil {
			continue
		}
		complaint := f.lines.Errorf("the table of %v ends without a row for LID %#04x, which is in use in %s; "+
			"the file is cut off or damaged, or older than the topology", f.sw, lid, f.file)
		if lid < top {
			return complaint
		}
		f.short = cmp.Or(f.short, complaint)
		break
	}
	return nil
}
