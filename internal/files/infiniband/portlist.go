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
func (s *scan) listedPort() end {
	e := end{station: station{typ: s.nodeType(), lmc: unstated}}
	e.lid, e.port = s.decimal(), s.decimal()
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
		s.rest = s.rest[len(numbers):]
		near.label = s.quoted("'")
		if s.failed {
			return unexpected(lines, "a port with its name")
		}
		if near.typ != switchNode {
			return nil
		}
		near.ports = near.port
		_, err := t.note(lines, near)
		return err
	}
	s.rest = s.rest[dash+1:]
	far := s.listedPort()
	s.need("(")
	near.label, far.label, _ = bytes.Cut(s.quoted("'"), []byte("' - '"))
	s.need(")")
	if s.failed {
		return unexpected(lines, "a cable with both ends and their names")
	}
	return t.connect(lines, near, far)
}
