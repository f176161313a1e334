package infiniband

import (
	"bytes"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

func isSubnetRow(line []byte) bool {
	s := scan{rest: line}
	if !s.take("{") {
		return false
	}
	s.nodeType()
	s.take("-sm")
	return !s.failed && s.take("Ports:")
}

// subnetEnd reads one group in braces. Its numbers are hex without a prefix.
func (s *scan) subnetEnd() (e cableEnd, isFromIBDiagnet bool) {
	s.need("{")
	e = cableEnd{station: station{typ: s.nodeType(), lmc: unstated}}
	e.manages = s.take("-sm")
	s.need("Ports:")
	ports := s.hex()
	s.need("SystemGUID:")
	s.guid()
	s.need("NodeGUID:")
	e.nodeGUID = s.guid()
	s.need("PortGUID:")
	e.portGUID = s.guid()
	e.id = e.portGUID
	if e.typ == switchNode {
		e.id = e.nodeGUID
		e.ports = ports
	}

	isFromIBDiagnet = hasLongVendor(s.rest)

	_, name, _ := bytes.Cut(s.rest, []byte("{"))
	// A name may hold braces, so it ends only where the rest of the group follows.
	for length, c := range name {
		if c != '}' {
			continue
		}
		tail := scan{rest: name[length+1:]}
		tail.need("LID:")
		e.lid = tail.hex()
		tail.need("PN:")
		e.port = tail.hex()
		tail.need("}")
		if !tail.failed {
			e.label = name[:length]
			s.rest = tail.rest
			return e, isFromIBDiagnet
		}
	}
	s.failed = true
	return e, false
}

// switchGroup is a group in braces that has been read, but for its port.
type switchGroup struct {
	end             cableEnd
	isFromIBDiagnet bool
}

// subnetEnd is that of scan, but reads the group of a switch only once, as it comes again for each of its cables.
func (t *topology) subnetEnd(s *scan) (e cableEnd, isFromIBDiagnet bool) {
	s.blanks()
	atPort := min(bytes.IndexByte(s.rest, '}')+len("} LID:0002 PN:"), len(s.rest))
	start := s.rest[:atPort]
	tail := scan{rest: s.rest[atPort:]}
	port := tail.hex()
	tail.need("}")
	if known := t.listed[string(start)]; known != nil && !tail.failed {
		s.rest = tail.rest
		e = known.end
		e.port = port
		return e, known.isFromIBDiagnet
	}

	e, isFromIBDiagnet = s.subnetEnd()
	endsThere := !s.failed && !tail.failed && len(s.rest) == len(tail.rest) && bytes.HasSuffix(start, []byte("PN:"))
	hasRoom := len(start) <= longestGroup && len(t.listed) < maxLID
	if e.typ == switchNode && endsThere && hasRoom {
		e.label = bytes.Clone(e.label)
		t.listed[string(start)] = &switchGroup{end: e, isFromIBDiagnet: isFromIBDiagnet}
	}
	return e, isFromIBDiagnet
}

// longestGroup bounds the memory for each. One with the longest real name has about 220 bytes.
const longestGroup = 256

// readSubnetRow reads a line of opensm-subnet.lst or ibdiagnet.lst.
func (t *topology) readSubnetRow(lines *textio.Lines) error {
	s := scan{rest: lines.Bytes()}
	near, isFromIBDiagnet := t.subnetEnd(&s)
	far, _ := t.subnetEnd(&s)
	if s.failed {
		return unexpected(lines, "a cable with both ends")
	}

	link := t.linkIn(s.rest)
	if link.isDown {
		return nil
	}
	if link.isInactive {
		t.inactive++
	}

	if err := t.connect(lines.Number(), near, far, link.rate); err != nil {
		return err
	}
	if isFromIBDiagnet {
		return t.connect(lines.Number(), far, near, link.rate)
	}
	return nil
}

// subnetLink is the end of a row, as in "PHY=4x LOG=ACT SPD=2.5".
type subnetLink struct {
	text               string
	rate               fabric.Rate
	isDown, isInactive bool
}

// linkIn reads the end of a row, which is nearly always that of the row above.
func (t *topology) linkIn(text []byte) subnetLink {
	if string(text) == t.lastLink.text {
		return t.lastLink
	}
	link := subnetLink{text: string(text), rate: subnetRateIn(text)}
	// The logical state of the link: down, initialized, armed or active.
	s := scan{rest: text}
	if s.seek("log=") {
		link.isDown = startsWith(s.rest, "dwn", "down")
		link.isInactive = startsWith(s.rest, "ini", "arm")
	}
	t.lastLink = link
	return link
}

// hasLongVendor tells the rows of ibdiagnet, which may list a cable from one
// end only, by their first VenID: it has eight digits, and OpenSM's has six.
func hasLongVendor(text []byte) bool {
	s := scan{rest: text}
	if !s.take("VenID:") {
		s.seek("venid:")
	}
	s.blanks()
	return slices.IndexFunc(s.rest, isBlank) == 8
}
