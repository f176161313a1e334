package infiniband

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/internal/textio"
)

// Limits of InfiniBand itself.
const (
	maxLID  = 0xbfff
	maxPort = 254
	maxLMC  = 7
	// permissiveLID is what some ports have until the subnet manager gives them one.
	permissiveLID = 0xffff
)

// unstated stands for a number that a file does not give.
const unstated = -1

type guid uint64

func (g guid) String() string { return fmt.Sprintf("0x%016x", uint64(g)) }

type nodeType string

const (
	switchNode  nodeType = "switch"
	adapterNode nodeType = "host port"
	routerNode  nodeType = "router port"
)

// station is what owns LIDs: a switch, or one port of an adapter or a router.
type station struct {
	typ      nodeType
	id       guid // a switch's node GUID, and otherwise the port GUID
	nodeGUID guid // 0 if unstated
	portGUID guid // 0 if unstated
	name     string
	lid, lmc int
	ports    int    // of a switch; 0 if unstated
	cables   []plug // by own port
	line     int    // where it first appears
}

func (s *station) String() string { return fmt.Sprintf("%s %q (%v)", s.typ, s.name, s.id) }

// plug is one end of a cable. The zero value is no cable.
type plug struct {
	at   *station
	port int
}

func (p plug) String() string {
	if p.at == nil {
		return "nothing"
	}
	return fmt.Sprintf("port %d of %v", p.port, p.at)
}

func (s *station) far(port int) plug {
	if port < len(s.cables) {
		return s.cables[port]
	}
	return plug{}
}

// end is what a line says of one end of a cable.
type end struct {
	station
	label []byte // the name, still in the line
	port  int
}

// topology is the cabling as one file states it.
type topology struct {
	file     string
	stations map[guid]*station
	inactive int // cable ends that are up, but carry no data yet
	// laneCaps holds what ibnetdiscover -f says of a port's lanes, in the code of max_op_vls.
	laneCaps map[cabled]int
}

type cabled struct {
	id   guid
	port int
}

// blamer names a line in errors.
type blamer interface {
	Number() int
	Errorf(format string, args ...any) error
}

