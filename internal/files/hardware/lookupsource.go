package hardware

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
)

// lookupSource is what a template sees of a Lookup. The long parts are methods that write straight to out.
type lookupSource struct {
	*Lookup
	out *bufio.Writer

	Name, NAME                                       string
	Ports, Outputs, Inputs, Entries, Words           int
	WordBits, Halves, ValidBit, LoanBit, AddressBits int
	// Steps are the fields of an address, the highest first.
	Steps []field
}

// field is the bits of an address from Shift up under Mask, whose entries start at First.
type field struct {
	Shift, Mask, First int
	Last               bool
}

// WriteVerilog writes a synthesizable module called name_routes.
func (l *Lookup) WriteVerilog(w io.Writer, name string) error {
	return l.writeSource(w, "lookup.sv.tmpl", name)
}

// WriteHeader writes a C header whose identifiers start with name.
func (l *Lookup) WriteHeader(w io.Writer, name string) error {
	return l.writeSource(w, "lookup.h.tmpl", name)
}

func (l *Lookup) writeSource(w io.Writer, file, name string) error {
	s := &lookupSource{
		Lookup:      l,
		out:         bufio.NewWriter(w),
		Name:        name,
		NAME:        strings.ToUpper(name),
		Ports:       l.ports,
		Outputs:     l.outputs(),
		Inputs:      l.inputs(),
		Entries:     l.entries(),
		Words:       l.words(),
		WordBits:    l.wordBits(),
		Halves:      (l.wordBits() + 31) / 32,
		ValidBit:    l.validBit(),
		LoanBit:     l.loanBit(),
		AddressBits: max(1, l.addressBits()),
	}
	next := field{Shift: l.addressBits()}
	for i, values := range l.Fields {
		next.Shift, next.Mask, next.Last = next.Shift-bitsFor(values), 1<<bitsFor(values)-1, i == len(l.Fields)-1
		s.Steps = append(s.Steps, next)
		next.First = next.First + values
	}
	return execute(s.out, file, s)
}

// Bits is how many hold so many values, and Width that of a signal for them.
func (s *lookupSource) Bits(values int) int  { return bitsFor(values) }
func (s *lookupSource) Width(values int) int { return max(1, bitsFor(values)) }
func (s *lookupSource) Mask(values int) int  { return 1<<bitsFor(values) - 1 }

// Wiring writes the port map and the addresses as comments. Quoted, a name cannot end its line.
func (s *lookupSource) Wiring() string {
	f := s.Network
	arriving := map[fabric.Outlet]fabric.RouterID{}
	for _, c := range f.Channels() {
		arriving[fabric.Outlet{Router: c.To, Port: c.ToPort}] = c.From
	}
	for r, router := range f.Routers() {
		fmt.Fprintf(s.out, "// router %d is %+q. Ports:", r, router.Name)
		for p := range router.Ports + 1 {
			c, t := f.AtPort(fabric.RouterID(r), p)
			if from, ok := arriving[fabric.Outlet{Router: fabric.RouterID(r), Port: p}]; c != fabric.NoChannel {
				fmt.Fprintf(s.out, " %d to %d;", p, f.Channels()[c].To)
			} else if ok {
				fmt.Fprintf(s.out, " %d from %d;", p, from)
			} else if t != fabric.NoTerminal {
				fmt.Fprintf(s.out, " %d to host %+q at address %d;", p, f.Terminals()[t].Name, s.Addresses[t])
			}
		}
		s.out.WriteByte('\n')
	}
	return ""
}

// WordCases writes the words that are not 0, of the classes or of the entries.
func (s *lookupSource) WordCases(classes bool) string {
	first := s.Inputs
	end := s.Words
	index := "entry"
	result := "word"
	if classes {
		first = 0
		end = s.Inputs
		index = "source"
		result = "kind"
	}
	var line []byte
	for router := range s.Routers() {
		fmt.Fprintf(s.out, "      %d: case (%s)\n", router, index)
		for address := first; address < end; address++ {
			if word := s.word(router, address); slices.Max(word) != 0 {
				line = fmt.Appendf(line[:0], "        %d: %s = %d'h", address-first, result, s.WordBits)
				s.out.Write(append(word.appendHex(line, s.WordBits), ";\n"...))
			}
		}
		s.out.WriteString("        default: ;\n      endcase\n")
	}
	return ""
}

// WordRows writes every word in halves of 32 bits, the lowest first.
func (s *lookupSource) WordRows() string {
	var line []byte
	for router := range s.Routers() {
		line = append(line[:0], "  {"...)
		for half := range s.Words * s.Halves {
			if half%16 == 15 {
				line = append(line, "\n   "...)
			}
			at := half % s.Halves
			line = append(strconv.AppendUint(append(line, "0x"...), s.word(router, half/s.Halves)[at/2]>>(at%2*32)&(1<<32-1), 16), ',')
		}
		s.out.Write(append(line, "},\n"...))
	}
	return ""
}

// NeighbourRows writes the router that each port leads to, or −1.
func (s *lookupSource) NeighbourRows() string {
	for router := range fabric.RouterID(s.Routers()) {
		s.out.WriteString("  {")
		for port := range fabric.Port(s.ports) {
			to := geometry.NoRouter
			if c, _ := s.Network.AtPort(router, port); c != fabric.NoChannel {
				to = s.Network.Channels()[c].To
			}
			fmt.Fprintf(s.out, "%d,", to)
		}
		s.out.WriteString("},\n")
	}
	return ""
}
