package infiniband

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
)

// cableEnd is what a line says of one end of a cable.
type cableEnd struct {
	station
	label []byte // the name, still in the line's buffer
	port  int
}

// topology is the cabling as one file states it.
type topology struct {
	file     string
	stations map[guid]*station
	inactive int // cable ends that are up, but carry no data yet
	// laneCaps holds what ibnetdiscover -f says of a port's lanes, in the code of max_op_vls.
	laneCaps map[portID]int

	// These spare the reader of subnet.lst what it has seen before.
	listed   map[string]*switchGroup
	lastLink subnetLink

	inOrder []*station // as sorted last gave them
}

// portID names a port of a station.
type portID struct {
	station guid
	port    int
}

// readTopology reads any of the layouts, which share their checks.
func readTopology(kind Kind, name string, r io.Reader) (*topology, error) {
	t := &topology{
		file:     name,
		stations: map[guid]*station{},
		laneCaps: map[portID]int{},
		listed:   map[string]*switchGroup{},
	}
	read := t.readCables
	if kind == LinkInfo {
		read = t.readLinkInfo
	}
	if err := read(newLines(name, r)); err != nil {
		return nil, err
	}
	return t, t.checkCables()
}

// readCables reads the layouts in which a line states both ends of a cable in full.
func (t *topology) readCables(lines *textio.Lines) error {
	records := netDiscoverReader{topology: t}
	for lines.Next() {
		line := lines.Bytes()
		var err error
		switch {
		case isSubnetRow(line):
			err = t.readSubnetRow(lines)
		case isPortRow(line):
			err = t.readPortRow(lines)
		case !isProgress(line) && !isWarning(line):
			err = records.read(lines)
		}
		if err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return records.finish()
}

// errorf blames a line of the topology's file, or the whole file if line is 0.
func (t *topology) errorf(line int, format string, args ...any) error {
	return textio.Errorf(t.file, line, format, args...)
}

// record keeps what a line says of a station, which must agree with earlier lines.
func (t *topology) record(line int, e cableEnd) (*station, error) {
	if e.lid == permissiveLID {
		e.lid = 0
	}
	switch {
	case e.lid > maxLID:
		return nil, t.errorf(line, "LID %d is past the last unicast LID, %d", e.lid, maxLID)
	case e.lmc > maxLMC:
		return nil, t.errorf(line, "LMC %d is past the limit of %d", e.lmc, maxLMC)
	case max(e.port, e.ports) > maxPort:
		return nil, t.errorf(line, "port %d is past the limit of %d", max(e.port, e.ports), maxPort)
	case e.id == 0:
		return nil, t.errorf(line, "a %s has the GUID 0", e.typ)
	}

	s := t.stations[e.id]
	if s == nil {
		if len(t.stations) == maxLID {
			return nil, t.errorf(line,
				"more than %d switches and host ports, which is all that a subnet can address", maxLID)
		}
		s = new(e.station)
		s.cables = make([]plug, 0, e.ports+1)
		s.line = line
		t.stations[e.id] = s
	}
	if s.name == "" {
		s.name = printable(e.label)
	}
	if clash := s.absorb(&e.station); clash != "" {
		return nil, t.errorf(line, "%v %s here; the file contradicts itself (see line %d), or holds two subnets",
			s, clash, s.line)
	}
	return s, nil
}

// connect records one direction of a cable.
func (t *topology) connect(line int, near, far cableEnd, rate fabric.Rate) error {
	from, err := t.record(line, near)
	if err != nil {
		return err
	}
	to, err := t.record(line, far)
	if err != nil {
		return err
	}

	from.noteRate(near.port, rate)
	to.noteRate(far.port, rate)

	here := plug{at: from, port: near.port}
	there := plug{at: to, port: far.port}
	known := from.far(near.port)
	switch {
	case near.port == 0 || far.port == 0:
		return t.errorf(line, "a cable ends at port 0, which is a switch itself")
	case here == there:
		return t.errorf(line, "%v is cabled to itself", here)
	case near.ports > 0 && near.port > near.ports:
		return t.errorf(line, "%v has only %d ports, and no port %d", from, near.ports, near.port)
	case known == there:
		return nil
	case known.at != nil:
		return t.errorf(line, "%v is cabled to %v here, but to %v above", here, there, known)
	case from.typ != switchNode && len(from.cables) > 0:
		return t.errorf(line, "two ports have the GUID %v", from.id)
	}

	if missing := near.port + 1 - len(from.cables); missing > 0 {
		from.cables = append(from.cables, make([]plug, missing)...)
	}
	from.cables[near.port] = there
	return nil
}

// sorted lists the stations in the order of their GUIDs.
func (t *topology) sorted() []*station {
	// Stations are only ever added.
	if len(t.inOrder) == len(t.stations) {
		return t.inOrder
	}
	t.inOrder = make([]*station, 0, len(t.stations))
	for _, id := range slices.Sorted(maps.Keys(t.stations)) {
		t.inOrder = append(t.inOrder, t.stations[id])
	}
	return t.inOrder
}

// checkCables notices a cut-off file, as a whole one lists every cable from both ends.
func (t *topology) checkCables() error {
	if len(t.stations) == 0 {
		return t.errorf(0, "no switch or cable is listed; the file is cut off")
	}
	for _, s := range t.sorted() {
		for port, far := range s.cables {
			if far.at == nil {
				continue
			}
			here := plug{at: s, port: port}
			back := far.at.far(far.port)
			if back.at == nil {
				return t.errorf(0, "the cable from %v to %v is not listed from its other end; "+
					"the file is cut off or damaged", here, far)
			}
			if back != here {
				return t.errorf(0, "%v is cabled to %v, but that to %v; the file contradicts itself", here, far, back)
			}
		}
	}
	return nil
}

// merge adds what a second file knows of the same subnet.
func (t *topology) merge(other *topology) error {
	if clash := t.absorbStations(other); clash != "" {
		return fmt.Errorf("%s and %s contradict each other: %s; give the files of one subnet at one time, "+
			"and an earlier topology to compare them with as %s", t.file, other.file, clash, option.Planned)
	}
	for id, theirs := range other.stations {
		for port, rate := range theirs.rates {
			t.stations[id].noteRate(port, rate)
		}
	}
	maps.Copy(t.laneCaps, other.laneCaps)
	t.inactive = max(t.inactive, other.inactive)
	return nil
}

// absorbStations adds what other knows of each station. If the two differ, it says how instead.
func (t *topology) absorbStations(other *topology) (clash string) {
	for _, theirs := range other.sorted() {
		if t.stations[theirs.id] == nil {
			return fmt.Sprintf("only the second has %v", theirs)
		}
	}
	for _, s := range t.sorted() {
		theirs := other.stations[s.id]
		if theirs == nil {
			return fmt.Sprintf("only the first has %v", s)
		}
		if clash := s.absorb(theirs); clash != "" {
			return fmt.Sprintf("%v %s in the second", s, clash)
		}
		for port := range max(len(s.cables), len(theirs.cables)) {
			first := s.far(port)
			second := theirs.far(port)
			if first.id() != second.id() {
				here := plug{at: s, port: port}
				return fmt.Sprintf("%v is cabled to %v, but to %v in the second", here, first, second)
			}
		}
	}
	return ""
}

// id names the port in a way that holds across files. It is zero if there is no cable.
func (p plug) id() portID {
	if p.at == nil {
		return portID{}
	}
	return portID{station: p.at.id, port: p.port}
}
