package hardware

import (
	"fmt"
	"io"
	"strconv"
)

// WriteHeader writes a C header whose identifiers start with name.
func (l *Layout) WriteHeader(w io.Writer, name string) error {
	return l.writeSource(w, "routes.h.tmpl", name)
}

// MaskWords is how many words of 32 bits a mask takes.
func (s *source) MaskWords() int { return (s.ports + 31) / 32 }

// DetourRows writes the masks.
func (s *source) DetourRows() (string, error) {
	var line []byte
	return s.eachRouter(func(router int) {
		fmt.Fprintf(s.out, "  { /* router %d */\n", router)
		for _, m := range s.detours(router) {
			line = append(line[:0], "    {"...)
			for w := range s.MaskWords() {
				line = append(mask{m[w/2] >> (w % 2 * 32)}.appendHex(append(line, "0x"...), 32), ',')
			}
			s.out.Write(append(line[:len(line)-1], "},\n"...))
		}
		s.out.WriteString("  },\n")
	})
}

func (s *source) portRows(value func(router, port int) int) (string, error) {
	var line []byte
	return s.eachRouter(func(router int) {
		line = append(line[:0], "  {"...)
		for port := range s.ports {
			line = append(strconv.AppendInt(line, int64(value(router, port)), 10), ',')
		}
		s.out.Write(append(line[:len(line)-1], "},\n"...))
	})
}

// NeighbourRows writes where each port leads.
func (s *source) NeighbourRows() (string, error) { return s.portRows(s.live) }

// CRLRows writes the ordinary credits of each port.
func (s *source) CRLRows() (string, error) { return s.portRows(s.crl) }

// CRIRows writes the credits of the illegal detours.
func (s *source) CRIRows() (string, error) {
	return s.eachRouter(func(router int) {
		for _, r := range s.held[router] {
			fmt.Fprintf(s.out, "  {%d,%d,%d,%d},\n", r.Src, r.Dst, s.port(router, int(r.Via)), r.Credits)
		}
	})
}
