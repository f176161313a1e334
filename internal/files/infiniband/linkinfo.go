package infiniband

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
)

// linkRow is a port in the output of iblinkinfo. With -l it has a GUID and a name, and so has its far end.
var linkRow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:0x([0-9a-fA-F]{16})\s+(?:"(.*?)"\s+)?)?(\d{1,5})\s+(\d{1,3})\[[ \d]*\]\s*==\((.*)\)==>\s*(?:(?:0x([0-9a-fA-F]{16})\s+)?(\d{1,5})\s+(\d{1,3})\[[ \d]*\]\s*".*".*|\[ *\]\s*"".*|"Port not available")$`)
})

func isLinkRow(line []byte) bool { return bytes.Contains(line, []byte("==>")) && linkRow().Match(line) }

// linkPort is a row, whose far end is known only once all have been read.
type linkPort struct {
	near            end
	farID           guid
	farLID, farPort int
	line            int
}

// readLinkInfo takes both layouts. That of -l names no types, but only a switch has several ports under one GUID.
func (t *topology) readLinkInfo(name string, r io.Reader) error {
	lines := newLines(name, r)
	var rows []linkPort
	var node station
	highest := map[guid]int{}
	seen := map[guid]int{}
	for lines.Next() {
		s := scan{rest: lines.Bytes()}
		m := linkRow().FindStringSubmatch(lines.Text())
		switch {
		case m != nil && len(rows) < maxLID*64:
		case s.take("switch:"):
			node = station{typ: switchNode, id: s.guid()}
			node.name = printable(bytes.TrimSuffix(s.rest, []byte(":")))
			continue
		case s.take("ca:") || s.take("router:"):
			node = station{typ: adapterNode, name: printable(bytes.TrimSuffix(s.rest, []byte(":")))}
			if startsWith(lines.Bytes(), "router:") {
				node.typ = routerNode
			}
			continue
		case isWarning(lines.Bytes()) || len(seen) == 0 && !isRow(lines.Bytes()):
			continue
		default:
			return unexpected(lines, "a port as iblinkinfo lists it")
		}
		number := func(i int) int {
			n, _ := strconv.Atoi(m[i])
			return n
		}
		hex := func(i int) guid {
			n, _ := strconv.ParseUint(m[i], 16, 64)
			return guid(n)
		}
		row := linkPort{
			near:    end{station: node, port: number(4)},
			farID:   hex(6),
			farLID:  number(7),
			farPort: number(8),
			line:    lines.Number(),
		}
		if m[1] != "" {
			row.near.id, row.near.name = hex(1), cmp.Or(printable([]byte(m[2])), node.name)
		}
		id := row.near.id
		row.near.portGUID, row.near.lid, row.near.lmc = id, number(3), unstated
		highest[id], seen[id] = max(highest[id], row.near.port), seen[id]+1
		if strings.Contains(m[5], "Down") {
			continue
		}
		if row.farPort == 0 {
			return lines.Errorf("the far end of this port did not answer; take the topology again")
		}
		if !strings.Contains(m[5], "Active") {
			t.inactive++
		}
		rows = append(rows, row)
	}
	if err := lines.Err(); err != nil {
		return err
	}
	for i := range rows {
		if near := &rows[i].near; near.typ == switchNode || near.typ == "" && seen[near.id] > 1 {
			near.typ = switchNode
			near.ports = highest[near.id]
		} else if near.typ == "" {
			near.typ = adapterNode
		}
	}
	return t.joinLinks(rows)
}

// joinLinks finds each far end among the rows. Hosts may lack a LID, so theirs is the row that names this one.
func (t *topology) joinLinks(rows []linkPort) error {
	type cable struct{ lid, port, farLID, farPort int }
	byEnds := map[cable][]linkPort{}
	for _, row := range rows {
		key := cable{lid: row.near.lid, port: row.near.port, farLID: row.farLID, farPort: row.farPort}
		byEnds[key] = append(byEnds[key], row)
	}
	for _, row := range rows {
		at := place{file: t.file, line: row.line}
		far := slices.DeleteFunc(slices.Clone(byEnds[cable{
			lid:     row.farLID,
			port:    row.farPort,
			farLID:  row.near.lid,
			farPort: row.near.port,
		}]), func(back linkPort) bool {
			return row.farID != 0 && (back.near.id != row.farID || back.farID != row.near.id)
		})
		if len(far) != 1 {
			return at.Errorf("this cable is listed from its other end %s; the file is cut off or filtered, or the switches have no LIDs yet", words.Count(len(far), "time"))
		}
		if err := t.connect(at, row.near, far[0].near); err != nil {
			return err
		}
	}
	return nil
}

// place is a line that has been read.
type place struct {
	file string
	line int
}

func (p place) Number() int { return p.line }
func (p place) Errorf(format string, args ...any) error {
	return textio.Errorf(p.file, p.line, format, args...)
}
