package hardware

import (
	"fmt"
	"io"
)

// WriteVerilog writes a synthesizable module called name_routes, and its test bench.
func (l *Layout) WriteVerilog(w io.Writer, name string) error {
	return l.writeSource(w, "routes.sv.tmpl", name)
}

// eachCase writes a case on inner for every router.
func (s *source) eachCase(inner string, items func(router int)) (string, error) {
	return s.eachRouter(func(router int) {
		fmt.Fprintf(s.out, "      %d'd%d: case (%s)\n", s.RouterBits, router, inner)
		items(router)
		s.out.WriteString("        default: ;\n      endcase\n")
	})
}

// DetourCases writes the masks.
func (s *source) DetourCases() (string, error) {
	var line []byte
	return s.eachCase("dst", func(router int) {
		for dst, m := range s.detours(router) {
			line = fmt.Appendf(line[:0], "        %d'd%d: detours = %d'h", s.RouterBits, dst, s.ports)
			s.out.Write(append(m.appendHex(line, s.ports), ";\n"...))
		}
	})
}

// DirectCases writes the port of each working cable.
func (s *source) DirectCases() (string, error) {
	return s.eachCase("dst", func(router int) {
		for dst := range s.routers {
			if s.table.Linked(router, dst) {
				fmt.Fprintf(s.out, "        %d'd%d: direct[%d] = 1'b1;\n", s.RouterBits, dst, s.port(router, dst))
			}
		}
	})
}

// CRICases writes the credits of the illegal detours.
func (s *source) CRICases() (string, error) {
	return s.eachCase("dst", func(router int) {
		for i, r := range s.held[router] {
			if i == 0 || s.held[router][i-1].Dst != r.Dst {
				fmt.Fprintf(s.out, "        %d'd%d: case (port)\n", s.RouterBits, r.Dst)
			}
			fmt.Fprintf(s.out, "          %d'd%d: cri = 16'd%d;\n", s.PortBits, s.port(router, int(r.Via)), r.Credits)
			if i+1 == len(s.held[router]) || s.held[router][i+1].Dst != r.Dst {
				s.out.WriteString("          default: ;\n        endcase\n")
			}
		}
	})
}

// CRLCases writes the ordinary credits of each port.
func (s *source) CRLCases() (string, error) {
	return s.eachCase("port", func(router int) {
		for port := range s.ports {
			if s.live(router, port) != none {
				fmt.Fprintf(s.out, "        %d'd%d: crl = 16'd%d;\n", s.PortBits, port, s.crl(router, port))
			}
		}
	})
}

// Expected states the table for the test bench by channel and in router
// numbers, where the module has it by destination and in ports.
func (s *source) Expected() (string, error) {
	onward := newMask(s.routers)
	var line []byte
	return s.eachRouter(func(src int) {
		for via := range s.routers {
			if s.table.Linked(src, via) {
				s.table.Onward(onward, src, via)
				line = fmt.Appendf(line[:0], "    channel(%d, %d, %d, %d'h", src, via, s.port(src, via), s.routers)
				s.out.Write(append(onward.appendHex(line, s.routers), ");\n"...))
			}
		}
	})
}

// ExpectedPlan states the plan for the test bench as the table file does.
func (s *source) ExpectedPlan() string {
	for _, b := range s.Plan.Buffers {
		fmt.Fprintf(s.out, "    ordinary[%d] = %d;\n", int(b.From)*s.routers+int(b.To), b.Flits)
	}
	for _, r := range s.Plan.Reservations {
		if r.Credits > 0 {
			fmt.Fprintf(s.out, "    reserve(%d, %d, %d, %d);\n", r.Src, r.Via, r.Dst, r.Credits)
		}
	}
	return ""
}
