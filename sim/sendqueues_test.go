package sim

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/route"
)

func TestSinksThatOverflowTheMemoryEndTheRun(t *testing.T) {
	// Every packet causes two more, which is more than any host can send.
	design := route.DesignOf(routed(t, "mesh:2x1", 1, "dor", 1, 0))
	design.Messages = &route.Messages{
		Kinds:  []route.Message{{Name: "first"}, {Name: "second"}},
		KindOf: func(h route.Header) int { return int(h.Tag) },
		Causes: func(buf []route.Batch, h route.Header) []route.Batch {
			back := []route.Header{{Dest: 1 - h.Dest}, {Dest: 1 - h.Dest, Tag: 1}}
			return append(buf, route.Batch{Headers: back, Outside: true})
		},
	}
	c := Defaults()
	c.Routing = design
	if r := mustRun(t, c); !r.Saturated || r.Deadlocked || !near(r.Accepted, 1, 0.01) {
		t.Fatalf("%+v", r)
	}

	e := must(newEngine(t.Context(), &c))(t)
	e.flitMemory = 1 << 18
	_, err := e.run(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "sinks cause messages faster than their hosts can send them") {
		t.Errorf("got %v", err)
	}
}
