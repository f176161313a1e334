package route

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// ReadPlan reads the "ofc" key of a table file or a routes file.
func ReadPlan(at textio.Value) (*Plan, error) {
	object, err := at.Object()
	if err != nil {
		return nil, err
	}
	// A misspelt "buffers" or "flow_control" would be proved safe under the default.
	if err := object.Only("packet", "buffer", "flow_control", "buffers", "cri", "lease"); err != nil {
		return nil, err
	}
	plan := &Plan{FlowControl: CutThrough}
	err = errors.Join(
		object.Need("packet", &plan.Packet),
		object.Need("buffer", &plan.Buffer),
		object.Take("flow_control", &plan.FlowControl),
	)
	if err != nil {
		return nil, err
	}
	plan.FlowControl = FlowControl(strings.ToLower(string(plan.FlowControl)))
	err = readTuples(object, "buffers", []string{"from", "to", "flits"}, func(v [4]uint16) {
		plan.Buffers = append(plan.Buffers, ChannelBuffer{From: v[0], To: v[1], Flits: v[2]})
	})
	if err != nil {
		return nil, err
	}
	err = readTuples(object, "cri", []string{"src", "via", "dst", "credits"}, func(v [4]uint16) {
		plan.Reservations = append(plan.Reservations, Reservation{Src: v[0], Via: v[1], Dst: v[2], Credits: v[3]})
	})
	if err != nil {
		return nil, err
	}
	if lease, ok := object.Get("lease"); ok {
		return plan, plan.Lease.read(lease)
	}
	return plan, nil
}

func (l *Lease) read(at textio.Value) error {
	object, err := at.Object()
	if err != nil {
		return err
	}
	err = cmp.Or(
		object.Only("cap", "window", "idle"),
		object.Need("cap", &l.Cap),
		object.Need("window", &l.Window),
		object.Need("idle", &l.Idle),
	)
	if err != nil {
		return err
	}
	if *l == (Lease{}) {
		return at.Errorf("a lease lends at least a packet; leave the key out for none")
	}
	return nil
}

func readTuples(object *textio.Object, key string, parts []string, add func([4]uint16)) error {
	list, ok := object.Get(key)
	if !ok {
		return nil
	}
	return list.Each(func(i int, item textio.Value) error {
		if i >= limits.Reservations {
			return item.Errorf("%q has more than the limit of %d entries", key, limits.Reservations)
		}
		var tuple [4]uint16
		count := 0
		err := item.Each(func(j int, cell textio.Value) error {
			value, err := strconv.ParseUint(string(cell.Raw()), 10, 16)
			tuple[j%len(tuple)] = uint16(value)
			count = j + 1
			return err
		})
		if err != nil || count != len(parts) {
			return item.Errorf("an entry of %q is [%s], whole numbers from 0 to %d",
				key, strings.Join(parts, ", "), limits.Buffer)
		}
		add(tuple)
		return nil
	})
}

// WritePlan writes the "ofc" key, after other keys.
func WritePlan(out *bufio.Writer, p *Plan) {
	fmt.Fprintf(out, ",\n \"ofc\": {\"packet\": %d, \"buffer\": %d, \"flow_control\": %q,\n",
		p.Packet, p.Buffer, p.FlowControl)
	if l := p.Lease; p.Leased() {
		fmt.Fprintf(out, " \"lease\": {\"cap\": %d, \"window\": %d, \"idle\": %d},\n", l.Cap, l.Window, l.Idle)
	}
	if len(p.Buffers) > 0 {
		out.WriteString(` "buffers": `)
		writeRows(out, len(p.Buffers), func(line []byte, i int) []byte {
			return fmt.Appendf(line, "%d,%d,%d", p.Buffers[i].From, p.Buffers[i].To, p.Buffers[i].Flits)
		})
		out.WriteString(",\n")
	}
	out.WriteString(` "cri": `)
	writeRows(out, len(p.Reservations), func(line []byte, i int) []byte {
		r := p.Reservations[i]
		return fmt.Appendf(line, "%d,%d,%d,%d", r.Src, r.Via, r.Dst, r.Credits)
	})
	out.WriteByte('}')
}
