package hardware

import (
	"fmt"
	"io"
)

// WriteVerilog writes a synthesizable module called name_routes, and its test bench.
func (l *Layout) WriteVerilog(w io.Writer, name string) error {
	return l.writeSource(w, "layout.sv.tmpl", name)
}

// eachCase writes for every router a case statement on the signal inner, around its items.
func (s *layoutSource) eachCase(inner string, items func(router int)) (string, error) {
	return s.eachRouter(s.routers, func(router int) {
		fmt.Fprintf(s.out, "      %d'd%d: case (%s)\n", s.RouterBits, router, inner)
		items(router)
		s.out.WriteString("        default: ;\n      endcase\n")
	})
}

// DetourCases writes the masks.
func (s *layoutSource) DetourCases() (string, error) {
	var line []byte
	return s.eachCase("dst", func(router int) {
		for dst, m := range s.detourMasks(router) {
			line = fmt.Appendf(line[:0], "        %d'd%d: detours = %d'h", s.RouterBits, dst, s.ports)
			line = m.appendHex(line, s.ports)
			line = append(line, ";\n"...)
			s.out.Write(line)
		}
	})
}

// DirectCases writes the port of each working cable.
func (s *layoutSource) DirectCases() (string, error) {
	return s.eachCase("dst", func(router int) {
		for dst := range s.routers {
			if s.table.Linked(router, dst) {
				fmt.Fprintf(s.out, "        %d'd%d: direct[%d] = 1'b1;\n", s.RouterBits, dst, s.port(router, dst))
			}
		}
	})
}

// CRICases writes the credits of the illegal detours.
func (s *layoutSource) CRICases() (string, error) {
	return s.eachCase("dst", func(router int) {
		own := s.reservations[router]
		for i, r := range own {
			isFirstForDst := i == 0 || own[i-1].Dst != r.Dst
			isLastForDst := i+1 == len(own) || own[i+1].Dst != r.Dst
			if isFirstForDst {
				fmt.Fprintf(s.out, "        %d'd%d: case (port)\n", s.RouterBits, r.Dst)
			}
			fmt.Fprintf(s.out, "          %d'd%d: cri = 16'd%d;\n", s.PortBits, s.firstPort(r), r.Credits)
			if isLastForDst {
				s.out.WriteString("          default: ;\n        endcase\n")
			}
		}
	})
}

// CRLCases writes the ordinary credits of each port.
func (s *layoutSource) CRLCases() (string, error) {
	return s.eachCase("port", func(router int) {
		for port := range s.ports {
			if s.workingNeighbour(router, port) != none {
				fmt.Fprintf(s.out, "        %d'd%d: crl = 16'd%d;\n", s.PortBits, port, s.ordinaryCredits(router, port))
			}
		}
	})
}

// Expected states the table for the test bench by channel and in router
// numbers, where the module has it by destination and in ports.
func (s *layoutSource) Expected() (string, error) {
	onward := newMask(s.routers)
	var line []byte
	return s.eachRouter(s.routers, func(src int) {
		for via := range s.routers {
			if s.table.Linked(src, via) {
				s.table.Onward(onward, src, via)
				line = fmt.Appendf(line[:0], "    channel(%d, %d, %d, %d'h", src, via, s.port(src, via), s.routers)
				line = onward.appendHex(line, s.routers)
				line = append(line, ");\n"...)
				s.out.Write(line)
			}
		}
	})
}

// ExpectedPlan states the plan for the test bench as the table file does.
func (s *layoutSource) ExpectedPlan() string {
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
