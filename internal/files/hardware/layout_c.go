package hardware

import (
	"fmt"
	"io"
	"strconv"
)

// WriteHeader writes a C header whose identifiers start with name.
func (l *Layout) WriteHeader(w io.Writer, name string) error {
	return l.writeSource(w, "layout.h.tmpl", name)
}

// DetourRows writes the masks.
func (s *layoutSource) DetourRows() (string, error) {
	var line []byte
	return s.eachRouter(s.routers, func(router int) {
		fmt.Fprintf(s.out, "  { /* router %d */\n", router)
		for _, m := range s.detourMasks(router) {
			line = append(line[:0], "    {"...)
			for i := range s.MaskWords {
				if i > 0 {
					line = append(line, ',')
				}
				line = append(line, "0x"...)
				line = mask{m.half(i)}.appendHex(line, 32)
			}
			line = append(line, "},\n"...)
			s.out.Write(line)
		}
		s.out.WriteString("  },\n")
	})
}

// portRows writes a row for each router, with a value for each port.
func (s *layoutSource) portRows(value func(router, port int) int) (string, error) {
	var line []byte
	return s.eachRouter(s.routers, func(router int) {
		line = append(line[:0], "  {"...)
		for port := range s.ports {
			if port > 0 {
				line = append(line, ',')
			}
			line = strconv.AppendInt(line, int64(value(router, port)), 10)
		}
		line = append(line, "},\n"...)
		s.out.Write(line)
	})
}

// NeighbourRows writes where each port leads.
func (s *layoutSource) NeighbourRows() (string, error) { return s.portRows(s.workingNeighbour) }

// CRLRows writes the ordinary credits of each port.
func (s *layoutSource) CRLRows() (string, error) { return s.portRows(s.ordinaryCredits) }

// CRIRows writes the credits of the illegal detours.
func (s *layoutSource) CRIRows() (string, error) {
	return s.eachRouter(s.routers, func(router int) {
		for _, r := range s.reservations[router] {
			fmt.Fprintf(s.out, "  {%d,%d,%d,%d},\n", r.Src, r.Dst, s.firstPort(r), r.Credits)
		}
	})
}
