package infiniband

import (
	"context"
	"fmt"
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
)

// tables gathers the unicast entries of all files.
// A reader calls set for each row of a switch, and then takeBlock and commit.
type tables struct {
	*directory
	ctx   context.Context
	width int // one more than the highest LID that a port can own
	of    map[*station]*switchTable

	// block holds the entries of the switch being read, by LID. They come from so many rows, up to LID top.
	block     []fabric.Port
	rows, top int
	blank     []fabric.Port // a block without entries

	rowStarts []uint64 // of an fdbs file, by LID

	routed []bool   // by LID: some switch has a route
	notes  [][]byte // by LID: the last text about its owner, which was checked
	// disputes are LIDs on which files differ. That matters only if a port owns them.
	disputes map[int]error
	// absent words the first port that the tables name and the topology lacks.
	absent string
	// ignoresAbsent is Options.IgnoreAbsent.
	ignoresAbsent bool
	// topDropped is a file that may have lost its highest LID, droppedLID, to the fault of dump_fts.
	topDropped string
	droppedLID int

	// mayBeCut says that some file has one table and no footer, so that nothing in it would show a cut.
	mayBeCut bool
	// shortFDBs is an fdbs file whose tables all end below some LID in use, or nil.
	shortFDBs *shortFDBs
	added     additions

	// loading tells, by file, how OpenSM's file engine would take it.
	loading map[string]loadCheck
	// moved is a file whose entries have followed their ports to other LIDs.
	moved string
}

// switchTable is what all files say of one switch.
type switchTable struct {
	ports []fabric.Port // by LID
	file  string        // the first that has it
	kinds map[Kind]bool // of the files that have it
	span  span          // of the one that reaches highest
}

// span is the LIDs that a table speaks for. Those among them that have no row have no route.
type span struct {
	low, high int
	// stated is high, or the LID above it if that may have been lost.
	stated int
	// mayBeChosen says that the tool takes a range of LIDs. The others print all that are in use.
	mayBeChosen bool
}

var everyLID = span{high: maxLID, stated: maxLID}

func newTables(ctx context.Context, d *directory) (*tables, error) {
	width := d.lidLimit()
	if width*len(d.switches) > maxEntries {
		return nil, d.errorf(0, "%d switches with %d LIDs each are more than the limit of %d table entries",
			len(d.switches), width, maxEntries)
	}
	blank := slices.Repeat([]fabric.Port{untold}, maxLID+1)
	return &tables{
		directory: d,
		ctx:       ctx,
		width:     width,
		of:        map[*station]*switchTable{},
		block:     slices.Clone(blank),
		blank:     blank,
		routed:    make([]bool, maxLID+1),
		disputes:  map[int]error{},
		loading:   map[string]loadCheck{},
	}, nil
}

// set records one row of the current block.
func (t *tables) set(lines *textio.Lines, lid, port int) error {
	switch {
	case lid > maxLID:
		return pastLastLID(lines, lid)
	case port > noRoute:
		return lines.Errorf("port %d is past the limit of %d", port, noRoute)
	case t.block[lid] != untold:
		return secondRow(lines, lid)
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

func pastLastLID(lines *textio.Lines, lid int) error {
	return lines.Errorf("LID %#04x is past the last unicast LID, %#04x", lid, maxLID)
}

func secondRow(lines *textio.Lines, lid int) error {
	return lines.Errorf("LID %#04x appears twice in the table of one switch; the dump is damaged, so take it again", lid)
}

// takeBlock gives the entries of the current block, and starts an empty one.
func (t *tables) takeBlock() []fabric.Port {
	ports := slices.Clone(t.block[:t.width])
	copy(t.block[:max(t.top+1, t.width)], t.blank)
	t.top = 0
	t.rows = 0
	return ports
}

// fillSpan notes that the LIDs of a span that have no row have no route.
func fillSpan(ports []fabric.Port, span span) {
	for lid := span.low; lid < min(span.high+1, len(ports)); lid++ {
		if ports[lid] == untold {
			ports[lid] = fabric.NoPort
		}
	}
}

// commit files a block under its switch.
func (t *tables) commit(file string, kind Kind, sw *station, ports []fabric.Port, span span) {
	known := t.of[sw]
	if known == nil {
		t.of[sw] = &switchTable{ports: ports, file: file, kinds: map[Kind]bool{kind: true}, span: span}
		return
	}
	known.kinds[kind] = true
	if span.stated > known.span.stated || span.stated == known.span.stated && !span.mayBeChosen {
		known.span = span
	}
	t.compare(sw, known, file, ports)
}

// compare holds a block against what is known of its switch, and adds what is new.
func (t *tables) compare(sw *station, known *switchTable, file string, ports []fabric.Port) {
	for lid, port := range ports {
		earlier := known.ports[lid]
		if port == earlier || port == untold {
			continue
		}
		if earlier == untold {
			known.ports[lid] = port
		} else if t.disputes[lid] == nil {
			t.disputes[lid] = fmt.Errorf("%s and %s contradict each other: "+
				"%v has %s for LID %#04x in the first, and %s in the second; name the tables to verify",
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

// checkWhole notices a dump that is cut off between two switches, and tells it from one that is older than some.
func (t *tables) checkWhole(files []File) error {
	if err := t.findAdditions(files); err != nil {
		return err
	}
	for _, file := range files {
		// These two are often made a switch at a time, so any file may have the others.
		piecemeal := file.Kind == IBRoute || file.Kind == Loadable || t.loading[file.Name].isMeant
		var missing []*station
		for _, sw := range t.switches {
			known := t.of[sw]
			if known == nil || !piecemeal && !known.kinds[file.Kind] {
				missing = append(missing, sw)
			}
		}
		if len(missing) > 0 {
			return textio.Errorf(file.Name, 0,
				"%d of the %d switches in %s have no table, such as %v; the file is cut off or incomplete",
				len(missing), len(t.switches), t.file, missing[0])
		}
	}
	return nil
}

// checkDisputes refuses files that differ on a LID in use. It is asked once every LID has its owner.
func (t *tables) checkDisputes() error {
	for lid := range t.width {
		if err := t.disputes[lid]; err != nil && t.owners[lid] != nil {
			return err
		}
	}
	return nil
}
