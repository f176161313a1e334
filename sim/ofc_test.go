package sim

import (
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/route"
)

func TestOFCRaisesTheWorstSource(t *testing.T) {
	for _, target := range []struct {
		routers, buffer int
		least           float64
	}{{8, 128, 0.45}, {32, 512, 0.40}} {
		c := meshConfig("", target.routers)
		c.Traffic = NextRouter
		c.Load = 1
		c.Buffer = target.buffer
		c.Warmup = 400
		c.Cycles = 400
		worst := func(table *route.Table, ofc OFC) float64 {
			c.Routing = table
			c.OFC = ofc
			return mustRun(t, c).AcceptedMin
		}
		balanced := withPlan(t, balancedTable(t, c.Routers), c)
		rinr := worst(schemeTable(t, enum.RINR, c.Routers), Off)
		brinr := worst(balanced, Off)
		static, dynamic := worst(balanced, Static), worst(balanced, Dynamic)
		if !(rinr < brinr && brinr < static && static < dynamic && dynamic >= target.least) {
			t.Errorf("%d routers: RINR %.3f, bRINR %.3f, static %.3f, dynamic %.3f", c.Routers, rinr, brinr, static, dynamic)
		}
	}
}

func TestDefaultPlanSparesUniformTraffic(t *testing.T) {
	table := balancedTable(t, 8)
	for _, sizes := range [][2]int{{1, 64}, {1, 128}, {4, 256}} {
		c := meshConfig("", 8)
		c.Packet = sizes[0]
		c.Buffer = sizes[1]
		c.Load = 1
		c.FlowControl = route.CutThrough
		c.Cycles = 4000
		c.Routing = withPlan(t, table, c)
		without := mustRun(t, c).Accepted
		for _, c.OFC = range []OFC{Static, Dynamic} {
			if with := mustRun(t, c).Accepted; with < 0.98*without {
				t.Errorf("packet and buffer %v: %s OFC cuts %.3f to %.3f", sizes, c.OFC, without, with)
			}
		}
	}
}

func TestOFCDoesNotCollapsePastSaturation(t *testing.T) {
	c := meshConfig("", 8)
	c.Traffic = NextRouter
	c.Buffer = 128
	c.OFC = Dynamic
	c.Routing = withPlan(t, balancedTable(t, 8), c)
	for _, c.Load = range []float64{0.5, 0.6, 0.8, 1} {
		if r := mustRun(t, c); r.Accepted < 0.48 {
			t.Errorf("load %v: %.3f accepted", c.Load, r.Accepted)
		}
	}
}

// One illegal detour with 4 CRI carries 4 flits in each trip of those credits.
func TestStaticCreditsTakeTwiceTheRoundTripOfDynamicOnes(t *testing.T) {
	c := forced(meshConfig("", 3))
	c.Cycles = 4400
	c.Matrix = &Matrix{Routers: true, Flows: []Flow{{0, 2, 1}}}
	bare := withoutDetours(t, func(a, b int) bool { return true })
	c.Routing = must(bare.WithPlan(&route.Plan{
		Packet: 1, Buffer: 64, FlowControl: route.CutThrough,
		Reservations: []route.Reservation{{Src: 0, Via: 1, Dst: 2, Credits: 4}},
	}))(t)
	c.Detail = true
	for ofc, trip := range map[OFC]float64{Static: 44, Dynamic: 22} {
		c.OFC = ofc
		if first := mustRun(t, c).Channels[0]; first.To != "1" || first.Load != 4/trip {
			t.Errorf("%s: %+v, want a load of 4/%v", ofc, first, trip)
		}
	}
}
