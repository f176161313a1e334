package infiniband

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
)

// unicastReader reads opensm-lfts.dump, the output of dump_fts and ibroute, and whatever else OpenSM's
// file engine loads. Only its end shows whether a file is a dump, so each is read as OpenSM would load
// it, and what would be wrong with it as a dump is kept for then.
type unicastReader struct {
	*tables
	lines *textio.Lines
	name  string

	// table is the one being read. It is nil above the first heading, and under one of an unknown switch.
	table *fileTable
	// unknownSwitch is the complaint about a table for a switch that is not there.
	// It is due only if that has rows, and the switch is not known to be gone.
	unknownSwitch error
	// ended are the tables above.
	ended []*fileTable
	// known has, by LID, the end of a row that has been checked, from after its port to its newline.
	known [][]byte

	origin
	load   loadCheck
	headed map[*station]bool
}

// fileTable is the table of one switch as one file has it.
type fileTable struct {
	heading
	sw    *station
	ports []fabric.Port // by LID
	top   int           // the highest LID with a row
	// fromSwitch is set by the column titles or the footer of dump_fts and ibroute.
	fromSwitch bool
	hasFooter  bool
}

func (t *tables) readUnicast(name string, r io.Reader) error {
	u := &unicastReader{
		tables: t,
		lines:  newLines(name, r),
		name:   name,
		known:  make([][]byte, t.width),
		origin: origin{namedAsDump: nameHas(name, "lfts.dump")},
		headed: map[*station]bool{},
	}
	u.lines.OnComment = func([]byte) { u.checkSkipped() }
	u.lines.Skim(u.skim)

	for u.lines.Next() {
		if err := u.readLine(u.lines.Bytes()); err != nil {
			return err
		}
	}
	if err := u.lines.Err(); err != nil {
		return err
	}
	if err := u.endTable(); err != nil {
		return err
	}
	if err := u.checkOrigin(); err != nil {
		return err
	}
	u.finishLoadCheck()
	return u.commitTables()
}

// skim takes the rows that can hold no surprise.
func (u *unicastReader) skim(ahead []byte) (size, rows int) {
	if u.table == nil || u.table.hasFooter {
		return 0, 0
	}
	known := u.known[:min(len(u.known), u.table.high+1)]
	return u.skimNoted(ahead, known, u.table.low, cmp.Or(u.table.sw.ports, maxPort))
}

func (u *unicastReader) readLine(line []byte) error {
	switch {
	case isRow(line) && u.table != nil:
		return u.readRow(line)
	case isRow(line) && u.unknownSwitch != nil && u.ignoresAbsent:
		return nil
	case isRow(line) && u.unknownSwitch != nil:
		return u.unknownSwitch
	}
	if h, ok := unicastHeading(line); ok {
		return u.startTable(h, line)
	}
	if startsWith(line, "0x", "unicast lids", "multicast mlids") {
		return u.outsideTable()
	}
	u.checkSkipped()

	// A footer is "12 lids dumped", with "valid" in it if the table came from a switch.
	s := scan{rest: line}
	count := s.decimal()
	isFromSwitch := s.take("valid") && !s.failed || startsWith(line, "lid out")
	if isFromSwitch && u.table != nil {
		u.table.fromSwitch = true
	}
	s.need("lids dumped")
	if !s.failed {
		u.readFooter(count)
		return nil
	}
	return u.skipLine(line)
}

func (u *unicastReader) outsideTable() error {
	return unexpected(u.lines, "part of a unicast table with a whole heading")
}

// skipLine passes over a line that is no heading, row or footer, as OpenSM does.
func (u *unicastReader) skipLine(line []byte) error {
	if u.lines.Unterminated() && isPartOfALine(line) {
		return u.partialLine()
	}
	isInTable := u.table != nil && !u.table.hasFooter
	if !isInTable || startsWith(line, "lid out", "port info") || isWarning(line) {
		return nil
	}

	u.isUnusual = true
	if ownerIn(line) != 0 {
		u.doubt(unexpected(u.lines, "a LID in hex with 0x and its port"))
	}
	u.lines.Notef("has lines among its rows that are passed over, as OpenSM's file engine does")
	return nil
}

func (u *unicastReader) startTable(h heading, line []byte) error {
	if err := u.endTable(); err != nil {
		return err
	}
	sw, err := u.findSwitch(u.lines, h.id)
	u.unknownSwitch = err
	if err != nil {
		if h.kind == OpenSMTables && !u.namedAsDump {
			return nil
		}
		return err
	}

	u.table = &fileTable{heading: h, sw: sw}
	u.checkHeading(line)
	return nil
}

