package sim

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
)

// relay sends each of its messages a pause after the one before has arrived.
type relay struct {
	messages []Message
	pause    int64
	due      int64
}

func (*relay) Start(int) error { return nil }

func (r *relay) Step(now int64, delivered []int, send func(Message)) (int64, error) {
	if len(delivered) > 0 {
		r.due = now + r.pause
	}
	switch {
	case len(r.messages) == 0:
		return Never, nil
	case now < r.due:
		return r.due, nil
	}
	send(r.messages[0])
	r.messages = r.messages[1:]
	return Never, nil
}

func TestZeroLoadLatencyIsExact(t *testing.T) {
	for _, latency := range []int{1, 10, 50} {
		for _, packet := range []int{1, 8} {
			for hops, dst := range []int{1, 4, 8} {
				c := meshConfig(Minimal, 4)
				if hops == 2 {
					c.Scheme = enum.Unsafe
					c.Detour = enum.Always
				}
				c.LinkLatency = latency
				c.Packet = packet
				c.Workload = &relay{messages: []Message{{Dst: dst, Flits: int64(packet)}}}
				r, want := mustRun(t, c), 4+hops*(latency+1)+packet-1
				if r.Latency != float64(want) || r.Completion != int64(want) || r.LatencyP99 != want || r.Hops != float64(hops) {
					t.Errorf("W=%d, L=%d, h=%d: want %d, got %+v", latency, packet, hops, want, r)
				}
			}
		}
	}
}

func TestWorkloadSkipsIdleCyclesAndCutsMessages(t *testing.T) {
	const pause = 1 << 40
	c := meshConfig(Minimal, 4)
	c.Packet = 4
	c.Workload = &relay{messages: []Message{{0, 0, 5, 10}, {1, 5, 0, 10}, {2, 0, 5, 10}}, pause: pause}
	if r := mustRun(t, c); r.Completion != 2*pause+3*(15+9) || r.Delivered != 30 || r.Packets != 9 {
		t.Errorf("%+v", r)
	}
}

func TestWorkloadThatCannotFinishIsAnError(t *testing.T) {
	c := meshConfig("", 3)
	c.Routing = withoutDetours(t, func(a, b int) bool { return a+b != 1 })
	for want, m := range map[string]Message{"no way from terminal 0 to 3": {0, 0, 3, 1}, "no message": {0, 0, 9, 1}} {
		c.Workload = &relay{messages: []Message{m}}
		if _, err := Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
