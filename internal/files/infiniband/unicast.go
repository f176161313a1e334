package infiniband

import (
	"cmp"
	"io"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
)

// heading is the line "Unicast lids …" above the table of one switch.
type heading struct {
	kind      Kind
	id        guid
	low, high int
}

func unicastHeading(line []byte) (heading, bool) {
	s := scan{rest: line}
	h := heading{kind: Loadable, high: maxLID}
	if !s.take("unicast lids") {
		return h, false
	}
	directed := false
	if s.take("[") {
		h.kind, h.low = IBRoute, s.number()
		s.need("-")
		h.high = s.number()
		s.need("]")
		directed = s.take("of switch dr path")
	}
	s.failed = !s.seek("guid 0x") || s.failed
	h.id = s.guid()
	if directed {
		h.kind = DumpFTs
	} else if h.kind == IBRoute && s.take("('") {
		h.kind = OpenSMTables
	}
	return h, !s.failed
}

// unicastReader reads opensm-lfts.dump, the output of dump_fts and ibroute, and
// the least that OpenSM's file engine loads. They differ only in ornament.
type unicastReader struct {
	*tables
	lines *textio.Lines
	name  string
	heading
	sw *station // nil between tables
	// fromSwitch is set by the column titles or the footer of dump_fts and ibroute.
	fromSwitch bool

	// dump_fts and ibroute 44 leave out the highest LID when it starts a block of
	// 64. Its row in any table shows that this file is free of the fault.
	topSeen  bool
	suspects map[*station]int
	headed   map[*station]bool
	// absent is the complaint about a table for a switch that is not there, which is due only if it has rows.
	absent error
}

func (t *tables) readUnicast(name string, r io.Reader) error {
	u := &unicastReader{
		tables:   t,
		lines:    newLines(name, r),
		name:     name,
		suspects: map[*station]int{},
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
	t.headings[name] = len(u.headed)
	if u.lines.SawLoneCR {
		t.unloadable[name] = "its lines end in a carriage return alone"
	}
	if len(u.suspects) > 0 && !u.topSeen {
		t.topDropped = name
		return nil
	}
	for _, sw := range t.switches {
		if top, ok := u.suspects[sw]; ok {
			if err := t.commit(name, u.kind, sw, top, top); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *unicastReader) readLine(line []byte) error {
	if isRow(line) && u.sw != nil {
		return u.readRow(line)
	}
	if isRow(line) && u.absent != nil {
		return u.absent
	}
	if h, ok := unicastHeading(line); ok {
		if err := u.endWithoutFooter(); err != nil {
			return err
		}
		u.heading, u.fromSwitch = h, false
		u.sw, u.absent = u.findSwitch(u.lines, h.id)
		if u.sw != nil {
			u.checkHeading(line)
		} else if h.kind != OpenSMTables || isDump(u.name) {
			return u.absent
		}
		return nil
	}
	s := scan{rest: line}
	count := s.decimal()
	u.fromSwitch = s.take("valid") || startsWith(line, "lid out") || u.fromSwitch
	s.need("lids dumped")
	switch {
	case !s.failed && u.sw != nil:
		return u.endAtFooter(count)
	case !s.failed && u.absent != nil:
		u.lines.Notef("has an empty table for a switch that the topology lacks")
		return nil
	case isRow(line) || !s.failed || startsWith(line, "unicast", "multicast mlids"):
		return unexpected(u.lines, "part of a unicast table with a whole heading")
	case u.sw == nil || startsWith(line, "lid out", "port info") || isWarning(line):
		return nil
	}
	return unexpected(u.lines, "a LID in hex with 0x and its port")
}

func (u *unicastReader) readRow(line []byte) error {
	s := scan{rest: line[2:]}
	lid := int(s.digits(16, 7))
	s.gap()
	port := int(s.digits(10, 9))
	if s.failed || len(s.rest) > 0 && !isBlank(s.rest[0]) && s.rest[0] != '#' && s.rest[0] != ':' && s.rest[0] != ';' && s.rest[0] != ',' {
		return unexpected(u.lines, "a LID in hex with its port in decimal")
	}
	if lid < u.low || lid > u.high && u.kind != Loadable {
		return u.lines.Errorf("LID %#04x is outside the range in its table's heading; the dump is damaged", lid)
	}
	present := u.presentLID(lid, s.rest)
	u.checkRow(line, port, present != lid)
	if present != lid {
		u.moved = u.name
	}
	if named := u.byPort[ownerIn(s.rest)]; u.kind == Loadable && named != nil && named.lmc == unstated && u.block[present] != untold {
		return u.lines.Errorf("%v has several entries, but %s states no LMC; give it with %s", named, u.file, option.LMC)
	}
	if err := u.set(u.lines, present, port); err != nil || present != lid || u.kind == Loadable {
		return err
	}
	return u.checkOwner(u.lines, u.name, lid, s.rest)
}

// presentLID does as OpenSM does with a file to load: an entry that names a port moves to that port's present LID.
func (u *unicastReader) presentLID(lid int, note []byte) int {
	if u.kind != Loadable && (u.kind != OpenSMTables || isDump(u.name)) {
		return lid
	}
	if named := u.byPort[ownerIn(note)]; named != nil && named.lid != 0 && (u.kind == Loadable || !named.mayOwn(lid) || u.owners[lid] != nil) {
		return named.lid + lid&(1<<max(named.lmc, 0)-1)
	}
	return lid
}

func (u *unicastReader) endAtFooter(count int) error {
	// OpenSM's footer is the highest LID; the others count rows.
	if count != u.rows && (u.fromSwitch || count != u.high && u.kind != Loadable) {
		return u.lines.Errorf("the footer says %d, but the table of %v has %d rows up to LID %d; the dump is damaged", count, u.sw, u.rows, u.top)
	}
	if u.fromSwitch && u.high%64 == 0 {
		if u.top == u.high {
			u.topSeen = true
		} else {
			u.suspects[u.sw] = u.high
			u.high--
		}
	}
	return u.end()
}

func (u *unicastReader) endWithoutFooter() error {
	switch {
	case u.sw == nil:
		return nil
	case u.kind == Loadable:
		return u.end()
	}
	return u.lines.Errorf("the table of %v stops at LID %#04x without its footer; the dump is cut off or damaged, so take it again", u.sw, cmp.Or(u.top, u.low))
}

func (u *unicastReader) end() error {
	sw := u.sw
	u.sw = nil
	if u.kind == OpenSMTables && !isDump(u.name) {
		u.low, u.high = 0, maxLID
	}
	return u.commit(u.name, u.kind, sw, u.low, u.high)
}
