package infiniband

import (
	"cmp"
	"io"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
)

// lidsPerBlock is how many entries a switch hands out at a time. dump_fts and ibroute 44
// have a fault: they leave out the highest LID when it starts a block.
const lidsPerBlock = 64

// heading is the line "Unicast lids …" above the table of one switch.
type heading struct {
	kind      Kind
	id        guid
	low, high int // the range of LIDs that the table speaks for
}

// unicastHeading matches such a line, whose details show which program wrote it.
func unicastHeading(line []byte) (heading, bool) {
	s := scan{rest: line}
	h := heading{high: maxLID}
	if !s.take("unicast lids") {
		return h, false
	}

	hasRange := s.take("[")
	if hasRange {
		h.low = s.number()
		s.need("-")
		h.high = s.number()
		s.need("]")
	}
	hasPath := s.take("of switch dr path")
	s.needAhead("guid 0x")
	h.id = s.guid()

	switch {
	case !hasRange:
		h.kind = Loadable
	case hasPath:
		h.kind = DumpFTs
	case s.take("('"):
		h.kind = OpenSMTables
	default:
		h.kind = IBRoute
	}
	return h, !s.failed
}

// unicastReader reads opensm-lfts.dump, the output of dump_fts and ibroute, and
// the least that OpenSM's file engine loads. They differ only in ornament.
type unicastReader struct {
	*tables
	lines *textio.Lines
	name  string
	// isDump tells what OpenSM wrote of a subnet, where a stale LID is a contradiction,
	// from the same layout as a file to load. Only the name shows it.
	isDump bool

	heading
	sw *station // nil between tables
	// unknownSwitch is the complaint about a table for a switch that is not there. It is due only if that has rows.
	unknownSwitch error
	// fromSwitch is set by the column titles or the footer of dump_fts and ibroute.
	fromSwitch bool

	// lacksTop has the highest LID of each table that may have lost it at the start of a block.
	lacksTop map[*station]int
	// topSeen says that some table has such a row, which shows that this file is free of the fault.
	topSeen bool

	load   loadCheck
	headed map[*station]bool
}

func (t *tables) readUnicast(name string, r io.Reader) error {
	u := &unicastReader{
		tables:   t,
		lines:    newLines(name, r),
		name:     name,
		isDump:   nameHas(name, "lfts.dump"),
		lacksTop: map[*station]int{},
		headed:   map[*station]bool{},
	}
	u.lines.Skim(func(ahead []byte) (size, rows int) {
		if u.sw == nil || u.kind == Loadable {
			return 0, 0
		}
		return t.skim(ahead, notedRows, u.low, u.high, cmp.Or(u.sw.ports, maxPort))
	})

	for u.lines.Next() {
		if err := u.readLine(u.lines.Bytes()); err != nil {
			return err
		}
	}
	if err := u.lines.Err(); err != nil {
		return err
	}
	if err := u.endWithoutFooter(); err != nil {
		return err
	}
	u.finishLoadCheck()
	return u.settleTops()
}

// settleTops decides what it means that tables lack the row for their highest LID.
func (u *unicastReader) settleTops() error {
	if len(u.lacksTop) > 0 && !u.topSeen {
		u.topDropped = u.name
		return nil
	}
	// The file is free of the fault, so those switches have no route.
	for _, sw := range u.switches {
		top, ok := u.lacksTop[sw]
		if !ok {
			continue
		}
		if err := u.commit(u.name, u.kind, sw, top, top); err != nil {
			return err
		}
	}
	return nil
}

// mayBeEdited reports whether the current table is in the layout of OpenSM's dump, but under another file name.
// It is then taken for one that is to be loaded.
func (u *unicastReader) mayBeEdited() bool { return u.kind == OpenSMTables && !u.isDump }

func (u *unicastReader) readLine(line []byte) error {
	switch {
	case isRow(line) && u.sw != nil:
		return u.readRow(line)
	case isRow(line) && u.unknownSwitch != nil:
		return u.unknownSwitch
	}
	if h, ok := unicastHeading(line); ok {
		return u.startTable(h, line)
	}

	// A footer is "12 lids dumped", with "valid" in it if the table came from a switch.
	s := scan{rest: line}
	count := s.decimal()
	if s.take("valid") || startsWith(line, "lid out") {
		u.fromSwitch = true
	}
	s.need("lids dumped")
	if !s.failed {
		return u.readFooter(count)
	}

	switch {
	case isRow(line) || startsWith(line, "unicast", "multicast mlids"):
		return u.outsideTable()
	case u.sw == nil || startsWith(line, "lid out", "port info") || isWarning(line):
		return nil
	}
	return unexpected(u.lines, "a LID in hex with 0x and its port")
}

