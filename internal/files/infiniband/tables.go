package infiniband

import (
	"bytes"
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

const (
	// untold is an entry on which no file speaks. NoPort is one known to have no route.
	untold = fabric.NoPort - 1
	// noRoute is the port number by which the hardware drops a packet.
	noRoute = 255
	// maxEntries allows over 10,000 switches with the whole LID space.
	maxEntries = 1 << 29
	// maxNote is as much of the text after a port as can hold its owner's GUID.
	maxNote = 64
)

// tables gathers the unicast entries of all files.
type tables struct {
	*directory
	ctx   context.Context
	width int // one more than the highest LID that a port can own
	of    map[*station]*table
	// block holds the rows of the switch being read, up to LID top.
	block, blank []fabric.Port
	top          int
	rows         int

	routed []bool   // by LID: some switch has a route
	notes  [][]byte // by LID: the last text about its owner, which was checked
	// disputes are LIDs on which files differ. That matters only if a port owns them.
	disputes map[int]error
	// absent words the first port that the tables name and the topology lacks.
	absent string
	// topDropped is a file that may have lost its highest LID to the fault of dump_fts.
	topDropped string

	// By file: why OpenSM would not load it, whether its first line is a heading, and how many switches it has.
	unloadable      map[string]string
	startsWithTable map[string]bool
	headings        map[string]int
	moved           string // a file whose entries have followed their ports to other LIDs
}

type table struct {
	ports []fabric.Port
	file  string
	kinds map[Kind]bool // of the files that have it
}

func newTables(ctx context.Context, d *directory) (*tables, error) {
	t := &tables{
		directory:       d,
		ctx:             ctx,
		width:           d.lidLimit(),
		of:              map[*station]*table{},
		disputes:        map[int]error{},
		unloadable:      map[string]string{},
		startsWithTable: map[string]bool{},
		headings:        map[string]int{},
		blank:           slices.Repeat([]fabric.Port{untold}, maxLID+1),
		routed:          make([]bool, maxLID+1),
	}
	t.block = slices.Clone(t.blank)
	if t.width*len(d.switches) > maxEntries {
		return nil, textio.Errorf(d.file, 0, "%d switches with %d LIDs each are more than the limit of %d table entries", len(d.switches), t.width, maxEntries)
	}
	return t, nil
}

// set records one row of the current block.
func (t *tables) set(lines *textio.Lines, lid, port int) error {
	switch {
	case lid > maxLID:
		return lines.Errorf("LID %#04x is past the last unicast LID, %#04x", lid, maxLID)
	case port > noRoute:
		return lines.Errorf("port %d is past the limit of %d", port, noRoute)
	case t.block[lid] != untold:
		return lines.Errorf("LID %#04x appears twice in the table of one switch; the dump is damaged, so take it again", lid)
	case port == noRoute:
		t.block[lid] = fabric.NoPort
	default:
		t.block[lid] = fabric.Port(port)
		t.routed[lid] = true
	}
	t.top = max(t.top, lid)
	t.rows++
	return nil
}

// commit files the current block under its switch. LIDs from low to high that
// have no row are known to have no route.
func (t *tables) commit(file string, kind Kind, sw *station, low, high int) error {
	ports := t.block[:t.width]
	for lid := low; lid < min(high+1, len(ports)); lid++ {
		if ports[lid] == untold {
			ports[lid] = fabric.NoPort
		}
	}
	if known := t.of[sw]; known == nil {
		t.of[sw] = &table{ports: slices.Clone(ports), file: file, kinds: map[Kind]bool{kind: true}}
	} else {
		known.kinds[kind] = true
		t.compare(sw, known, file)
	}
	copy(t.block[:max(t.top+1, t.width)], t.blank)
	t.top, t.rows = 0, 0
	return t.ctx.Err()
}

// compare holds the current block against what is known of its switch, and adds what is new.
func (t *tables) compare(sw *station, known *table, file string) {
	for lid, port := range t.block[:t.width] {
		switch earlier := known.ports[lid]; {
		case port == earlier || port == untold:
		case earlier == untold:
			known.ports[lid] = port
		case t.disputes[lid] == nil:
			t.disputes[lid] = fmt.Errorf("%s and %s contradict each other: %v has %s for LID %#04x in the first, and %s in the second; name the tables to verify",
				known.file, file, sw, routeText(earlier), lid, routeText(port))
		}
	}
}

func routeText(p fabric.Port) string {
	if p == fabric.NoPort {
		return "no route"
	}
	return fmt.Sprintf("port %d", p)
}

// ownerIn finds the port GUID in the text after a row's port, or returns 0.
func ownerIn(note []byte) guid {
	s := scan{rest: note}
	if !s.seek("portguid 0x") {
		return 0
	}
	return s.guid()
}

// checkOwner holds a row's word on who owns lid against the topology, and
// learns from it an LMC that the topology does not state.
func (t *tables) checkOwner(lines *textio.Lines, file string, lid int, note []byte) error {
	if lid >= len(t.notes) {
		t.notes = append(t.notes, make([][]byte, lid+1-len(t.notes))...)
	}
	note = note[:min(len(note), maxNote)]
	if bytes.Equal(note, t.notes[lid]) {
		return nil
	}
	t.notes[lid] = append(t.notes[lid][:0], note...)
	id := ownerIn(note)
	named, owner := t.byPort[id], t.owners[lid]
	switch {
	case id == 0 || named != nil && named == owner:
		return nil
	case owner != nil:
		return lines.Errorf("LID %d belongs to port %v here, but to %v in %s; the files contradict each other", lid, id, owner, t.file)
	case named == nil && t.absent == "":
		t.absent = fmt.Sprintf("%s routes LID %d to port %v, which %s does not have", file, lid, id, t.file)
	case named == nil:
	case named.mayOwn(lid):
		t.shownLMC[named] = max(t.shownLMC[named], bits.Len(uint(lid^named.lid)))
	default:
		return lines.Errorf("%v owns LID %d here, but not in %s, where it has LID %d; the files contradict each other", named, lid, t.file, named.lid)
	}
	return nil
}

// mayOwn reports whether lid could be a further one of a port whose LMC is not stated.
func (s *station) mayOwn(lid int) bool {
	return s.lmc == unstated && lid > s.lid && bits.Len(uint(lid^s.lid)) <= min(maxLMC, bits.TrailingZeros(uint(s.lid)))
}

// checkWhole notices a dump that is cut off between two switches.
func (t *tables) checkWhole(files []File) error {
	for _, file := range files {
		// These two are often made a switch at a time, so any file may have the others.
		piecemeal := file.Kind == IBRoute || file.Kind == Loadable
		var missing []*station
		for _, sw := range t.switches {
			if known := t.of[sw]; known == nil || !piecemeal && !known.kinds[file.Kind] {
				missing = append(missing, sw)
			}
		}
		if len(missing) > 0 {
			return textio.Errorf(file.Name, 0, "%d of the %d switches in %s have no table, such as %v; the file is cut off or incomplete",
				len(missing), len(t.switches), t.file, missing[0])
		}
	}
	return nil
}

// checkDisputes is asked once every LID has its owner.
func (t *tables) checkDisputes() error {
	for lid := range t.width {
		if err := t.disputes[lid]; err != nil && t.owners[lid] != nil {
			return err
		}
	}
	return nil
}

// unowned lists the LIDs that have a route and no owner.
func (t *tables) unowned() (lids []int) {
	for lid, routed := range t.routed {
		if routed && lid > 0 && t.owners[lid] == nil {
			lids = append(lids, lid)
		}
	}
	return lids
}
