package infiniband

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/boomgate/boomgate/internal/textio"
)

// These are the rules by which OpenSM's file engine reads its tables, after osm_ucast_file.c.
// It is stricter than our reader, and where it fails it routes with minhop, or leaves a switch without entries.

// longestLoadedLine is what it takes in one piece.
const longestLoadedLine = 1021

// loadCheck is how the file engine would take one file.
type loadCheck struct {
	fault           string // why it would not load the file as it is read here
	isMeant         bool   // it can only be meant for loading
	startsWithTable bool   // the first line is a heading
	switches        int    // how many have a table
}

// noteFault keeps the first reason why OpenSM would not load the file as it is read here.
func (u *unicastReader) noteFault(format string, args ...any) {
	if u.load.fault == "" {
		u.load.fault = fmt.Sprintf("line %d %s", u.lines.Number(), fmt.Sprintf(format, args...))
	}
}

func startsWithSpace(text []byte) bool { return len(text) > 0 && (isBlank(text[0]) || text[0] == '\r') }

// endsField reports whether white space follows a field, after which the trimmed line has rest.
func (u *unicastReader) endsField(rest []byte) bool {
	if len(rest) > 0 {
		return startsWithSpace(rest)
	}
	raw := u.lines.Untrimmed()
	return !u.lines.Unterminated() || startsWithSpace(raw[len(raw)-1:])
}

func skipDigits(text []byte, base byte) []byte {
	for len(text) > 0 && textio.HexValue(text[0]) < base {
		text = text[1:]
	}
	return text
}

// startsExactly reports whether the line, as the file has it, starts with text in that spelling.
func (u *unicastReader) startsExactly(text string) bool {
	return bytes.HasPrefix(bytes.TrimLeft(u.lines.Untrimmed(), " \t"), []byte(text))
}

func (u *unicastReader) checkLength() {
	if len(u.lines.Untrimmed()) > longestLoadedLine {
		u.noteFault("is longer than %d bytes", longestLoadedLine)
	}
}

// checkSkipped looks at a comment or a stray line. OpenSM takes each piece of a long one for a line of its own.
func (u *unicastReader) checkSkipped() {
	const piece = longestLoadedLine + 1
	raw := u.lines.Untrimmed()
	for at := 0; at < len(raw); at += piece {
		if startsWith(bytes.TrimSpace(raw[at:]), "0x", "unicast lids") {
			u.checkLength()
		}
	}
}

func (u *unicastReader) checkHeading(line []byte) {
	u.checkLength()
	sw := u.table.sw
	_, rest, hasGUID := bytes.Cut(line, []byte(guidMark))
	switch {
	case !u.startsExactly("Unicast lids") || !hasGUID:
		u.noteFault(`does not have "Unicast lids" and " guid 0x" in that spelling`)
	case !u.endsField(skipDigits(rest, 16)):
		u.noteFault("has no white space after the GUID")
	case u.table.id != sw.id:
		u.noteFault("names the switch by its port GUID, and not that of the node")
	case u.headed[sw]:
		u.noteFault("starts a second table of the switch, which wipes the first")
	}

	u.headed[sw] = true
	if u.lines.Number() == 1 {
		u.load.startsWithTable = true
	}
}

func (u *unicastReader) checkRow(line []byte, port int, hasMoved bool) {
	u.checkLength()
	afterLID := skipDigits(line[len("0x"):], 16)
	atPort := bytes.TrimLeft(afterLID, " \t")
	afterPort := skipDigits(atPort, 10)
	hasPort := startsWithSpace(afterLID) && len(afterPort) < len(atPort)

	switch {
	case !u.startsExactly("0x") || !hasPort:
		u.noteFault("does not have 0x, the LID, white space and the port")
	case !bytes.Contains(u.lines.Untrimmed(), line):
		u.noteFault("has a terminal's control codes in it")
	case len(afterPort) == 0 && !u.endsField(afterPort):
		u.noteFault("ends without a newline")
	case !u.endsField(afterPort):
		u.noteFault("has no white space after the port")
	case port == noRoute || u.table.sw.ports > 0 && port > u.table.sw.ports:
		u.noteFault("has port %d, which the switch lacks", port)
	case hasMoved && !u.namesOwnerExactly(afterPort):
		u.noteFault(`does not have " portguid 0x…" in that spelling, ` +
			`so the entry would not move to the port's present LID`)
	}
}

func (u *unicastReader) namesOwnerExactly(note []byte) bool {
	_, atGUID, found := bytes.Cut(note, []byte(portGUIDMark))
	afterGUID := skipDigits(atGUID, 16)
	return found && (u.endsField(afterGUID) || bytes.HasPrefix(afterGUID, []byte(":")))
}

// finishLoadCheck keeps the findings on a file that has been read to its end.
func (u *unicastReader) finishLoadCheck() {
	u.load.isMeant = u.isForLoading()
	u.load.switches = len(u.headed)
	if u.lines.SawLoneCR {
		u.load.fault = "its lines end in a carriage return alone"
	}
	u.loading[u.name] = u.load
}

// noteLoading weighs whether the switches would get the tables that are read here.
func (j *joiner) noteLoading(files []File) {
	for _, file := range files {
		isForLoading := j.unicast.loading[file.Name].isMeant || filepath.Base(file.Name) == j.settings.loaded
		if isForLoading {
			j.noteFileToLoad(file)
			continue
		}
		// Other tables may never be loaded, so their faults are told only in passing.
		if fault := j.textFault(file); fault != "" && file.Kind == OpenSMTables {
			j.assume("%s is not for the file engine as it is, since OpenSM would not load it: %s", file.Name, fault)
		}
	}
	if file := j.unicast.moved; file != "" {
		j.assume("%s is to be loaded by OpenSM's file engine, which moves its entries to the ports' present LIDs; "+
			"as a dump of the switches it would be stale", file)
	}
}

// noteFileToLoad makes a gap of any fault in a file that can only be meant for loading.
func (j *joiner) noteFileToLoad(file File) {
	fault := j.textFault(file)
	if fault == "" && file.startsWith(gzipMagic) {
		j.assume("%s is unpacked before use, as OpenSM cannot load it as it is", file.Name)
	}
	if file.Kind == FDBs {
		fault = "it is in the layout of opensm.fdbs"
	} else if j.unicast.loading[file.Name].switches < len(j.switches)-len(j.unicast.added.switches) {
		fault = "it loads one file, and this has only some of the switches"
	}

	if fault != "" {
		j.lack(Gap{
			Proof:   true,
			Missing: fmt.Sprintf("OpenSM would not load %s as it is read here: %s", file.Name, fault),
			Assumed: "the switches get these tables",
			Supply:  "Mend that, and save the file as plain text with a newline at its end.",
		})
	}
}

// The first bytes of files that are not plain text.
const (
	gzipMagic   = "\x1f\x8b"
	utf8Mark    = "\ufeff"
	utf16MarkLE = "\xff\xfe"
	utf16MarkBE = "\xfe\xff"
)

func (f File) startsWith(magic string) bool { return bytes.HasPrefix(f.Start, []byte(magic)) }

// textFault is what in a file's encoding or lines would stop the file engine, or "".
func (j *joiner) textFault(file File) string {
	check := j.unicast.loading[file.Name]
	switch {
	case file.startsWith(utf16MarkLE) || file.startsWith(utf16MarkBE):
		return "it is UTF-16"
	case file.startsWith(utf8Mark) && check.startsWithTable:
		return "a byte-order mark hides the first heading"
	}
	return check.fault
}
