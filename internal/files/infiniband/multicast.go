package infiniband

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

const (
	lastMulticastLID = 0xfffe
	maxGroupEntries  = 1 << 22
)

// groups holds the multicast tables of all files.
type groups struct {
	*directory
	file    string
	of      map[*station]map[int][]fabric.Port // by multicast LID
	entries int
	// last is the switch at the end of the file, whose last row a cut may have shortened.
	last     *station
	headings int
}

type groupHeading struct {
	id guid
	// marks is set for dump_fts -M and ibroute -M, which put an x in each port's column.
	marks bool
}

func multicastHeading(line []byte) (h groupHeading, ok bool) {
	s := scan{rest: line}
	h.marks = s.take("multicast mlids") && s.seek("guid")
	if !h.marks {
		s.need("switch")
	}
	s.need("0x")
	h.id = s.guid()
	return h, h.marks && !s.failed || s.done()
}

// read reads opensm.mcfdbs, ibdiagnet.mcfdbs, and the output of dump_fts -M or ibroute -M.
func (g *groups) read(name string, r io.Reader) error {
	g.file = name
	lines := newLines(name, r)
	var sw *station
	var marks, masks bool
	for rows := 0; lines.Next(); {
		line := lines.Bytes()
		s := scan{rest: line}
		count := s.decimal()
		s.take("valid")
		s.need("mlids dumped")
		var err error
		switch h, isHeading := multicastHeading(line); {
		case isHeading && !marks:
			sw, err = g.findSwitch(lines, h.id)
			marks = h.marks
			masks = false
			rows = 0
			g.last = sw
			g.headings++
		case marks && startsWith(line, "mlid port mask"):
			masks = true
		case isRow(line) && masks && sw != nil:
			err = g.readMask(lines, sw)
			rows++
		case isRow(line) && sw != nil:
			err = g.readRow(lines, sw, marks)
			rows++
		case marks && !s.failed && count == rows:
			sw, marks = nil, false
		case isHeading || !s.failed:
			err = lines.Errorf("the rows of the table above do not match its footer, or it has none; the dump is cut off or damaged")
		case startsWith(line, "lid : out port(s)") && (sw == nil || rows > 0):
			err = lines.Errorf("the column names do not follow a switch's heading; the lines are out of order")
		case isRow(line) || sw != nil && !marks && !startsWith(line, "lid : out port(s)") || startsWith(line, "unicast lids"):
			err = unexpected(lines, "part of a multicast table")
		}
		if err != nil {
			return err
		}
	}
	if lines.Err() == nil && marks {
		return lines.Errorf("the table of %v has no footer; the dump is cut off", sw)
	}
	return lines.Err()
}

// firstColumn is where dump_fts -M marks port 0. Each port takes two characters.
const firstColumn = len("0xc000      ")

func (g *groups) readRow(lines *textio.Lines, sw *station, marks bool) error {
	line := lines.Bytes()
	s := scan{rest: line}
	lid := s.hex()
	var ports []fabric.Port
	add := func(port int) {
		s.failed = s.failed || port < 0 || port > maxPort || len(ports) > maxPort
		if !s.failed {
			ports = append(ports, fabric.Port(port))
		}
	}
	if !marks {
		s.need(":")
	}
	for !s.done() && !s.failed {
		if column := len(line) - len(s.rest) - firstColumn; marks {
			s.need("x")
			s.failed = s.failed || column%2 != 0
			add(column / 2)
		} else {
			// Ports are padded to three digits, so a shorter one at the end has lost some.
			s.failed = len(s.rest) < len("0x001")
			add(s.hex())
		}
	}
	if s.failed || lid <= maxLID || lid > lastMulticastLID {
		return unexpected(lines, "a multicast LID with its ports")
	}
	slices.Sort(ports)
	return g.add(lines, sw, lid, slices.Compact(ports))
}

