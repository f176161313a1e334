package infiniband

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
)

// linkPattern matches a port in the output of iblinkinfo. With -l it has a GUID and a name, and so has its far end.
var linkPattern = textio.LazyRegexp(`^(?:0x([0-9a-fA-F]{16})\s+(?:"(.*?)"\s+)?)?` + // GUID and name
	`(\d{1,5})\s+(\d{1,3})\[[ \d]*\]\s*` + // LID and port
	`==\((.*)\)==>\s*` + // state
	`(?:(?:0x([0-9a-fA-F]{16})\s+)?(\d{1,5})\s+(\d{1,3})\[[ \d]*\]\s*".*".*` + // far GUID, LID and port
	`|\[ *\]\s*"".*|"Port not available")$`) // or no far end

// The groups of linkPattern.
const (
	linkGUID = iota + 1
	linkName
	linkLID
	linkPort
	linkState
	linkFarGUID
	linkFarLID
	linkFarPort
)

// maxLinkRows allows 64 ports for each LID.
const maxLinkRows = maxLID * 64

func isLinkRow(line []byte) bool {
	return bytes.Contains(line, []byte("==>")) && linkPattern().Match(line)
}

// linkRow is a cabled port, whose far end is known only once all rows have been read.
type linkRow struct {
	near            cableEnd
	farID           guid // 0 without -l
	farLID, farPort int
	rate            fabric.Rate
	line            int
}

// linkInfoReader reads both layouts of iblinkinfo: ports under a heading for each node, and the single lines of -l.
type linkInfoReader struct {
	*topology
	node station // from the last heading
	rows []linkRow
	// By GUID: how many ports are listed, cabled or not, and the highest of them.
	listed, highest map[guid]int
}

func (t *topology) readLinkInfo(lines *textio.Lines) error {
	l := &linkInfoReader{topology: t, listed: map[guid]int{}, highest: map[guid]int{}}
	for lines.Next() {
		if err := l.readLine(lines); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	l.settleTypes()
	return l.connectRows()
}

func (l *linkInfoReader) readLine(lines *textio.Lines) error {
	line := lines.Bytes()
	groups := linkPattern().FindStringSubmatch(lines.Text())
	if groups != nil && len(l.rows) < maxLinkRows {
		return l.addRow(lines.Number(), groups)
	}
	if node, ok := linkHeading(line); ok {
		l.node = node
		return nil
	}
	isTitle := len(l.listed) == 0 && !isRow(line)
	if isTitle || isWarning(line) {
		return nil
	}
	return unexpected(lines, "a port as iblinkinfo lists it")
}

// linkHeading matches "Switch: 0xGUID name:", "CA: name:" and "Router: name:".
func linkHeading(line []byte) (station, bool) {
	s := scan{rest: line}
	var node station
	switch {
	case s.take("switch:"):
		node.typ = switchNode
		node.id = s.guid()
	case s.take("ca:"):
		node.typ = adapterNode
	case s.take("router:"):
		node.typ = routerNode
	default:
		return node, false
	}
	node.name = printable(bytes.TrimSuffix(s.rest, []byte(":")))
	return node, true
}

func (l *linkInfoReader) addRow(line int, groups []string) error {
	// A group that took no part in the match gives 0.
	number := func(group int) int {
		n, _ := strconv.Atoi(groups[group])
		return n
	}
	guidIn := func(group int) guid {
		n, _ := strconv.ParseUint(groups[group], 16, 64)
		return guid(n)
	}

	near := cableEnd{station: l.node, port: number(linkPort)}
	if groups[linkGUID] != "" {
		near.id = guidIn(linkGUID)
		near.name = cmp.Or(printable([]byte(groups[linkName])), l.node.name)
	}
	near.portGUID = near.id
	near.lid = number(linkLID)
	near.lmc = unstated
	l.listed[near.id]++
	l.highest[near.id] = max(l.highest[near.id], near.port)

	if strings.Contains(groups[linkState], "Down") {
		return nil
	}
	if number(linkFarPort) == 0 {
		return l.errorf(line, "the far end of this port did not answer; take the topology again")
	}
	if !strings.Contains(groups[linkState], "Active") {
		l.inactive++
	}
	l.rows = append(l.rows, linkRow{
		near:    near,
		farID:   guidIn(linkFarGUID),
		farLID:  number(linkFarLID),
		farPort: number(linkFarPort),
		rate:    rateIn([]byte(groups[linkState])),
		line:    line,
	})
	return nil
}

// settleTypes gives each switch its number of ports.
// The layout of -l names no types, but only a switch has several ports under one GUID.
func (l *linkInfoReader) settleTypes() {
	for i := range l.rows {
		near := &l.rows[i].near
		if near.typ == "" {
			near.typ = adapterNode
			if l.listed[near.id] > 1 {
				near.typ = switchNode
			}
		}
		if near.typ == switchNode {
			near.ports = l.highest[near.id]
		}
	}
}

// connectRows finds each far end among the rows. Hosts may lack a LID, so theirs is the row that names this one.
func (l *linkInfoReader) connectRows() error {
	type cable struct{ lid, port, farLID, farPort int }
	byEnds := map[cable][]linkRow{}
	for _, row := range l.rows {
		key := cable{lid: row.near.lid, port: row.near.port, farLID: row.farLID, farPort: row.farPort}
		byEnds[key] = append(byEnds[key], row)
	}

	for _, row := range l.rows {
		reverse := cable{lid: row.farLID, port: row.farPort, farLID: row.near.lid, farPort: row.near.port}
		var farEnds []cableEnd
		for _, back := range byEnds[reverse] {
			guidsAgree := back.near.id == row.farID && back.farID == row.near.id
			if row.farID == 0 || guidsAgree {
				farEnds = append(farEnds, back.near)
			}
		}
		if len(farEnds) != 1 {
			return l.errorf(row.line, "this cable is listed from its other end %s; "+
				"the file is cut off or filtered, or the switches have no LIDs yet", words.Count(len(farEnds), "time"))
		}
		if err := l.connect(row.line, row.near, farEnds[0], row.rate); err != nil {
			return err
		}
	}
	return nil
}
