package opensm

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// A matrix file has a heading for each switch, and under it a row for each LID:
// its hops by port 0, 1 and so on, in hex.

const (
	matrixHeading = "Switch: guid 0x"
	matrixComment = "# A LID matrix for OpenSM's file engine, which builds the multicast trees from it.\n"
)

// IsMatrix tells a matrix file by its start.
func IsMatrix(head []byte) bool {
	return bytes.HasPrefix(head, []byte(matrixHeading)) || bytes.Contains(head, []byte("\n"+matrixHeading))
}

// switchLIDs gives the LID of each switch, or 0.
func switchLIDs(f *fabric.Fabric) []fabric.Address {
	lids := make([]fabric.Address, len(f.Routers()))
	for _, t := range f.Terminals() {
		if t.Internal && t.Port == 0 {
			lids[t.Router] = t.Address
		}
	}
	return lids
}

// Write writes the file for lid_matrix_dump_file. Each row has a way by one port alone.
func (m *Matrix) Write(w io.Writer) error {
	lids := switchLIDs(m.fabric)
	out := bufio.NewWriter(w)
	out.WriteString(matrixComment)
	for at, router := range m.fabric.Routers() {
		if m.fabric.IsDead(fabric.RouterID(at)) {
			continue
		}
		fmt.Fprintf(out, "%s%016x\n", matrixHeading, router.GUID)
		for to, lid := range lids {
			way := m.ways[to][at]
			if way == noWay || lid == 0 {
				continue
			}
			fmt.Fprintf(out, "0x%04x: %02x", int(lid), way.hops)
			if way.port > 0 {
				fmt.Fprintf(out, "%s %02x", strings.Repeat(" ff", int(way.port)-1), way.hops)
			}
			out.WriteByte('\n')
		}
	}
	return out.Flush()
}

// matrixReader reads a matrix file for a network.
type matrixReader struct {
	*Matrix
	lines  *textio.Lines
	byGUID map[uint64]fabric.RouterID
	lids   []fabric.Address
	at     fabric.RouterID // whose rows are being read; negative before the first known switch
	// isAbsent says that the rows are for a switch that the subnet lacks. OpenSM passes those over.
	isAbsent bool
}

// ReadMatrix reads a file from Write, or OpenSM's own opensm-lid-matrix.dump.
func ReadMatrix(name string, r io.Reader, f *fabric.Fabric) (*Matrix, error) {
	m := &matrixReader{
		Matrix: newMatrix(f),
		lines:  textio.NewLines(name, r),
		byGUID: map[uint64]fabric.RouterID{},
		lids:   switchLIDs(f),
		at:     -1,
	}
	for id, router := range f.Routers() {
		m.byGUID[router.GUID] = fabric.RouterID(id)
	}

	for m.lines.Next() {
		if err := m.readLine(m.lines.Text()); err != nil {
			return nil, err
		}
	}
	if err := m.lines.Err(); err != nil {
		return nil, err
	}
	if m.at < 0 || m.lines.SawLoneCR {
		return nil, textio.Errorf(name, 0, "OpenSM would find no switch of the subnet in this LID matrix")
	}
	if lack := m.lackOfRow(); lack != "" {
		return nil, textio.Errorf(name, 0, "%s; the LID matrix is cut off or damaged", lack)
	}
	return m.Matrix, nil
}

// lackOfRow looks for a way without one back, or from a switch that lacks the row for itself.
func (m *matrixReader) lackOfRow() string {
	routers := m.fabric.Routers()
	for to, ways := range m.ways {
		for at, w := range ways {
			switch {
			case w == noWay || m.lids[at] == 0:
			case m.ways[at][to] == noWay:
				return fmt.Sprintf("%s has a way to %s, and none leads back", routers[at].Name, routers[to].Name)
			case m.ways[at][at] == noWay:
				return routers[at].Name + " has no row for itself"
			}
		}
	}
	return ""
}

func (m *matrixReader) readLine(line string) error {
	line, _, _ = strings.Cut(line, "#")
	if guid, isHeading := strings.CutPrefix(line, matrixHeading); isHeading {
		return m.readHeading(strings.TrimSpace(guid))
	}

	if m.isAbsent {
		return nil
	}

	lidText, hops, hasColon := strings.Cut(line, ":")
	digits, hasPrefix := strings.CutPrefix(lidText, "0x")
	lid, err := strconv.ParseUint(digits, 16, 16)
	if err != nil || !hasColon || !hasPrefix || m.at < 0 {
		return m.lines.Errorf("%.80q is neither the heading of a switch nor a row of its LID matrix", line)
	}
	return m.readRow(fabric.Address(lid), strings.Fields(hops))
}

func (m *matrixReader) readHeading(guid string) error {
	number, err := strconv.ParseUint(guid, 16, 64)
	if err != nil {
		return m.lines.Errorf("0x%.20s is no GUID", guid)
	}
	at, isKnown := m.byGUID[number]
	m.isAbsent = !isKnown
	if isKnown {
		m.at = at
	}
	return nil
}

func (m *matrixReader) readRow(lid fabric.Address, hopsByPort []string) error {
	best := noWay
	ports := int(m.fabric.Routers()[m.at].Ports)
	for port, text := range hopsByPort[:min(len(hopsByPort), ports+1)] {
		number, err := strconv.ParseUint(text, 16, 8)
		if err != nil {
			return m.lines.Errorf("%.20q is no number of hops, from 00 to ff", text)
		}
		// The column of port 0 counts for the fewest hops, but is no way to another switch.
		hops := uint8(number)
		if hops < best.hops || hops == best.hops && best.port == 0 {
			best = way{hops: hops, port: fabric.Port(port)}
		}
	}

	owner := m.fabric.Owner(lid)
	if owner == fabric.NoTerminal {
		return nil
	}
	to := m.fabric.Terminals()[owner].Router
	if m.lids[to] != lid {
		return nil // trees are built from the rows for switches alone
	}
	if m.ways[to][m.at] != noWay {
		return m.lines.Errorf("LID %#04x has a second row for this switch", int(lid))
	}
	m.ways[to][m.at] = best
	return nil
}