// readRow reads "0x0004 011", and any note on the LID's owner.
func (u *unicastReader) readRow(line []byte) error {
	s := scan{rest: line[len("0x"):]}
	lid := s.hexDigits()
	s.separator()
	atPort := s.rest
	port := s.decimalDigits()
	note := s.rest
	if s.failed || !s.atEndOr(" \t#:;,") {
		return unexpected(u.lines, "a LID in hex with its port in decimal")
	}
	if lid > maxLID {
		return pastLastLID(u.lines, lid)
	}
	if err := u.weighRow(lid, len(atPort)-len(note), note); err != nil {
		return err
	}

	named := u.byPort[ownerIn(note)]
	present := u.presentLID(lid, named)
	hasMoved := present != lid
	u.checkRow(line, port, hasMoved)
	if u.isSecondEntryOf(named, present) {
		return u.lines.Errorf("%v has several entries, but %s states no LMC; give it with %s", named, u.file, option.LMC)
	}
	if err := u.replace(present, port); err != nil {
		return err
	}

	if hasMoved {
		u.noteMove(lid, named)
		return nil
	}
	u.remember(line, lid, note)
	if u.table.kind != Loadable && u.stale == nil {
		u.stale = u.checkOwner(u.lines, u.name, lid, note)
		u.doubt(u.stale)
	}
	return nil
}

// replace records a row. As in OpenSM, the last one for a LID counts.
func (u *unicastReader) replace(lid, port int) error {
	if u.block[lid] != untold {
		u.isEdited = true
		u.block[lid] = untold
	}
	return u.set(u.lines, lid, port)
}

// remember lets later rows for the LID be skimmed, if this one is laid out as the tools do it and OpenSM loads it.
func (u *unicastReader) remember(line []byte, lid int, note []byte) {
	raw := u.lines.Untrimmed()
	isPlain := len(line)-len(note) == notedRowStart && bytes.HasPrefix(raw, line) && bytes.IndexByte(raw, '\r') < 0
	if !isPlain || lid >= len(u.known) {
		return
	}
	u.known[lid] = append(u.known[lid][:0], raw[notedRowStart:]...)
	u.known[lid] = append(u.known[lid], '\n')
}

// isSecondEntryOf reports whether, in a file to load, two entries of a port fall together for lack of its LMC.
func (u *unicastReader) isSecondEntryOf(named *station, lid int) bool {
	return u.table.kind == Loadable && named != nil && named.lacksLMC() && u.block[lid] != untold
}

// presentLID does as OpenSM does with a file to load: an entry that names a port moves to that port's present LID.
func (u *unicastReader) presentLID(lid int, named *station) int {
	if named == nil || named.lid == 0 {
		return lid
	}
	// In a dump's layout, such a row shows the port's LMC, and not that the port has moved.
	showsLMC := u.table.kind != Loadable && named.mayOwn(lid) && u.owners[lid] == nil
	if showsLMC {
		return lid
	}
	lids := 1 << max(named.lmc, 0)
	return named.lid + lid%lids
}

// endTable ends any table that is open.
func (u *unicastReader) endTable() error {
	table := u.table
	if table == nil {
		return nil
	}
	u.table = nil
	table.top = u.top
	table.ports = u.takeBlock()
	u.ended = append(u.ended, table)

	if table.kind == Loadable {
		u.isEdited = true
	}
	if table.kind != OpenSMTables {
		u.isUnusual = true
	}
	if !table.hasFooter {
		u.noteLackOfFooter(table)
	}
	// A file has no more tables than switches, unless it repeats them without end.
	if len(u.ended)*u.width > maxEntries {
		return u.lines.Errorf("the tables have more than the limit of %d entries", maxEntries)
	}
	return u.ctx.Err()
}

// lidsPerBlock is how many entries a switch hands out at a time. dump_fts and ibroute 44
// have a fault: they leave out the highest LID when it starts a block.
const lidsPerBlock = 64

// topStartsBlock reports whether that fault would take the table's highest LID.
func (t *fileTable) topStartsBlock() bool {
	return t.fromSwitch && t.hasFooter && t.high%lidsPerBlock == 0
}

// commitTables files each table with the LIDs that it speaks for.
func (u *unicastReader) commitTables() error {
	// One row for such a LID shows that the file is free of the fault.
	topSeen := slices.ContainsFunc(u.ended, func(t *fileTable) bool { return t.topStartsBlock() && t.top == t.high })

	for _, table := range u.ended {
		span := span{low: table.low, high: table.high, stated: table.high, mayBeChosen: table.fromSwitch}
		switch {
		case u.isForLoading() || !u.isDump():
			// OpenSM heeds no range when it loads a table: every LID without a row has no route.
			span = everyLID
		case table.topStartsBlock() && !topSeen:
			u.topDropped = u.name
			u.droppedLID = table.high
			span.high--
		}
		fillSpan(table.ports, span)
		u.commit(u.name, u.ended[0].kind, table.sw, table.ports, span)
	}
	return u.ctx.Err()
}