func (u *unicastReader) outsideTable() error {
	return unexpected(u.lines, "part of a unicast table with a whole heading")
}

func (u *unicastReader) startTable(h heading, line []byte) error {
	if err := u.endWithoutFooter(); err != nil {
		return err
	}
	u.heading = h
	u.fromSwitch = false
	u.sw, u.unknownSwitch = u.findSwitch(u.lines, h.id)
	if u.sw != nil {
		u.checkHeading(line)
	} else if !u.mayBeEdited() {
		return u.unknownSwitch
	}
	return nil
}

// readRow reads "0x0004 011", and any note on the LID's owner.
func (u *unicastReader) readRow(line []byte) error {
	s := scan{rest: line[len("0x"):]}
	lid := s.hexDigits()
	s.separator()
	port := s.decimalDigits()
	note := s.rest
	if s.failed || !s.atEndOr(" \t#:;,") {
		return unexpected(u.lines, "a LID in hex with its port in decimal")
	}
	if u.kind != Loadable && (lid < u.low || lid > u.high) {
		return u.lines.Errorf("LID %#04x is outside the range in its table's heading; the dump is damaged", lid)
	}

	named := u.byPort[ownerIn(note)]
	present := u.presentLID(lid, named)
	hasMoved := present != lid
	u.checkRow(line, port, hasMoved)
	if hasMoved {
		u.moved = u.name
	}
	if u.isSecondEntryOf(named, present) {
		return u.lines.Errorf("%v has several entries, but %s states no LMC; give it with %s", named, u.file, option.LMC)
	}

	if err := u.set(u.lines, present, port); err != nil {
		return err
	}
	if hasMoved || u.kind == Loadable {
		return nil
	}
	return u.checkOwner(u.lines, u.name, lid, note)
}

// isSecondEntryOf reports whether, in a file to load, two entries of a port fall together for lack of its LMC.
func (u *unicastReader) isSecondEntryOf(named *station, lid int) bool {
	return u.kind == Loadable && named != nil && named.lacksLMC() && lid <= maxLID && u.block[lid] != untold
}

// presentLID does as OpenSM does with a file to load: an entry that names a port moves to that port's present LID.
func (u *unicastReader) presentLID(lid int, named *station) int {
	if named == nil || named.lid == 0 {
		return lid
	}
	// In a dump's layout, such a row shows the port's LMC, and not that the port has moved.
	showsLMC := named.mayOwn(lid) && u.owners[lid] == nil
	if u.kind == Loadable || u.mayBeEdited() && !showsLMC {
		lids := 1 << max(named.lmc, 0)
		return named.lid + lid%lids
	}
	return lid
}

func (u *unicastReader) readFooter(count int) error {
	if u.sw == nil && u.unknownSwitch != nil {
		u.lines.Notef("has an empty table for a switch that the topology lacks")
		return nil
	}
	if u.sw == nil {
		return u.outsideTable()
	}

	// OpenSM's footer is the highest LID; the others count rows.
	fitsOpenSM := !u.fromSwitch && (count == u.high || u.kind == Loadable)
	if count != u.rows && !fitsOpenSM {
		return u.lines.Errorf("the footer says %d, but the table of %v has %d rows up to LID %d; the dump is damaged",
			count, u.sw, u.rows, u.top)
	}

	if u.fromSwitch && u.high%lidsPerBlock == 0 {
		if u.top == u.high {
			u.topSeen = true
		} else {
			u.lacksTop[u.sw] = u.high
			u.high--
		}
	}
	return u.endTable()
}

// endWithoutFooter ends any table that is open, which only one to load may be.
func (u *unicastReader) endWithoutFooter() error {
	switch {
	case u.sw == nil:
		return nil
	case u.kind == Loadable:
		return u.endTable()
	}
	return u.lines.Errorf("the table of %v stops at LID %#04x without its footer; "+
		"the dump is cut off or damaged, so take it again", u.sw, cmp.Or(u.top, u.low))
}

func (u *unicastReader) endTable() error {
	sw := u.sw
	u.sw = nil
	if u.mayBeEdited() {
		// OpenSM heeds no range when it loads a table: every LID without a row has no route.
		return u.commit(u.name, u.kind, sw, 0, maxLID)
	}
	return u.commit(u.name, u.kind, sw, u.low, u.high)
}
