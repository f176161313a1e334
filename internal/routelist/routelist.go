// Package routelist is the text of a route list: a CSV file with a row for each pair of a full mesh,
// which names the routers that the pair may detour through. route.ReadList makes a table of what [Read] gives.
package routelist

import (
	"cmp"
	"io"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// A route list without a version comment is version 1.
const (
	listFormat  = "boomgate-route-list"
	listVersion = 1
)

var listVersionComment = regexp.MustCompile(`(?i)` + listFormat + `\W+version\W*(\d{1,9})`)

// The places of the listColumns.
const (
	srcColumn = iota
	dstColumn
	viaColumn
	linkColumn
)

var listColumns = []textio.Column{
	{Names: []string{"src", "source"}},
	{Names: []string{"dst", "dest", "destination"}},
	{Names: []string{"via"}, List: true},
	{Names: []string{"link"}, Optional: true},
}

// linkState is the "link" column, which only a damaged mesh needs.
type linkState uint8

const (
	linkUp linkState = iota
	linkDown
	sourceFailed
)

var linkWords = []string{linkUp: "up", linkDown: "down", sourceFailed: "src-failed"}

type pair struct{ src, dst uint16 }

type listRow struct {
	line int32
	link linkState
	via  []uint64
}

// List is a list as read. The size of its mesh is known only at the end.
type List struct {
	Routers int
	Failed  []int

	name string
	rows map[pair]listRow
	// asked is the line of the row that was last asked for.
	asked int32
	// statesLinks holds while every row has had a word in the link column.
	statesLinks bool
}

// Read reads a route list, calling it name in errors.
func Read(name string, r io.Reader) (*List, error) {
	list := &List{name: name, rows: map[pair]listRow{}, statesLinks: true}
	rows := textio.NewRows(name, r, listColumns...)
	var newer error
	rows.OnComment = func(line []byte) {
		if m := listVersionComment.FindSubmatch(line); m != nil {
			version, _ := strconv.Atoi(string(m[1]))
			if err := textio.CheckVersion(listFormat, version, listVersion); err != nil {
				newer = rows.Errorf("%w", err)
			}
		}
	}
	for rows.Next() && newer == nil {
		if err := list.add(rows); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(newer, rows.Err()); err != nil {
		return nil, err
	}
	if len(list.rows) == 0 {
		return nil, rows.Errorf("the route list has a header and no rows")
	}
	if err := list.finish(rows.Number()); err != nil {
		return nil, err
	}
	return list, nil
}

func (l *List) add(rows *textio.Rows) error {
	src, err := rows.Int("src", rows.Field(srcColumn), 0, limits.MeshRouters-1)
	if err != nil {
		return err
	}
	dst, err := rows.Int("dst", rows.Field(dstColumn), 0, limits.MeshRouters-1)
	if err != nil {
		return err
	}
	if src == dst {
		return rows.Errorf("src and dst are both router %d", src)
	}
	l.Routers = max(l.Routers, src+1, dst+1)

	row := listRow{line: int32(rows.Number())}
	if row.link, err = l.readLink(rows); err != nil {
		return err
	}
	if row.via, err = readVia(rows, src, dst); err != nil {
		return err
	}

	key := pair{src: uint16(src), dst: uint16(dst)}
	if earlier, twice := l.rows[key]; twice {
		return rows.Errorf("the pair %d,%d already has a row, on line %d", src, dst, earlier.line)
	}
	l.rows[key] = row
	return nil
}

func (l *List) readLink(rows *textio.Rows) (linkState, error) {
	word := rows.Plain(linkColumn)
	if word != "" {
		state := slices.Index(linkWords, strings.ToLower(word))
		if state < 0 {
			return 0, rows.Errorf("link is %.40q, not one of %s", word, strings.Join(linkWords, ", "))
		}
		return linkState(state), nil
	}
	if l.statesLinks && rows.Has(linkColumn) && rows.Unterminated() {
		// Read as "up", the lost word would give the mesh a channel that it lacks.
		return 0, rows.Errorf("the last row has no link, as those above have; the file is cut off")
	}
	l.statesLinks = false
	return linkUp, nil
}

// readVia gives a mask of the routers through which a pair may detour.
func readVia(rows *textio.Rows, src, dst int) ([]uint64, error) {
	var mask []uint64
	separates := func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }
	for word := range strings.FieldsFuncSeq(rows.Plain(viaColumn), separates) {
		via, err := rows.Int("via", word, 0, limits.MeshRouters-1)
		if err != nil {
			return nil, err
		}
		if via == src || via == dst {
			return nil, rows.Errorf("via names router %d, an end of the pair; the direct link is implied", via)
		}
		for len(mask) <= via/64 {
			mask = append(mask, 0)
		}
		mask[via/64] |= 1 << (via % 64)
	}
	return mask, nil
}

func (l *List) row(src, dst int) listRow {
	return l.rows[pair{src: uint16(src), dst: uint16(dst)}]
}

// finish sees that every pair has a row, and lists the failed routers.
func (l *List) finish(lastLine int) error {
	n := l.Routers
	for src := range n {
		first := l.row(src, (src+1)%n)
		for dst := range n {
			switch row := l.row(src, dst); {
			case src == dst:
			case row.line == 0:
				return textio.Errorf(l.name, lastLine,
					"the pair %d,%d has no row: %d routers need %d rows and there are %d; is the file cut off?",
					src, dst, n, n*(n-1), len(l.rows))
			case first.line != 0 && (row.link == sourceFailed) != (first.link == sourceFailed):
				return textio.Errorf(l.name, int(row.line),
					"this row and line %d disagree on whether router %d has failed", first.line, src)
			}
		}
		if first.link == sourceFailed {
			l.Failed = append(l.Failed, src)
		}
	}
	return nil
}

func (l *List) ask(src, dst int) listRow {
	row := l.row(src, dst)
	l.asked = row.line
	return row
}

// Linked reports whether the channel a→b exists.
func (l *List) Linked(a, b int) bool { return l.ask(a, b).link == linkUp }

// Via appends the routers through which src may detour to dst.
func (l *List) Via(buf []int, src, dst int) []int { return members(buf, l.ask(src, dst).via) }

// Blame puts err on the row that Linked or Via was last asked about.
func (l *List) Blame(err error) error { return textio.Errorf(l.name, int(l.asked), "%w", err) }

// members appends the set bits of mask.
func members(buf []int, mask []uint64) []int {
	for w, word := range mask {
		for ; word != 0; word &= word - 1 {
			buf = append(buf, 64*w+bits.TrailingZeros64(word))
		}
	}
	return buf
}

// HasHeader reports whether head, the start of a file, has a route list's header.
func HasHeader(head []byte) bool { return textio.HasHeader(head, listColumns...) }
