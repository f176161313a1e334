package infiniband

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
)

// These are the rules by which OpenSM's file engine reads its tables, after osm_ucast_file.c.
// It is stricter than our reader, and where it fails it routes with minhop, or leaves a switch without entries.

// longestLoadedLine is what it takes in one piece.
const longestLoadedLine = 1021

func isSpace(rest []byte) bool { return len(rest) > 0 && (isBlank(rest[0]) || rest[0] == '\r') }

// refuse notes the first reason why OpenSM would not load the file as it is read here.
func (u *unicastReader) refuse(format string, args ...any) {
	if u.unloadable[u.name] == "" {
		u.unloadable[u.name] = fmt.Sprintf("line %d ", u.lines.Number()) + fmt.Sprintf(format, args...)
	}
}

// endsField reports whether white space follows a field, after which the line has rest.
func (u *unicastReader) endsField(rest []byte) bool {
	return isSpace(rest) || len(rest) == 0 && (!u.lines.Unterminated() || isSpace(u.lines.Untrimmed()[len(u.lines.Untrimmed())-1:]))
}

func skipDigits(text []byte, base byte) []byte {
	for len(text) > 0 && hexValue[text[0]] < base {
		text = text[1:]
	}
	return text
}

func (u *unicastReader) startsWith(text string) bool {
	raw := u.lines.Untrimmed()
	if len(raw) > longestLoadedLine {
		u.refuse("is longer than %d bytes", longestLoadedLine)
	}
	return bytes.HasPrefix(bytes.TrimLeft(raw, " \t"), []byte(text))
}

func (u *unicastReader) checkHeading(line []byte) {
	_, rest, found := bytes.Cut(line, []byte(" guid 0x"))
	switch {
	case !u.startsWith("Unicast lids") || !found:
		u.refuse(`does not have "Unicast lids" and " guid 0x" in that spelling`)
	case !u.endsField(skipDigits(rest, 16)):
		u.refuse("has no white space after the GUID")
	case u.id != u.sw.id:
		u.refuse("names the switch by its port GUID, and not that of the node")
	case u.headed[u.sw]:
		u.refuse("starts a second table of the switch, which wipes the first")
	}
	u.headed[u.sw] = true
	if u.lines.Number() == 1 {
		u.startsWithTable[u.name] = true
	}
}

func (u *unicastReader) checkRow(line []byte, port int, moved bool) {
	afterLID := skipDigits(line[2:], 16)
	afterPort := skipDigits(bytes.TrimLeft(afterLID, " \t"), 10)
	_, owner, found := bytes.Cut(afterPort, []byte(" portguid 0x"))
	owner = skipDigits(owner, 16)
	switch {
	case !u.startsWith("0x") || !isSpace(afterLID) || len(afterPort) == len(bytes.TrimLeft(afterLID, " \t")):
		u.refuse("does not have 0x, the LID, white space and the port")
	case len(afterPort) == 0 && !u.endsField(afterPort):
		u.refuse("ends without a newline")
	case !u.endsField(afterPort):
		u.refuse("has no white space after the port")
	case port == noRoute || u.sw.ports > 0 && port > u.sw.ports:
		u.refuse("has port %d, which the switch lacks", port)
	case moved && (!found || !u.endsField(owner) && !bytes.HasPrefix(owner, []byte(":"))):
		u.refuse(`does not have " portguid 0x…" in that spelling, so the entry would not move to the port's present LID`)
	}
}

// isDump tells what OpenSM wrote of a subnet, where a stale LID is a contradiction, from the same layout as a file to load.
func isDump(name string) bool {
	return strings.Contains(strings.ToLower(filepath.Base(name)), "lfts.dump")
}

// noteLoading makes a gap of a file that can only be meant for loading. Of other tables it says so in passing.
func (j *joiner) noteLoading(files []File) {
	for _, file := range files {
		cause := j.unicast.unloadable[file.Name]
		meant := file.Kind == Loadable || filepath.Base(file.Name) == j.settings.loaded
		switch start := string(file.Start); {
		case strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff"):
			cause = "it is UTF-16"
		case strings.HasPrefix(start, "\ufeff") && j.unicast.startsWithTable[file.Name]:
			cause = "a byte-order mark hides the first heading"
		case strings.HasPrefix(start, "\x1f\x8b") && cause == "" && meant:
			j.assume("%s is unpacked before use, as OpenSM cannot load it as it is", file.Name)
		}
		if meant && file.Kind == FDBs {
			cause = "it is in the layout of opensm.fdbs"
		} else if meant && j.unicast.headings[file.Name] < len(j.switches) {
			cause = "it loads one file, and this has only some of the switches"
		}
		switch {
		case meant && cause != "":
			j.lack(Gap{
				Proof:   true,
				Missing: fmt.Sprintf("OpenSM would not load %s as it is read here: %s", file.Name, cause),
				Supply:  "Mend that, and save the file as plain text with a newline at its end.",
			}, "the switches get these tables")
		case cause != "" && file.Kind == OpenSMTables:
			j.assume("%s is not for the file engine as it is, since OpenSM would not load it: %s", file.Name, cause)
		}
	}
	if file := j.unicast.moved; file != "" {
		j.assume("%s is to be loaded by OpenSM's file engine, which moves its entries to the ports' present LIDs; as a dump of the switches it would be stale", file)
	}
}
