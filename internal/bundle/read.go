package bundle

import (
	"crypto/sha256"
	"io"
	"math"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Is reports whether head, the start of a text, is that of a bundle.
func Is(head []byte) bool { return (&scanner{ahead: head}).takesLine(format) }

// Read reads a bundle, calling it name in errors. It refuses what is malformed, and leaves the rest to Judge.
func Read(name string, r io.Reader) (*Bundle, error) {
	text, err := textio.ReadAll(name, r, maxBytes)
	if err != nil {
		return nil, err
	}

	s := &scanner{name: name, ahead: text}
	b := new(Bundle)
	b.readPreamble(s)
	if s.takesLine("mesh") {
		b.Mesh = readMesh(s)
	} else {
		b.Network = readNetwork(s)
	}
	if s.err != nil {
		return nil, s.err
	}

	b.readEvidence(s)
	s.needLine("end")
	s.endLine()
	if s.hasWord() {
		s.expected(`nothing after "end"`, s.peek())
	}
	if s.err != nil {
		return nil, s.err
	}
	return b, nil
}

func (b *Bundle) readPreamble(s *scanner) {
	s.needLine(format)
	if stated := s.number("version"); stated != version {
		s.fail("this program reads version %d of the format, and the file has version %d", version, stated)
	}
	for s.takesLine("input") {
		digest := strings.ToLower(string(s.hexWord(2 * sha256.Size)))
		b.Inputs = append(b.Inputs, Input{Path: s.text(), SHA256: digest})
	}
	if s.takesLine("reading") {
		b.Reading = s.text()
	}
	if s.takesLine("covers") {
		b.Covers = s.text()
	}
	for s.takesLine("assumes") {
		b.Assumes = append(b.Assumes, s.text())
	}
}

// evidenceReader knows how many things the design has. A full mesh has no terminals or headers.
type evidenceReader struct {
	*scanner
	routers, terminals, headers int
}

func (b *Bundle) readEvidence(s *scanner) {
	r := evidenceReader{scanner: s}
	if b.Mesh != nil {
		r.routers = b.Mesh.Table.Routers()
	} else {
		r.routers = len(b.Network.Fabric.Routers())
		r.terminals = len(b.Network.Fabric.Terminals())
		r.headers = len(b.Network.Headers)
	}

	e := &b.Evidence
	e.Method = r.method()
	for s.takesLine("order") {
		e.Order = append(e.Order, r.buffers()...)
	}
	for s.takesLine("ring") {
		e.Rings = append(e.Rings, r.buffers())
	}
	if s.takesLine("pair") {
		e.Pair = &[2]int{s.index("router", r.routers), s.index("router", r.routers)}
	}
	e.Packets = r.packets()
	if s.takesLine("others") {
		e.Others = r.packets()
	}
	if s.takesLine("moves") {
		// An empty list is no absent one, under which the packets go one after another.
		e.Moves = append([]int{}, list(s, func() int { return s.count("packet") })...)
	}
}

func (r evidenceReader) method() check.Method {
	r.needLine("method")
	name := r.word()
	method := check.Method(name)
	if method.Verdict() == "" {
		r.expected("the name of a method", name)
	}
	return method
}

// buffers gives a number that is too large for a buffer as another that no buffer has.
func (r evidenceReader) buffers() []route.Buffer {
	return list(r.scanner, func() route.Buffer { return route.Buffer(min(r.number("buffer"), math.MaxInt32)) })
}

func (r evidenceReader) header() uint32 { return uint32(r.index("header", r.headers)) }

func (r evidenceReader) sent() Sent {
	return Sent{Sender: fabric.TerminalID(r.index("terminal", r.terminals)), Header: r.header()}
}

func (r evidenceReader) packets() []Packet {
	var packets []Packet
	for r.takesLine("packet") {
		p := Packet{Sent: r.sent(), Holds: r.count("count of buffers"), Path: r.buffers()}
		if r.takesLine("then") {
			p.Then = list(r.scanner, r.sent)
		}
		if r.takesLine("sibling") {
			p.Sibling = &Sibling{Header: r.header(), Path: r.buffers()}
		}
		packets = append(packets, p)
	}
	return packets
}