// readMask reads a row of dump_fts -M -n, which has four digits for each 16 ports, the lowest ports first.
func (g *groups) readMask(lines *textio.Lines, sw *station) error {
	s := scan{rest: lines.Bytes()}
	lid := s.hex()
	s.blanks()
	mask, err := hex.DecodeString(string(s.rest))
	if s.failed || err != nil || lid <= maxLID || lid > lastMulticastLID || len(mask)%2 != 0 || len(mask) > 32 || 8*len(mask) <= sw.ports {
		return unexpected(lines, "a multicast LID with a mask of all ports")
	}
	var ports []fabric.Port
	for port := range 8 * len(mask) {
		if binary.BigEndian.Uint16(mask[port/16*2:])>>(port%16)&1 != 0 {
			ports = append(ports, fabric.Port(port))
		}
	}
	return g.add(lines, sw, lid, ports)
}

func (g *groups) add(lines *textio.Lines, sw *station, lid int, ports []fabric.Port) error {
	switch earlier, known := g.of[sw][lid]; {
	case known && !slices.Equal(earlier, ports):
		return lines.Errorf("%v copies %#04x to ports %v here, but to %v in an earlier row; the multicast tables contradict each other", sw, lid, ports, earlier)
	case known || len(ports) == 0:
		return nil
	case g.entries == maxGroupEntries:
		return lines.Errorf("more multicast entries than the limit of %d", maxGroupEntries)
	case g.of[sw] == nil:
		g.of[sw] = map[int][]fabric.Port{}
	}
	g.of[sw][lid] = ports
	g.entries++
	return nil
}

// joinGroups adds the multicast tables to the routing.
func (j *joiner) joinGroups() error {
	switch {
	case j.groups.file == "" && j.opt.Multicast:
		return fmt.Errorf("%s needs multicast tables, such as opensm.mcfdbs or the output of dump_fts -M", option.Multicast)
	case j.groups.file == "":
		return nil
	case j.opt.UnicastOnly:
		j.assume("nothing is sent to multicast groups, as %s says", option.UnicastOnly)
		return nil
	}
	if j.groups.entries > 0 {
		j.Trees = route.NewForwarding(j.Fabric)
	}
	for id, sw := range j.switches {
		for _, lid := range slices.Sorted(maps.Keys(j.groups.of[sw])) {
			j.Trees.SetGroup(fabric.RouterID(id), fabric.Address(lid), j.groups.of[sw][lid])
		}
	}
	if sign := j.groups.signOfCut(); sign != "" {
		// The trees outlive a repair of the unicast tables, and so does this gap.
		j.Scope.Caveats = append(j.Scope.Caveats, Gap{
			Proof:   true,
			Missing: sign,
			Assumed: "the multicast tables have no other entries",
			Supply:  "Take the multicast tables again: the file is cut off, or a group's tree is broken.",
		})
	}
	if j.groups.entries == 0 {
		j.lack(Gap{OfFiles: true}, fmt.Sprintf("there is no multicast group, as %s has no entry", j.groups.file))
	}
	return nil
}

// signOfCut looks for a tree that stops short, as an mcfdbs file has no footer.
func (g *groups) signOfCut() string {
	if g.entries == 0 && 0 < g.headings && g.headings < len(g.switches) {
		return g.file + " names only some of the switches, and has no entry for them"
	}
	for _, sw := range g.switches {
		for _, lid := range slices.Sorted(maps.Keys(g.of[sw])) {
			for _, port := range g.of[sw][lid] {
				far := sw.far(int(port))
				if far.at == nil || far.at.typ != switchNode {
					continue
				}
				if back := g.of[far.at][lid]; back == nil || far.at == g.last && !slices.Contains(back, fabric.Port(far.port)) {
					return fmt.Sprintf("in %s, %q sends the group %#04x to %v, which does not send it back", g.file, sw.name, lid, far.at)
				}
			}
		}
	}
	return ""
}
