package route

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// ReadPlan reads the JSON value of the "ofc" key of a file. Errors give the file's name,
// and count from the line on which the value starts.
func ReadPlan(name string, line int, value []byte) (*Plan, error) {
	at, err := textio.Excerpt(name, line, "ofc", value)
	if err != nil {
		return nil, err
	}
	return readPlan(at)
}

func readPlan(at textio.Value) (*Plan, error) {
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
