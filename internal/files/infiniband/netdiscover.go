package infiniband

import "github.com/boomgate/boomgate/internal/textio"

// netDiscoverReader reads the records of ibnetdiscover: a heading for each
// node, then a line for each cabled port.
type netDiscoverReader struct {
	*topology
	node       end
	switchPort guid // from the switchguid line above a heading
	// open is the line at which a record began that has no port yet.
	open int
}

// nodeID reads an identifier such as "S-0002c90300a00030".
func (s *scan) nodeID() end {
	e := end{station: station{lmc: unstated}}
	switch {
	case s.take(`"s-`):
		e.typ = switchNode
	case s.take(`"h-`):
		e.typ = adapterNode
	case s.take(`"r-`):
		e.typ = routerNode
	default:
		s.failed = true
	}
	e.nodeGUID = s.guid()
	e.id = e.nodeGUID
	s.need(`"`)
	return e
}

// nodeHeading does not match the input of the simulator ibsim, which has no LIDs.
func nodeHeading(line []byte) (end, bool) {
	s := scan{rest: line}
	if !s.take("switch") && !s.take("ca") && !s.take("rt") && !s.take("hca") {
		return end{}, false
	}
	ports := s.decimal()
	e := s.nodeID()
	s.need("#")
	e.label = s.quoted(`"`)
	if e.typ == switchNode {
		s.failed = !s.seek("lid") || s.failed
		e.ports, e.lid = ports, s.decimal()
		if s.take("lmc") {
			e.lmc = s.decimal()
		}
	}
	return e, !s.failed
}

func (n *netDiscoverReader) read(lines *textio.Lines) error {
	line := lines.Bytes()
	if line[0] == '[' {
		return n.readPort(lines)
	}
	if node, ok := nodeHeading(line); ok {
		return n.startNode(lines, node)
	}
	switch s := (scan{rest: line}); {
	case s.take("switchguid ="):
		s.guid()
		if s.take("(") {
			n.switchPort = s.guid()
		}
	case startsWith(line, "vendid =", "devid =", "sysimgguid =", "caguid =", "rtguid ="):
	case startsWith(line, "chassis", "non-chassis nodes", "hostname:"), len(n.stations) == 0:
		return nil
	default:
		return unexpected(lines, "a line of a topology")
	}
	n.node, n.open = end{}, lines.Number()
	return nil
}

func (n *netDiscoverReader) startNode(lines *textio.Lines, node end) (err error) {
	node.name = printable(node.label)
	node.label = nil
	n.open = lines.Number()
	if node.typ == switchNode {
		node.portGUID, n.open = n.switchPort, 0
		_, err = n.note(lines, node)
	}
	n.node, n.switchPort = node, 0
	return err
}

// socket reads "[3]", then any "[ext 3]" of a chassis and a host's "(port GUID)".
func (s *scan) socket(e *end) {
	s.need("[")
	e.port = s.decimal()
	s.need("]")
	if s.take("[ext") {
		s.decimal()
		s.need("]")
	}
	if e.typ != switchNode {
		s.need("(")
		e.portGUID = s.guid()
		e.id = e.portGUID
		s.need(")")
	}
}

func (n *netDiscoverReader) readPort(lines *textio.Lines) error {
	if n.node.typ == "" {
		return lines.Errorf("a port has no Switch or Ca line above it; the file is damaged")
	}
	s, near := scan{rest: lines.Bytes()}, n.node
	s.socket(&near)
	far := s.nodeID()
	s.socket(&far)
	s.failed = !s.seek("#") || s.failed
	if near.typ != switchNode {
		s.need("lid")
		near.lid = s.decimal()
		s.need("lmc")
		near.lmc = s.decimal()
	}
	far.label = s.quoted(`"`)
	s.need("lid")
	far.lid = s.decimal()
	if s.failed {
		return unexpected(lines, "a port with its far end and LIDs")
	}
	if s.seek("v=") {
		n.laneCaps[cabled{id: near.id, port: near.port}] = s.decimal()
	}
	n.open = 0
	return n.connect(lines, near, far)
}

func (n *netDiscoverReader) finish() error {
	if n.open != 0 {
		return textio.Errorf(n.file, n.open, "the last record has no ports; the file is cut off")
	}
	return nil
}