// readTopology reads any of the forms, which share their checks.
func readTopology(kind Kind, name string, r io.Reader) (*topology, error) {
	t := &topology{file: name, stations: map[guid]*station{}, laneCaps: map[cabled]int{}}
	if kind == LinkInfo {
		if err := t.readLinkInfo(name, r); err != nil {
			return nil, err
		}
		return t, t.checkCables()
	}
	lines := newLines(name, r)
	records := netDiscoverReader{topology: t}
	for lines.Next() {
		var err error
		switch line := lines.Bytes(); {
		case isSubnetRow(line):
			err = t.readSubnetRow(lines)
		case isPortRow(line):
			err = t.readPortRow(lines)
		case !isProgress(line) && !isWarning(line):
			err = records.read(lines)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(lines.Err(), records.finish()); err != nil {
		return nil, err
	}
	return t, t.checkCables()
}

// note records what a line says of a station, which must agree with earlier lines.
func (t *topology) note(lines blamer, e end) (*station, error) {
	if e.lid == permissiveLID {
		e.lid = 0
	}
	switch {
	case e.lid > maxLID:
		return nil, lines.Errorf("LID %d is past the last unicast LID, %d", e.lid, maxLID)
	case e.lmc > maxLMC:
		return nil, lines.Errorf("LMC %d is past the limit of %d", e.lmc, maxLMC)
	case max(e.port, e.ports) > maxPort:
		return nil, lines.Errorf("port %d is past the limit of %d", max(e.port, e.ports), maxPort)
	case e.id == 0:
		return nil, lines.Errorf("a %s has the GUID 0", e.typ)
	}
	s := t.stations[e.id]
	if s == nil {
		if len(t.stations) == maxLID {
			return nil, lines.Errorf("more than %d switches and host ports, which is all that a subnet can address", maxLID)
		}
		s = new(e.station)
		s.cables = make([]plug, 0, e.ports+1)
		s.line, t.stations[e.id] = lines.Number(), s
	}
	if s.name == "" {
		s.name = printable(e.label)
	}
	if clash := s.absorb(&e.station); clash != "" {
		return nil, lines.Errorf("%v %s here; the file contradicts itself (see line %d), or holds two subnets", s, clash, s.line)
	}
	return s, nil
}

// printable keeps a name, which any host can choose, from steering a terminal.
func printable(name []byte) string {
	return textio.Printable(string(bytes.TrimSpace(name[:min(len(name), 256)])))
}

// absorb adds what other knows of the same station, or words how the two differ.
func (s *station) absorb(other *station) (clash string) {
	switch {
	case s.typ != other.typ:
		return fmt.Sprintf("is a %s", other.typ)
	case s.lid != other.lid:
		return fmt.Sprintf("has LID %d, but LID %d", s.lid, other.lid)
	case s.lmc != other.lmc && min(s.lmc, other.lmc) != unstated:
		return fmt.Sprintf("has LMC %d, but LMC %d", s.lmc, other.lmc)
	case s.nodeGUID != other.nodeGUID && min(s.nodeGUID, other.nodeGUID) != 0:
		return fmt.Sprintf("is on node %v, but on node %v", s.nodeGUID, other.nodeGUID)
	}
	s.lmc = max(s.lmc, other.lmc)
	s.ports = max(s.ports, other.ports)
	s.nodeGUID = cmp.Or(s.nodeGUID, other.nodeGUID)
	s.portGUID = cmp.Or(s.portGUID, other.portGUID)
	return ""
}

// connect records one direction of a cable.
func (t *topology) connect(lines blamer, near, far end) error {
	from, err := t.note(lines, near)
	if err != nil {
		return err
	}
	to, err := t.note(lines, far)
	if err != nil {
		return err
	}
	here := plug{at: from, port: near.port}
	there := plug{at: to, port: far.port}
	switch known := from.far(near.port); {
	case near.port == 0 || far.port == 0:
		return lines.Errorf("a cable ends at port 0, which is a switch itself")
	case here == there:
		return lines.Errorf("%v is cabled to itself", here)
	case near.ports > 0 && near.port > near.ports:
		return lines.Errorf("%v has only %d ports, and no port %d", from, near.ports, near.port)
	case known == there:
		return nil
	case known.at != nil:
		return lines.Errorf("%v is cabled to %v here, but to %v above", here, there, known)
	case from.typ != switchNode && len(from.cables) > 0:
		return lines.Errorf("two ports have the GUID %v", from.id)
	}
	if missing := near.port + 1 - len(from.cables); missing > 0 {
		from.cables = append(from.cables, make([]plug, missing)...)
	}
	from.cables[near.port] = there
	return nil
}

func (t *topology) sorted() []*station {
	return slices.SortedFunc(maps.Values(t.stations), func(a, b *station) int { return cmp.Compare(a.id, b.id) })
}

// checkCables notices a cut-off file, as a whole one lists every cable from both ends.
func (t *topology) checkCables() error {
	if len(t.stations) == 0 {
		return textio.Errorf(t.file, 0, "no switch or cable is listed; the file is cut off")
	}
	for _, s := range t.sorted() {
		for port, far := range s.cables {
			if far.at == nil {
				continue
			}
			if here, back := (plug{at: s, port: port}), far.at.far(far.port); back.at == nil {
				return textio.Errorf(t.file, 0, "the cable from %v to %v is not listed from its other end; the file is cut off or damaged", here, far)
			} else if back != here {
				return textio.Errorf(t.file, 0, "%v is cabled to %v, but that to %v; the file contradicts itself", here, far, back)
			}
		}
	}
	return nil
}

// merge adds what a second file knows of the same subnet.
func (t *topology) merge(other *topology) error {
	contradiction := func(format string, args ...any) error {
		return fmt.Errorf("%s and %s contradict each other: %s; give the files of one subnet at one time", t.file, other.file, fmt.Sprintf(format, args...))
	}
	for _, theirs := range other.sorted() {
		if t.stations[theirs.id] == nil {
			return contradiction("only the second has %v", theirs)
		}
	}
	for _, s := range t.sorted() {
		theirs := other.stations[s.id]
		if theirs == nil {
			return contradiction("only the first has %v", s)
		}
		if clash := s.absorb(theirs); clash != "" {
			return contradiction("%v %s in the second", s, clash)
		}
		for port := range max(len(s.cables), len(theirs.cables)) {
			a, b := s.far(port), theirs.far(port)
			if a.port != b.port || a.at != nil && a.at.id != b.at.id {
				return contradiction("%v is cabled to %v, but to %v in the second", plug{at: s, port: port}, a, b)
			}
		}
	}
	maps.Copy(t.laneCaps, other.laneCaps)
	t.inactive = max(t.inactive, other.inactive)
	return nil
}
