package infiniband

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// This file tells three kinds of file apart that have the same layout: a tool's dump, which must be whole
// and agree with the topology; tables that were written for OpenSM to load; and either of them cut off.

// origin is what a file of unicast tables has shown of where it comes from.
type origin struct {
	// namedAsDump tells what OpenSM wrote of a subnet from the same layout as a file to load.
	namedAsDump bool
	// showsSwitches says that some table has both the titles or words of dump_fts and ibroute, and a footer.
	showsSwitches bool
	footers       int

	// isEdited says that no tool prints this: a table lacks its range or its footer, or does not fit them.
	isEdited bool
	// isUnusual says that other text stands among the rows, or that some heading is not that of OpenSM's dump.
	isUnusual bool
	// hasShortPorts says that some port is not padded to three digits.
	hasShortPorts bool
	// endsInRow says that the last line is a row without a newline.
	endsInRow bool

	// These are the first complaints of their sort. Each is due only for some kinds of file.
	damage   error // against anything that a dump would not have
	noFooter error // against a table without a footer
	stale    error // against a note that gives a LID to an unknown port, while the topology has an owner for it
	move     error // against an entry that has followed its port to another LID
}

// isDump reports whether the file claims to be what the switches have.
func (o *origin) isDump() bool { return o.showsSwitches || o.namedAsDump && o.footers > 0 }

// isForLoading reports whether the file can only be meant for OpenSM's file engine.
func (o *origin) isForLoading() bool { return o.isEdited || o.isUnusual && !o.isDump() }

// doubt keeps a complaint that is due if the file turns out to be a dump.
func (o *origin) doubt(err error) { o.damage = cmp.Or(o.damage, err) }

// weighRow notes what a row shows of the file's origin, and refuses one that is cut short.
func (u *unicastReader) weighRow(lid, portDigits int, note []byte) error {
	if lid < u.table.low || lid > u.table.high {
		u.isEdited = true
	}
	if u.table.hasFooter {
		u.isEdited = true
		u.doubt(u.outsideTable())
	}

	if u.block[lid] != untold && u.damage == nil {
		u.doubt(secondRow(u.lines, lid))
	}

	isShort := portDigits < len("001")
	if u.lines.Unterminated() {
		u.endsInRow = true
		othersArePadded := !u.hasShortPorts && u.rows > 0
		if len(note) == 0 && isShort && othersArePadded || u.isPartOfKnownNote(lid, note) {
			return u.partialLine()
		}
	}
	u.hasShortPorts = u.hasShortPorts || isShort
	return nil
}

// isPartOfKnownNote reports whether a note is only the start of what the tables above say of that LID.
func (u *unicastReader) isPartOfKnownNote(lid int, note []byte) bool {
	if len(note) == 0 || lid >= len(u.known) {
		return false
	}
	rest, found := bytes.CutPrefix(u.known[lid], note)
	return found && len(bytes.TrimSpace(rest)) > 0
}

// isPartOfALine reports whether a text is the start of a heading, a row or a footer.
func isPartOfALine(line []byte) bool {
	text := strings.ToLower(string(line))
	if isDigit(line[0]) {
		words := strings.TrimLeft(text, "0123456789 ")
		return strings.HasPrefix("valid lids dumped", words) || strings.HasPrefix("lids dumped", words)
	}
	return strings.HasPrefix("unicast lids", text)
}

func (u *unicastReader) partialLine() error {
	return u.lines.Errorf("the last line, %.80q, is not whole; the file is cut off, so take it again", u.lines.Text())
}

// noteMove records that an entry has followed the port that it names.
func (u *unicastReader) noteMove(lid int, named *station) {
	if u.table.kind == Loadable {
		u.moved = u.name
		return
	}
	if u.move == nil {
		u.move = u.wrongOwner(u.lines, lid, named.guidOfPort())
		u.doubt(u.move)
	}
}

func (u *unicastReader) readFooter(count int) {
	table := u.table
	switch {
	case table == nil && u.unknownSwitch != nil:
		u.lines.Notef("has a table for a switch that the topology lacks")
		return
	case table == nil || table.hasFooter:
		u.doubt(u.outsideTable())
		return
	}
	table.hasFooter = true
	u.footers++
	u.showsSwitches = u.showsSwitches || table.fromSwitch

	// OpenSM's footer is the highest LID; the others count rows.
	fitsOpenSM := count == table.high || count == u.top || table.kind == Loadable
	if count == u.rows || fitsOpenSM && !table.fromSwitch {
		return
	}
	u.isEdited = true
	u.doubt(u.lines.Errorf("the footer says %d, but the table of %v has %d rows up to LID %d; the dump is damaged",
		count, table.sw, u.rows, u.top))
}

func (u *unicastReader) noteLackOfFooter(table *fileTable) {
	u.isEdited = true
	if u.noFooter == nil {
		u.noFooter = u.lines.Errorf("the table of %v stops at LID %#04x without its footer; "+
			"the dump is cut off or damaged, so take it again", table.sw, cmp.Or(table.top, table.low))
	}
	if table.kind != Loadable {
		u.doubt(u.noFooter)
	}
}

// checkOrigin makes the complaints that are due, now that the whole file is known.
func (u *unicastReader) checkOrigin() error {
	if err := u.checkEnd(); err != nil {
		return err
	}
	switch {
	case u.isDump():
		return u.damage
	case u.namedAsDump:
		return cmp.Or(u.move, u.stale)
	case u.move != nil:
		u.moved = u.name
	}
	if u.isForLoading() {
		return nil
	}
	return u.stale
}

// checkEnd refuses a file whose last table shows a cut.
func (u *unicastReader) checkEnd() error {
	if len(u.ended) == 0 {
		return nil
	}
	last := u.ended[len(u.ended)-1]
	others := u.ended[:len(u.ended)-1]
	if last.hasFooter {
		return nil
	}

	// A lone table has no others to show whether footers were meant, so its looks must.
	looksDumped := last.kind != Loadable && (last.fromSwitch || u.namedAsDump)
	if u.footers == len(others) && (len(others) > 0 || looksDumped) {
		return u.noFooter
	}
	if len(others) == 0 {
		u.mayBeCut = true
	}

	stopsEarlier := !slices.ContainsFunc(others, func(t *fileTable) bool { return t.top <= last.top })
	if u.endsInRow && len(others) > 0 && stopsEarlier {
		return u.lines.Errorf("the table of %v stops before the others do, at LID %#04x and without a newline; "+
			"the file is cut off, so take it again", last.sw, last.top)
	}
	return nil
}
