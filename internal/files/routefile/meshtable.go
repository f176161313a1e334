package routefile

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// This file writes what route.ReadTable and route.ReadPlan read.

const (
	tableFormat = "boomgate-table"
	// leasedTableVersion adds leases. A table without them is written as version 1.
	leasedTableVersion = 2
)

// WriteTable writes a table file, with the lines of a note for people. It does not verify t.
func WriteTable(w io.Writer, t *route.Table, note ...string) error {
	numbering, routers := t.Numbering(), t.Routers()
	if numbering == nil {
		return fmt.Errorf("a %s file holds a numbering, and this table only lists its detours", tableFormat)
	}
	out, version := bufio.NewWriter(w), 1
	if t.Plan().Leased() {
		version = leasedTableVersion
	}
	fmt.Fprintf(out, "{\"format\": %q, \"version\": %d, \"routers\": %d,\n", tableFormat, version, routers)
	if failed := t.Spec().FailedRouters; failed != nil {
		fmt.Fprintf(out, " \"failed_routers\": %s,\n", strings.ReplaceAll(fmt.Sprint(failed), " ", ", "))
	}
	if len(note) > 0 {
		text, _ := json.MarshalIndent(note, " ", " ")
		fmt.Fprintf(out, " \"note\": %s,\n", text)
	}
	out.WriteString(` "rank": `)
	writeRows(out, routers, func(line []byte, a int) []byte {
		for b := range routers {
			if b > 0 {
				line = append(line, ", "...)
			}
			if rank := numbering.Rank(a, b); rank == mesh.Absent {
				line = append(line, "null"...)
			} else {
				line = strconv.AppendInt(line, int64(rank), 10)
			}
		}
		return line
	})
	if t.Plan() != nil {
		WritePlan(out, t.Plan())
	}
	out.WriteString("}\n")
	return out.Flush()
}

// writeRows writes a JSON list of lists, one on each line.
func writeRows(out *bufio.Writer, count int, row func(line []byte, i int) []byte) {
	out.WriteByte('[')
	var line []byte
	for i := range count {
		if i > 0 {
			out.WriteByte(',')
		}
		line = append(line[:0], "\n  ["...)
		line = row(line, i)
		line = append(line, ']')
		out.Write(line)
	}
	out.WriteByte(']')
}

// WritePlan writes the "ofc" key, after other keys.
func WritePlan(out *bufio.Writer, p *route.Plan) {
	fmt.Fprintf(out, ",\n \"ofc\": {\"packet\": %d, \"buffer\": %d, \"flow_control\": %q,\n",
		p.Packet, p.Buffer, p.FlowControl)
	if l := p.Lease; p.Leased() {
		fmt.Fprintf(out, " \"lease\": {\"cap\": %d, \"window\": %d, \"idle\": %d},\n", l.Cap, l.Window, l.Idle)
	}
	if len(p.Buffers) > 0 {
		out.WriteString(` "buffers": `)
		writeRows(out, len(p.Buffers), func(line []byte, i int) []byte {
			return appendTuple(line, p.Buffers[i].From, p.Buffers[i].To, p.Buffers[i].Flits)
		})
		out.WriteString(",\n")
	}
	out.WriteString(` "cri": `)
	writeRows(out, len(p.Reservations), func(line []byte, i int) []byte {
		r := p.Reservations[i]
		return appendTuple(line, r.Src, r.Via, r.Dst, r.Credits)
	})
	out.WriteByte('}')
}

func appendTuple(line []byte, numbers ...uint16) []byte {
	for i, number := range numbers {
		if i > 0 {
			line = append(line, ',')
		}
		line = strconv.AppendUint(line, uint64(number), 10)
	}
	return line
}

// ReadPlan reads the value of the "ofc" key.
func ReadPlan(stated textio.Value) (*route.Plan, error) {
	file, line := stated.Place()
	return route.ReadPlan(file, line, stated.Raw())
}
