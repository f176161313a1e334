package hardware

import (
	"bufio"
	"embed"
	"io"
	"math/bits"
	"strings"
	"text/template"

	"github.com/boomgate/boomgate/route"
)

//go:embed *.tmpl
var templateFiles embed.FS

var templates = template.Must(template.ParseFS(templateFiles, "*.tmpl"))

// source is what a template of source code sees. The long parts are methods
// that write straight to out, so that no table is ever held as text.
type source struct {
	*Layout
	out *bufio.Writer

	Name, NAME           string
	Ports                int
	RouterBits, PortBits int
	Plan                 *route.Plan
}

func (l *Layout) writeSource(w io.Writer, file, name string) error {
	s := &source{
		Layout:     l,
		out:        bufio.NewWriter(w),
		Name:       name,
		NAME:       strings.ToUpper(name),
		Ports:      l.ports,
		RouterBits: bits.Len(uint(l.routers - 1)),
		PortBits:   max(1, bits.Len(uint(l.ports-1))),
		Plan:       l.table.Plan(),
	}
	return execute(s.out, file, s)
}

func execute(out *bufio.Writer, file string, data any) error {
	if err := templates.ExecuteTemplate(out, file, data); err != nil {
		return err
	}
	return out.Flush()
}

// eachRouter stops at the first error of the output.
func (s *source) eachRouter(write func(router int)) (string, error) {
	for router := range s.routers {
		write(router)
		if _, err := s.out.Write(nil); err != nil {
			return "", err
		}
	}
	return "", nil
}

// Wormhole reports whether the plan was proved for wormhole flow control.
func (s *source) Wormhole() bool { return s.Plan.FlowControl == route.Wormhole }
