package simulation

import (
	"cmp"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

// shortRun is a few cycles of bRINR, whose design has no plan.
func shortRun(t *testing.T, kind sim.OFC, buffer int) sim.Config {
	c := sim.Defaults()
	c.Routers = 6
	c.Terminals = 1
	c.Packet = 2
	c.Buffer = buffer
	c.LinkLatency = 2
	c.Warmup = 0
	c.Cycles = 50
	c.OFC = kind
	return testenv.Must(WithRouting(t.Context(), c, "brinr"))
}

func TestWhichPlanARunGetsAndWhatItSays(t *testing.T) {
	const (
		replaced    = "so the default one is used"
		unused      = "as OFC is off"
		shortWindow = "less than a round trip"
	)
	reserved := &route.Hardware{Buffer: 64, Packet: 2, LinkLatency: 2}
	leased := &route.Hardware{Buffer: 64, Packet: 2, LinkLatency: 2, Leased: true}
	cases := map[string]struct {
		planFor         *route.Hardware // of the design's own plan, if it has one
		kind            sim.OFC
		buffer, latency int
		wantDefault     bool
		says            string
	}{
		"no OFC and no plan":  {kind: sim.Off},
		"a plan, but no OFC":  {planFor: reserved, kind: sim.Off, says: unused},
		"no plan":             {kind: sim.Dynamic, wantDefault: true},
		"no plan of leases":   {kind: sim.Leased, wantDefault: true},
		"its own plan":        {planFor: reserved, kind: sim.Dynamic},
		"its own leases":      {planFor: leased, kind: sim.Leased},
		"another kind of OFC": {planFor: reserved, kind: sim.Leased, wantDefault: true, says: replaced},
		"another buffer":      {planFor: leased, kind: sim.Leased, buffer: 32, wantDefault: true, says: replaced},
		"longer links":        {planFor: leased, kind: sim.Leased, latency: 50, says: shortWindow},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			config := shortRun(t, c.kind, cmp.Or(c.buffer, 64))
			config.LinkLatency = cmp.Or(c.latency, config.LinkLatency)
			if c.planFor != nil {
				config.Routing = testenv.Must(withDefaultPlan(t.Context(), route.DesignOf(config.Routing), *c.planFor))
			}
			result := testenv.Must(Run(t.Context(), config))

			said := strings.Join(result.Assumptions, "\n")
			for _, note := range []string{replaced, unused, shortWindow} {
				if strings.Contains(said, note) != (note == c.says) {
					t.Errorf("it says %q, want %q", said, c.says)
				}
			}
			plan := result.Plan
			if (plan == nil) != (c.kind == sim.Off) {
				t.Fatalf("the plan is %+v", plan)
			}
			if plan != nil && (plan.Default != c.wantDefault || (plan.Lease != nil) != (c.kind == sim.Leased)) {
				t.Errorf("the plan is %+v", plan)
			}
		})
	}
}

func TestTheDefaultPlanOpensDetoursFromTheBufferThatItNames(t *testing.T) {
	planAt := func(buffer int) *PlanUse {
		return testenv.Must(Run(t.Context(), shortRun(t, sim.Dynamic, buffer))).Plan
	}
	needed := planAt(64).BufferNeeded
	if opened := planAt(needed).Detours; opened == 0 {
		t.Errorf("a buffer of %d opens nothing", needed)
	}
	if opened := planAt(needed - 1).Detours; opened != 0 {
		t.Errorf("a buffer of %d opens %d detours", needed-1, opened)
	}
}
