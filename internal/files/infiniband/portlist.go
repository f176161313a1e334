package infiniband

import (
	"bytes"

	"github.com/boomgate/boomgate/internal/textio"
)

// nodeType reads the two letters by which -p and subnet.lst give a type.
func (s *scan) nodeType() nodeType {
	switch {
	case s.take("sw"):
		return switchNode
	case s.take("ca"):
		return adapterNode
	case s.take("rt"):
		return routerNode
	}
	s.failed = true
	return ""
}

// listedPort reads "TYPE LID PORT GUID".
func (s *scan) listedPort() cableEnd {
	e := cableEnd{station: station{typ: s.nodeType(), lmc: unstated}}
	e.lid = s.decimal()
	e.port = s.decimal()
	s.need("0x")
	e.portGUID = s.guid()
	e.id = e.portGUID
	return e
}

func isPortRow(line []byte) bool {
	s := scan{rest: line}
	s.listedPort()
	return !s.failed
}

// readPortRow reads a line of ibnetdiscover -p.
func (t *topology) readPortRow(lines *textio.Lines) error {
	s := scan{rest: lines.Bytes()}
	near := s.listedPort()
	numbers, _, _ := bytes.Cut(s.rest, []byte("'"))
	dash := bytes.IndexByte(numbers, '-')
	if dash < 0 {
		return t.readUncabledPort(lines, near, s.rest[len(numbers):])
	}

	s.rest = s.rest[dash+1:]
	far := s.listedPort()
	s.need("(")
	near.label, far.label, _ = bytes.Cut(s.quoted("'"), []byte("' - '"))
	s.need(")")
	if s.failed {
		return unexpected(lines, "a cable with both ends and their names")
	}
	return t.connect(lines.Number(), near, far, rateIn(numbers[:dash]))
}

// readUncabledPort takes the rest of such a row. Of a switch it shows that there are at least so many ports.
func (t *topology) readUncabledPort(lines *textio.Lines, e cableEnd, rest []byte) error {
	s := scan{rest: rest}
	e.label = s.quoted("'")
	if s.failed {
		return unexpected(lines, "a port with its name")
	}
	if e.typ != switchNode {
		return nil
	}
	e.ports = e.port
	_, err := t.record(lines.Number(), e)
	return err
}
