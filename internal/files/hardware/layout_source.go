package hardware

import (
	"io"

	"github.com/boomgate/boomgate/route"
)

// layoutSource is what layout.sv.tmpl and layout.h.tmpl see. Its methods are in layout_verilog.go and layout_c.go.
type layoutSource struct {
	*Layout
	sourceFile

	Version              int
	Ports                int
	RouterBits, PortBits int
	MaskWords            int // of 32 bits
	Plan                 *route.Plan
}

func (l *Layout) writeSource(w io.Writer, templateName, name string) error {
	s := &layoutSource{
		Layout:     l,
		sourceFile: newSourceFile(w, name),
		Version:    l.version(),
		Ports:      l.ports,
		RouterBits: bitsFor(l.routers),
		PortBits:   max(1, bitsFor(l.ports)),
		MaskWords:  halvesFor(l.ports),
		Plan:       l.table.Plan(),
	}
	return s.execute(templateName, s)
}

// Wormhole reports whether the plan was proved for wormhole flow control.
func (s *layoutSource) Wormhole() bool { return s.Plan.FlowControl == route.Wormhole }
