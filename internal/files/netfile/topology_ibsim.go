package netfile

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

var (
	ibsimNodeLine    = textio.LazyRegexp(`^(Switch|Hca|Ca|Rt)\s*(\d+)\s*"([^"]+)"[^#]*(?:#\s*"(.*)")?`)
	ibsimPortLine    = textio.LazyRegexp(`^\[(\d+)\][^"]*"([^"]+)"(?:\[(\d+)\])?`)
	ibsimSettingLine = textio.LazyRegexp(
		`^(switchguid|hcaguid|caguid|rtguid|vendid|devid|sysimgguid|width|speed|extspeed|pdebug)s?\s*[=+]`)
	ibsimGUIDLine = textio.LazyRegexp(`^(?:switch|hca|ca|rt)guids?\s*=\s*0x([0-9a-fA-F]{1,16})\b`)
)

// highestIBPort is the highest number of a port in InfiniBand.
const highestIBPort = 254

// IsIBSim reports whether head starts a net file of the simulator ibsim.
func IsIBSim(head []byte) bool {
	lines := textio.NewLines("", bytes.NewReader(head))
	for lines.Next() {
		if !ibsimSettingLine().Match(lines.Bytes()) {
			return ibsimNodeLine().Match(lines.Bytes())
		}
	}
	return false
}

// ibsimNode is a record of such a file.
type ibsimNode struct {
	id       string // by which cables name it
	name     string // its description, or else its ID
	guid     uint64 // 0 if unstated
	isSwitch bool
	ports    int
	cables   []ibsimCable
}

type ibsimCable struct {
	port, farPort int
	far           string // an ID
	line          int
}

type ibsimReader struct {
	*sketch
	lines    *textio.Lines
	records  []*ibsimNode
	byID     map[string]*ibsimNode
	nameUses map[string]int
	nextGUID uint64            // for the next record
	guids    map[string]uint64 // Topology.GUIDs
}

// ReadIBSim reads the cables of a planned subnet. Each port of an adapter is a host.
func ReadIBSim(name string, r io.Reader) (*Topology, error) {
	s := &ibsimReader{
		sketch:   newSketch(name, r),
		lines:    textio.NewLines(name, r),
		byID:     map[string]*ibsimNode{},
		nameUses: map[string]int{},
		guids:    map[string]uint64{},
	}
	for s.lines.Next() {
		if err := s.readLine(s.lines.Text()); err != nil {
			return nil, err
		}
	}
	if err := s.lines.Err(); err != nil {
		return nil, err
	}

	// The switches are numbered in the order of their records, and not of their cables.
	for _, n := range s.records {
		if !n.isSwitch {
			continue
		}
		if _, err := s.nodeAt(n, 0, 0); err != nil {
			return nil, err
		}
	}
	for _, n := range s.records {
		for _, c := range n.cables {
			if err := s.addCable(n, c); err != nil {
				return nil, err
			}
		}
	}

	textio.Notef(r, "is a plan for ibsim, of which only the names and cables are taken")
	s.technology = fabric.InfiniBand
	t, err := s.topology()
	if err != nil {
		return nil, err
	}
	t.GUIDs = s.guids
	return t, nil
}

func (s *ibsimReader) readLine(text string) error {
	if m := ibsimNodeLine().FindStringSubmatch(text); m != nil {
		kind, ports := m[1], m[2]
		id, description := m[3], m[4]
		return s.readRecord(&ibsimNode{id: id, name: cmp.Or(description, id), isSwitch: kind == "Switch"}, ports)
	}

	m := ibsimPortLine().FindStringSubmatch(text)
	if m != nil && len(s.records) > 0 {
		n := s.records[len(s.records)-1]
		if len(n.cables) < n.ports {
			port := m[1]
			far, farPort := m[2], m[3]
			return s.readCable(n, port, far, cmp.Or(farPort, "1"))
		}
	}

	if m := ibsimGUIDLine().FindStringSubmatch(text); m != nil {
		s.nextGUID, _ = strconv.ParseUint(m[1], 16, 64)
	}
	if ibsimSettingLine().MatchString(text) {
		return nil
	}
	return s.lines.Errorf("%.60q is no node of an ibsim file, nor one of its ports; "+
		"include, module, do and aliases are not read", text)
}

func (s *ibsimReader) readRecord(n *ibsimNode, portsText string) error {
	if s.byID[n.id] != nil || len(s.records) == limits.Routers {
		return s.lines.Errorf("%.60q has a record already, or is past the limit of %d nodes", n.id, limits.Routers)
	}
	ports, err := s.lines.Int("the number of ports", portsText, 1, highestIBPort)
	if err != nil {
		return err
	}

	n.ports = ports
	n.guid = s.nextGUID
	s.nextGUID = 0
	s.records = append(s.records, n)
	s.byID[n.id] = n
	s.nameUses[n.name]++
	return nil
}

func (s *ibsimReader) readCable(n *ibsimNode, portText, far, farPortText string) error {
	port, err := s.lines.Int("port", portText, 1, n.ports)
	if err != nil {
		return err
	}
	farPort, err := s.lines.Int("port", farPortText, 1, highestIBPort)
	if err != nil {
		return err
	}
	n.cables = append(n.cables, ibsimCable{port: port, farPort: farPort, far: far, line: s.lines.Number()})
	return nil
}

// addCable requires that both ends list the cable, and adds it for the lower one.
func (s *ibsimReader) addCable(n *ibsimNode, c ibsimCable) error {
	far := s.byID[c.far]
	leadsBack := func(back ibsimCable) bool {
		return back.port == c.farPort && back.far == n.id && back.farPort == c.port
	}
	if far == nil || !slices.ContainsFunc(far.cables, leadsBack) {
		return textio.Errorf(s.file, c.line, "port %d of %q does not list this cable; "+
			"the file is cut off, or contradicts itself", c.farPort, c.far)
	}
	isHigherEnd := n.id > c.far || n.id == c.far && c.port > c.farPort
	if isHigherEnd {
		return nil
	}

	from, err := s.nodeAt(n, c.port, c.line)
	if err != nil {
		return err
	}
	to, err := s.nodeAt(far, c.farPort, c.line)
	if err != nil {
		return err
	}
	ports := map[string]string{"sourceport": strconv.Itoa(c.port), "targetport": strconv.Itoa(c.farPort)}
	return s.connect(from, to, false, ports, c.line)
}

// nodeAt finds or adds the node of the sketch that has a record's port.
// It goes by the record's description, unless that could mean another.
func (s *ibsimReader) nodeAt(n *ibsimNode, port, line int) (int, error) {
	name := n.id
	if s.nameUses[n.name] == 1 && s.byID[n.name] == nil {
		name = n.name
	}
	if !n.isSwitch && len(n.cables) > 1 {
		name += "/" + strconv.Itoa(port)
	}

	i, err := s.node(name, line)
	if err != nil {
		return 0, err
	}
	s.nodes[i].isHost = !n.isSwitch
	s.guids[s.nodes[i].name] = n.guid
	return i, nil
}
