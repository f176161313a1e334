package iproute

import (
	"bytes"
	"regexp"

	"github.com/boomgate/boomgate/internal/textio"
)

// partReader yields what ip would print as lines, had it not joined some by backslashes under -oneline,
// and broken others before the options of a tunnel.
type partReader struct {
	file  string
	lines *textio.Lines
	visit func(part []byte, line int) error

	// held is a part that such options may yet follow.
	held     []byte
	heldLine int
}

var tunnelOption = textio.LazyRegexp(`^(?:geneve|vxlan|erspan)_opts `)

func (p *partReader) readAll(whole func() *regexp.Regexp) error {
	if err := eachLine(p.file, p.lines, whole, p.readLine); err != nil {
		return err
	}
	return p.release()
}

func (p *partReader) readLine(line []byte) error {
	for part := range bytes.SplitSeq(line, []byte(`\`)) {
		if err := p.readPart(bytes.TrimSpace(part)); err != nil {
			return err
		}
	}
	return nil
}

func (p *partReader) readPart(part []byte) error {
	if len(part) == 0 {
		return nil
	}
	if p.held != nil && tunnelOption().Match(part) {
		p.held = append(p.held, ' ')
		p.held = append(p.held, part...)
		return p.release()
	}
	if err := p.release(); err != nil {
		return err
	}

	mayGoOn := bytes.Contains(part, []byte("encap ip")) && !bytes.Contains(part, []byte(" dev "))
	if mayGoOn {
		p.held = bytes.Clone(part)
		p.heldLine = p.lines.Number()
		return nil
	}
	return p.pass(part, p.lines.Number())
}

func (p *partReader) release() error {
	part := p.held
	if part == nil {
		return nil
	}
	p.held = nil
	return p.pass(part, p.heldLine)
}

func (p *partReader) pass(part []byte, line int) error {
	return atLine(p.file, line, p.visit(part, line))
}
