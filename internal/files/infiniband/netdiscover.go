package infiniband

import "github.com/boomgate/boomgate/internal/textio"

// netDiscoverReader reads the records of ibnetdiscover: a heading for each
// node, then a line for each cabled port.
type netDiscoverReader struct {
	*topology
	node       cableEnd // from the heading of the current record
	switchPort guid     // from the switchguid line above a heading
	// emptySince is the line at which a record began that has no port yet, or 0.
	emptySince int
}

// nodeID reads an identifier such as "S-0002c90300a00030".
func (s *scan) nodeID() cableEnd {
	e := cableEnd{station: station{lmc: unstated}}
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

// nodeHeading matches the line that starts a record.
// It does not match the input of the simulator ibsim, which has no LIDs.
func nodeHeading(line []byte) (cableEnd, bool) {
	s := scan{rest: line}
	if !s.take("switch") && !s.take("ca") && !s.take("rt") && !s.take("hca") {
		return cableEnd{}, false
	}
	ports := s.decimal()
	e := s.nodeID()
	s.need("#")
	e.label = s.quoted(`"`)
	if e.typ == switchNode {
		e.ports = ports
		s.needAhead("lid")
		e.lid = s.decimal()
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
		return n.startNode(lines.Number(), node)
	}

	s := scan{rest: line}
	switch {
	case s.take("switchguid ="):
		s.guid()
		if s.take("(") {
			n.switchPort = s.guid()
		}
		n.startRecord(lines.Number())
	case startsWith(line, "vendid =", "devid =", "sysimgguid =", "caguid =", "rtguid ="):
		n.startRecord(lines.Number())
	case startsWith(line, "chassis", "non-chassis nodes", "hostname:"):
		// These only group the records.
	case len(n.stations) > 0: // before that, the line is a title
		return unexpected(lines, "a line of a topology")
	}
	return nil
}

// startRecord ends the ports of the last node, at a line that stands above the next one's heading.
func (n *netDiscoverReader) startRecord(line int) {
	n.node = cableEnd{}
	n.emptySince = line
}

func (n *netDiscoverReader) startNode(line int, node cableEnd) error {
	node.name = printable(node.label)
	node.label = nil
	if node.typ == switchNode {
		node.portGUID = n.switchPort
	}
	n.node = node
	n.switchPort = 0

	// A switch may have no cable, but an adapter is known only by its ports.
	if node.typ != switchNode {
		n.emptySince = line
		return nil
	}
	n.emptySince = 0
	_, err := n.record(line, node)
	return err
}

// portInBrackets reads "[3]", then any "[ext 3]" of a chassis and a host's "(port GUID)".
func (s *scan) portInBrackets(e *cableEnd) {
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

	s := scan{rest: lines.Bytes()}
	near := n.node
	s.portInBrackets(&near)
	far := s.nodeID()
	s.portInBrackets(&far)
	s.needAhead("#")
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

	rate := rateIn(s.rest)
	if s.seek("v=") {
		n.laneCaps[portID{station: near.id, port: near.port}] = s.decimal()
	}
	n.emptySince = 0
	return n.connect(lines.Number(), near, far, rate)
}

func (n *netDiscoverReader) finish() error {
	if n.emptySince != 0 {
		return n.errorf(n.emptySince, "the last record has no ports; the file is cut off")
	}
	return nil
}
