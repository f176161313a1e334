package infiniband

import (
	"bytes"

	"github.com/boomgate/boomgate/internal/textio"
)

func isSubnetRow(line []byte) bool {
	s := scan{rest: line}
	if !s.take("{") {
		return false
	}
	s.nodeType()
	s.take("-sm")
	return !s.failed && s.take("ports:")
}

// subnetEnd reads one group in braces. Its numbers are hex without a prefix.
func (s *scan) subnetEnd() cableEnd {
	s.need("{")
	e := cableEnd{station: station{typ: s.nodeType(), lmc: unstated}}
	e.manages = s.take("-sm")
	s.need("ports:")
	ports := s.hex()
	s.need("systemguid:")
	s.guid()
	s.need("nodeguid:")
	e.nodeGUID = s.guid()
	s.need("portguid:")
	e.portGUID = s.guid()
	e.id = e.portGUID
	if e.typ == switchNode {
		e.id = e.nodeGUID
		e.ports = ports
	}

	_, name, _ := bytes.Cut(s.rest, []byte("{"))
	// A name may hold braces, so it ends only where the rest of the group follows.
	for length, c := range name {
		if c != '}' {
			continue
		}
		tail := scan{rest: name[length+1:]}
		tail.need("lid:")
		e.lid = tail.hex()
		tail.need("pn:")
		e.port = tail.hex()
		tail.need("}")
		if !tail.failed {
			e.label = name[:length]
			s.rest = tail.rest
			return e
		}
	}
	s.failed = true
	return e
}

// readSubnetRow reads a line of opensm-subnet.lst or ibdiagnet.lst.
func (t *topology) readSubnetRow(lines *textio.Lines) error {
	s := scan{rest: lines.Bytes()}
	near := s.subnetEnd()
	far := s.subnetEnd()
	if s.failed {
		return unexpected(lines, "a cable with both ends")
	}

	rate := subnetRateIn(s.rest)

	// The logical state of the link: down, initialized, armed or active.
	if s.seek("log=") {
		if s.take("dwn") || s.take("down") {
			return nil
		}
		if s.take("ini") || s.take("arm") {
			t.inactive++
		}
	}

	if err := t.connect(lines.Number(), near, far, rate); err != nil {
		return err
	}
	if isFromIBDiagnet(lines.Bytes()) {
		return t.connect(lines.Number(), far, near, rate)
	}
	return nil
}

// isFromIBDiagnet tells the rows of ibdiagnet, which may list a cable from one
// end only, by their first VenID: it has eight digits, and OpenSM's has six.
func isFromIBDiagnet(line []byte) bool {
	s := scan{rest: line}
	s.seek("venid:")
	s.blanks()
	return bytes.IndexAny(s.rest, " \t") == 8
}
