package hardware

import (
	"fmt"
	"io"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
)

// lookupSource is what lookup.sv.tmpl and lookup.h.tmpl see.
type lookupSource struct {
	*Lookup
	sourceFile

	Ports, Outputs             int
	ClassWords, Entries, Words int
	EntryBits, AddressBits     int
	EntryIndexBits             int // number the entries of all classes
	Halves                     int // of 32 bits, in a word
	ValidBit                   int
	MaskStart, LoansStart      int
	AddressFields              []addressField // the highest first
}

// addressField is so many Bits of an address from Shift up, which Mask covers. Its entries start at First.
type addressField struct {
	Shift, Bits, Mask, First int
	Last                     bool
}

// WriteVerilog writes a synthesizable module called name_routes.
func (l *Lookup) WriteVerilog(w io.Writer, name string) error {
	return l.writeSource(w, "lookup.sv.tmpl", name)
}

// WriteHeader writes a C header whose identifiers start with name.
func (l *Lookup) WriteHeader(w io.Writer, name string) error {
	return l.writeSource(w, "lookup.h.tmpl", name)
}

func (l *Lookup) writeSource(w io.Writer, templateName, name string) error {
	s := &lookupSource{
		Lookup:         l,
		sourceFile:     newSourceFile(w, name),
		Ports:          l.ports,
		Outputs:        l.outputs(),
		ClassWords:     l.classWords(),
		Entries:        l.entries(),
		Words:          l.words(),
		EntryBits:      l.entryBits(),
		EntryIndexBits: max(1, bitsFor(l.Classes*l.entries())),
		AddressBits:    max(1, l.addressBits()),
		Halves:         halvesFor(l.wordBits()),
		ValidBit:       l.validBit(),
		MaskStart:      l.maskStart(),
		LoansStart:     l.loansStart(),
		AddressFields:  l.addressFields(),
	}
	return s.execute(templateName, s)
}

func (l *Lookup) addressFields() []addressField {
	var fields []addressField
	shift := l.addressBits()
	first := 0
	for i, values := range l.Fields {
		shift -= bitsFor(values)
		field := addressField{
			Shift: shift,
			Bits:  bitsFor(values),
			Mask:  lowBits(bitsFor(values)),
			First: first,
			Last:  i == len(l.Fields)-1,
		}
		// A field without bits is never the first to differ.
		if field.Bits > 0 || field.Last {
			fields = append(fields, field)
		}
		first += values
	}
	return fields
}

// Bits is how many tell so many values apart.
func (s *lookupSource) Bits(values int) int { return bitsFor(values) }

// Width is that of a signal for so many values, which cannot be 0.
func (s *lookupSource) Width(values int) int { return max(1, bitsFor(values)) }

// Mask covers the bits of so many values.
func (s *lookupSource) Mask(values int) int { return lowBits(bitsFor(values)) }

// Wiring writes the port map and the addresses as comments. Names are quoted, so that none can end its line.
func (s *lookupSource) Wiring() (string, error) {
	f := s.Network
	senderTo := map[fabric.Outlet]fabric.RouterID{}
	for _, c := range f.Channels() {
		senderTo[fabric.Outlet{Router: c.To, Port: c.ToPort}] = c.From
	}

	return s.eachRouter(s.Routers(), func(id int) {
		router := f.Routers()[id]
		fmt.Fprintf(s.out, "// router %d is %+q. Ports:", id, router.Name)
		for port := range router.Ports + 1 {
			channel, terminal := f.AtPort(fabric.RouterID(id), port)
			sender, receives := senderTo[fabric.Outlet{Router: fabric.RouterID(id), Port: port}]
			switch {
			case channel != fabric.NoChannel:
				fmt.Fprintf(s.out, " %d to %d;", port, f.Channels()[channel].To)
			case receives:
				fmt.Fprintf(s.out, " %d from %d;", port, sender)
			case terminal != fabric.NoTerminal:
				name := f.Terminals()[terminal].Name
				fmt.Fprintf(s.out, " %d to host %+q at address %d;", port, name, s.Addresses[terminal])
			}
		}
		s.out.WriteByte('\n')
	})
}

// ClassCases writes the words that give the class of an input.
func (s *lookupSource) ClassCases() (string, error) {
	return s.wordCases("source", "kind", s.Width(s.Classes), 0, s.ClassWords)
}

// EntryCases writes the entries.
func (s *lookupSource) EntryCases() (string, error) {
	return s.wordCases("entry", "word", s.EntryBits, s.ClassWords, s.Words)
}

// wordCases writes for every router a case statement on the signal index, which sets the signal result, of so many
// bits, to one of the words from first up to end. Those that are 0 are left to the default.
func (s *lookupSource) wordCases(index, result string, bits, first, end int) (string, error) {
	var line []byte
	return s.eachRouter(s.Routers(), func(router int) {
		fmt.Fprintf(s.out, "      %d: case (%s)\n", router, index)
		for address := first; address < end; address++ {
			word := s.word(router, address)
			if word.isZero() {
				continue
			}
			line = fmt.Appendf(line[:0], "        %d: %s = %d'h", address-first, result, bits)
			line = word.appendHex(line, bits)
			line = append(line, ";\n"...)
			s.out.Write(line)
		}
		s.out.WriteString("        default: ;\n      endcase\n")
	})
}

// WordRows writes every word in halves of 32 bits, the lowest first.
func (s *lookupSource) WordRows() (string, error) {
	const halvesPerLine = 16
	var row []byte
	return s.eachRouter(s.Routers(), func(router int) {
		row = append(row[:0], "  {"...)
		for i := range s.Words * s.Halves {
			if (i+1)%halvesPerLine == 0 {
				row = append(row, "\n   "...)
			}
			half := s.word(router, i/s.Halves).half(i % s.Halves)
			row = append(row, "0x"...)
			row = strconv.AppendUint(row, half, 16)
			row = append(row, ',')
		}
		row = append(row, "},\n"...)
		s.out.Write(row)
	})
}

// NeighbourRows writes the router that each port leads to, or −1.
func (s *lookupSource) NeighbourRows() (string, error) {
	return s.eachRouter(s.Routers(), func(router int) {
		s.out.WriteString("  {")
		for port := range s.ports {
			fmt.Fprintf(s.out, "%d,", s.neighbour(router, port))
		}
		s.out.WriteString("},\n")
	})
}
